libhclrun_a_SOURCES += \
	state/codec.c state/codec.h \
	state/record.c state/record.h \
	state/snapshot.c \
	state/state.c state/state.h \
	state/store/lock_file.c state/store/lock_file.h \
	state/store/pg.c \
	state/store/pg_connection.c state/store/pg_connection.h \
	state/store/sqlite.c \
	state/store/store.h \
	state/tfstate/read.c \
	state/tfstate/tfstate.h \
	state/tfstate/value.c state/tfstate/value.h \
	state/tfstate/write.c
