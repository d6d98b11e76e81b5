libhclrun_a_SOURCES += \
	providers/provider.c providers/provider.h \
	providers/builtin/adapter.c \
	providers/builtin/attributes.c \
	providers/builtin/builtin.h \
	providers/builtin/external.c \
	providers/builtin/local_file.c \
	providers/builtin/random.h \
	providers/builtin/random_number.c \
	providers/builtin/random_pet.c \
	providers/builtin/random_seeded.c \
	providers/builtin/random_string.c \
	providers/builtin/remote_state.c \
	providers/builtin/task.c \
	providers/builtin/time_sleep.c \
	providers/builtin/tls.h \
	providers/builtin/tls_certificate.c \
	providers/builtin/tls_key.c \
	providers/builtin/tls_names.c \
	providers/builtin/tls_request.c \
	providers/builtin/types.c providers/builtin/types.h
