libhclrun_a_SOURCES += \
	lexer/frames.c lexer/frames.h \
	lexer/identifier.c \
	lexer/lexer.c lexer/lexer.h \
	lexer/lines.c lexer/lines.h \
	lexer/mistakes.c lexer/mistakes.h \
	lexer/scanner.h \
	lexer/token.c lexer/token.h
nodist_libhclrun_a_SOURCES += lexer/scanner.c
CLEANFILES += lexer/scanner.c
EXTRA_DIST += lexer/scanner.l

lexer/scanner.c: lexer/scanner.l
	$(AM_V_GEN)$(MKDIR_P) lexer && $(FLEX) -Cfe -o $@ $(srcdir)/lexer/scanner.l
