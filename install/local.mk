libhclrun_a_SOURCES += \
	install/cli_config.c install/cli_config.h \
	install/dependency_lock.c install/dependency_lock.h \
	install/installed.c install/installed.h \
	install/installer.c install/installer.h \
	install/module_address.c install/module_address.h \
	install/module_manifest.c install/module_manifest.h \
	install/modules.c install/modules.h \
	install/package_hash.c install/package_hash.h \
	install/platform.h \
	install/provider_source.c install/provider_source.h \
	install/providers/folder_mirror.c \
	install/providers/network_mirror.c \
	install/providers/origin.c install/providers/origin.h \
	install/providers/placement.c install/providers/placement.h \
	install/providers/provider_registry.c \
	install/providers/selection.c install/providers/selection.h \
	install/providers/usage.c install/providers/usage.h \
	install/transfer/http.c install/transfer/http.h \
	install/transfer/openpgp.c install/transfer/openpgp.h \
	install/transfer/staging.c install/transfer/staging.h \
	install/transfer/unpack.c install/transfer/unpack.h
