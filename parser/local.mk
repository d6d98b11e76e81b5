libhclrun_a_SOURCES += \
	parser/body.c \
	parser/build.h \
	parser/calls.c parser/calls.h \
	parser/escapes.c \
	parser/expression.c \
	parser/follow_on_errors.c \
	parser/mistakes.c \
	parser/parse.c parser/parse.h \
	parser/template.c \
	parser/traversal.c \
	parser/tree.c parser/tree.h

nodist_libhclrun_a_SOURCES += parser/grammar.c
CLEANFILES += parser/grammar.c
EXTRA_DIST += parser/grammar.y

parser/grammar.c: parser/grammar.y
	$(AM_V_GEN)$(MKDIR_P) parser && $(BISON) -Wall -o $@ $(srcdir)/parser/grammar.y
