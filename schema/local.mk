libhclrun_a_SOURCES += \
	schema/arguments.c schema/arguments.h \
	schema/checks.c schema/checks.h \
	schema/schema.c schema/schema.h
