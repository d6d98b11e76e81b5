libhclrun_a_SOURCES += \
	analysis/analysis.c analysis/analysis.h \
	analysis/damaged.c \
	analysis/declarations.c \
	analysis/functions.c \
	analysis/infer.c \
	analysis/inference.h \
	analysis/join.c \
	analysis/missing_files.c \
	analysis/mistakes.c \
	analysis/shell.c \
	analysis/shell_parser.c analysis/shell_parser.h \
	analysis/templates.c \
	analysis/unused.c
