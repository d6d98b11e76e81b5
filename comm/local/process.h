/* Programs on this machine. Each runs in a process group of its own, which is ended with it on a
 * timeout or a cancel. These functions block, and any thread may call them. */
#ifndef HCLRUN_COMM_LOCAL_PROCESS_H
#define HCLRUN_COMM_LOCAL_PROCESS_H

#include "comm/job/job.h"

#include <sys/types.h>

typedef struct {
    const char *const *argv; /* ends in NULL; argv[0] is looked up in PATH */
    const char *working_dir; /* or NULL */
    const EnvVar *environment;
    size_t environment_count;
    Str input;
    int64_t timeout_ms;   /* 0 for none */
    const int *cancel_fd; /* NULL for none */
} Process;

typedef void ProcessOutput(void *context, Stream stream, Str bytes);

/* True if the program exited, with whatever status; it is then in `exit_code`. */
bool process_run(const Process *process, ProcessOutput *output, void *context, int *exit_code,
                 CommError *error);

/* What a program writes is held in memory, so one that never stops is ended. */
enum {
    PROCESS_MAX_CAPTURE = 64 << 20
};

typedef struct {
    int exit_code;
    Str out; /* both are followed by a NUL */
    Str err;
} ProcessResult;

/* process_run, with the output gathered in `arena`. */
bool process_capture(Arena *arena, const Process *process, ProcessResult *result, CommError *error);

/* For a program that runs beside hclrun, on `streams` as its standard input, output and error. The
 * second ends its group, by SIGHUP or else SIGKILL, and returns its status as waitpid gives it. */
bool process_spawn(const Process *process, const int streams[3], pid_t *pid, CommError *error);
int process_hang_up(pid_t pid);

#endif
