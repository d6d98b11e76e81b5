bin_PROGRAMS += hclrun
hclrun_SOURCES = cli/main.c

libhclrun_a_SOURCES += cli/command.h cli/commands.c
libhclrun_a_SOURCES += cli/diagnostics.c cli/diagnostics.h
libhclrun_a_SOURCES += cli/options.c cli/options.h
libhclrun_a_SOURCES += cli/terminal.c cli/terminal.h
libhclrun_a_SOURCES += cli/backend.c cli/backend.h
libhclrun_a_SOURCES += cli/cmd_apply.c cli/cmd_plan.c
libhclrun_a_SOURCES += cli/interrupt.c cli/interrupt.h
libhclrun_a_SOURCES += cli/json_log.c cli/json_log.h
libhclrun_a_SOURCES += cli/run_view.c cli/run_view.h
libhclrun_a_SOURCES += cli/workspace.c cli/workspace.h
libhclrun_a_SOURCES += cli/diff_view.c cli/diff_view.h cli/plan_view.c cli/plan_view.h
libhclrun_a_SOURCES += cli/output_view.c cli/output_view.h
libhclrun_a_SOURCES += cli/cmd_console.c cli/console.c cli/console.h
libhclrun_a_SOURCES += cli/cmd_functions.c
