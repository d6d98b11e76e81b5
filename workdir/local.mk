libhclrun_a_SOURCES += \
	workdir/saved_plan.c workdir/saved_plan.h \
	workdir/workdir.c workdir/workdir.h
