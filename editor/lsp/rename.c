/* Rename. A resource's or a module's name is its address in the state, so it gets a moved block. */
#include "editor/lsp/places.h"
#include "parser/parse.h"

static bool is_taken_in_loop(const Loop *loop, Str name)
{
    return expr_binds(&(Expr){.kind = EXPR_FOR, .loop = loop}, name) || loop_uses(loop, name);
}

/* Why the symbol cannot have that name, which is not its own; or NULL. */
static const char *objection(const Symbol *symbol, Str name)
{
    const Decl *decl = symbol->decl;
    if (!is_identifier(name))
        return "A name starts with a letter or _, and goes on with letters, digits, _ and -";
    if (!decl && (str_is(name, "true") || str_is(name, "false") || str_is(name, "null")))
        return "That name is a value";
    if (symbol->loop && is_taken_in_loop(symbol->loop, name))
        return "That name is already used in this loop";
    if (!decl)
        return NULL;

    if (module_is_downloaded(decl->module))
        return "It belongs to a module that was downloaded";
    bool is_typed = decl_has_type(decl);
    if (module_find(decl->module, decl->kind, is_typed ? decl->resource->type : STR(""), name))
        return "That name is already declared";
    return NULL;
}

/* The edits, all in one file, that record a change of address. */
typedef struct {
    Span spans[3];
    Str texts[3];
    size_t count;
} Move;

/* After the block; in JSON, before the key that its type stands under, since a key may repeat. */
static Move new_move(Arena *arena, const Block *block, Str from, Str to)
{
    const Source *file = block->span.source;
    bool is_json = g_str_has_suffix(file->name, ".json");
    uint32_t at = is_json ? block->type.span.start : block->span.end;
    GString *text = g_string_new(NULL);

    if (is_json)
        g_string_printf(text, "\"moved\": {\"from\": \"%s\", \"to\": \"%s\"}, ", from.ptr, to.ptr);
    else
        g_string_printf(text, "\n\nmoved {\n  from = %s\n  to   = %s\n}", from.ptr, to.ptr);
    if (str_find(file->text, STR("\r\n")) != STR_NOT_FOUND)
        g_string_replace(text, "\n", "\r\n", 0);
    return (Move){{{file, at, at}}, {str_take(arena, text)}, 1};
}

static void move_add(Move *move, const Attribute *end, Str text)
{
    if (move->count < G_N_ELEMENTS(move->spans)) {
        move->spans[move->count] = end->value->span;
        move->texts[move->count++] = text;
    }
}

/* Turns round the block of `source` that leads from `to` to `from`, since a second one that led
 * back would make a cycle. An address has one origin, so what led to `to` now goes by way of
 * `from`. */
static Move reversed_move(const Request *request, const Source *source, Str from, Str to)
{
    Diags ignored = {0};
    const Body *file = places_parse(request, source, &ignored);
    diags_clear(&ignored);
    Move move = {0};
    for (size_t i = 0; i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        const Attribute *first = body_attribute(&block->body, "from");
        const Attribute *second = body_attribute(&block->body, "to");
        if (!str_is(block->type.text, "moved") || !first || !second)
            continue;
        if (str_equal(span_text(second->value->span), to)) {
            move_add(&move, second, from);
        } else if (str_equal(span_text(first->value->span), to) &&
                   str_equal(span_text(second->value->span), from)) {
            move_add(&move, first, from);
            move_add(&move, second, to);
        }
    }
    return move;
}

/* False if the new address is one that a moved block leads away from, and cannot be turned round.
 */
static bool find_move(const Request *request, const Decl *decl, Str name, Move *move)
{
    Arena *arena = request->arena;
    Str from = decl_reference(arena, decl);
    Str to = str_printf(arena, "%.*s%s", (int)(from.len - decl->name.len), from.ptr, name.ptr);

    const Moved *away = NULL;
    size_t arrivals = 0;
    for (size_t i = 0; i < decl->module->moved_count; i++) {
        const Moved *moved = &decl->module->moved[i];
        away = str_equal(address_text(arena, &moved->from), to) ? moved : away;
        arrivals += str_equal(address_text(arena, &moved->to), to);
    }
    *move = away ? reversed_move(request, away->span.source, from, to)
                 : new_move(arena, decl->block, from, to);
    return !away || move->count == 2 + arrivals;
}

/* The file of `move` has a place too: the declaration, or the end of the block that is turned. */
static void write_changes(Request *request, const Symbol *symbol, const GArray *list,
                          const char *name, Move move)
{
    JsonWriter *json = request->json;
    const Place *places = (const Place *)(void *)list->data;
    const char *move_uri = move.count ? session_uri(request->session, request->arena,
                                                    symbol->cursor.project, move.spans[0].source)
                                      : NULL;
    json_open(json, '{');
    json_field_open(json, "changes", '{');
    for (guint i = 0; i < list->len;) {
        const char *uri = places[i].uri;
        json_field_open(json, uri, '[');
        for (size_t j = 0; j < move.count && strcmp(uri, move_uri) == 0; j++)
            text_edit_write(json, move.spans[j], move.texts[j]);
        for (; i < list->len && strcmp(places[i].uri, uri) == 0; i++) {
            if (places[i].kind != PLACE_HISTORY)
                place_write(json, &places[i], "newText", name);
        }
        json_close(json, ']');
    }
    json_close(json, '}');
    json_close(json, '}');
}

void answer_prepare_rename(Request *request)
{
    Symbol symbol;
    if (!symbol_find(request, &symbol))
        return;
    json_open(request->json, '{');
    range_write(request->json, "range", symbol.here);
    json_field(request->json, "placeholder", span_text(symbol.here));
    json_close(request->json, '}');
}

void answer_rename(Request *request)
{
    Str name = str_of(json_get_text(request->params, "newName").ptr);
    Symbol symbol;
    if (!symbol_find(request, &symbol)) {
        request_fail(request, RPC_REQUEST_FAILED, "There is nothing to rename here");
        return;
    }

    const Decl *decl = symbol.decl;
    bool is_new = !str_equal(name, decl ? decl->name : symbol.variable.text);
    bool has_address = decl && (decl->kind == DECL_RESOURCE || decl->kind == DECL_CALL);
    const char *why = is_new ? objection(&symbol, name) : NULL;
    Move move = {0};
    if (!why && is_new && has_address && !find_move(request, decl, name, &move))
        why = "A moved block still leads away from that name";
    if (why) {
        request_fail(request, RPC_REQUEST_FAILED, why);
        return;
    }
    Places places = places_find(request, &symbol, is_new ? name : STR(""));
    if (places.doubt)
        request_fail(request, RPC_REQUEST_FAILED, places.doubt);
    else
        write_changes(request, &symbol, places.list, name.ptr, move);
    g_array_unref(places.list);
}
