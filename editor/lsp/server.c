/* JSON-RPC, the server's life cycle, and the notifications that change documents. */
#include "editor/lsp/server.h"

#include "base/unicode.h"
#include "editor/lsp/framing.h"
#include "editor/lsp/protocol.h"

typedef enum {
    STAGE_NEW,
    STAGE_RUNNING,
    STAGE_SHUT_DOWN,
} Stage;

struct Server {
    Session session;
    Inbox inbox;
    Arena *arena;
    GHashTable *published;
    Stage stage;
    bool exited;
    bool snippets;
    bool can_watch; /* the client, if it is asked to */
};

typedef enum {
    NEEDS_DOCUMENT,
    NEEDS_POSITION,
} Needs;

static const struct {
    const char *name;
    Needs needs;
    void (*answer)(Request *request);
} methods[] = {
    {"textDocument/codeAction", NEEDS_DOCUMENT, answer_code_action},
    {"textDocument/completion", NEEDS_POSITION, answer_completion},
    {"textDocument/definition", NEEDS_POSITION, answer_definition},
    {"textDocument/documentSymbol", NEEDS_DOCUMENT, answer_document_symbol},
    {"textDocument/foldingRange", NEEDS_DOCUMENT, answer_folding_range},
    {"textDocument/formatting", NEEDS_DOCUMENT, answer_formatting},
    {"textDocument/hover", NEEDS_POSITION, answer_hover},
    {"textDocument/inlayHint", NEEDS_DOCUMENT, answer_inlay_hint},
    {"textDocument/prepareRename", NEEDS_POSITION, answer_prepare_rename},
    {"textDocument/references", NEEDS_POSITION, answer_references},
    {"textDocument/rename", NEEDS_POSITION, answer_rename},
    {"textDocument/semanticTokens/full", NEEDS_DOCUMENT, answer_semantic_tokens},
    {"textDocument/signatureHelp", NEEDS_POSITION, answer_signature_help},
};

/* Changes are asked for as whole texts. They cost little beside checking them, and the two sides
 * then cannot drift apart. */
static const char plain_capabilities[] =
    "\"positionEncoding\":\"utf-16\","
    "\"textDocumentSync\":{\"openClose\":true,\"change\":1,\"save\":true},"
    "\"codeActionProvider\":{\"codeActionKinds\":[\"quickfix\",\"refactor.rewrite\"]},"
    "\"completionProvider\":{\"triggerCharacters\":[\".\",\"\\\"\",\"/\"]},"
    "\"definitionProvider\":true,"
    "\"documentFormattingProvider\":true,"
    "\"documentSymbolProvider\":true,"
    "\"foldingRangeProvider\":true,"
    "\"hoverProvider\":true,"
    "\"inlayHintProvider\":true,"
    "\"referencesProvider\":true,"
    "\"renameProvider\":{\"prepareProvider\":true},"
    "\"signatureHelpProvider\":{\"triggerCharacters\":[\"(\",\",\"]},"
    "\"workspaceSymbolProvider\":true";

/* A template, a script or a source may have any name. */
static const char watch_request[] =
    "{\"jsonrpc\":\"2.0\",\"id\":\"watch\",\"method\":\"client/registerCapability\","
    "\"params\":{\"registrations\":[{\"id\":\"watch\","
    "\"method\":\"workspace/didChangeWatchedFiles\","
    "\"registerOptions\":{\"watchers\":[{\"globPattern\":\"**/*\"}]}}]}}";

Server *server_new(const Catalog *catalog)
{
    Server *server = g_new0(Server, 1);
    session_init(&server->session, catalog);
    server->inbox.buffer = g_string_new(NULL);
    server->arena = arena_new();
    server->published = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return server;
}

void server_free(Server *server)
{
    g_hash_table_unref(server->published);
    arena_free(server->arena);
    g_string_free(server->inbox.buffer, true);
    session_clear(&server->session);
    g_free(server);
}

bool server_was_shut_down(const Server *server)
{
    return server->stage == STAGE_SHUT_DOWN;
}

/* `path` leads to a flag among the client's capabilities, with a dot between its names. */
static bool client_supports(const Request *request, const char *path)
{
    const Json *json = json_get(request->params, "capabilities");
    Str name;
    for (Str rest = str_of(path); str_next(&rest, '.', &name);)
        json = json_get(json, str_copy(request->arena, name).ptr);
    return json && json->kind == JSON_TRUE;
}

