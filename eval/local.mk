libhclrun_a_SOURCES += \
	eval/access.c \
	eval/advice.c \
	eval/budget.c \
	eval/cache.c \
	eval/call.c \
	eval/call_errors.c \
	eval/capture.c \
	eval/conditional.c \
	eval/construct.c \
	eval/eval.c eval/eval.h \
	eval/failure.c \
	eval/lint.c \
	eval/loop.c \
	eval/operators.c \
	eval/pass.h \
	eval/reference.c eval/reference.h \
	eval/render.c \
	eval/rewrite.c eval/rewrite.h \
	eval/template.c \
	eval/traversal.c eval/traversal.h \
	eval/type_expr.c
