libhclrun_a_SOURCES += engine/catalog.c engine/catalog.h
