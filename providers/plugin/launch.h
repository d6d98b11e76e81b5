/* Starting a provider's program, and the handshake that leads to its socket. */
#ifndef HCLRUN_PROVIDERS_PLUGIN_LAUNCH_H
#define HCLRUN_PROVIDERS_PLUGIN_LAUNCH_H

#include "base/str.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;  /* 0 if none was started, or once it has ended */
    int output; /* its standard output and error, or -1; neither blocks */
    int errors;
    int socket; /* connected, or -1; whoever takes it closes it */
    int protocol;
    char *socket_folder;
    GString *last_words; /* the end of its standard error, or a panic from its start */
    int status;          /* as waitpid gives it, once it has ended */
} Launch;

/* Returns NULL, or a phrase that says why it failed, for g_free. Either way, end with launch_end
 * and launch_clear. On Linux the program is killed when the calling thread ends, so it cannot
 * outlive hclrun. It runs in `folder`, which is NULL for the working folder. */
char *launch_start(Launch *launch, const char *program, const char *folder, int cancel_fd);

/* Reads what the program has printed so far. */
void launch_drain(Launch *launch);

/* Gives the program a moment to end by itself, and then kills it. */
void launch_end(Launch *launch, int grace_ms);

void launch_clear(Launch *launch);

/* Reads a line such as 1|5|unix|/tmp/a/plugin123|grpc|. Returns NULL, or what is wrong with it. */
const char *handshake_parse(Str line, int *protocol, Str *socket_path);

#endif
