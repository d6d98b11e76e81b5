/* Definition, references and rename. */
#include "config/files.h"
#include "config/inputs.h"
#include "config/json_syntax.h"
#include "editor/lsp/cursor.h"
#include "editor/paths.h"
#include "parser/parse.h"

/* What the cursor names: a declaration, or a variable of a for expression. */
typedef struct {
    Cursor cursor;
    Span here;
    const Decl *decl;
    const Loop *loop;
    Name variable;
} Symbol;

/* A place outlives the project that it was found in, so its range is JSON already. */
typedef struct {
    const char *uri;
    uint32_t offset;
    Str range;
    bool declares;
} Place;

typedef struct {
    Request *request;
    const Symbol *symbol;
    const char *folder; /* of the declaration's module */
    const Project *project;
    GArray *places;
} Search;

static bool find_loop_variable(Symbol *symbol)
{
    const Cursor *cursor = &symbol->cursor;
    const Expr *last = cursor->depth ? cursor->path[cursor->depth - 1] : NULL;
    for (size_t i = cursor->depth; i-- > 0;) {
        const Expr *expr = cursor->path[i];
        if ((expr->kind != EXPR_FOR && expr->kind != EXPR_TEMPLATE_FOR) ||
            (expr != last && cursor->path[i + 1] == expr->loop->collection))
            continue;
        const Name names[] = {expr->loop->value_name, expr->loop->key_name};
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++) {
            bool declares = span_touches(names[j].span, cursor->offset);
            if (declares || (last->kind == EXPR_NAME && str_equal(last->name, names[j].text))) {
                symbol->here = declares ? names[j].span : last->span;
                symbol->loop = expr->loop;
                symbol->variable = names[j];
                return true;
            }
        }
    }
    return false;
}

static bool find_symbol(const Request *request, Symbol *symbol)
{
    *symbol = (Symbol){cursor_at(request, request->source, request->offset)};
    return find_loop_variable(symbol) ||
           (symbol->decl = cursor_named_decl(&symbol->cursor, &symbol->here));
}

static Span declared_span(const Decl *decl)
{
    return name_inner_span((Name){decl->name, decl->name_span});
}

static void add_place(Search *search, Span span, bool declares)
{
    Request *request = search->request;
    JsonWriter json = {.out = g_string_new(NULL)};
    range_write(&json, "range", span);
    Place place = {session_uri(request->session, request->arena, search->project, span.source),
                   span.start, str_take(request->arena, json.out), declares};
    g_array_append_val(search->places, place);
}

/* The free occurrences of one name. */
typedef struct {
    Search *search; /* NULL only to count them */
    Str name;
    size_t count;
} NameWalk;

static void walk_name(void *context, const Expr *expr)
{
    NameWalk *walk = context;
    if (expr->kind == EXPR_NAME && str_equal(expr->name, walk->name)) {
        walk->count++;
        if (walk->search)
            add_place(walk->search, expr->span, false);
    } else if ((expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR) &&
               (str_equal(expr->loop->key_name.text, walk->name) ||
                str_equal(expr->loop->value_name.text, walk->name))) {
        walk_name(walk, expr->loop->collection);
    } else {
        expr_each_child(expr, walk_name, walk);
    }
}

static size_t walk_loop(const Loop *loop, Str name, Search *search)
{
    NameWalk walk = {search, name};
    const Expr *parts[] = {loop->key, loop->value, loop->condition};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            walk_name(&walk, parts[i]);
    }
    return walk.count;
}

static bool is_target_of_move(const Tokens *tokens, const Token *token)
{
    const Token *first = &tokens->items[token->statement];
    if (!str_is(token_text(tokens, first), "to"))
        return false;
    const Token *brace = token_enclosing(tokens, first);
    return brace && str_is(token_text(tokens, &tokens->items[brace->statement]), "moved");
}

static bool has_same_header(const Block *a, const Block *b)
{
    bool same = str_equal(a->type.text, b->type.text) && a->label_count == b->label_count;
    for (size_t i = 0; same && i < a->label_count; i++)
        same = str_equal(a->labels[i].text, b->labels[i].text);
    return same;
}

/* With override files, a name is declared more than once. */
static void search_declarations(Search *search, const Body *file)
{
    const Decl *decl = search->symbol->decl;
    for (size_t i = 0; i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        if (decl->kind == DECL_LOCAL ? !str_is(block->type.text, "locals")
                                     : !has_same_header(block, decl->block))
            continue;
        if (block->label_count)
            add_place(search, name_inner_span(block->labels[block->label_count - 1]), true);
        for (size_t j = 0; !block->label_count && j < block->body.attribute_count; j++) {
            if (str_equal(block->body.attributes[j].name.text, decl->name))
                add_place(search, block->body.attributes[j].name.span, true);
        }
    }
}

