# One non-recursive build. Each folder's local.mk lists its own files.

AM_CPPFLAGS = -include config.h -I$(srcdir) $(DEPS_CFLAGS) $(LIBPQ_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla -Wno-missing-field-initializers $(HARDEN_CFLAGS) $(WERROR)
AM_LDFLAGS = $(HARDEN_LDFLAGS)
ARFLAGS = cr
LDADD = libhclrun.a $(DEPS_LIBS) -lm
TEST_LIBS = $(LDADD) $(CMOCKA_LIBS)

noinst_LIBRARIES = libhclrun.a
libhclrun_a_SOURCES =
nodist_libhclrun_a_SOURCES =
bin_PROGRAMS =
check_PROGRAMS =
TESTS = $(check_PROGRAMS)
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =

include base/local.mk
include value/local.mk
include lexer/local.mk
include parser/local.mk
include keys/local.mk
include funcs/local.mk
include eval/local.mk
include comm/local.mk
include config/local.mk
include engine/local.mk
include engine/state/local.mk
include engine/resources/local.mk
include engine/provisioners/local.mk
include engine/steps/local.mk
include editor/local.mk
include cli/local.mk
include tests/local.mk
