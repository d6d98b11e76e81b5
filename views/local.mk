libhclrun_a_SOURCES += \
	views/diagnostics.c views/diagnostics.h \
	views/graph.c views/graph.h \
	views/masking.c views/masking.h \
	views/syntax.c views/syntax.h \
	views/terminal.c views/terminal.h \
	views/explain/address.c \
	views/explain/explanation.c views/explain/explanation.h \
	views/explain/explanation_json.c \
	views/explain/expression.c \
	views/json/json_log.c views/json/json_log.h \
	views/json/show_checks.c \
	views/json/show_config.c \
	views/json/show_json.c views/json/show_json.h \
	views/json/show_parts.h \
	views/json/show_plan.c \
	views/json/show_relevant.c \
	views/progress/board.c views/progress/board.h \
	views/progress/internal.h \
	views/progress/json.c \
	views/progress/progress.c views/progress/progress.h \
	views/progress/summary.c \
	views/progress/text.c \
	views/text/diff_view.c views/text/diff_view.h \
	views/text/functions.c views/text/functions.h \
	views/text/output_view.c views/text/output_view.h \
	views/text/plan_view.c views/text/plan_view.h \
	views/text/state_view.c views/text/state_view.h

# The page that explain -html fills in, as one C string for each line.
BUILT_SOURCES += views/explain/explanation_page.inc
CLEANFILES += views/explain/explanation_page.inc
EXTRA_DIST += views/explain/explanation_page.html
views/explain/explanation_page.inc: views/explain/explanation_page.html
	$(AM_V_GEN)$(MKDIR_P) views/explain && \
	sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&",/' $(srcdir)/views/explain/explanation_page.html >$@
views/explain/explanation_json.$(OBJEXT): views/explain/explanation_page.inc
