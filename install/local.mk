libhclrun_a_SOURCES += \
	install/dependency_lock.c install/dependency_lock.h \
	install/installed.c install/installed.h \
	install/package_hash.c install/package_hash.h \
	install/provider_source.c install/provider_source.h
