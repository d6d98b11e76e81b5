/* A shell reads a request a byte at a time. So many lines go as one block, which dd fetches. */
#include "comm/posix/script.h"
#include "comm/posix/shell.h"

enum {
    MAX_SCRIPT_IN_REQUEST = 8 << 10 /* up to here, reading is quicker than starting dd */
};

/* The braces keep a part from being run. */
static GString *script_request(Str lines)
{
    g_autoptr(GString) text = g_string_new("{\n");
    GString *request = g_string_new(NULL);

    str_append(text, lines);
    g_string_append_c(text, '}');
    Str script = {text->str, text->len};
    bool is_small = script.len <= MAX_SCRIPT_IN_REQUEST;
    if (is_small)
        script_add_word(g_string_assign(request, "eval"), script);
    else
        g_string_printf(request, "_evaluate %zu", script.len);
    g_string_append_c(request, '\n');
    if (!is_small)
        str_append(request, script);
    return request;
}

static bool send_script(Shell *shell, Str lines)
{
    g_autoptr(GString) request = script_request(lines);

    return shell_send(shell, (Str){request->str, request->len});
}

/* A command among the questions would take whatever follows for the order to stop, so all are one
 * request. */
GString *shell_asking_request(Shell *shell, const JobCall *call)
{
    g_autoptr(GString) lines = g_string_new(NULL);

    for (const char *const *library = call->libraries; library && *library; library++) {
        if (channel_note_library(shell->channel, *library))
            g_string_append(lines, *library);
    }
    str_append(lines, call->opening);
    g_string_append(lines, "_finish done\n");
    return script_request((Str){lines->str, lines->len});
}

bool shell_send_library(Shell *shell, const char *library)
{
    if (!channel_note_library(shell->channel, library))
        return true;
    if (!shell->batch)
        return send_script(shell, str_of(library));
    script_add_word(shell_request(shell, "eval"), str_of(library));
    return shell_send_request(shell);
}

void shell_begin_batch(Shell *shell)
{
    if (!shell->batch)
        shell->batch = g_string_new(NULL);
}

/* As between requests, the first failure ends it. */
bool shell_end_batch(Shell *shell)
{
    g_autoptr(GString) batch = g_steal_pointer(&shell->batch);
    g_autoptr(GString) script = g_string_new(NULL);

    if (!batch || batch->len == 0)
        return true;
    Str rest = {batch->str, batch->len};
    if (rest.len <= MAX_SCRIPT_IN_REQUEST)
        return shell_send(shell, rest);
    for (Str line; str_next(&rest, '\n', &line);) {
        str_append(script, line);
        g_string_append(script, " || return\n");
    }
    return send_script(shell, (Str){script->str, script->len});
}
