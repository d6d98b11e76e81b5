#include "editor/lsp/skeleton.h"

#include "base/unicode.h"
#include "parser/parse.h"
#include "value/print.h"

static Insertion insertion_of(Arena *arena, Span span, GString *text)
{
    if (str_find(span.source->text, STR("\r\n")) != STR_NOT_FOUND)
        g_string_replace(text, "\n", "\r\n", 0);
    return (Insertion){span, str_take(arena, text)};
}

uint32_t block_start_with_comments(const Block *block)
{
    const Source *source = block->span.source;
    uint32_t line = source_line_at(source, block->span.start);
    while (line > 1 && (str_starts_with(source_line(source, line - 1), STR("#")) ||
                        str_starts_with(source_line(source, line - 1), STR("//"))))
        line--;
    return line > 1 ? source->line_starts[line - 1] : (uint32_t)unicode_bom_length(source->text);
}

Insertion skeleton_of_variable(Arena *arena, Span at, Str name, const Type *type)
{
    Str file = at.source->text;
    bool is_last = at.start == file.len;
    GString *text = g_string_new(NULL);
    if (is_last && file.len)
        g_string_append(text, str_ends_with(file, STR("\n")) ? "\n" : "\n\n");
    g_string_append_printf(text, "variable \"%.*s\" {", STR_ARG(name));
    if (type && type->kind != TYPE_DYNAMIC)
        g_string_append_printf(text, "\n  type = %s\n", type_syntax(arena, type).ptr);
    g_string_append(text, is_last ? "}\n" : "}\n\n");
    return insertion_of(arena, at, text);
}

Insertion skeleton_of_move(Arena *arena, const Block *block, Str from, Str to)
{
    const Source *file = block->span.source;
    bool is_json = g_str_has_suffix(file->name, ".json");
    uint32_t at = is_json ? block->type.span.start : block->span.end;
    GString *text = g_string_new(NULL);
    if (is_json)
        g_string_printf(text, "\"moved\": {\"from\": \"%s\", \"to\": \"%s\"}, ", from.ptr, to.ptr);
    else
        g_string_printf(text, "\n\nmoved {\n  from = %s\n  to   = %s\n}", from.ptr, to.ptr);
    return insertion_of(arena, (Span){file, at, at}, text);
}

/* The emptiest value of the type. */
static void put_blank(GString *out, const Type *type)
{
    if (type->kind < TYPE_LIST) {
        g_string_append(out, type->kind == TYPE_BOOL     ? "false"
                             : type->kind == TYPE_NUMBER ? "0"
                                                         : "\"\"");
        return;
    }
    bool is_mapping = type_is_mapping(type);
    size_t written = 0;
    g_string_append_c(out, is_mapping ? '{' : '[');
    for (size_t i = 0; i < type->count; i++) {
        const TypeMember *member = &type->members[i];
        if (member->optional)
            continue;
        g_string_append(out, written++ ? ", " : is_mapping ? " " : "");
        if (is_mapping)
            g_string_append_printf(out, "%.*s = ", STR_ARG(member->name));
        put_blank(out, member->type);
    }
    g_string_append(out, !is_mapping ? "]" : written ? " }" : "}");
}

static bool has_block(const Body *body, const char *type)
{
    for (size_t i = 0; i < body->block_count; i++) {
        if (str_is(block_made_type(&body->blocks[i]), type))
            return true;
    }
    return false;
}

static void add_missing(GArray *missing, const Body *body, const Schema *schema)
{
    for (const Field *field = schema ? schema->fields : NULL; field && field->name; field++) {
        if ((field->flags & FIELD_REQUIRED) && !body_attribute(body, field->name) &&
            !has_block(body, field->name))
            g_array_append_val(missing, *field);
    }
}

/* Arguments first, and aligned as fmt does. */
static void put_fields(GString *out, const GArray *fields, int indent)
{
    const Field *first = (const Field *)(void *)fields->data;
    int width = 0;
    for (guint i = 0; i < fields->len; i++)
        width = MAX(width, first[i].block ? 0 : (int)strlen(first[i].name));
    for (guint i = 0; i < fields->len; i++) {
        if (first[i].block)
            continue;
        g_string_append_printf(out, "%*s%-*s = ", indent, "", width, first[i].name);
        if (first[i].choices && first[i].type->kind == TYPE_STRING)
            print_quoted(out, str_of(first[i].choices[0]));
        else
            put_blank(out, first[i].type);
        g_string_append_c(out, '\n');
    }
    for (guint i = 0; i < fields->len; i++) {
        if (!first[i].block)
            continue;
        g_autoptr(GArray) inner = g_array_new(false, false, sizeof(Field));
        add_missing(inner, &(Body){0}, first[i].block);
        g_string_append_printf(out, "%*s%s %s{\n", indent, "", first[i].name,
                               first[i].nesting == NESTING_MAP ? "\"\" " : "");
        put_fields(out, inner, indent + 2);
        g_string_append_printf(out, "%*s}\n", indent, "");
    }
}

static void add_missing_variables(Arena *arena, GArray *missing, const Module *called)
{
    for (size_t i = 0; i < called->decl_count; i++) {
        const Decl *decl = called->decls[i];
        if (decl->kind != DECL_VARIABLE || decl->variable.argument || decl->variable.fallback ||
            !is_identifier(decl->name))
            continue;
        Field field = {.name = str_copy(arena, decl->name).ptr, .type = decl->variable.type};
        g_array_append_val(missing, field);
    }
}

static uint32_t line_start_at(const Source *source, uint32_t offset)
{
    return source->line_starts[source_line_at(source, offset) - 1];
}

Insertion skeleton_of_required(Arena *arena, const Block *block, const Layout *layout,
                               const Module *called)
{
    const Body *body = &block->body;
    g_autoptr(GArray) missing = g_array_new(false, false, sizeof(Field));
    add_missing(missing, body, layout->meta);
    add_missing(missing, body, layout->own);
    if (called)
        add_missing_variables(arena, missing, called);
    if (missing->len == 0 || body->damaged)
        return (Insertion){0};

    const Source *source = body->span.source;
    int indent = (int)strspn(source->text.ptr + line_start_at(source, block->span.start), " \t");
    uint32_t last_line = line_start_at(source, body->span.end - 1);
    GString *text = g_string_new(NULL);
    if (last_line > body->span.start) {
        uint32_t at =
            body->block_count ? line_start_at(source, body->blocks[0].span.start) : last_line;
        put_fields(text, missing, indent + 2);
        return insertion_of(arena, (Span){source, at, at}, text);
    }

    /* A block of one line is opened up. */
    Span inside = {source, body->span.start + 1, body->span.end - 1};
    Str written = str_trim(span_text(inside));
    g_string_append_c(text, '\n');
    if (written.len)
        g_string_append_printf(text, "%*s%.*s\n", indent + 2, "", STR_ARG(written));
    put_fields(text, missing, indent + 2);
    g_string_append_printf(text, "%*s", indent, "");
    return insertion_of(arena, inside, text);
}
