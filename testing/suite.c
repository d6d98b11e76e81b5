/* Finds and parses the test files. */
#include "testing/suite.h"

#include "config/files.h"
#include "config/json_syntax.h"
#include "parser/parse.h"

#include <errno.h>
#include <stdlib.h>

bool is_test_file(const char *name)
{
    return g_str_has_suffix(name, ".tftest.hcl") || g_str_has_suffix(name, ".tftest.json") ||
           g_str_has_suffix(name, ".provtest");
}

bool is_mock_file(const char *name)
{
    return g_str_has_suffix(name, ".tfmock.hcl") || g_str_has_suffix(name, ".tfmock.json");
}

const Body *test_file_parse(Arena *arena, const LoadOptions *options, const char *name,
                            Diags *diags)
{
    const Source *source = files_read(arena, options, name);
    if (!source) {
        const char *why = file_error(errno);
        diag_error(diags, NO_SPAN, "Cannot read %s: %s", name, why);
        return NULL;
    }
    Layout layout = is_test_file(name) ? layout_of_test_file(options->catalog)
                                       : layout_of_mock_file(options->catalog);
    Body body = g_str_has_suffix(name, ".json")
                    ? *json_syntax_file(arena, source, layout, diags)
                    : *parse_file(arena, source, path_is_prov(name), diags);
    for (size_t i = 0; i < body.attribute_count; i++)
        layout_check_argument(&layout, &body.attributes[i], diags);

    Block *sound = ARENA_ARRAY(arena, Block, body.block_count);
    size_t count = 0;
    for (size_t i = 0; i < body.block_count; i++) {
        if (layout_check_block(&layout, &body.blocks[i], diags))
            sound[count++] = body.blocks[i];
    }
    body.damaged |= count < body.block_count;
    body.blocks = sound;
    body.block_count = count;
    return arena_copy(arena, &body, sizeof body);
}

static void add_files(Arena *arena, const LoadOptions *options, TestSuite *suite, Str folder,
                      Diags *diags)
{
    const char **names = files_list(arena, options, folder, is_test_file);
    if (!names && errno != ENOENT && errno != ENOTDIR) {
        const char *why = g_strerror(errno);
        diag_error(diags, NO_SPAN, "Cannot read the folder \"%s\": %s", folder.ptr, why);
    } else if (!names && !str_is(folder, DEFAULT_TEST_FOLDER)) {
        diag_warning(diags, NO_SPAN, "There is no folder of tests \"%s\"", folder.ptr);
    }
    for (; names && *names; names++) {
        TestFile file = {.name = *names, .is_in_test_folder = !str_is(folder, ".")};
        const Body *body = test_file_parse(arena, options, file.name, diags);
        if (body)
            test_file_decode(arena, options, body, &file, diags);
        ARENA_APPEND(arena, suite->files, suite->count, file);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const TestFile *)a)->name, ((const TestFile *)b)->name);
}

TestSuite *test_suite_load(Arena *arena, const LoadOptions *options, const char *folder,
                           Diags *diags)
{
    TestSuite *suite = ARENA_NEW(arena, TestSuite);
    Str path = path_join(arena, STR("."), str_of(folder));
    suite->folder = path.ptr;
    add_files(arena, options, suite, STR("."), diags);
    if (!str_is(path, "."))
        add_files(arena, options, suite, path, diags);
    if (suite->count)
        qsort(suite->files, suite->count, sizeof *suite->files, by_name);
    return suite;
}

const TestRun *test_file_find_run(const TestFile *file, Str name)
{
    for (size_t i = 0; i < file->run_count; i++) {
        if (str_equal(file->runs[i].name, name))
            return &file->runs[i];
    }
    return NULL;
}

const Expr *variables_find(const Body *variables, Str name)
{
    for (size_t i = 0; variables && i < variables->attribute_count; i++) {
        if (str_equal(variables->attributes[i].name.text, name))
            return variables->attributes[i].value;
    }
    return NULL;
}
