/* The requests about a document as a whole: its symbols, and formatting. */
#include "editor/format.h"
#include "editor/lsp/cursor.h"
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

/* A broken file is left alone in silence: its errors are on show, and this runs on every save. */
void answer_formatting(Request *request)
{
    const Source *source = request->source;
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
