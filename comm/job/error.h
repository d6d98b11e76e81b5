/* Why a job failed. The engine adds the place in the source, and masks secrets in the text. */
#ifndef HCLRUN_COMM_JOB_ERROR_H
#define HCLRUN_COMM_JOB_ERROR_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    COMM_OK,
    COMM_LOCAL,       /* a file or program on this machine cannot be used */
    COMM_UNREACHABLE, /* no SSH server answered in time */
    COMM_LOGIN,       /* the server refused the credentials */
    COMM_HOST_KEY,    /* changed, revoked, or unknown under "strict" */
    /* The host is trusted, but holds none of the hop's `machine_keys`. Nothing ran there. */
    COMM_OTHER_MACHINE,
    COMM_PLATFORM, /* the host is not of the kind that the target says */
    COMM_SUDO,     /* sudo is missing, or refused */
    COMM_REMOTE,   /* the host could not do what was asked */
    COMM_OUTDATED, /* the job rests on what the host had before someone changed it */
    COMM_EXIT,     /* the command ended with a status that is not valid, or by a signal */
    COMM_TIMEOUT,  /* the job's own time ran out */
    COMM_CANCELLED,
    COMM_LOST,    /* the connection went while the host had the job: its outcome is unknown */
    COMM_SKIPPED, /* never begun, since an earlier job of its chain failed */
} CommErrorKind;

/* Starts zeroed. */
typedef struct {
    CommErrorKind kind;
    /* A lower-case clause with no full stop, such as "cannot create /etc/x: Permission denied".
     * Further lines, if any, are whole sentences of advice. It may quote what a host sent. */
    char *text;
} CommError;

/* These keep an error that is already there, since the first is the cause. They return false. */
bool comm_fail(CommError *error, CommErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool comm_fail_errno(CommError *error, const char *format, ...) G_GNUC_PRINTF(2, 3); /* local */
bool comm_fail_cancelled(CommError *error);
bool comm_fail_timeout(CommError *error, int64_t timeout_ms);

void comm_error_clear(CommError *error);

#endif
