#include "editor/lsp/places.h"

#include "config/files.h"
#include "config/inputs.h"
#include "config/json_syntax.h"
#include "editor/paths.h"
#include "parser/parse.h"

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

/* A name in a template, or a key of the object that a call passes to one. */
static bool find_template_variable(Symbol *symbol)
{
    const Cursor *cursor = &symbol->cursor;
    if (cursor->depth == 0)
        return false;
    const Expr *last = cursor->path[cursor->depth - 1];
    if (cursor->template && last->kind == EXPR_NAME) {
        symbol->template = cursor->template->path;
        symbol->variable = (Name){last->name, last->span};
    }
    const Expr *call = cursor->depth >= 3 ? cursor->path[cursor->depth - 3] : NULL;
    const Expr *object = call && is_template_call(call) ? call->call.arguments[1] : NULL;
    for (size_t i = 0; object && object->kind == EXPR_OBJECT && i < object->object.count; i++) {
        Str name;
        if (object->object.items[i].key == last && expr_is_string(last, &name)) {
            symbol->template = cursor_path(cursor, call->call.arguments[0]);
            symbol->variable = (Name){name, name_inner_span((Name){name, last->span})};
        }
    }
    symbol->here = symbol->variable.span;
    return symbol->template;
}

bool symbol_find(const Request *request, Symbol *symbol)
{
    *symbol = (Symbol){cursor_at(request, request->source, request->offset)};
    return find_loop_variable(symbol) || find_template_variable(symbol) ||
           (symbol->decl = cursor_named_decl(&symbol->cursor, &symbol->here));
}

Span symbol_span(const Symbol *symbol)
{
    const Decl *decl = symbol->decl;
    return decl ? name_inner_span((Name){decl->name, decl->name_span}) : symbol->variable.span;
}

const Body *places_parse(const Request *request, const Source *file, Diags *errors)
{
    return g_str_has_suffix(file->name, ".json")
               ? json_syntax_config(request->arena, file, request->session->catalog, errors)
               : parse_file(request->arena, file, path_is_prov(file->name), errors);
}

void search_add(Search *search, Span span, PlaceKind kind)
{
    Request *request = search->request;
    JsonWriter json = {.out = g_string_new(NULL)};
    range_write(&json, "range", span);
    Place place = {session_uri(request->session, request->arena, search->project, span.source),
                   span.start, str_take(request->arena, json.out), kind};
    g_array_append_val(search->found.list, place);
}

void search_doubt(Search *search, Span span, const char *why)
{
    if (search->found.doubt)
        return;
    Arena *arena = search->request->arena;
    const char *path = path_absolute(arena, search->project->folder, span.source->name);
    const char *name = path_relative(arena, search->request->document->folder, path);
    search->found.doubt =
        str_printf(arena, "%s (%s:%u)", why, name, source_line_at(span.source, span.start)).ptr;
}

/* The free occurrences of a reference: a name, and perhaps attributes after it. */
typedef struct {
    Search *search; /* NULL only to count them */
    Str reference;
    PlaceKind kind;
    size_t count;
} Walk;

/* Whether `expr` is `reference`, with an instance's key passed over. */
static bool spells(const Expr *expr, Str reference)
{
    while (expr->kind == EXPR_ATTRIBUTE) {
        Str name = expr->attribute.name.text;
        if (reference.len <= name.len || !str_ends_with(reference, name) ||
            reference.ptr[reference.len - name.len - 1] != '.')
            return false;
        reference.len -= name.len + 1;
        expr = expr->attribute.object;
        if (expr->kind == EXPR_INDEX)
            expr = expr->index.collection;
    }
    return expr->kind == EXPR_NAME && str_equal(expr->name, reference);
}

static bool hides(const Walk *walk, Str bound)
{
    Str rest = walk->reference, root;
    return str_next(&rest, '.', &root) && str_equal(root, bound);
}

static void walk_expr(void *context, const Expr *expr)
{
    Walk *walk = context;
    if (spells(expr, walk->reference)) {
        walk->count++;
        if (walk->search)
            search_add(walk->search,
                       expr->kind == EXPR_NAME ? expr->span : expr->attribute.name.span,
                       walk->kind);
    } else if ((expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR) &&
               (hides(walk, expr->loop->key_name.text) ||
                hides(walk, expr->loop->value_name.text))) {
        walk_expr(walk, expr->loop->collection);
    } else {
        expr_each_child(expr, walk_expr, walk);
    }
}

