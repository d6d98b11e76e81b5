bin_PROGRAMS += hclrun
hclrun_SOURCES = cli/main.c

libhclrun_a_SOURCES += cli/command.h cli/commands.c
libhclrun_a_SOURCES += cli/diagnostics.c cli/diagnostics.h
libhclrun_a_SOURCES += cli/options.c cli/options.h
libhclrun_a_SOURCES += cli/terminal.c cli/terminal.h
