libhclrun_a_SOURCES += \
	views/ad_hoc.c views/ad_hoc.h \
	views/diagnostics.c views/diagnostics.h \
	views/graph.c views/graph.h \
	views/history.c views/history.h \
	views/masking.c views/masking.h \
	views/relevant.c views/relevant.h \
	views/syntax.c views/syntax.h \
	views/terminal.c views/terminal.h \
	views/explain/address.c \
	views/explain/arguments.c views/explain/arguments.h \
	views/explain/definition.c views/explain/definition.h \
	views/explain/describe.c views/explain/describe.h \
	views/explain/difference.c views/explain/difference.h \
	views/explain/explanation.c views/explain/explanation.h \
	views/explain/expression.c views/explain/expression.h \
	views/explain/host_findings.c views/explain/host_findings.h \
	views/explain/html.c \
	views/explain/json.c \
	views/explain/rule.c views/explain/rule.h \
	views/explain/subject.c views/explain/subject.h \
	views/explain/text.c \
	views/explain/trace.c views/explain/trace.h \
	views/json/checks.c \
	views/json/configuration.c \
	views/json/internal.h \
	views/json/plan.c \
	views/json/show.h \
	views/json/state.c \
	views/json/stream.c views/json/stream.h \
	views/progress/download.c views/progress/download.h \
	views/page/files.c views/page/files.h \
	views/progress/internal.h \
	views/progress/json.c \
	views/progress/progress.c views/progress/progress.h \
	views/progress/status.c views/progress/status.h \
	views/progress/summary.c \
	views/progress/text.c \
	views/test/internal.h \
	views/test/json.c \
	views/test/junit.c \
	views/test/report.c views/test/report.h \
	views/test/text.c \
	views/text/blocks.c views/text/blocks.h \
	views/text/diff.c views/text/diff.h \
	views/text/drift.c views/text/drift.h \
	views/text/forcing.c \
	views/text/ensure_types.c views/text/ensure_types.h \
	views/text/functions.c views/text/functions.h \
	views/text/outputs.c views/text/outputs.h \
	views/text/plan.c views/text/plan.h \
	views/text/plan_steps.c views/text/plan_steps.h \
	views/text/providers.c views/text/providers.h \
	views/text/state.c views/text/state.h

PAGE_FILES = \
	$(srcdir)/views/page/dom.js \
	$(srcdir)/views/page/explanation.html \
	$(srcdir)/views/page/explanation.js \
	$(srcdir)/views/page/graph.js \
	$(srcdir)/views/page/stepper.js \
	$(srcdir)/views/page/theme.css

EXTRA_DIST += $(PAGE_FILES)
BUILT_SOURCES += views/page/files.inc
CLEANFILES += views/page/files.inc
views/page/files.inc: $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) views/page && $(srcdir)/scripts/embed $(PAGE_FILES) >$@
views/page/files.$(OBJEXT): views/page/files.inc
