#include "editor/lsp/test_files.h"

#include "testing/suite.h"

bool path_is_test(const char *path)
{
    return is_test_file(path) || is_mock_file(path);
}

Layout test_layout(const Catalog *catalog, const char *path)
{
    return is_mock_file(path) ? layout_of_mock_file(catalog) : layout_of_test_file(catalog);
}

const Body *test_parse(Arena *arena, const Catalog *catalog, const Source *file, Diags *diags)
{
    LoadOptions options = {
        .catalog = catalog, .overlay = &file, .overlay_count = 1, .overlay_only = true};
    return test_file_parse(arena, &options, file->name, diags);
}

void tests_check(Arena *arena, const Config *config, Diags *diags)
{
    const TestSuite *suite = test_suite_load(arena, &config->options, DEFAULT_TEST_FOLDER, diags);
    if (diags->error_count == 0)
        test_suite_check(arena, suite, config, true, diags);
}

Str test_run_source(const Block *run)
{
    const Block *module = body_block(&run->body, "module");
    const Expr *source = module ? body_argument(&module->body, "source") : NULL;
    Str text = STR(".");
    if (source)
        expr_is_string(source, &text);
    return text;
}
