libhclrun_a_SOURCES += \
	base/base64.c base/base64.h
