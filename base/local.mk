libhclrun_a_SOURCES += \
	base/arena.c base/arena.h \
	base/atomic_file.c base/atomic_file.h \
	base/base64.c base/base64.h \
	base/diag.c base/diag.h \
	base/duration.c base/duration.h \
	base/edits.c base/edits.h \
	base/file_tree.c base/file_tree.h \
	base/glob.c base/glob.h \
	base/json.c base/json.h \
	base/json_write.c \
	base/path.c base/path.h \
	base/random.c base/random.h \
	base/source.c base/source.h \
	base/str.c base/str.h \
	base/suggest.c base/suggest.h \
	base/unicode.c base/unicode.h \
	base/unified_diff.c base/unified_diff.h
