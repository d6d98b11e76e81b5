/* The second half of docs/resources.md is made from the schemas. `resources_test --write`, with
 * $srcdir set, brings it up to date. */
#include "tests/unit/unit.h"

#include "base/source.h"
#include "providers/builtin/builtin.h"

#include <stdlib.h>

#define FIRST_HEADING "\n## Resources\n"

static void describe_use(GString *out, const Field *field)
{
    if (field->flags & FIELD_REQUIRED)
        g_string_append(out, "required");
    else if (field->fallback)
        g_string_append_printf(out, "default `%s`", field->fallback);
    else
        g_string_append(out, field->flags & FIELD_OPTIONAL ? "optional" : "result");
    if (field->flags & FIELD_REPLACES && field->flags & (FIELD_REQUIRED | FIELD_OPTIONAL))
        g_string_append(out, ", replaces");
    if (field->flags & FIELD_SENSITIVE)
        g_string_append(out, ", sensitive");
}

static bool is_checksum(const Field *field)
{
    return g_regex_match_simple("^content_(md5|(base64)?sha[0-9]+)$", field->name, 0, 0);
}

static void describe_fields(Arena *arena, GString *out, const Schema *schema, const char *prefix)
{
    for (const Field *field = schema->fields; field->name; field++) {
        if (is_checksum(field))
            continue;
        Str type = field->block ? STR("block") : type_syntax(arena, field->type);
        g_string_append_printf(out, "| `%s%s` | %.*s | ", prefix, field->name, STR_ARG(type));
        describe_use(out, field);
        g_string_append_printf(out, " | %s |\n", field->summary);
        if (field->block)
            describe_fields(arena, out, field->block, str_printf(arena, "%s.", field->name).ptr);
    }
}

static void describe_table(Arena *arena, GString *out, const Schema *schema)
{
    g_string_append(out, "| Name | Type | Use | Meaning |\n|---|---|---|---|\n");
    describe_fields(arena, out, schema, "");

    for (const Field *field = schema->fields; field->name; field++) {
        if (is_checksum(field)) {
            g_string_append(out, "\nIt also has the [checksums](#checksums) of its content.\n");
            return;
        }
    }
}

static void describe_types(Arena *arena, GString *out, const ResourceType *const *types,
                           const char *prefix)
{
    for (const ResourceType *const *type = types; *type; type++) {
        const Schema *schema = &(*type)->schema;
        g_string_append_printf(out, "\n### %s%s\n\n%s\n\n", prefix, schema->name, schema->summary);

        const ResourceType *const *first = types;
        while ((*first)->schema.fields != schema->fields)
            first++;
        if (first == type)
            describe_table(arena, out, schema);
        else
            g_string_append_printf(out, "It has the arguments and results of `%s%s`.\n", prefix,
                                   (*first)->schema.name);
    }
}

/* The types that have checksums all have those of local_file. */
static void describe_checksums(GString *out)
{
    const ResourceType *const *type = builtin_resources;
    while (strcmp((*type)->schema.name, "local_file") != 0)
        type++;

    g_string_append(out, "\n## Checksums\n\n| Name | Meaning |\n|---|---|\n");
    for (const Field *field = (*type)->schema.fields; field->name; field++) {
        if (is_checksum(field))
            g_string_append_printf(out, "| `%s` | %s |\n", field->name, field->summary);
    }
}

static const char *page_path(Arena *arena)
{
    const char *top = getenv("srcdir");
    return str_printf(arena, "%s/docs/resources.md", top ? top : ".").ptr;
}

/* `page`, with all from the first heading on made anew. */
static Str current_page(Arena *arena, Str page)
{
    GString *out = g_string_new(NULL);
    str_append(out, str_slice(page, 0, MIN(str_find(page, STR(FIRST_HEADING)), page.len)));
    g_string_append(out, FIRST_HEADING);
    describe_types(arena, out, builtin_resources, "");
    g_string_append(out, "\n## Data sources\n");
    describe_types(arena, out, builtin_data_sources, "data.");
    describe_checksums(out);
    return str_take(arena, out);
}

static void the_reference_matches_the_schemas(void **state)
{
    Str page = STR("");
    assert_true(file_read(*state, page_path(*state), &page));
    if (!str_equal(page, current_page(*state, page)))
        fail_msg("docs/resources.md is stale; run build/tests/unit/resources_test --write");
}

static int write_page(void)
{
    Arena *arena = arena_new();
    const char *path = page_path(arena);
    Str page;
    bool ok = file_read(arena, path, &page) &&
              g_file_set_contents(path, current_page(arena, page).ptr, -1, NULL);
    arena_free(arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(the_reference_matches_the_schemas)};
    if (argc == 2 && strcmp(argv[1], "--write") == 0)
        return write_page();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
