/* Definition and references. */
#include "editor/lsp/places.h"

void answer_definition(Request *request)
{
    Symbol symbol;
    if (!symbol_find(request, &symbol))
        return;
    Span span = symbol_span(&symbol);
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
    if (!symbol_find(request, &symbol))
        return;
    const Json *wish = json_get(json_get(request->params, "context"), "includeDeclaration");
    g_autoptr(GArray) places = places_find(request, &symbol);
    json_open(request->json, '[');
    for (guint i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        if (place->kind != PLACE_DECLARATION || (wish && wish->kind == JSON_TRUE))
            place_write(request->json, place, "uri", place->uri);
    }
    json_close(request->json, ']');
}