/* Two kinds of text name a declaration and yet make no Use: a statement with a syntax error, and
 * the target of a moved block. There the tokens are compared with `reference`. */
static void search_unlinked_text(Search *search, const Source *file, Str reference)
{
    Diags errors = {0};
    search_declarations(
        search, parse_file(search->request->arena, file, path_is_prov(file->name), &errors));
    const Tokens *tokens = tokens_of(search->request, file);
    for (size_t i = 0; i < errors.count; i++) {
        if (errors.items[i]->severity == SEVERITY_ERROR)
            tokens->items[token_at(tokens, errors.items[i]->span.start)->statement].damaged = true;
    }
    diags_clear(&errors);

    size_t name_length = search->symbol->decl->name.len;
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_NAME || (token > tokens->items && token[-1].kind == TOKEN_DOT) ||
            !str_starts_with(str_from(file->text, token->start), reference))
            continue;
        uint32_t end = token->start + (uint32_t)reference.len;
        Span name = {file, end - (uint32_t)name_length, end};
        if (identifier_length(str_from(file->text, name.start)) == name_length &&
            (token_is_damaged(tokens, token) || is_target_of_move(tokens, token)))
            add_place(search, name, false);
    }
}

static void search_variable_file(Search *search, const Source *file)
{
    Arena *arena = search->request->arena;
    Diags ignored = {0};
    const Body *body = g_str_has_suffix(file->name, ".json")
                           ? json_syntax_variables(arena, file, &ignored)
                           : parse_file(arena, file, path_is_prov(file->name), &ignored);
    diags_clear(&ignored);
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (str_equal(body->attributes[i].name.text, search->symbol->decl->name))
            add_place(search, name_inner_span(body->attributes[i].name), false);
    }
}

/* Those beside the root module, and the open ones elsewhere that are checked against it. */
static void search_variable_files(Search *search)
{
    Arena *arena = search->request->arena;
    const LoadOptions *options = &search->project->config->options;
    for (const char **name = files_list(arena, options, STR("."), inputs_is_file); name && *name;
         name++) {
        const Source *file = files_read(arena, options, *name);
        if (file)
            search_variable_file(search, file);
    }
    const GPtrArray *documents = search->request->session->documents;
    for (size_t i = 0; i < documents->len; i++) {
        const Document *document = documents->pdata[i];
        if (document->project == search->project && inputs_is_file(document->path))
            search_variable_file(search, document_source(document));
    }
}

static void search_uses(Search *search, const Module *module, const Decl *decl)
{
    for (size_t i = 0; module && i < module->use_count; i++) {
        if (module->uses[i].decl == decl)
            add_place(search, module->uses[i].span, false);
    }
}

/* A folder that is called several times is several modules, each with its own declarations. */
static void search_project(void *context, const Project *project)
{
    Search *search = context;
    const Decl *wanted = search->symbol->decl;
    bool is_typed = wanted->kind == DECL_RESOURCE || wanted->kind == DECL_DATA;
    search->project = project;
    size_t next = 0;
    for (const Module *module; (module = project_module(project, search->folder, &next));) {
        const Decl *decl = module_find(module, wanted->kind,
                                       is_typed ? wanted->resource->type : STR(""), wanted->name);
        search_uses(search, module, decl);
        search_uses(search, module->parent, decl);
        if (!module->parent && wanted->kind == DECL_VARIABLE)
            search_variable_files(search);
    }
}

static void search_decl(Search *search)
{
    Request *request = search->request;
    const Decl *decl = search->symbol->decl;
    const Project *project = search->project;
    search->folder = path_absolute(request->arena, project->folder,
                                   str_copy(request->arena, decl->module->path).ptr);
    add_place(search, declared_span(decl), true);

    for (size_t i = 0; i < project->config->file_count; i++) {
        const Source *file = project->config->files[i];
        g_autofree char *folder = g_path_get_dirname(file->name);
        if (str_is(decl->module->path, folder) && !g_str_has_suffix(file->name, ".json"))
            search_unlinked_text(search, file, decl_reference(request->arena, decl));
    }
    /* Only these are seen from outside their module. */
    if (decl->kind == DECL_VARIABLE || decl->kind == DECL_OUTPUT)
        session_each_reader(request->session, project, search->folder, search_project, search);
    else
        search_project(search, project);
}

