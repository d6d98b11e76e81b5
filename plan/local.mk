libhclrun_a_SOURCES += \
	plan/event.h \
	plan/file_format.h plan/file_read.c plan/file_write.c \
	plan/plan.c plan/plan.h \
	plan/plan_file.h
