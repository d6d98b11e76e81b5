/* Definition and references. */
#include "editor/lsp/expected.h"
#include "editor/lsp/places.h"
#include "editor/lsp/step_names.h"
#include "editor/paths.h"

static void location_write(JsonWriter *json, const char *uri, Span span)
{
    json_open(json, '{');
    json_field(json, "uri", str_of(uri));
    range_write(json, "range", span);
    json_close(json, '}');
}

static void span_location_write(Request *request, Span span)
{
    const Project *project = request->document->project;
    location_write(request->json,
                   session_uri(request->session, request->arena, project, span.source), span);
}

/* Editors open files, so a folder is stood for by its main file, or else its first. */
static const char *module_file(const Cursor *cursor, const Module *module)
{
    const Config *config = cursor->project->config;
    const char *found = NULL;
    for (size_t i = 0; i < config->file_count && !str_is(module->path, "."); i++) {
        const char *name = config->files[i]->name;
        g_autofree char *base_name = g_path_get_basename(name);
        if (module_has_file(module, config->files[i]) && config_is_file(name) &&
            (!found || g_str_has_prefix(base_name, "main.")))
            found = name;
    }
    return found ? path_absolute(cursor->arena, cursor->project->folder, found) : NULL;
}

/* The path of the module's folder, the template, script or source at the cursor; or NULL. */
static const char *named_file(const Cursor *cursor)
{
    const Decl *decl = cursor->decl;
    if (decl && decl->kind == DECL_CALL && cursor->attribute &&
        str_is(cursor->attribute->name.text, "source"))
        return module_file(cursor, decl->called);

    for (size_t i = cursor->depth; i-- > 0;) {
        const Expr *expr = cursor->path[i];
        bool is_part = i > 0 && cursor->path[i - 1]->kind == EXPR_TEMPLATE;
        if (!is_part && cursor_expected(cursor, i).is_path)
            return cursor_path(cursor, expr);
    }
    return NULL;
}

static void places_write(Request *request, const Symbol *symbol, bool uses, bool declarations)
{
    g_autoptr(GArray) places = places_find(request, symbol, STR("")).list;
    json_open(request->json, '[');
    for (guint i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        if (place->kind == PLACE_DECLARATION ? declarations : uses)
            place_write(request->json, place, "uri", place->uri);
    }
    json_close(request->json, ']');
}

void answer_definition(Request *request)
{
    Symbol symbol;
    bool is_symbol = symbol_find(request, &symbol);
    Span step = cursor_named_step(&symbol.cursor);
    if (step.source) {
        span_location_write(request, step);
    } else if (is_symbol && symbol.template) {
        /* Each side leads to the other. */
        bool in_template = symbol.cursor.template != NULL;
        places_write(request, &symbol, !in_template, in_template);
    } else if (is_symbol) {
        span_location_write(request, symbol_span(&symbol));
    } else {
        const char *path = named_file(&symbol.cursor);
        if (path && (g_file_test(path, G_FILE_TEST_IS_REGULAR) || config_is_file(path)))
            location_write(request->json, session_path_uri(request->session, request->arena, path),
                           NO_SPAN);
    }
}

void answer_references(Request *request)
{
    Symbol symbol;
    const Json *wish = json_get(json_get(request->params, "context"), "includeDeclaration");
    if (symbol_find(request, &symbol))
        places_write(request, &symbol, true, wish && wish->kind == JSON_TRUE);
}
