#include "workdir/generated_config.h"

#include "config/import.h"
#include "engine/import.h"
#include "parser/parse.h"
#include "schema/objects.h"
#include "value/number.h"
#include "value/print.h"

static void append_value(GString *out, Arena *arena, const Value *value);

static void append_members(GString *out, Arena *arena, const Value *mapping)
{
    g_string_append(out, mapping->length ? "{\n" : "{");
    for (size_t i = 0; i < mapping->length; i++) {
        Str key = mapping->keys[i];
        if (is_identifier(key) && !str_is(key, "for"))
            str_append(out, key);
        else
            print_quoted(out, key);
        append_value(g_string_append(out, " = "), arena, mapping->items[i]);
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '}');
}

static void append_value(GString *out, Arena *arena, const Value *value)
{
    if (value_is_null(value)) {
        g_string_append(out, "null");
    } else if (value_is_sensitive(value)) {
        g_string_append(out, "null /* sensitive */");
    } else if (value->type->kind == TYPE_STRING) {
        print_quoted(out, value_text(value));
    } else if (value->type->kind == TYPE_NUMBER) {
        str_append(out, number_text(arena, value));
    } else if (value->type->kind == TYPE_BOOL) {
        g_string_append(out, value->boolean ? "true" : "false");
    } else if (type_is_mapping(value->type)) {
        append_members(out, arena, value);
    } else {
        g_string_append_c(out, '[');
        for (size_t i = 0; i < value->length; i++)
            append_value(g_string_append(out, i ? ", " : ""), arena, value->items[i]);
        g_string_append_c(out, ']');
    }
}

static bool is_zero(const Value *value)
{
    int64_t number;
    return value->type->kind == TYPE_NUMBER ? number_to_int(value, &number) && number == 0
           : value->type->kind == TYPE_BOOL ? !value->boolean
                                            : value->length == 0;
}

/* Most providers record a zero for what was never set, and may refuse it if it is written. Leaving
 * out a computed argument changes nothing. */
static bool is_worth_writing(const Field *field, const Value *value)
{
    if (field->flags & FIELD_REQUIRED)
        return true;
    if (!(field->flags & FIELD_OPTIONAL) || value_is_null(value))
        return false;
    if (field->flags & FIELD_COMPUTED)
        return !is_zero(value) && !(field->flags & FIELD_DEPRECATED) &&
               strcmp(field->name, "id") != 0;
    return value->type->kind != TYPE_STRING || value->length;
}

static void append_body(GString *out, Arena *arena, const Schema *schema, const Value *object);

static void append_blocks(GString *out, Arena *arena, const Field *field, const Value *blocks)
{
    bool is_one = !nesting_is_collection(field->nesting);
    for (size_t i = 0; value_is_present(blocks) && i < (is_one ? 1 : blocks->length); i++) {
        g_string_append_printf(out, "\n%s ", field->name);
        if (field->nesting == NESTING_MAP)
            print_quoted(out, blocks->keys[i]);
        append_body(g_string_append(out, " {\n"), arena, field->block,
                    is_one ? blocks : blocks->items[i]);
        g_string_append(out, "}\n");
    }
}

static void append_body(GString *out, Arena *arena, const Schema *schema, const Value *object)
{
    for (const Field *field = schema->fields; field->name; field++) {
        const Value *value = value_get(object, str_of(field->name));
        if (field->block || !is_worth_writing(field, value))
            continue;
        g_string_append_printf(out, "%s = ", field->name);
        /* A set has the marks of its elements, so the schema is asked too. */
        append_value(out, arena, value_mark_if(arena, value, field->flags & FIELD_SENSITIVE));
        g_string_append_c(out, '\n');
    }
    for (const Field *field = schema->fields; field->name; field++) {
        if (field->block)
            append_blocks(out, arena, field, value_get(object, str_of(field->name)));
    }
}

static void append_header(GString *out, const Address *to, const Block *import)
{
    g_string_append_printf(out, "resource \"%.*s\" \"%.*s\" {\n", STR_ARG(to->type),
                           STR_ARG(to->name));
    const Expr *provider = body_argument(&import->body, "provider");
    if (provider)
        g_string_append_printf(out, "provider = %.*s\n", STR_ARG(span_text(provider->span)));
}

typedef struct {
    Address to;
    const Block *block;
} BareImport;

/* The providers are not looked for, and mistakes are left for the next load to report. */
static BareImport *find_bare_imports(Arena *arena, LoadOptions options, size_t *count)
{
    Diags unshown = {0};
    options.providers = NULL;
    const Config *config = config_load(arena, &options, &unshown);
    diags_clear(&unshown);
    BareImport *found = NULL;
    *count = 0;
    for (size_t i = 0; i < config->root->import_count; i++) {
        BareImport import = {.block = config->root->imports[i]};
        if (import_is_bare(arena, config, import.block, &import.to))
            ARENA_APPEND(arena, found, *count, import);
    }
    return found;
}

static bool append_imported(GString *out, ModuleInstance *root, const BareImport *bare)
{
    const Run *run = root->tree->run;
    const Resource *resource = decl_at(run->config, &bare->to)->resource;
    if (resource->import_count == 0) /* it is left to Terraform, with a warning */
        return true;
    ModuleScope scope = module_tree_scope(root);
    Evaluator ev = module_tree_evaluator(root, &scope);
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(ImportRequest));
    if (!import_eval(&ev, &scope, resource->imports, true, requests))
        return false;
    const Object *object = import_object(root->tree, &g_array_index(requests, ImportRequest, 0));
    if (!object)
        return false;
    append_header(g_string_append(out, out->len ? "\n" : ""), &bare->to, bare->block);
    append_body(out, run->arena, resource->schema,
                object_without_results(run->arena, resource->schema, object->value));
    g_string_append(out, "}\n");
    return true;
}

/* An empty block stands in for each, since that is all that importing needs. */
bool generated_config_make(Arena *arena, const WorkdirOptions *options, const char *path,
                           GString *out, Diags *diags)
{
    size_t count;
    const BareImport *imports = find_bare_imports(arena, options->load, &count);
    if (count == 0)
        return true;
    GString *empty_blocks = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        append_header(empty_blocks, &imports[i].to, imports[i].block);
        g_string_append(empty_blocks, "}\n");
    }
    const Source *file = source_new(arena, path, str_take(arena, empty_blocks));

    Diags found = {0};
    Workdir workdir = {.arena = arena, .diags = &found, .options = *options};
    workdir.options.load.overlay = &file;
    workdir.options.load.overlay_count = 1;
    workdir.options.load.may_be_incomplete = true;
    ModuleInstance *root = workdir_recall(&workdir);
    bool ok = root && found.error_count == 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = append_imported(out, root, &imports[i]);
    workdir_close(&workdir);
    if (!ok) /* otherwise the plan gives the warnings */
        diags_append(diags, &found);
    diags_clear(&found);
    return ok;
}
