libhclrun_a_SOURCES += \
	engine/resources/attributes.c \
	engine/resources/chance.c engine/resources/chance.h \
	engine/resources/external.c \
	engine/resources/local_file.c \
	engine/resources/random_number.c \
	engine/resources/random_pet.c \
	engine/resources/random_string.c \
	engine/resources/remote_state.c \
	engine/resources/resource.c engine/resources/resource.h \
	engine/resources/task.c \
	engine/resources/time_sleep.c \
	engine/resources/tls.h \
	engine/resources/tls_certificate.c \
	engine/resources/tls_key.c \
	engine/resources/tls_names.c \
	engine/resources/tls_request.c \
	engine/resources/types.h \
	engine/resources/whole_file.c engine/resources/whole_file.h

check_PROGRAMS += tests/unit/resources_test
tests_unit_resources_test_LDADD = $(TEST_LIBS)
