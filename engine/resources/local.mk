libhclrun_a_SOURCES += \
	engine/resources/attributes.c \
	engine/resources/local_file.c \
	engine/resources/resource.c engine/resources/resource.h \
	engine/resources/task.c \
	engine/resources/types.h \
	engine/resources/whole_file.c engine/resources/whole_file.h
