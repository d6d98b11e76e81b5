libhclrun_a_SOURCES += \
	engine/steps/capture.c engine/steps/capture.h \
	engine/steps/context.h \
	engine/steps/controls.c engine/steps/controls.h \
	engine/steps/describe.c engine/steps/describe.h \
	engine/steps/digest.c engine/steps/digest.h \
	engine/steps/due.c \
	engine/steps/flight.c engine/steps/flight.h \
	engine/steps/foresight.c engine/steps/foresight.h \
	engine/steps/keyring.c engine/steps/keyring.h \
	engine/steps/ledger.c engine/steps/ledger.h \
	engine/steps/lines.c engine/steps/lines.h \
	engine/steps/pieces.c engine/steps/pieces.h \
	engine/steps/route.c engine/steps/route.h \
	engine/steps/run.c \
	engine/steps/secrets.c engine/steps/secrets.h \
	engine/steps/sources.c engine/steps/sources.h \
	engine/steps/spellings.c engine/steps/spellings.h \
	engine/steps/step.c engine/steps/step.h \
	engine/steps/steps.c engine/steps/steps.h

check_PROGRAMS += tests/unit/steps_test
tests_unit_steps_test_LDADD = $(TEST_LIBS)
