/* Diagnostics and hints. */
#include "editor/lsp/framing.h"
#include "editor/lsp/protocol.h"

enum {
    LSP_ERROR = 1,
    LSP_WARNING = 2,
    LSP_HINT = 4,
    TAG_UNNECESSARY = 1,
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

void diagnostic_write(JsonWriter *json, const Session *session, Arena *arena,
                      const Project *project, const Diag *diag)
{
    json_open(json, '{');
    range_write(json, "range", diag->span);
    bool is_unused = diag->owner == &project->unused;
    bool is_hint = is_unused || diag->owner == &project->hints;
    json_field_int(json, "severity",
                   is_hint                            ? LSP_HINT
                   : diag->severity == SEVERITY_ERROR ? LSP_ERROR
                                                      : LSP_WARNING);
    if (is_unused) {
        json_field_open(json, "tags", '[');
        json_int(json, TAG_UNNECESSARY);
        json_close(json, ']');
    }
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
                    const Diags *diags, GHashTable *reports)
{
    for (size_t i = 0; i < diags->count; i++) {
        const Diag *diag = diags->items[i];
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
    for (size_t i = 0; i < session->projects->len; i++) {
        const Project *project = session->projects->pdata[i];
        collect(session, arena, project, &project->diags, reports);
        collect(session, arena, project, &project->unused, reports);
        collect(session, arena, project, &project->hints, reports);
    }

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
