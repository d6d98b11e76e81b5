libhclrun_a_SOURCES += \
	comm/chain.c comm/chain.h \
	comm/channel.h \
	comm/error.c comm/error.h \
	comm/job.h \
	comm/process.c comm/process.h \
	comm/runner.c comm/runner.h \
	comm/target.c comm/target.h \
	comm/thread.c comm/thread.h \
	comm/worker.h
