/* What the handlers of requests share. */
#ifndef HCLRUN_EDITOR_LSP_PROTOCOL_H
#define HCLRUN_EDITOR_LSP_PROTOCOL_H

#include "base/json.h"
#include "editor/lsp/session.h"

typedef enum {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_NOT_INITIALIZED = -32002,
    RPC_REQUEST_FAILED = -32803,
} RpcError;

/* A handler writes one value to `json`, or fails, or does neither, which answers null. */
typedef struct {
    Session *session;
    Arena *arena; /* reset after the message */
    const Json *params;
    bool snippets; /* the client expands them */

    /* For a method that is about a document, or a position in one. */
    Document *document;
    const Source *source;
    uint32_t offset;

    JsonWriter *json;
    RpcError error;
    const char *message;
} Request;

void request_fail(Request *request, RpcError error, const char *message);

uint32_t utf16_length(Str text);

/* These count UTF-16 units. A place past the end of its line or of the text means that end. */
bool position_read(const Source *source, const Json *position, uint32_t *offset);
bool range_read(const Source *source, const Json *range, Span *span);
void position_write(JsonWriter *json, const char *name, const Source *source, uint32_t offset);
void range_write(JsonWriter *json, const char *name, Span span);

void text_edit_write(JsonWriter *json, Span span, Str text);
void markdown_write(JsonWriter *json, const char *name, Str text);

/* The handlers. */
void answer_code_action(Request *request);
void answer_completion(Request *request);
void answer_definition(Request *request);
void answer_document_symbol(Request *request);
void answer_folding_range(Request *request);
void answer_formatting(Request *request);
void answer_hover(Request *request);
void answer_inlay_hint(Request *request);
void answer_prepare_rename(Request *request);
void answer_references(Request *request);
void answer_rename(Request *request);
void answer_semantic_tokens(Request *request);
void answer_signature_help(Request *request);
void answer_workspace_symbol(Request *request);

/* The names of the semantic tokens' types and modifiers, as a member of an object. */
void semantic_legend_write(JsonWriter *json);

void diagnostic_write(JsonWriter *json, const Session *session, Arena *arena,
                      const Project *project, const Diag *diag);

/* Sends the diagnostics that differ from those in `published` (URI to JSON, which it updates), and
 * in any case those of `changed`, which may be NULL. */
void diagnostics_publish(const Session *session, Arena *arena, GHashTable *published,
                         const char *changed, GString *out);

#endif
