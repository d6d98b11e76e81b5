libhclrun_a_SOURCES += \
	cli/command.h \
	cli/interrupt.c cli/interrupt.h \
	cli/options.c cli/options.h \
	cli/run_view.c cli/run_view.h \
	cli/stalled_output.c cli/stalled_output.h \
	cli/workdir_flags.c cli/workdir_flags.h \
	cli/commands/apply.c \
	cli/commands/console.c \
	cli/commands/ensure_types.c \
	cli/commands/explain.c \
	cli/commands/fmt.c \
	cli/commands/functions.c \
	cli/commands/graph.c \
	cli/commands/import.c \
	cli/commands/init.c \
	cli/commands/learn.c \
	cli/commands/list.c \
	cli/commands/log.c \
	cli/commands/lsp.c \
	cli/commands/output.c \
	cli/commands/plan.c \
	cli/commands/run.c \
	cli/commands/providers.c \
	cli/commands/show.c \
	cli/commands/state_command.c cli/commands/state_command.h \
	cli/commands/state_list.c \
	cli/commands/state_mv.c \
	cli/commands/state_pull_push.c \
	cli/commands/state_rm.c \
	cli/commands/state_same_machine.c \
	cli/commands/state_show.c \
	cli/commands/state_step.c \
	cli/commands/taint.c \
	cli/commands/test.c \
	cli/commands/tokens_ast.c \
	cli/commands/validate.c \
	cli/commands/version.c \
	cli/commands/workspace.c \
	cli/console/completion.c \
	cli/console/console.c cli/console/console.h \
	cli/console/line_editor.c

bin_PROGRAMS += hclrun
hclrun_SOURCES = cli/main.c

# scripts/release links this one, with static libraries alone.
EXTRA_PROGRAMS = hclrun-standalone
hclrun_standalone_SOURCES = $(hclrun_SOURCES)
hclrun_standalone_LDADD = libhclrun.a $(STANDALONE_LIBS)
CLEANFILES += hclrun-standalone$(EXEEXT)
