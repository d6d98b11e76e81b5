#include "editor/lsp/places.h"

#include "config/inputs.h"
#include "config/json_syntax.h"
#include "editor/paths.h"
#include "parser/parse.h"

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

/* Loading makes no Use of an argument that an override file replaces, nor of an address. A moved
 * block that names it at both ends only moves things within it, and so goes with its name. */
static void search_references(Search *search, const Body *file, Str reference)
{
    for (size_t i = 0; i < file->block_count; i++) {
        const Block *block = &file->blocks[i];
        bool is_history = str_is(block->type.text, "moved") &&
                          search_body(NULL, &block->body, reference, PLACE_USE) < 2;
        search_body(search, &block->body, reference, is_history ? PLACE_HISTORY : PLACE_USE);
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
        Name name = body->attributes[i].name;
        if (!str_equal(name.text, search->symbol->decl->name))
            continue;
        search_add(search, name_inner_span(name), kind);
        if (search->new_name.len && body_attribute(body, search->new_name.ptr))
            search_doubt(search, name.span, "The new name is given a value there too");
    }
}

bool search_keys(Search *search, const Expr *object, Str name, PlaceKind kind)
{
    bool found = false;
    for (size_t i = 0; object->kind == EXPR_OBJECT && i < object->object.count; i++) {
        const Expr *key = object->object.items[i].key;
        Str text;
        if (expr_is_string(key, &text) && str_equal(text, name)) {
            search_add(search, name_inner_span((Name){text, key->span}), kind);
            found = true;
        }
    }
    return found;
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

/* A statement with a syntax error has no tree, so its tokens are compared with `reference`. */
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
                          str_printf(search->request->arena, "module.%.*s%s.%.*s",
                                     STR_ARG(call->name), call->for_each ? REQUIRED_KEY : "",
                                     STR_ARG(decl->name)));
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

static void search_variable_file(Search *search, const char *path)
{
    Arena *arena = search->request->arena;
    if (!inputs_is_file(path)) {
        search_doubt(search, (Span){.source = source_new(arena, path, STR(""))},
                     "An encrypted variable file may set it");
        return;
    }
    const Source *file = session_read(search->request->session, arena, path);
    if (!file)
        return;
    Diags ignored = {0};
    const Body *body = g_str_has_suffix(path, ".json")
                           ? json_syntax_variables(arena, file, &ignored)
                           : parse_file(arena, file, path_is_prov(path), &ignored);
    diags_clear(&ignored);
    search_arguments(search, body, PLACE_USE);
}

static void search_variable_files(Search *search)
{
    const Request *request = search->request;
    g_autoptr(GPtrArray) paths =
        session_variable_files(request->session, request->arena, search->project->folder);
    for (guint i = 0; i < paths->len; i++)
        search_variable_file(search, paths->pdata[i]);
}

/* Only the root module has import blocks, which may name a resource at any depth. */
static void search_imports(Search *search, const Decl *decl)
{
    const Module *root = search->project->config->root;
    for (size_t i = 0; i < root->import_count; i++)
        search_body(search, &root->imports[i]->body, decl->address, PLACE_USE);
}

static void search_uses(Search *search, const Module *module, const Decl *decl)
{
    for (size_t i = 0; module && i < module->use_count; i++) {
        if (module->uses[i].decl == decl)
            search_add(search, module->uses[i].span, PLACE_USE);
    }
}

const char *module_folder(const Search *search, const Module *module)
{
    Arena *arena = search->request->arena;
    return path_absolute(arena, search->project->folder, str_copy(arena, module->path).ptr);
}

/* Whether callers name it in their expressions and arguments, and not by its address. */
static bool is_interface(const Decl *decl)
{
    return decl->kind == DECL_VARIABLE || decl->kind == DECL_OUTPUT;
}

bool search_covers(const Search *search, const Module *module)
{
    return module && strcmp(module_folder(search, module), search->folder) == 0;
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
        if (module->parent && is_interface(wanted)) {
            search_caller(search, module);
        } else if (module->parent && decl && decl->kind != DECL_LOCAL) {
            search_imports(search, decl);
            search_tests(search, project->folder, decl->address);
        } else if (wanted->kind == DECL_VARIABLE && !project->only) {
            search_variable_files(search);
        }
    }
    if (wanted->kind == DECL_OUTPUT)
        search_inferred_reads(search);
}

static void search_decl(Search *search)
{
    Request *request = search->request;
    const Decl *decl = search->symbol->decl;
    Project *project = search->project;
    search->folder = module_folder(search, decl->module);
    for (size_t i = 0; i < project->config->file_count; i++) {
        if (module_has_file(decl->module, project->config->files[i]))
            search_own_file(search, project->config->files[i]);
    }
    if (decl->kind != DECL_OUTPUT)
        search_tests(search, search->folder, decl_reference(request->arena, decl));
    else if (decl->module->damaged)
        search_doubt(search, decl->name_span,
                     "The module has an error, so not every use can be found");
    if (decl->kind == DECL_LOCAL)
        search_project(search, project);
    else
        session_each_reader(request->session, project, search->folder, search_project, search);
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
        search_loop(&search, symbol->loop, symbol->variable.text);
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
