libhclrun_a_SOURCES += funcs/function.h funcs/host.h
