/* A conversation with remote.sh on a Unix host. Requests go out without waiting for answers, and
 * jobs finish as their reports come in. Errors go to the result of the chain's head. */
#ifndef HCLRUN_COMM_POSIX_SHELL_H
#define HCLRUN_COMM_POSIX_SHELL_H

#include "comm/ssh/channel.h"

/* Starts zeroed, but for `chain`. */
typedef struct {
    Chain *chain;
    Channel *channel; /* NULL until the first job begins */
    char *kind;       /* what it is good for */
    bool has_pty;
    char mark[40];      /* what starts a report: a random text that no output holds */
    GString *complaint; /* the start of what the host has said of the current job */
    GString *line;      /* the request being put together */
    GString *batch;     /* requests that are held back, to go as one; or NULL */

    size_t begun;         /* unfinished jobs, from the head on, of which something was sent */
    size_t uploads_due;   /* the first of those: uploads that were sent whole */
    bool is_running;      /* a script was asked for, and has not reported */
    bool is_flushed;      /* the end of stderr has come by way of stdout */
    bool is_spent;        /* it can take no further job */
    bool is_outdated;     /* the failure that comes next is a COMM_OUTDATED */
    bool has_asked_early; /* the job's questions went along with remote.sh */
    bool is_missing;      /* the host would not start one */

    bool is_stopping; /* after a timeout or a cancel: it only waits to hear how its jobs ended */
    bool has_stopped; /* supervise.sh has said that it is ending the script */
    bool has_exited;  /* it has said that a status above 128 is the script's own */
    int watcher;      /* with a pty, the process to signal for that; 0 if unknown or signalled */
} Shell;

typedef enum {
    REPORT_DONE,
    REPORT_FAILED,
    REPORT_FLUSHED, /* on stderr, before either of those */
    REPORT_READY,
    REPORT_FILE,
    REPORT_FOLDER,
    REPORT_LINK,
    REPORT_END,
} ReportKind;

typedef struct {
    ReportKind kind;
    unsigned mode;     /* of a file or folder */
    int status, entry; /* of a script */
    uint64_t size;     /* at the end of a file: how many bytes were sent */
    bool is_minimum;   /* there may have been more */
} Report;

/* Takes what comes between reports. */
typedef struct {
    void (*take)(void *context, Stream stream, Str bytes);
    void *context;
    bool wants_stderr; /* which is also kept as the host's complaint */
} Listener;

static inline CommError *shell_error(const Shell *shell)
{
    return &chain_result(shell->chain)->error;
}

/* What a shell must be to serve `job`. The caller frees it. */
char *shell_kind(const Job *job);

/* What such a shell is parked as. `is_used` says that it has run a command. */
char *shell_parked_kind(const Shell *shell, bool is_used);

/* Whether the job's output is data, so that it needs a shell that has run no command. */
bool shell_must_be_unused(const Job *job);

/* Whether `job` can go through this shell. */
bool shell_suits(const Shell *shell, const Job *job);

/* Call it before a job's first request. It starts the shell, or takes one that is idle. */
bool shell_begin_job(Shell *shell, const Job *job);

/* Finishes the head, with whatever result it has. */
void shell_finish_job(Shell *shell);

/* Keeps the shell for a later job if all went well; otherwise stops what it does and ends it. */
void shell_end(Shell *shell);

/* Empties `shell->line`, starts it with `words` and returns it. */
GString *shell_request(Shell *shell, const char *words);

/* Both wait only while the channel is full. The first sends `shell->line`. */
bool shell_send_request(Shell *shell);
bool shell_send(Shell *shell, Str bytes);

/* Until the batch ends, or there is waiting to do, what is sent is held back. It must be whole
 * requests that take no input. A batch that has begun goes on. */
void shell_begin_batch(Shell *shell);
bool shell_end_batch(Shell *shell);

/* A CALL_ASKS as one request, with the libraries that the shell lacks. The caller must send it, and
 * frees it. */
GString *shell_asking_request(Shell *shell, const JobCall *call);

/* Defines the functions of `library`, unless the shell has them. */
bool shell_send_library(Shell *shell, const char *library);

/* Call it before each command. See _start_relays in remote.sh. */
bool shell_start_relays(Shell *shell);

/* Waits until the uploads that are due have finished. */
bool shell_settle(Shell *shell);

/* Waits for the next report on the job after those. One of failure is an error. `listener` may be
 * NULL. */
bool shell_await(Shell *shell, const Listener *listener, Report *report);

/* Passes on what processes that were left behind write in the next moment. */
void shell_drain(Shell *shell, const Listener *listener);

/* A round trip, to learn that the shell is alive and has caught up. */
bool shell_ping(Shell *shell);

/* After a timeout or a cancel, sets that error aside and tells the host to stop. False, with the
 * error left, if it is another or there is nothing to hear. */
bool shell_begin_stop(Shell *shell);

/* Stops a script on a pty, by way of a second shell. */
void shell_signal_watcher(Shell *shell);

/* Ends the wait that shell_begin_stop began, with the error that it set aside. Returns false. */
bool shell_fail_stopped(Shell *shell);

/* Sets `shell->channel` to a shell that is ready for `job`. */
bool shell_start(Shell *shell, const Job *job);

/* For a job that has more to run after the shell is spent. */
bool shell_restart(Shell *shell, const Job *job);

/* Appends letters and digits that cannot be guessed. */
void append_random_name(GString *text, size_t length);

#endif
