libhclrun_a_SOURCES += \
	runner/runner.c runner/runner.h \
	runner/thread.c runner/thread.h \
	runner/worker.h
