libhclrun_a_SOURCES += \
	config/arguments.c \
	config/config.h \
	config/constant.c \
	config/declare.c \
	config/decode.c \
	config/destroy_steps.c \
	config/early.c \
	config/evaluate.c config/evaluate.h \
	config/expansion.c \
	config/files.c config/files.h \
	config/folder.c \
	config/git_source.c config/git_source.h \
	config/inputs.c config/inputs.h \
	config/json_syntax.c config/json_syntax.h \
	config/layout.c config/layout.h \
	config/layout_check.c \
	config/link.c \
	config/load.c \
	config/loader.h \
	config/module_source.c \
	config/names.c config/names.h \
	config/order.c \
	config/override.c \
	config/resource.c \
	config/schema.c config/schema.h \
	config/scope.c config/scope.h \
	config/validate.c config/validate.h \
	config/version.c config/version.h \
	config/walk.c config/walk.h \
	config/warnings.c config/warnings.h

libhclrun_a_SOURCES += config/address.c config/address_parse.c config/address.h
check_PROGRAMS += tests/unit/address_test
tests_unit_address_test_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/unit/config_test
tests_unit_config_test_LDADD = $(TEST_LIBS)
libhclrun_a_SOURCES += config/workspace.c config/workspace.h
libhclrun_a_SOURCES += config/ephemeral.c config/ephemeral.h config/import.c config/import.h
