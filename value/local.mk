libhclrun_a_SOURCES += \
	value/brief.c \
	value/compare.c \
	value/convert.c value/convert.h \
	value/json.c value/json.h \
	value/keep.c \
	value/limits.c value/limits.h \
	value/marks.c \
	value/number.c value/number.h \
	value/number_text.c \
	value/print.c value/print.h \
	value/range.c value/range.h \
	value/set.c value/set.h \
	value/type.c value/type.h \
	value/unify.c \
	value/value.c value/value.h
