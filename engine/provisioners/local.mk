libhclrun_a_SOURCES += \
	engine/provisioners/connection.c engine/provisioners/connection.h \
	engine/provisioners/fields.c engine/provisioners/fields.h \
	engine/provisioners/local_exec.c \
	engine/provisioners/provisioner.c engine/provisioners/provisioner.h \
	engine/provisioners/provisioners.h \
	engine/provisioners/remote_exec.c \
	engine/provisioners/transfer.c
