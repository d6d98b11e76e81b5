# One non-recursive build. Each folder's local.mk lists its own files.

LIBRARY_CFLAGS = $(SSH_CFLAGS) $(DEPS_CFLAGS) $(LOADED_CFLAGS) $(CMOCKA_CFLAGS)
AM_CPPFLAGS = -include config.h -I$(srcdir) $(LIBRARY_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla -Wno-missing-field-initializers $(HARDEN_CFLAGS) $(WERROR)
AM_LDFLAGS = $(HARDEN_LDFLAGS)
ARFLAGS = cr
LDADD = libhclrun.a $(SSH_LIBS) $(DEPS_LIBS) -lm
TEST_LIBS = $(LDADD) $(CMOCKA_LIBS)

noinst_LIBRARIES = libhclrun.a
libhclrun_a_SOURCES =
nodist_libhclrun_a_SOURCES =
bin_PROGRAMS =
check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md

include base/local.mk
include value/local.mk
include lexer/local.mk
include parser/local.mk
include keys/local.mk
include funcs/local.mk
include eval/local.mk
include runner/local.mk
include comm/local.mk
include schema/local.mk
include config/local.mk
include install/local.mk
include state/local.mk
include providers/local.mk
include plan/local.mk
include mask/local.mk
include steps/local.mk
include engine/local.mk
include workdir/local.mk
include testing/local.mk
include analysis/local.mk
include editor/local.mk
include views/local.mk
include learn/local.mk
include cli/local.mk
include tests/local.mk
include tests/unit/local.mk

if CAN_RUN
nodist_man1_MANS = hclrun.1
endif
CLEANFILES += hclrun.1

hclrun.1: docs/hclrun.1.in scripts/make-man hclrun$(EXEEXT)
	$(AM_V_GEN)$(srcdir)/scripts/make-man ./hclrun$(EXEEXT) >$@.commands
	@sed -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]DOCDIR@|$(docdir)|' \
	    -e '/[@]COMMANDS@/{r $@.commands' -e 'd;}' $(srcdir)/docs/hclrun.1.in >$@
	@rm $@.commands

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = completions/_hclrun

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(bashcompletiondir)' '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(srcdir)/completions/hclrun.bash '$(DESTDIR)$(bashcompletiondir)/hclrun'
	$(INSTALL_DATA) $(srcdir)/docs/*.md $(srcdir)/docs/*.png '$(DESTDIR)$(docdir)'

# The libraries of a private environment go along, so that the program outlives the checkout.
LOADED_SONAMES = libpq.so.5 libcurl.so.4 libarchive.so.13 libmicrohttpd.so.12 libseccomp.so.2

install-exec-local: hclrun$(EXEEXT)
	@test -z '$(PRIVATE_LIBDIR)' || { \
	    $(MKDIR_P) '$(DESTDIR)$(exec_prefix)/lib/hclrun' && cd '$(PRIVATE_LIBDIR)' && \
	    cp -fL $(LOADED_SONAMES) '$(DESTDIR)$(exec_prefix)/lib/hclrun' && \
	    ldd '$(abs_builddir)/hclrun' $(LOADED_SONAMES:%=./%) | \
	        sed -n 's|.* => \($(PRIVATE_LIBDIR)/.*\) (.*|\1|p' | sort -u | \
	        xargs -d '\n' cp -fLt '$(DESTDIR)$(exec_prefix)/lib/hclrun'; }

uninstall-local:
	rm -rf '$(DESTDIR)$(exec_prefix)/lib/hclrun'
	rm -f '$(DESTDIR)$(bashcompletiondir)/hclrun' '$(DESTDIR)$(docdir)'/*.md \
	    '$(DESTDIR)$(docdir)'/*.png

# Not EXTRA_DIST, which would take in the build's own tests folder too.
WHOLE_FOLDERS = bench completions docs editors examples scripts tests

dist-hook:
	(cd $(srcdir) && tar -cf - --exclude=node_modules --exclude=__pycache__ --exclude=.deps \
	    --exclude=.dirstamp --exclude='*.o' --exclude='*_test' --exclude='*.vsix' \
	    --exclude=.terraform --exclude='hclrun.state*' --exclude=hclrun.known_hosts \
	    $(WHOLE_FOLDERS)) | (chmod -R u+w $(distdir) && cd $(distdir) && tar -xf -)

# distcheck is for what the archive lacks, so it builds quickly and runs a sample of the suites.
AM_DISTCHECK_CONFIGURE_FLAGS = --quiet CFLAGS=-O0 PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)' \
	SUITES='suites/layers suites/release terraform/walkthroughs'
