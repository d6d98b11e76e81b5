libhclrun_a_SOURCES += \
	learn/answer.c learn/answer.h \
	learn/checks.c learn/checks.h \
	learn/course.c learn/course.h \
	learn/course_json.c learn/course_json.h \
	learn/files.c learn/files.h \
	learn/http.c learn/http.h \
	learn/lesson.c learn/lesson.h \
	learn/library.c learn/library.h \
	learn/progress.c learn/progress.h \
	learn/sandbox.c learn/sandbox.h \
	learn/server.c learn/server.h \
	learn/trial.c learn/trial.h \
	learn/work.c learn/work.h \
	learn/worker.c learn/worker.h

LEARN_PAGE = \
	$(srcdir)/learn/page/bench.js \
	$(srcdir)/learn/page/editor.js \
	$(srcdir)/learn/page/icon.svg \
	$(srcdir)/learn/page/index.html \
	$(srcdir)/learn/page/learn.css \
	$(srcdir)/learn/page/learn.js \
	$(srcdir)/learn/page/markdown.js \
	$(srcdir)/learn/page/syntax.js

# One for each lesson of the tutorial, in its order.
LEARN_EXERCISES = \
	$(srcdir)/learn/exercises/values.md \
	$(srcdir)/learn/exercises/conversion.md \
	$(srcdir)/learn/exercises/collections.md \
	$(srcdir)/learn/exercises/variables.md \
	$(srcdir)/learn/exercises/templates.md \
	$(srcdir)/learn/exercises/conditionals.md \
	$(srcdir)/learn/exercises/loops.md \
	$(srcdir)/learn/exercises/sensitive.md \
	$(srcdir)/learn/exercises/unknown.md \
	$(srcdir)/learn/exercises/order.md

LEARN_MANUAL = $(srcdir)/docs/semantics.md $(srcdir)/docs/tutorial.md

EXTRA_DIST += $(LEARN_PAGE) $(LEARN_EXERCISES)
BUILT_SOURCES += learn/page.inc learn/exercises.inc learn/manual.inc
CLEANFILES += learn/page.inc learn/exercises.inc learn/manual.inc
learn/page.inc: $(LEARN_PAGE)
	$(AM_V_GEN)$(MKDIR_P) learn && $(srcdir)/scripts/embed $(LEARN_PAGE) >$@
learn/exercises.inc: $(LEARN_EXERCISES)
	$(AM_V_GEN)$(MKDIR_P) learn && $(srcdir)/scripts/embed $(LEARN_EXERCISES) >$@
learn/manual.inc: $(LEARN_MANUAL)
	$(AM_V_GEN)$(MKDIR_P) learn && $(srcdir)/scripts/embed $(LEARN_MANUAL) >$@
learn/files.$(OBJEXT): learn/page.inc learn/exercises.inc learn/manual.inc
