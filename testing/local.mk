libhclrun_a_SOURCES += \
	testing/borrowed.c testing/borrowed.h \
	testing/check.c \
	testing/decode.c \
	testing/expected.c testing/expected.h \
	testing/listener.h \
	testing/mock_objects.c testing/mock_objects.h \
	testing/mock_provider.c \
	testing/mock_steps.c \
	testing/mock_values.c testing/mock_values.h \
	testing/mocks.c testing/mocks.h \
	testing/names.c testing/names.h \
	testing/overwritten.c testing/overwritten.h \
	testing/runner.c testing/runner.h \
	testing/suite.c testing/suite.h \
	testing/test_case.c testing/test_case.h
