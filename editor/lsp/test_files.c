#include "editor/lsp/test_files.h"

#include "config/json_syntax.h"
#include "parser/parse.h"

static bool is_mock_file(const char *path)
{
    return g_str_has_suffix(path, ".tfmock.hcl");
}

bool path_is_test(const char *path)
{
    return g_str_has_suffix(path, ".provtest") || g_str_has_suffix(path, ".tftest.hcl") ||
           g_str_has_suffix(path, ".tftest.json") || is_mock_file(path);
}

Layout test_layout(const Catalog *catalog, const char *path)
{
    return is_mock_file(path) ? layout_of_mock_file(catalog) : layout_of_test_file(catalog);
}

const Body *test_parse(Arena *arena, const Catalog *catalog, const Source *file, Diags *diags)
{
    Layout layout = test_layout(catalog, file->name);
    const Body *body = g_str_has_suffix(file->name, ".json")
                           ? json_syntax_file(arena, file, layout, diags)
                           : parse_file(arena, file, path_is_prov(file->name), diags);
    for (size_t i = 0; i < body->attribute_count; i++)
        layout_check_argument(&layout, &body->attributes[i], diags);
    for (size_t i = 0; i < body->block_count; i++)
        layout_check_block(&layout, &body->blocks[i], diags);
    return body;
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
