libhclrun_a_SOURCES += config/address.c config/address_parse.c config/address.h
check_PROGRAMS += tests/unit/address_test
tests_unit_address_test_LDADD = $(TEST_LIBS)
