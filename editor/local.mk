libhclrun_a_SOURCES += \
	editor/format.c editor/format.h \
	editor/modernize.c \
	editor/paths.c editor/paths.h \
	editor/pieces.h \
	editor/spacing.c \
	editor/lsp/completion.c \
	editor/lsp/cursor.c editor/lsp/cursor.h \
	editor/lsp/diagnostics.c \
	editor/lsp/framing.c editor/lsp/framing.h \
	editor/lsp/hover.c \
	editor/lsp/navigation.c \
	editor/lsp/outline.c \
	editor/lsp/places.c editor/lsp/places.h \
	editor/lsp/protocol.c editor/lsp/protocol.h \
	editor/lsp/rename.c \
	editor/lsp/server.c editor/lsp/server.h \
	editor/lsp/session.c editor/lsp/session.h

EXTRA_DIST += .pre-commit-hooks.yaml