static int compare_places(const void *left, const void *right)
{
    const Place *a = left;
    const Place *b = right;
    int order = strcmp(a->uri, b->uri);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

/* Sorted, and each once. */
static GArray *find_places(Request *request, const Symbol *symbol)
{
    GArray *places = g_array_new(false, false, sizeof(Place));
    Search search = {request, symbol, .project = symbol->cursor.project, .places = places};
    if (symbol->loop) {
        add_place(&search, symbol->variable.span, true);
        walk_loop(symbol->loop, symbol->variable.text, &search);
    } else {
        search_decl(&search);
    }

    g_array_sort(places, compare_places);
    guint kept = 0;
    for (guint i = 0; i < places->len; i++) {
        Place place = g_array_index(places, Place, i);
        if (kept == 0 || compare_places(&g_array_index(places, Place, kept - 1), &place) != 0)
            g_array_index(places, Place, kept++) = place;
    }
    return g_array_set_size(places, kept);
}

/* An object with the place's range and one more member. */
static void place_write(JsonWriter *json, const Place *place, const char *name, const char *text)
{
    json_open(json, '{');
    json_raw(json, place->range);
    json_field(json, name, str_of(text));
    json_close(json, '}');
}

void answer_definition(Request *request)
{
    Symbol symbol;
    if (!find_symbol(request, &symbol))
        return;
    Span span = symbol.loop ? symbol.variable.span : declared_span(symbol.decl);
    const char *uri =
        session_uri(request->session, request->arena, symbol.cursor.project, span.source);
    json_open(request->json, '{');
    json_field(request->json, "uri", str_of(uri));
    range_write(request->json, "range", span);
    json_close(request->json, '}');
}

void answer_references(Request *request)
{
    Symbol symbol;
    if (!find_symbol(request, &symbol))
        return;
    const Json *wish = json_get(json_get(request->params, "context"), "includeDeclaration");
    g_autoptr(GArray) places = find_places(request, &symbol);
    json_open(request->json, '[');
    for (guint i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        if (!place->declares || (wish && wish->kind == JSON_TRUE))
            place_write(request->json, place, "uri", place->uri);
    }
    json_close(request->json, ']');
}

void answer_prepare_rename(Request *request)
{
    Symbol symbol;
    if (!find_symbol(request, &symbol))
        return;
    json_open(request->json, '{');
    range_write(request->json, "range", symbol.here);
    json_field(request->json, "placeholder", span_text(symbol.here));
    json_close(request->json, '}');
}

typedef struct {
    Str name;
    bool found;
} BinderSearch;

static void find_binder(void *context, const Expr *expr)
{
    BinderSearch *search = context;
    if (expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR)
        search->found |= str_equal(expr->loop->key_name.text, search->name) ||
                         str_equal(expr->loop->value_name.text, search->name);
    expr_each_child(expr, find_binder, search);
}

static bool is_taken_in_loop(const Loop *loop, Str name)
{
    BinderSearch search = {name};
    find_binder(&search, &(Expr){.kind = EXPR_FOR, .loop = loop});
    return search.found || walk_loop(loop, name, NULL) > 0;
}

/* Why the symbol cannot have that name, or NULL. */
static const char *objection(const Symbol *symbol, Str name)
{
    const Decl *decl = symbol->decl;
    if (!is_identifier(name))
        return "A name starts with a letter or _, and goes on with letters, digits, _ and -";
    if (str_equal(name, decl ? decl->name : symbol->variable.text))
        return NULL;
    if (!decl)
        return is_taken_in_loop(symbol->loop, name) ? "That name is already used in this loop"
                                                    : NULL;

    Str path = decl->module->path;
    if (str_starts_with(path, STR(".terraform/")) || str_starts_with(path, STR(".hclrun/")))
        return "It belongs to a module that was downloaded";
    bool is_typed = decl->kind == DECL_RESOURCE || decl->kind == DECL_DATA;
    if (module_find(decl->module, decl->kind, is_typed ? decl->resource->type : STR(""), name))
        return "That name is already declared";
    return NULL;
}

void answer_rename(Request *request)
{
    const char *name = json_get_text(request->params, "newName").ptr;
    Symbol symbol;
    const char *why = find_symbol(request, &symbol) ? objection(&symbol, str_of(name))
                                                    : "There is nothing to rename here";
    if (why) {
        request_fail(request, RPC_REQUEST_FAILED, why);
        return;
    }

    JsonWriter *json = request->json;
    g_autoptr(GArray) list = find_places(request, &symbol);
    const Place *places = (const Place *)(void *)list->data;
    json_open(json, '{');
    json_field_open(json, "changes", '{');
    for (guint i = 0; i < list->len;) {
        const char *uri = places[i].uri;
        json_field_open(json, uri, '[');
        for (; i < list->len && strcmp(places[i].uri, uri) == 0; i++)
            place_write(json, &places[i], "newText", name);
        json_close(json, ']');
    }
    json_close(json, '}');
    json_close(json, '}');
}
