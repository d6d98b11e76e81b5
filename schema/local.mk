libhclrun_a_SOURCES += \
	schema/schema.c schema/schema.h
