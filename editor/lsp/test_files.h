/* The files of `hclrun test`, as documents and as places where a module's names are used. */
#ifndef HCLRUN_EDITOR_LSP_TEST_FILES_H
#define HCLRUN_EDITOR_LSP_TEST_FILES_H

#include "config/layout.h"

/* Whether it names a test file, or a file of mocks. */
bool path_is_test(const char *path);

/* The top level of the file at `path`. */
Layout test_layout(const Catalog *catalog, const char *path);

/* Reports its mistakes of syntax and layout, and leaves out the blocks that have them. */
const Body *test_parse(Arena *arena, const Catalog *catalog, const Source *file, Diags *diags);

/* Checks all of a configuration's tests, as validate does. */
void tests_check(Arena *arena, const Config *config, Diags *diags);

/* The source of the module that a run block runs, or "." for the configuration itself. */
Str test_run_source(const Block *run);

#endif
