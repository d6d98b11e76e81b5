libhclrun_a_SOURCES += \
	engine/ancestry.c engine/ancestry.h \
	engine/apply.c engine/apply.h engine/apply_instance.c engine/applying.h \
	engine/catalog.c engine/catalog.h \
	engine/event.h \
	engine/fallout.c engine/fallout.h \
	engine/graph.c engine/graph.h \
	engine/hindsight.c engine/hindsight.h \
	engine/moves.c engine/moves.h \
	engine/plan.c engine/plan.h \
	engine/plan_external.c engine/plan_instance.c engine/plan_removal.c \
	engine/planner.c engine/planner.h engine/planning.h \
	engine/proposal.c engine/proposal.h \
	engine/run.h \
	engine/schedule.c engine/schedule.h engine/teardown.c \
	engine/selection.c engine/selection.h \
	engine/world.c engine/world.h

check_PROGRAMS += tests/unit/engine_test
tests_unit_engine_test_LDADD = $(TEST_LIBS)
libhclrun_a_SOURCES += engine/plan_import.c
libhclrun_a_SOURCES += engine/plan_checks.c
