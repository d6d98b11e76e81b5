/* The symbols of a document and of the workspace, and formatting. */
#include "editor/format.h"
#include "editor/lsp/places.h"
#include "parser/parse.h"

/* SymbolKind. */
enum {
    SYMBOL_MODULE = 2,
    SYMBOL_CLASS = 5,
    SYMBOL_PROPERTY = 7,
    SYMBOL_VARIABLE = 13,
    SYMBOL_STRUCT = 23,
};

static void symbol_open(JsonWriter *json, Str name, int kind, Span whole, Span selection)
{
    json_open(json, '{');
    json_field(json, "name", name);
    json_field_int(json, "kind", kind);
    range_write(json, "range", whole);
    range_write(json, "selectionRange", selection);
}

static int kind_of(Str type)
{
    if (str_is(type, "resource") || str_is(type, "data"))
        return SYMBOL_CLASS;
    if (str_is(type, "variable") || str_is(type, "output"))
        return SYMBOL_VARIABLE;
    return str_is(type, "module") ? SYMBOL_MODULE : SYMBOL_STRUCT;
}

static void symbols_write(Request *request, const Body *body, int attribute_kind)
{
    JsonWriter *json = request->json;
    json_open(json, '[');
    for (size_t i = 0; i < body->attribute_count; i++) {
        const Attribute *attribute = &body->attributes[i];
        symbol_open(json, attribute->name.text, attribute_kind, attribute->span,
                    attribute->name.span);
        json_close(json, '}');
    }
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        Str type = block->type.text;
        GString *name = g_string_new_len(type.ptr, (gssize)type.len);
        for (size_t j = 0; j < block->label_count; j++)
            g_string_append_printf(name, " \"%.*s\"", STR_ARG(block->labels[j].text));
        symbol_open(json, str_take(request->arena, name), kind_of(type), block->span,
                    block->header);
        json_key(json, STR("children"));
        symbols_write(request, &block->body,
                      str_is(type, "locals") ? SYMBOL_VARIABLE : SYMBOL_PROPERTY);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void answer_document_symbol(Request *request)
{
    symbols_write(request, document_parse(request, request->source), SYMBOL_VARIABLE);
}

/* Whether the letters of `query` stand in `name` in that order, in either case. */
static bool matches(Str query, Str name)
{
    size_t found = 0;
    for (size_t i = 0; i < name.len && found < query.len; i++)
        found += g_ascii_tolower(name.ptr[i]) == g_ascii_tolower(query.ptr[found]);
    return found == query.len;
}

/* `prefix` is such as "var", or "data.external". */
static void declaration_write(Request *request, Arena *arena, Str prefix, Name name, int kind)
{
    Str whole = str_printf(arena, "%.*s.%.*s", STR_ARG(prefix), STR_ARG(name.text));
    if (!matches(json_get_text(request->params, "query"), whole))
        return;
    JsonWriter *json = request->json;
    json_open(json, '{');
    json_field(json, "name", whole);
    json_field_int(json, "kind", kind);
    json_field_open(json, "location", '{');
    json_field(json, "uri",
               str_of(session_path_uri(request->session, arena, name.span.source->name)));
    range_write(json, "range", name_inner_span(name));
    json_close(json, '}');
    json_close(json, '}');
}

static void block_declarations_write(Request *request, Arena *arena, const Block *block)
{
    Str type = block->type.text;
    for (size_t i = 0; str_is(type, "locals") && i < block->body.attribute_count; i++)
        declaration_write(request, arena, STR("local"), block->body.attributes[i].name,
                          SYMBOL_VARIABLE);
    if (block->label_count == 0 || str_is(type, "provider"))
        return;
    Str prefix = str_is(type, "variable") ? STR("var") : type;
    if (block->label_count > 1)
        prefix = str_is(type, "resource") ? block->labels[0].text
                                          : str_printf(arena, "%.*s.%.*s", STR_ARG(type),
                                                       STR_ARG(block->labels[0].text));
    declaration_write(request, arena, prefix, block->labels[block->label_count - 1], kind_of(type));
}

static GPtrArray *configuration_files(const Session *session, Arena *arena)
{
    g_autoptr(GPtrArray) folders = session_folders(session);
    GPtrArray *paths = g_ptr_array_new();
    for (size_t i = 0; i < folders->len; i++)
        g_ptr_array_extend_and_steal(
            paths, session_files(session, arena, folders->pdata[i], config_is_file));
    return paths;
}

void answer_workspace_symbol(Request *request)
{
    g_autoptr(GPtrArray) paths = configuration_files(request->session, request->arena);
    Request one_file = *request;
    one_file.arena = arena_new();
    json_open(request->json, '[');
    for (size_t i = 0; i < paths->len; i++) {
        const Source *file = session_read(request->session, one_file.arena, paths->pdata[i]);
        Diags ignored = {0};
        const Body *body = file ? places_parse(&one_file, file, &ignored) : NULL;
        diags_clear(&ignored);
        for (size_t j = 0; body && j < body->block_count; j++)
            block_declarations_write(request, one_file.arena, &body->blocks[j]);
        arena_reset(one_file.arena);
    }
    json_close(request->json, ']');
    arena_free(one_file.arena);
}

/* A broken file is left alone in silence: its errors are on show, and this runs on every save. */
void answer_formatting(Request *request)
{
    const Source *source = request->source;
    if (request->document->is_template)
        return;
    Str formatted;
    Diags ignored = {0};
    bool correct =
        format_source(request->arena, source, path_is_prov(source->name), &formatted, &ignored);
    diags_clear(&ignored);
    if (!correct)
        return;
    json_open(request->json, '[');
    if (!str_equal(formatted, source->text))
        text_edit_write(request->json, (Span){source, 0, (uint32_t)source->text.len}, formatted);
    json_close(request->json, ']');
}
