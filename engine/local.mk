libhclrun_a_SOURCES += engine/catalog.c engine/catalog.h
libhclrun_a_SOURCES += engine/plan.c engine/plan.h
