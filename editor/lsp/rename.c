/* Rename. A resource's or a module's name is its address in the state, so it gets a moved block. */
#include "editor/lsp/places.h"
#include "editor/lsp/skeleton.h"
#include "parser/parse.h"

static bool is_taken_in_loop(const Loop *loop, Str name)
{
    return expr_binds(&(Expr){.kind = EXPR_FOR, .loop = loop}, name) ||
           search_loop(NULL, loop, name);
}

/* Why the symbol cannot have that name, which is not its own; or NULL. */
static const char *objection(const Symbol *symbol, Str name)
{
    const Decl *decl = symbol->decl;
    if (!is_identifier(name))
        return "A name starts with a letter or _, and goes on with letters, digits, _ and -";
    if (!decl && (str_is(name, "true") || str_is(name, "false") || str_is(name, "null")))
        return "That name is a value";
    if (!decl && str_is(name, "for"))
        return "After [ or {, that name would start a for expression";
    if (symbol->loop && is_taken_in_loop(symbol->loop, name))
        return "That name is already used in this loop";
    if (!decl)
        return NULL;

    if (module_is_downloaded(decl->module))
        return "It belongs to a module that was downloaded";
    if (decl->kind == DECL_VARIABLE && layout_is_reserved_in_module(name))
        return "That name has a meaning of its own in a module block";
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

/* Whether `address` is that of `block`, of one of its instances, or of something within it. */
static bool is_within_block(Arena *arena, const Address *address, Str block)
{
    Str text = address_block(arena, address);
    return str_starts_with(text, block) && (text.len == block.len || text.ptr[block.len] == '.');
}

static bool has_history(Arena *arena, const Module *module, Str block)
{
    bool found = false;
    for (size_t i = 0; i < module->moved_count; i++)
        found |= is_within_block(arena, &module->moved[i].from, block) ||
                 is_within_block(arena, &module->moved[i].to, block);
    for (size_t i = 0; i < module->removed_count; i++)
        found |= is_within_block(arena, &module->removed[i].from, block);
    return found;
}

/* False if moved or removed blocks name the new address in a way that the move would contradict. */
static bool find_move(const Request *request, const Decl *decl, Str name, Move *move)
{
    Arena *arena = request->arena;
    Str from = decl_reference(arena, decl);
    Str to = str_printf(arena, "%.*s%s", (int)(from.len - decl->name.len), from.ptr, name.ptr);

    const Moved *away = NULL;
    size_t arrivals = 0;
    for (size_t i = 0; i < decl->module->moved_count; i++) {
        const Moved *moved = &decl->module->moved[i];
        Str origin = address_text(arena, &moved->from);
        bool arrives = str_equal(address_text(arena, &moved->to), to);
        if (arrives && str_equal(origin, from))
            return true; /* the user has written the block already */
        away = str_equal(origin, to) ? moved : away;
        arrivals += arrives;
    }
    if (away) {
        *move = reversed_move(request, away->span.source, from, to);
        return move->count == 2 + arrivals;
    }
    Insertion block = skeleton_of_move(arena, decl->block, from, to);
    *move = (Move){.spans = {block.span}, .texts = {block.text}, .count = 1};
    return !has_history(arena, decl->module, to);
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
        why = "A moved or removed block still has that name";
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
