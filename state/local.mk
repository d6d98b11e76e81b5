libhclrun_a_SOURCES += \
	state/codec.c state/codec.h \
	state/commit.c \
	state/history.c state/history.h \
	state/internal.h \
	state/load.c \
	state/move.c state/move.h \
	state/record.c state/record.h \
	state/run_log.c state/run_log.h \
	state/select.c state/select.h \
	state/snapshot.c state/snapshot.h \
	state/state.c state/state.h \
	state/backend/backend.c state/backend/backend.h \
	state/backend/ownership.c \
	state/backend/rescue.c state/backend/rescue.h \
	state/backend/settings.c state/backend/settings.h \
	state/backend/terraform.c \
	state/backend/workspaces.c state/backend/workspaces.h \
	state/store/git.c state/store/git.h \
	state/store/git_exclude.c state/store/git_exclude.h \
	state/store/lock_file.c state/store/lock_file.h \
	state/store/pg.c \
	state/store/pg_connection.c state/store/pg_connection.h \
	state/store/sqlite.c \
	state/store/store.h \
	state/tfstate/dependencies.c state/tfstate/dependencies.h \
	state/tfstate/file.c \
	state/tfstate/read.c \
	state/tfstate/tfstate.h \
	state/tfstate/value.c state/tfstate/value.h \
	state/tfstate/write.c
