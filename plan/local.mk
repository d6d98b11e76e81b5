libhclrun_a_SOURCES += \
	plan/event.h \
	plan/plan.c plan/plan.h \
	plan/plan_file.c plan/plan_file.h
