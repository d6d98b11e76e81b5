AC_PREREQ([2.69])
AC_INIT([hclrun], [0.1.0])
AC_CONFIG_SRCDIR([base/arena.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-define tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_CONFIG_HEADERS([config.h])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB

AC_CHECK_PROG([FLEX], [flex], [flex])
AS_IF([test -z "$FLEX"], [AC_MSG_ERROR([flex 2.6 or later is needed])])
AC_CHECK_PROG([BISON], [bison], [bison])
AS_IF([test -z "$BISON"], [AC_MSG_ERROR([bison 3.6 or later is needed])])

AC_CHECK_PROGS([PROTOC_C], [protoc-c protoc])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([the compiler of protobuf-c is needed])])

# The installed program looks first in lib/hclrun, where "make install" copies what it needs of these.
AC_ARG_WITH([private-libraries],
  [AS_HELP_STRING([--with-private-libraries=PREFIX], [use the libraries of a conda environment])],
  [PRIVATE_LIBDIR=$withval/lib
   CPPFLAGS="$CPPFLAGS -isystem $withval/include"
   LDFLAGS="$LDFLAGS -L$PRIVATE_LIBDIR -Wl,-rpath,'\$\$ORIGIN/../lib/hclrun' -Wl,-rpath,$PRIVATE_LIBDIR"])
AC_SUBST([PRIVATE_LIBDIR])

PKG_PROG_PKG_CONFIG
PKG_CHECK_EXISTS([libssh2 >= 1.11.1], [], [AC_MSG_ERROR([libssh2 1.11.1 or later is needed.
Older versions sign with SHA-1 only, so today's OpenSSH refuses their RSA logins.
scripts/setup provides one; or point PKG_CONFIG_PATH at yours.])])

# libcrypto and zlib follow libssh2 because a static libssh2 needs them.
PKG_CHECK_MODULES([SSH], [libssh2 libcrypto >= 3.0 zlib])
modules='glib-2.0 >= 2.68 sqlite3 yajl >= 2.1 yaml-0.1 libpcre2-8 libutf8proc mpfr >= 4.0 gmp
         libedit libcrypt libnghttp2 libprotobuf-c'
# msgpack-c has had this name only since version 6.
PKG_CHECK_EXISTS([msgpack-c], [modules="$modules msgpack-c"], [modules="$modules msgpack"])
# OpenSSL has Argon2 from 3.2 on.
PKG_CHECK_EXISTS([libcrypto >= 3.2], [],
  [modules="$modules libargon2"
   AC_DEFINE_UNQUOTED([LIBARGON2_VERSION], ["$($PKG_CONFIG --silence-errors --modversion libargon2)"],
                      [Defined where Argon2 comes from libargon2.])])
PKG_CHECK_MODULES([DEPS], [$modules])
AC_SUBST([LINKED_MODULES], ["libssh2 libcrypto zlib $(echo $modules)"])
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_68], [Ignore what a later GLib deprecates.])
AC_DEFINE([GLIB_VERSION_MAX_ALLOWED], [GLIB_VERSION_2_68], [Warn of what only a later GLib has.])

# Loading shared libraries is most of a short run. Those that face the network stay shared, so that
# the system's security updates reach them.
AC_ARG_ENABLE([static-deps],
  [AS_HELP_STRING([--enable-static-deps], [start faster, by linking libraries statically])])
AS_IF([test "x$enable_static_deps" = xyes],
  [DEPS_LIBS=
   for flag in $($PKG_CONFIG --static --libs "$modules"); do
     archive=$($CC -print-file-name="lib${flag#-l}.a")
     # These are the C library's, or would replace its functions, or are shared already.
     AS_CASE([$flag], [-lm|-ldl|-lrt|-lpthread|-lbsd|-lmd|-lz], [],
             [-l*], [test ! -f "$archive" || flag=$archive])
     DEPS_LIBS="$DEPS_LIBS $flag"
   done])

# What only Linux has.
AC_CHECK_HEADERS([sys/eventfd.h sys/prctl.h])
AC_CHECK_FUNCS([fallocate])
AC_CHECK_FUNC([llistxattr], [AC_DEFINE([HAVE_LINUX_XATTRS], [1], [The calls of xattr(7) are there.])])

# These are loaded only when a run needs them, so only their headers are needed here.
PKG_CHECK_MODULES([LOADED], [libpq libcurl libarchive libmicrohttpd >= 0.9.74])
# So is the library for the sandbox of "hclrun learn", which is for Linux.
AC_CHECK_HEADER([linux/seccomp.h],
  [AC_CHECK_HEADER([seccomp.h], [], [AC_MSG_ERROR([libseccomp is needed])])])
AC_SEARCH_LIBS([dlopen], [dl])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])

m4_foreach_w([library], [libedit libcrypt],
  [AC_DEFINE_UNQUOTED(m4_toupper(library)[_VERSION], ["$($PKG_CONFIG --modversion library)"],
                      [For "hclrun version".])])

# HARDEN(LIST, FLAG, [CONDITION]) adds FLAG to LIST if a program builds with it and no warning.
AC_DEFUN([HARDEN],
  [AC_MSG_CHECKING([whether $CC takes $2])
   saved_CFLAGS=$CFLAGS
   CFLAGS="$HARDEN_CFLAGS $CFLAGS -Werror $2"
   AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <string.h>
                                    #if !(]m4_default([$3], [1])[)
                                    #error unwanted
                                    #endif
                                    int main(void) { return 0; }]])],
                  [AC_MSG_RESULT([yes]); $1="$$1 $2"], [AC_MSG_RESULT([no])])
   CFLAGS=$saved_CFLAGS])
AC_ARG_ENABLE([hardening], [AS_HELP_STRING([--disable-hardening], [add no hardening flags])])
AS_IF([test "x$enable_hardening" != xno],
  [HARDEN([HARDEN_CFLAGS], [-fPIE])
   HARDEN([HARDEN_CFLAGS], [-fstack-protector-strong])
   HARDEN([HARDEN_CFLAGS], [-fstack-clash-protection])
   HARDEN([HARDEN_CFLAGS], [-fcf-protection=full])
   HARDEN([HARDEN_CFLAGS], [-mbranch-protection=standard], [__aarch64__])
   # Fortified calls need the optimiser, and get past a sanitizer's checks.
   AS_CASE([$CPPFLAGS$CFLAGS], [*_FORTIFY_SOURCE*|*-fsanitize=*], [],
           [HARDEN([HARDEN_CFLAGS], [-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2], [__OPTIMIZE__])])
   HARDEN([HARDEN_LDFLAGS], [-pie])
   HARDEN([HARDEN_LDFLAGS], [-Wl,-z,relro,-z,now])
   HARDEN([HARDEN_LDFLAGS], [-Wl,-z,noexecstack])])
AC_SUBST([HARDEN_CFLAGS])
AC_SUBST([HARDEN_LDFLAGS])

# The manual page is made from the program's own help.
AM_CONDITIONAL([CAN_RUN], [test "x$cross_compiling" != xyes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [WERROR=-Werror])
AC_SUBST([WERROR])
AC_ARG_VAR([SUITES], [the test suites that make check runs; by default, all but the large ones])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
