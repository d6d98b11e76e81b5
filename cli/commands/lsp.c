#include "cli/command.h"
#include "editor/lsp/server.h"
#include "engine/catalog.h"
#include "views/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int run_lsp(G_GNUC_UNUSED Invocation *call)
{
    Server *server = server_new(&engine_catalog);
    g_autoptr(GString) out = g_string_new(NULL);
    for (bool running = true; running;) {
        char bytes[64 << 10];
        ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
        if (count < 0 && errno == EINTR)
            continue;
        running = count > 0 && server_receive(server, (Str){bytes, (size_t)count}, out);
        terminal_write(stdout, out);
        if (fflush(stdout) != 0)
            running = false;
    }
    int status = server_was_shut_down(server) ? EXIT_SUCCESS : EXIT_FAILURE;
    server_free(server);
    return status;
}

static const Option options[] = {
    {"stdio", NULL, "Talk on standard input and output, as it always does."},
    {"clientProcessId", "PID", "Accepted for editors' sake. It ends when its input does."},
    {0},
};

const Command command_lsp = {
    .name = "lsp",
    .summary = "Run the language server, for an editor to start.",
    .example = "hclrun lsp",
    .options = {options},
    .run = run_lsp,
};
