/* Runs the command line of one script on a Windows host, and ends it on a timeout or a cancel. */
#ifndef HCLRUN_COMM_WINDOWS_EXECUTE_H
#define HCLRUN_COMM_WINDOWS_EXECUTE_H

#include "comm/job/chain.h"

typedef struct {
    const char *text;
    const char *token; /* of its reports; see script.h */
    bool shell_is_cmd;
    bool reports_pid;
} CommandLine;

/* Passes on its output. False once the head has an error; otherwise it has exited with `status`. */
bool windows_execute(Arena *arena, Chain *chain, const CommandLine *line, int *status);

#endif