size_t search_name(Search *search, const Expr *expr, Str name)
{
    Walk walk = {search, name};
    walk_expr(&walk, expr);
    return walk.count;
}

static size_t walk_loop(const Loop *loop, Str name, Search *search)
{
    Walk walk = {search, name};
    const Expr *parts[] = {loop->key, loop->value, loop->condition};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            walk_expr(&walk, parts[i]);
    }
    return walk.count;
}

bool loop_uses(const Loop *loop, Str name)
{
    return walk_loop(loop, name, NULL) > 0;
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

bool expr_binds(const Expr *expr, Str name)
{
    BinderSearch search = {name};
    find_binder(&search, expr);
    return search.found;
}

static bool iterator_hides(const Walk *walk, const Block *block)
{
    if (!str_is(block->type.text, "dynamic") || block->label_count != 1)
        return false;
    const Attribute *iterator = body_attribute(&block->body, "iterator");
    return hides(walk, iterator && iterator->value->kind == EXPR_NAME ? iterator->value->name
                                                                      : block->labels[0].text);
}

static void walk_body(Walk *walk, const Body *body)
{
    for (size_t i = 0; i < body->attribute_count; i++)
        walk_expr(walk, body->attributes[i].value);
    for (size_t i = 0; i < body->block_count; i++) {
        if (!iterator_hides(walk, &body->blocks[i]))
            walk_body(walk, &body->blocks[i].body);
    }
}

void search_body(Search *search, const Body *body, Str reference)
{
    walk_body(&(Walk){search, reference, PLACE_USE}, body);
}

/* Loading makes no Use of an argument that an override file replaces, nor of an address. A moved
 * block that names it at both ends only moves things within it, and so goes with its name. */
static void search_references(Search *search, const Body *file, Str reference)
{
    for (size_t i = 0; i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        Walk counting = {NULL, reference};
        bool is_move = str_is(block->type.text, "moved");
        if (is_move)
            walk_body(&counting, &block->body);
        PlaceKind kind = is_move && counting.count < 2 ? PLACE_HISTORY : PLACE_USE;
        walk_body(&(Walk){search, reference, kind}, &block->body);
    }
}

static bool has_same_header(const Block *a, const Block *b)
{
    bool same = str_equal(a->type.text, b->type.text) && a->label_count == b->label_count;
    for (size_t i = 0; same && i < a->label_count; i++)
        same = str_equal(a->labels[i].text, b->labels[i].text);
    return same;
}

void search_arguments(Search *search, const Body *body, PlaceKind kind)
{
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (str_equal(body->attributes[i].name.text, search->symbol->decl->name))
            search_add(search, name_inner_span(body->attributes[i].name), kind);
    }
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
            search_add(search, name_inner_span(block->labels[block->label_count - 1]),
                       PLACE_DECLARATION);
        else
            search_arguments(search, &block->body, PLACE_DECLARATION);
    }
}

/* A statement with a syntax error has no tree, so there the tokens are compared with `reference`.
 */
static void search_broken_text(Search *search, const Source *file, const Diags *errors,
                               Str reference)
{
    const Tokens *tokens = tokens_of(search->request, file);
    for (size_t i = 0; i < errors->count; i++) {
        if (errors->items[i]->severity == SEVERITY_ERROR)
            tokens->items[token_at(tokens, errors->items[i]->span.start)->statement].damaged = true;
    }

    size_t name_length = search->symbol->decl->name.len;
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_NAME || (token > tokens->items && token[-1].kind == TOKEN_DOT) ||
            !str_starts_with(str_from(file->text, token->start), reference))
            continue;
        uint32_t end = token->start + (uint32_t)reference.len;
        Span name = {file, end - (uint32_t)name_length, end};
        if (identifier_length(str_from(file->text, name.start)) == name_length &&
            token_is_damaged(tokens, token))
            search_add(search, name, PLACE_USE);
    }
}

static void search_own_file(Search *search, const Source *file)
{
    const Decl *decl = search->symbol->decl;
    Str reference = decl_reference(search->request->arena, decl);
    Diags errors = {0};
    const Body *body = places_parse(search->request, file, &errors);

    search_declarations(search, body);
    if (decl->kind != DECL_OUTPUT && decl->kind != DECL_CHECK)
        search_references(search, body, reference);
    if (!g_str_has_suffix(file->name, ".json"))
        search_broken_text(search, file, &errors, reference);
    diags_clear(&errors);
}

