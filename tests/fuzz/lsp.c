/* The language server. An input is taken three ways: as the byte stream, as one message a line, and
 * as a document that is asked about at its first `@`. */
#include "base/json.h"
#include "editor/lsp/framing.h"
#include "editor/lsp/server.h"
#include "engine/catalog.h"

#include <assert.h>

#define DOCUMENT "\"textDocument\":{\"uri\":\"untitled:a\""

static void receive(Server *server, Str bytes)
{
    Inbox answers = {g_string_new(NULL)};
    server_receive(server, bytes, answers.buffer);
    Arena *arena = arena_new();
    Str text;
    for (InboxResult kind; (kind = inbox_take(&answers, &text));) {
        JsonError error;
        const Json *answer = json_parse(arena, text, &error);
        assert(kind == INBOX_MESSAGE && answer);
    }
    arena_free(arena);
    g_string_free(answers.buffer, true);
}

static void send_message(Server *server, Str message)
{
    g_autoptr(GString) content = g_string_new_len(message.ptr, (gssize)message.len);
    g_autoptr(GString) framed = g_string_new(NULL);
    frame_append(framed, content);
    receive(server, (Str){framed->str, framed->len});
}

static void ask_at(Server *server, size_t line, size_t column)
{
    static const char *const methods[] = {"completion",   "hover",      "signatureHelp",
                                          "definition",   "references", "rename",
                                          "codeAction",   "formatting", "documentSymbol",
                                          "foldingRange", "inlayHint",  "semanticTokens/full"};
    g_autofree char *at = g_strdup_printf("{\"line\":%zu,\"character\":%zu}", line, column);
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        g_autofree char *request = g_strdup_printf(
            "{\"id\":1,\"method\":\"textDocument/%s\",\"params\":{" DOCUMENT "},\"newName\":\"n\","
            "\"position\":%s,\"range\":{\"start\":%s,\"end\":%s}}}",
            methods[i], at, at, at);
        send_message(server, str_of(request));
    }
}

static void edit(Server *server, Str input)
{
    size_t mark = str_find(input, STR("@"));
    if (mark == STR_NOT_FOUND)
        return;
    g_autoptr(GString) text =
        g_string_erase(g_string_new_len(input.ptr, (gssize)input.len), (gssize)mark, 1);
    g_autoptr(GString) open =
        g_string_new("{\"method\":\"textDocument/didOpen\",\"params\":{" DOCUMENT ",\"text\":");
    json_string(&(JsonWriter){open}, (Str){text->str, text->len});
    g_string_append(open, "}}}");
    send_message(server, (Str){open->str, open->len});

    size_t line = 0, column = 0;
    for (size_t i = 0; i < mark; i++) {
        line += input.ptr[i] == '\n';
        column = input.ptr[i] == '\n' ? 0 : column + 1;
    }
    ask_at(server, line, column);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Str input = {(const char *)data, size};
    Server *server = server_new(&engine_catalog);
    send_message(server, STR("{\"id\":0,\"method\":\"initialize\"}"));
    edit(server, input);
    /* A file: URI would have the server read this machine's folders. */
    if (str_find(input, STR("ile:")) == STR_NOT_FOUND) {
        Str line;
        for (Str rest = input; str_next(&rest, '\n', &line);)
            send_message(server, line);
        receive(server, str_slice(input, 0, size / 2));
        receive(server, str_from(input, size / 2));
    }
    server_free(server);
    return 0;
}