static void introduce(JsonWriter *json)
{
    json_open(json, '{');
    json_field_open(json, "capabilities", '{');
    json_raw(json, str_of(plain_capabilities));
    json_field_open(json, "semanticTokensProvider", '{');
    semantic_legend_write(json);
    json_field_bool(json, "full", true);
    json_close(json, '}');
    json_close(json, '}');
    json_field_open(json, "serverInfo", '{');
    json_field(json, "name", STR("hclrun"));
    json_field(json, "version", STR(PACKAGE_VERSION));
    json_close(json, '}');
    json_close(json, '}');
}

static void initialize(Server *server, Request *request)
{
    server->snippets =
        client_supports(request, "textDocument.completion.completionItem.snippetSupport");
    server->can_watch =
        client_supports(request, "workspace.didChangeWatchedFiles.dynamicRegistration");

    const Json *folders = json_get(request->params, "workspaceFolders");
    for (size_t i = 0; folders && i < folders->count; i++)
        session_add_root(&server->session, json_get_text(folders->items[i], "uri").ptr);
    if (server->session.roots->len == 0)
        session_add_root(&server->session, json_get_text(request->params, "rootUri").ptr);

    server->stage = STAGE_RUNNING;
    introduce(request->json);
}

/* Or NULL. */
static const char *document_uri(const Json *params)
{
    Str uri = json_get_text(json_get(params, "textDocument"), "uri");
    return uri.len ? uri.ptr : NULL;
}

static void answer_about_document(Request *request, const char *method)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(methods) && strcmp(methods[i].name, method) != 0)
        i++;
    const char *uri = document_uri(request->params);
    if (i == G_N_ELEMENTS(methods)) {
        request_fail(request, RPC_METHOD_NOT_FOUND, "This server has no such method");
    } else if (!uri) {
        request_fail(request, RPC_INVALID_PARAMS, "The request names no textDocument.uri");
    } else if ((request->document = session_document(request->session, uri))) {
        request->source = document_source(request->document);
        if (methods[i].needs == NEEDS_POSITION &&
            !position_read(request->source, json_get(request->params, "position"),
                           &request->offset))
            request_fail(request, RPC_INVALID_PARAMS, "The request has no valid position");
        else
            methods[i].answer(request);
    }
}

static void answer(Server *server, Request *request, const char *method)
{
    bool is_initialize = strcmp(method, "initialize") == 0;
    if (server->stage == STAGE_SHUT_DOWN)
        request_fail(request, RPC_INVALID_REQUEST, "The server has been shut down");
    else if (is_initialize && server->stage == STAGE_RUNNING)
        request_fail(request, RPC_INVALID_REQUEST, "The server is already initialized");
    else if (is_initialize)
        initialize(server, request);
    else if (server->stage == STAGE_NEW)
        request_fail(request, RPC_NOT_INITIALIZED, "The first request must be initialize");
    else if (strcmp(method, "shutdown") == 0)
        server->stage = STAGE_SHUT_DOWN;
    else if (strcmp(method, "workspace/symbol") == 0)
        answer_workspace_symbol(request);
    else
        answer_about_document(request, method);
}

/* `change` has a text, and a range unless the text is the whole document. */
static void apply_change(Server *server, Document *document, const Json *change)
{
    const Json *text = json_get_as(change, "text", JSON_STRING);
    const Json *range = json_get(change, "range");
    GString *buffer = document->text;
    Span span = {NULL, 0, (uint32_t)buffer->len};
    if (range && range->kind != JSON_NULL &&
        !range_read(source_new(server->arena, "", (Str){buffer->str, buffer->len}), range, &span))
        return;
    if (!text || buffer->len - (span.end - span.start) + text->text.len > MAX_MESSAGE_SIZE)
        return;
    g_string_erase(buffer, span.start, span.end - span.start);
    g_string_insert_len(buffer, span.start, text->text.ptr, (gssize)text->text.len);

    /* A client that sends a byte order mark counts it as one column, as a space is. */
    if (unicode_bom_length((Str){buffer->str, buffer->len}))
        g_string_erase(buffer, 0, 2)->str[0] = ' ';
}

