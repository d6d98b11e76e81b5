libhclrun_a_SOURCES += \
	engine/plan_file.c engine/plan_file.h \
	engine/state/codec.c engine/state/codec.h \
	engine/state/lock_file.c engine/state/lock_file.h \
	engine/state/pg.c engine/state/pg.h \
	engine/state/record.c engine/state/record.h \
	engine/state/snapshot.c \
	engine/state/state.c engine/state/state.h \
	engine/state/store.h engine/state/store_pg.c engine/state/store_sqlite.c \
	engine/state/tfstate.h engine/state/tfstate_read.c engine/state/tfstate_write.c \
	engine/state/tfstate_value.c engine/state/tfstate_value.h

check_PROGRAMS += tests/unit/codec_test tests/unit/edits_test
tests_unit_codec_test_LDADD = $(TEST_LIBS)
tests_unit_edits_test_LDADD = $(TEST_LIBS)
