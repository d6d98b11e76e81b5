libhclrun_a_SOURCES += \
	workdir/generated_config.c workdir/generated_config.h \
	workdir/known_secrets.c workdir/known_secrets.h \
	workdir/provider_usage.c workdir/provider_usage.h \
	workdir/recorder.c workdir/recorder.h \
	workdir/saved_plan.c workdir/saved_plan.h \
	workdir/schema_marks.c workdir/schema_marks.h \
	workdir/workdir.c workdir/workdir.h