/* For a variable or an output of the module that `call` calls. */
static void search_calling_file(Search *search, const Source *file, const Decl *call)
{
    const Decl *decl = search->symbol->decl;
    Diags ignored = {0};
    const Body *body = places_parse(search->request, file, &ignored);
    diags_clear(&ignored);

    if (decl->kind == DECL_OUTPUT)
        search_references(search, body,
                          str_printf(search->request->arena, "module.%.*s.%.*s",
                                     STR_ARG(call->name), STR_ARG(decl->name)));
    for (size_t i = 0; decl->kind == DECL_VARIABLE && i < body->block_count; i++) {
        if (has_same_header(&body->blocks[i], call->block))
            search_arguments(search, &body->blocks[i].body, PLACE_USE);
    }
}

/* Only an override file can hide a use from loading, and a caller may have hundreds of calls. */
static void search_caller(Search *search, const Module *called)
{
    const Config *config = search->project->config;
    bool may_override = false;
    for (size_t i = 0; i < config->file_count; i++)
        may_override |= strstr(config->files[i]->name, "override") &&
                        module_has_file(called->parent, config->files[i]);
    for (size_t i = 0; may_override && i < config->file_count; i++) {
        if (module_has_file(called->parent, config->files[i]))
            search_calling_file(search, config->files[i], called->call);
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
    search_arguments(search, body, PLACE_USE);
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
            search_add(search, module->uses[i].span, PLACE_USE);
    }
}

static bool is_seen_outside(const Decl *decl)
{
    return decl->kind == DECL_VARIABLE || decl->kind == DECL_OUTPUT;
}

/* A folder that is called several times is several modules, each with its own declarations. */
static void search_project(void *context, Project *project)
{
    Search *search = context;
    const Decl *wanted = search->symbol->decl;
    bool is_typed = decl_has_type(wanted);
    search->project = project;
    size_t next = 0;
    for (const Module *module; (module = project_module(project, search->folder, &next));) {
        const Decl *decl = module_find(module, wanted->kind,
                                       is_typed ? wanted->resource->type : STR(""), wanted->name);
        search_uses(search, module, decl);
        search_uses(search, module->parent, decl);
        if (module->parent && decl && !project->only)
            search_callers_tests(search, decl);
        if (module->parent && is_seen_outside(wanted))
            search_caller(search, module);
        if (!module->parent && wanted->kind == DECL_VARIABLE)
            search_variable_files(search);
    }
    if (wanted->kind == DECL_OUTPUT)
        search_inferred_reads(search);
}

static void search_decl(Search *search)
{
    Request *request = search->request;
    const Decl *decl = search->symbol->decl;
    Project *project = search->project;
    search->folder = path_absolute(request->arena, project->folder,
                                   str_copy(request->arena, decl->module->path).ptr);
    for (size_t i = 0; i < project->config->file_count; i++) {
        if (module_has_file(decl->module, project->config->files[i]))
            search_own_file(search, project->config->files[i]);
    }
    if (!project->only)
        search_own_tests(search);
    if (is_seen_outside(decl))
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

Places places_find(Request *request, const Symbol *symbol, Str new_name)
{
    GArray *places = g_array_new(false, false, sizeof(Place));
    Search search = {request, symbol, new_name, .project = symbol->cursor.project,
                     .found.list = places};
    if (!symbol->template)
        search_add(&search, symbol_span(symbol), PLACE_DECLARATION);
    if (symbol->template)
        search_template_variable(&search);
    else if (symbol->loop)
        walk_loop(symbol->loop, symbol->variable.text, &search);
    else
        search_decl(&search);

    g_array_sort(places, compare_places);
    guint kept = 0;
    for (guint i = 0; i < places->len; i++) {
        Place place = g_array_index(places, Place, i);
        if (kept == 0 || compare_places(&g_array_index(places, Place, kept - 1), &place) != 0)
            g_array_index(places, Place, kept++) = place;
    }
    g_array_set_size(places, kept);
    return search.found;
}

void place_write(JsonWriter *json, const Place *place, const char *name, const char *text)
{
    json_open(json, '{');
    json_raw(json, place->range);
    json_field(json, name, str_of(text));
    json_close(json, '}');
}