/* Git and the state's store write many files, which no configuration reads. */
static bool may_matter(const Json *changes)
{
    for (size_t i = 0; changes && i < changes->count; i++) {
        const char *uri = json_get_text(changes->items[i], "uri").ptr;
        if (!strstr(uri, "/.git/") && !strstr(uri, "/hclrun.state"))
            return true;
    }
    return !changes || changes->count == 0;
}

static void notify(Server *server, const char *method, const Json *params, GString *out)
{
    Session *session = &server->session;
    const Json *item = json_get(params, "textDocument");
    const char *uri = document_uri(params);
    Document *document = uri ? session_document(session, uri) : NULL;

    if (uri && strcmp(method, "textDocument/didOpen") == 0) {
        if (!document)
            document = session_open(session, uri, json_get_text(item, "languageId"));
        apply_change(server, document, item);
    } else if (document && strcmp(method, "textDocument/didChange") == 0) {
        const Json *changes = json_get(params, "contentChanges");
        for (size_t i = 0; changes && i < changes->count; i++)
            apply_change(server, document, changes->items[i]);
    } else if (document && strcmp(method, "textDocument/didClose") == 0) {
        session_close(session, g_steal_pointer(&document));
    } else if (strcmp(method, "textDocument/didSave") == 0 ||
               (strcmp(method, "workspace/didChangeWatchedFiles") == 0 &&
                may_matter(json_get(params, "changes")))) {
        session_touch(session, NULL);
    } else {
        if (server->can_watch && strcmp(method, "initialized") == 0) {
            g_autoptr(GString) text = g_string_new(watch_request);
            frame_append(out, text);
        }
        return;
    }

    if (document) {
        json_to_int(json_get(item, "version"), &document->version);
        session_touch(session, document);
    }
    session_refresh(session);
    diagnostics_publish(session, server->arena, server->published, uri, out);
}

static void reply(const Json *id, const Request *request, const GString *result, GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    json_open(&json, '{');
    json_field(&json, "jsonrpc", STR("2.0"));
    json_key(&json, STR("id"));
    if (id && id->kind == JSON_STRING)
        json_string(&json, id->text);
    else
        json_raw(&json, id && id->kind == JSON_NUMBER ? id->text : STR("null"));

    if (request->error) {
        json_field_open(&json, "error", '{');
        json_field_int(&json, "code", request->error);
        json_field(&json, "message", str_of(request->message));
        json_close(&json, '}');
    } else {
        json_key(&json, STR("result"));
        json_raw(&json, result->len ? (Str){result->str, result->len} : STR("null"));
    }
    json_close(&json, '}');
    frame_append(out, text);
}

static void handle(Server *server, InboxResult kind, Str text, GString *out)
{
    JsonError error = {text.ptr};
    const Json *message = kind == INBOX_MESSAGE ? json_parse(server->arena, text, &error) : NULL;
    const Json *id = json_get(message, "id");
    const char *method = json_get_text(message, "method").ptr;
    const Json *params = json_get(message, "params");

    g_autoptr(GString) result = g_string_new(NULL);
    JsonWriter json = {.out = result};
    Request request = {&server->session, server->arena, params, server->snippets, .json = &json};
    if (!message) {
        request_fail(&request, RPC_PARSE_ERROR, error.message);
    } else if (!*method && (json_get(message, "result") || json_get(message, "error"))) {
        return;
    } else if (!*method || (id && id->kind != JSON_STRING && id->kind != JSON_NUMBER)) {
        request_fail(&request, RPC_INVALID_REQUEST,
                     "A request is an object with a method, and a number or a string as its id");
    } else if (id) {
        answer(server, &request, method);
    } else {
        server->exited = strcmp(method, "exit") == 0;
        if (server->stage == STAGE_RUNNING)
            notify(server, method, params, out);
        return;
    }
    reply(id, &request, result, out);
}

bool server_receive(Server *server, Str bytes, GString *out)
{
    inbox_add(&server->inbox, bytes);
    Str text;
    for (InboxResult kind; !server->exited && (kind = inbox_take(&server->inbox, &text));) {
        handle(server, kind, text, out);
        arena_reset(server->arena);
    }
    return !server->exited;
}
