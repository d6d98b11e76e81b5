libhclrun_a_SOURCES += \
	config/address.c config/address.h \
	config/address_parse.c \
	config/age/decrypt.c config/age/decrypt.h \
	config/arguments.c \
	config/config.h \
	config/ephemeral.c config/ephemeral.h \
	config/evaluate.c config/evaluate.h \
	config/expansion.c \
	config/files.c config/files.h \
	config/import.c config/import.h \
	config/inputs.c config/inputs.h \
	config/json_syntax.c config/json_syntax.h \
	config/layout.c config/layout.h \
	config/layout_check.c \
	config/module_fetcher.h \
	config/names.c config/names.h \
	config/providers.c config/providers.h \
	config/reachable.c config/reachable.h \
	config/scope.c config/scope.h \
	config/validate.c config/validate.h \
	config/version.c config/version.h \
	config/walk.c config/walk.h \
	config/warnings.c config/warnings.h \
	config/workspace.c config/workspace.h \
	config/load/constant.c \
	config/load/declare.c \
	config/load/decode.c \
	config/load/destroy_steps.c \
	config/load/facts.c \
	config/load/folder.c \
	config/load/git_source.c config/load/git_source.h \
	config/load/imports.c \
	config/load/load.c \
	config/load/loader.h \
	config/load/lost_names.c \
	config/load/module_call_constants.c \
	config/load/module_source.c \
	config/load/order.c \
	config/load/override.c \
	config/load/provider_blocks.c \
	config/load/requirements.c \
	config/load/references.c \
	config/load/triggers.c \
	config/load/resource.c
