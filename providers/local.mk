libhclrun_a_SOURCES += \
	providers/consistency.c providers/consistency.h \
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

libhclrun_a_SOURCES += \
	providers/plugin/catalog.c \
	providers/plugin/changes.c \
	providers/plugin/encoding.c providers/plugin/encoding.h \
	providers/plugin/functions.c \
	providers/plugin/grpc.c providers/plugin/grpc.h \
	providers/plugin/internal.h \
	providers/plugin/json.c \
	providers/plugin/launch.c providers/plugin/launch.h \
	providers/plugin/messages.c providers/plugin/messages.h \
	providers/plugin/msgpack.c \
	providers/plugin/operation.c providers/plugin/operation.h \
	providers/plugin/plugin.c providers/plugin/plugin.h \
	providers/plugin/process.c providers/plugin/process.h \
	providers/plugin/recorded.c \
	providers/plugin/schema_json.c \
	providers/plugin/schemas.c providers/plugin/schemas.h \
	providers/plugin/session.c \
	providers/plugin/sources.c
nodist_libhclrun_a_SOURCES += providers/plugin/plugin.pb-c.c providers/plugin/plugin.pb-c.h
BUILT_SOURCES += providers/plugin/plugin.pb-c.h
CLEANFILES += providers/plugin/plugin.pb-c.c providers/plugin/plugin.pb-c.h
EXTRA_DIST += providers/plugin/plugin.proto

providers/plugin/plugin.pb-c.c: providers/plugin/plugin.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/providers/plugin/plugin.proto

providers/plugin/plugin.pb-c.h: providers/plugin/plugin.pb-c.c ;
