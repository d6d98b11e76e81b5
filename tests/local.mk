# tests/run-all finds the suites by itself. `make check SUITES="unit terraform/ssh"` chooses some.
check-local: hclrun$(EXEEXT) $(check_PROGRAMS)
	@$(srcdir)/tests/run-all --tool hclrun$(EXEEXT) $(SUITES)

# For the sanitizers' builds: clang takes longer to read GLib's header than to compile most sources.
glib.pch: config.h
	@echo '#include <glib.h>' >glib-pch.h
	$(AM_V_GEN)$(COMPILE) -x c-header -o $@ glib-pch.h
CLEANFILES += glib.pch glib-pch.h

# These two need clang. scripts/fuzz builds with the flags that make the fuzzers find things.
FUZZERS = $$(cd $(srcdir)/tests/fuzz && ls *.c | sed 's/\.c$$//')

fuzzers: libhclrun.a
	@$(MKDIR_P) tests/fuzz
	@for name in $(FUZZERS); do \
	    $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o tests/fuzz/$$name \
	        $(srcdir)/tests/fuzz/$$name.c $(LDADD) $(LIBS) || exit; \
	done

fuzz-replay: fuzzers
	@for name in $(FUZZERS); do \
	    seeds=$(srcdir)/tests/fuzz/seeds/$$name; test -d $$seeds || seeds=; \
	    G_SLICE=always-malloc tests/fuzz/$$name -runs=0 $$seeds >tests/fuzz/$$name.log 2>&1 || \
	        { cat tests/fuzz/$$name.log; exit 1; }; \
	done

# clang-tidy on every C file that is not generated and needs no generated header. The analyzer
# explores a ninth as many paths as by default, to fit CI's time.
tidy: $(BUILT_SOURCES)
	@cd $(srcdir) && git ls-files -z --cached --others --exclude-standard '*.c' ':!tests/expressions' ':!editors' | \
	    xargs -0 -n 4 -P "$$(getconf _NPROCESSORS_ONLN)" sh -c \
	    'clang-tidy --quiet "$$@" -- -std=c11 -fno-caret-diagnostics -include config.h -I. \
	        -Xclang -analyzer-config -Xclang max-nodes=25000 -Wreserved-identifier \
	        -I$(abs_builddir) $(LIBRARY_CFLAGS)' sh

.PHONY: fuzzers fuzz-replay tidy
