bin_PROGRAMS += hclrun
hclrun_SOURCES = cli/main.c

# The page that explain -html fills in, as one C string for each line.
BUILT_SOURCES += cli/explanation_page.inc
CLEANFILES += cli/explanation_page.inc
EXTRA_DIST += cli/explanation_page.html
cli/explanation_page.inc: cli/explanation_page.html
	$(AM_V_GEN)$(MKDIR_P) cli && sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&",/' $(srcdir)/cli/explanation_page.html > $@
cli/explanation_json.$(OBJEXT): cli/explanation_page.inc

libhclrun_a_SOURCES += cli/command.h cli/commands.c
libhclrun_a_SOURCES += cli/diagnostics.c cli/diagnostics.h
libhclrun_a_SOURCES += cli/options.c cli/options.h
libhclrun_a_SOURCES += cli/terminal.c cli/terminal.h
libhclrun_a_SOURCES += cli/cmd_fmt.c cli/cmd_lsp.c cli/cmd_syntax.c
libhclrun_a_SOURCES += cli/backend.c cli/backend.h
libhclrun_a_SOURCES += cli/cmd_apply.c cli/cmd_plan.c
libhclrun_a_SOURCES += cli/interrupt.c cli/interrupt.h
libhclrun_a_SOURCES += cli/json_log.c cli/json_log.h
libhclrun_a_SOURCES += cli/run_view.c cli/run_view.h
libhclrun_a_SOURCES += cli/workdir.c cli/workdir.h
libhclrun_a_SOURCES += cli/diff_view.c cli/diff_view.h cli/plan_view.c cli/plan_view.h
libhclrun_a_SOURCES += cli/echo.c cli/echo.h
libhclrun_a_SOURCES += cli/output_view.c cli/output_view.h
libhclrun_a_SOURCES += cli/cmd_console.c cli/console.c cli/console.h cli/console_names.c cli/console_terminal.c
libhclrun_a_SOURCES += cli/cmd_explain.c cli/explain_address.c cli/explain_expression.c
libhclrun_a_SOURCES += cli/explanation.c cli/explanation.h cli/explanation_json.c
libhclrun_a_SOURCES += cli/cmd_graph.c cli/needs.c cli/needs.h
libhclrun_a_SOURCES += cli/cmd_functions.c
libhclrun_a_SOURCES += cli/cmd_output.c cli/cmd_show.c cli/cmd_taint.c cli/cmd_version.c
libhclrun_a_SOURCES += cli/cmd_state.c cli/cmd_state_json.c cli/cmd_state_mv.c cli/cmd_state_step.c
libhclrun_a_SOURCES += cli/show_json.c cli/show_json.h cli/show_parts.h cli/show_plan.c
libhclrun_a_SOURCES += cli/show_checks.c cli/show_config.c cli/show_relevant.c cli/traversal.c cli/traversal.h
libhclrun_a_SOURCES += cli/providers.c cli/providers.h
libhclrun_a_SOURCES += cli/state_command.c cli/state_command.h cli/state_view.c cli/state_view.h
libhclrun_a_SOURCES += cli/progress.c cli/progress.h cli/progress_board.c cli/progress_board.h cli/progress_json.c cli/progress_summary.c cli/progress_text.c cli/progress_views.h
libhclrun_a_SOURCES += cli/cmd_init.c cli/cmd_validate.c
libhclrun_a_SOURCES += cli/cmd_import.c cli/cmd_workspace.c
