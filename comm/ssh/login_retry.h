/* Whether and when a login that has failed is tried again. The pool keeps one LoginRetry for each
 * way to log in to a server, and calls in here with its lock. */
#ifndef HCLRUN_COMM_SSH_LOGIN_RETRY_H
#define HCLRUN_COMM_SSH_LOGIN_RETRY_H

#include "comm/ssh/pool.h"

/* The server's key was refused. That ends the jobs that were waiting too, since each that found
 * it out for itself would add to the server's penalty. */
typedef struct {
    Instant when;
    CommError error;
    /* With COMM_OTHER_MACHINE: the key that the server has, and those that it lacks. */
    char *host_key;
    GStrv absent_keys;
} KeyFailure;

/* Whether it ends a job for `hop` that has waited from `since`. */
bool key_failure_applies(const KeyFailure *failure, const Hop *hop, Instant since);

typedef struct {
    ServerLimits *server;
    bool is_connecting;
    Instant next_attempt;
    int pause_ms;
    unsigned failure_count;
    KeyFailure key_failure;
    CommError failure; /* the latest */
    /* A job whose time is up makes no attempt of its own until then, or a queue of them would wait
     * for a silent host one after another. */
    Instant failure_stands_until;
    GHashTable *told_reasons; /* since the last login */
} LoginRetry;

void login_retry_init(LoginRetry *retry, ServerLimits *server);
void login_retry_clear(LoginRetry *retry);

/* The request's deadline, less any time that it shares with the jobs before it. */
Instant login_retry_deadline(LoginRetry *retry, const LoginRequest *wanted);

/* NEVER while an attempt is under way. */
Instant login_retry_next_attempt(const LoginRetry *retry, const LoginRequest *wanted);

/* After each attempt. */
void login_retry_note_reach(LoginRetry *retry, Instant began, bool has_answered);

/* Takes over the attempt's failure, or moves it to `error` if it is this job's alone. */
void login_retry_note_failure(LoginRetry *retry, const LoginRequest *wanted, LoginAttempt *attempt,
                              CommError *error);

/* Once a login has given a channel. */
void login_retry_note_success(LoginRetry *retry);

/* Puts off the next attempt. Takes over `failure`. */
void login_retry_back_off(LoginRetry *retry, const LoginRequest *wanted, CommError *failure);

#endif
