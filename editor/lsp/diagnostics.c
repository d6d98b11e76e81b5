/* Diagnostics, and the quick fixes that they carry. */
#include "editor/lsp/cursor.h"
#include "editor/lsp/framing.h"
#include "eval/rewrite.h"

enum {
    LSP_ERROR = 1,
    LSP_WARNING = 2,
    /* A longer fix is not spelt out in its title. */
    TITLE_WIDTH = 60,
};

static Str message_of(Arena *arena, const Diag *diag)
{
    GString *text = g_string_new(diag->summary);
    if (diag->detail)
        g_string_append_printf(text, ": %s", diag->detail);
    for (size_t i = 0; i < diag->value_count; i++)
        g_string_append_printf(text, "\n%s", diag->values[i]);
    if (diag->hint)
        g_string_append_printf(text, "\n%s", diag->hint);
    return str_take(arena, text);
}

static void diagnostic_write(JsonWriter *json, const Session *session, Arena *arena,
                             const Project *project, const Diag *diag)
{
    json_open(json, '{');
    range_write(json, "range", diag->span);
    json_field_int(json, "severity", diag->severity == SEVERITY_ERROR ? LSP_ERROR : LSP_WARNING);
    json_field(json, "source", STR("hclrun"));
    json_field(json, "message", message_of(arena, diag));
    json_field_open(json, "relatedInformation", '[');
    for (size_t i = 0; i < diag->related_count; i++) {
        const DiagLabel *label = &diag->related[i];
        if (!label->span.source)
            continue;
        json_open(json, '{');
        json_field_open(json, "location", '{');
        json_field(json, "uri", str_of(session_uri(session, arena, project, label->span.source)));
        range_write(json, "range", label->span);
        json_close(json, '}');
        json_field(json, "message", str_of(label->text));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

/* One file's diagnostics, as a JSON array that is still open. */
typedef struct {
    const Project *project;
    JsonWriter json;
} FileReport;

static void report_free(void *report)
{
    g_string_free(((FileReport *)report)->json.out, true);
}

static const char *first_uri(const Session *session, const Project *project)
{
    const Document *const *document = (const Document *const *)session->documents->pdata;
    while ((*document)->project != project)
        document++;
    return (*document)->uri;
}

/* A file that several projects read is reported on by one: its own, if it is open. */
static void collect(const Session *session, Arena *arena, const Project *project,
                    GHashTable *reports)
{
    for (size_t i = 0; i < project->diags.count; i++) {
        const Diag *diag = project->diags.items[i];
        const char *uri = diag->span.source
                              ? session_uri(session, arena, project, diag->span.source)
                              : first_uri(session, project);
        const Document *document = session_document(session, uri);
        FileReport *report = g_hash_table_lookup(reports, uri);
        if ((document && document->project != project) || (report && report->project != project))
            continue;
        if (!report) {
            report = ARENA_NEW(arena, FileReport);
            *report = (FileReport){project, {.out = g_string_new(NULL)}};
            json_open(&report->json, '[');
            g_hash_table_insert(reports, (char *)uri, report);
        }
        diagnostic_write(&report->json, session, arena, project, diag);
    }
}

static void send(const Session *session, const char *uri, const char *items, GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    json_open(&json, '{');
    json_field(&json, "jsonrpc", STR("2.0"));
    json_field(&json, "method", STR("textDocument/publishDiagnostics"));
    json_field_open(&json, "params", '{');
    json_field(&json, "uri", str_of(uri));
    const Document *document = session_document(session, uri);
    if (document)
        json_field_int(&json, "version", document->version);
    json_key(&json, STR("diagnostics"));
    json_raw(&json, str_of(items));
    json_close(&json, '}');
    json_close(&json, '}');
    frame_append(out, text);
}

void diagnostics_publish(const Session *session, Arena *arena, GHashTable *published,
                         const char *changed, GString *out)
{
    g_autoptr(GHashTable) reports =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, report_free);
    for (size_t i = 0; i < session->projects->len; i++)
        collect(session, arena, session->projects->pdata[i], reports);

    if (changed && !g_hash_table_contains(reports, changed)) {
        g_hash_table_remove(published, changed);
        send(session, changed, "[]", out);
    }
    GHashTableIter iter;
    void *uri, *report;
    for (g_hash_table_iter_init(&iter, published); g_hash_table_iter_next(&iter, &uri, NULL);) {
        if (!g_hash_table_contains(reports, uri)) {
            send(session, uri, "[]", out);
            g_hash_table_iter_remove(&iter);
        }
    }
    for (g_hash_table_iter_init(&iter, reports); g_hash_table_iter_next(&iter, &uri, &report);) {
        JsonWriter *json = &((FileReport *)report)->json;
        json_close(json, ']');
        const char *items = json->out->str;
        if (g_strcmp0(changed, uri) == 0 ||
            g_strcmp0(g_hash_table_lookup(published, uri), items) != 0) {
            send(session, uri, items, out);
            g_hash_table_insert(published, g_strdup(uri), g_strdup(items));
        }
    }
}

/* `diag` is what it fixes, or NULL for a rewrite that changes no meaning. */
static void action_write(Request *request, Str title, const Diag *diag, Span span, Str text)
{
    JsonWriter *json = request->json;
    const Project *project = request->document->project;
    json_open(json, '{');
    json_field(json, "title", title);
    json_field(json, "kind", diag ? STR("quickfix") : STR("refactor.rewrite"));
    if (diag) {
        json_field_bool(json, "isPreferred", true);
        json_field_open(json, "diagnostics", '[');
        diagnostic_write(json, request->session, request->arena, project, diag);
        json_close(json, ']');
    }
    json_field_open(json, "edit", '{');
    json_field_open(json, "changes", '{');
    json_field_open(json, session_uri(request->session, request->arena, project, span.source), '[');
    text_edit_write(json, span, text);
    json_close(json, ']');
    json_close(json, '}');
    json_close(json, '}');
    json_close(json, '}');
}

static Str title_of(Arena *arena, const Diag *diag)
{
    const char *text = diag->fix.text;
    if (!*text || strlen(text) > TITLE_WIDTH || strchr(text, '\n'))
        return str_printf(arena, "Fix: %s", diag->summary);
    return str_printf(arena, "%s %s",
                      diag->fix.span.start == diag->fix.span.end ? "Insert" : "Change to", text);
}

/* Whether the client takes actions of this kind; `only` lists kinds and their prefixes. */
static bool is_wanted(const Request *request, Str kind)
{
    const Json *only = json_get(json_get(request->params, "context"), "only");
    for (size_t i = 0; only && i < only->count; i++) {
        if (str_starts_with(kind, only->items[i]->text))
            return true;
    }
    return !only || only->kind != JSON_ARRAY;
}

/* Editors ask with the cursor alone, and users expect the fixes of its whole line. */
static bool shares_a_line(Span a, Span b)
{
    return a.source == b.source &&
           source_line_at(a.source, a.start) <= source_line_at(b.source, b.end) &&
           source_line_at(b.source, b.start) <= source_line_at(a.source, a.end);
}

static void offer_splat_rewrite(Request *request, const Cursor *cursor)
{
    for (size_t i = 0; i < cursor->depth; i++) {
        const Expr *splat = cursor->path[i];
        if (splat->kind == EXPR_SPLAT) {
            action_write(request, STR("Write the splat as a for expression"), NULL, splat->span,
                         rewrite_as_for(request->arena, splat, splat));
            return;
        }
    }
}

static void offer_fixes(Request *request, const Cursor *cursor, Span range)
{
    Diags diags = {0};
    diags_append(&diags, &request->document->project->diags);
    cursor_foresee(cursor, &diags);
    for (size_t i = 0; i < diags.count; i++) {
        const Diag *diag = diags.items[i];
        if (diag->fix.text && diag->fix.span.source &&
            (shares_a_line(range, diag->span) || shares_a_line(range, diag->fix.span)))
            action_write(request, title_of(request->arena, diag), diag, diag->fix.span,
                         str_of(diag->fix.text));
    }
    diags_clear(&diags);
}

void answer_code_action(Request *request)
{
    Span range;
    if (!range_read(request->source, json_get(request->params, "range"), &range)) {
        request_fail(request, RPC_INVALID_PARAMS, "The request has no valid range");
        return;
    }
    /* A selection of whole lines starts in the indent, before any argument. */
    uint32_t start = range.start + (uint32_t)strspn(range.source->text.ptr + range.start, " \t");
    Cursor cursor = cursor_at(request, request->source, start);
    json_open(request->json, '[');
    if (is_wanted(request, STR("quickfix")))
        offer_fixes(request, &cursor, range);
    if (is_wanted(request, STR("refactor.rewrite")))
        offer_splat_rewrite(request, &cursor);
    json_close(request->json, ']');
}
