libhclrun_a_SOURCES += \
	editor/format.c editor/format.h \
	editor/modernize.c \
	editor/paths.c editor/paths.h \
	editor/pieces.h \
	editor/spacing.c \
	editor/lsp/actions.c \
	editor/lsp/completion.c editor/lsp/completion.h \
	editor/lsp/completion_expected.c \
	editor/lsp/completion_statement.c \
	editor/lsp/cursor.c editor/lsp/cursor.h \
	editor/lsp/cursor_value.c \
	editor/lsp/diagnostics.c \
	editor/lsp/expected.c editor/lsp/expected.h \
	editor/lsp/folding.c \
	editor/lsp/framing.c editor/lsp/framing.h \
	editor/lsp/hover.c \
	editor/lsp/inlay_hints.c \
	editor/lsp/navigation.c \
	editor/lsp/occurrences.c \
	editor/lsp/outline.c \
	editor/lsp/places.c editor/lsp/places.h \
	editor/lsp/places_in_tests.c \
	editor/lsp/places_inferred.c \
	editor/lsp/project.c \
	editor/lsp/protocol.c editor/lsp/protocol.h \
	editor/lsp/rename.c \
	editor/lsp/semantic_tokens.c \
	editor/lsp/server.c editor/lsp/server.h \
	editor/lsp/session.c editor/lsp/session.h \
	editor/lsp/skeleton.c editor/lsp/skeleton.h \
	editor/lsp/step_names.c editor/lsp/step_names.h \
	editor/lsp/symbol.c \
	editor/lsp/test_files.c editor/lsp/test_files.h \
	editor/lsp/workspace.c

EXTRA_DIST += .pre-commit-hooks.yaml
