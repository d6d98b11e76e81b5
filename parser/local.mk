libhclrun_a_SOURCES += \
	parser/parse.h \
	parser/tree.c parser/tree.h
