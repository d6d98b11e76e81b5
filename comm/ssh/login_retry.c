#include "comm/ssh/login_retry.h"

#include "base/random.h"
#include "runner/worker.h"

enum {
    FIRST_PAUSE_MS = 200,
    LONGEST_PAUSE_MS = 2000,
    /* Refused logins are repeated more slowly, since servers count them against us. */
    REFUSAL_PAUSE_FACTOR = 3,
    LONGEST_STANDING_FAILURE_MS = 3000,
};

static void key_failure_clear(KeyFailure *failure)
{
    comm_error_clear(&failure->error);
    g_free(failure->host_key);
    g_strfreev(failure->absent_keys);
    *failure = (KeyFailure){0};
}

void login_retry_init(LoginRetry *retry, ServerLimits *server)
{
    *retry = (LoginRetry){
        .server = server,
        .told_reasons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void login_retry_clear(LoginRetry *retry)
{
    g_hash_table_unref(retry->told_reasons);
    comm_error_clear(&retry->failure);
    key_failure_clear(&retry->key_failure);
}

static bool is_worth_retrying(const CommError *error)
{
    return error->kind == COMM_UNREACHABLE || error->kind == COMM_LOGIN;
}

/* The jitter keeps clients that were dropped together from coming back so. */
void login_retry_back_off(LoginRetry *retry, const LoginRequest *wanted, CommError *failure)
{
    retry->pause_ms = CLAMP(retry->pause_ms * 2, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    int pause_ms = retry->pause_ms * (failure->kind == COMM_LOGIN ? REFUSAL_PAUSE_FACTOR : 1);
    retry->next_attempt = instant_now() + pause_ms - (Instant)random_up_to((uint64_t)pause_ms / 2);

    if (instant_now() < wanted->deadline &&
        g_hash_table_add(retry->told_reasons, g_strdup(failure->text)))
        chain_retrying(wanted->chain, failure->text);
    comm_error_clear(&retry->failure);
    retry->failure = *failure;
    retry->failure_count++;
    *failure = (CommError){0};
}

static void note_key_failure(KeyFailure *failure, const Hop *hop, const LoginAttempt *attempt)
{
    key_failure_clear(failure);
    failure->when = instant_now();
    failure->error = attempt->failure;
    if (failure->error.kind != COMM_OTHER_MACHINE)
        return;
    failure->host_key = g_strdup(attempt->host_keys->pdata[0]);
    failure->absent_keys = g_new0(char *, hop->machine_key_count + 1);
    for (size_t i = 0; i < hop->machine_key_count; i++)
        failure->absent_keys[i] = g_strdup(hop->machine_keys[i]);
}

bool key_failure_applies(const KeyFailure *failure, const Hop *hop, Instant since)
{
    if (failure->error.kind == COMM_OK || failure->when < since)
        return false;
    if (failure->error.kind != COMM_OTHER_MACHINE)
        return true;
    for (size_t i = 0; i < hop->machine_key_count; i++)
        if (!g_strv_contains((const char *const *)failure->absent_keys, hop->machine_keys[i]))
            return false;
    return hop->machine_key_count > 0;
}

void login_retry_note_reach(LoginRetry *retry, Instant began, bool has_answered)
{
    ServerLimits *server = retry->server;
    Instant now = instant_now();

    retry->failure_stands_until =
        has_answered ? 0 : now + MIN(now - began, LONGEST_STANDING_FAILURE_MS);
    if (has_answered)
        server->down_since = 0;
    else if (!server->down_since)
        server->down_since = began;
}

void login_retry_note_failure(LoginRetry *retry, const LoginRequest *wanted, LoginAttempt *attempt,
                              CommError *error)
{
    if (is_worth_retrying(&attempt->failure))
        login_retry_back_off(retry, wanted, &attempt->failure);
    else if (attempt->failure.kind == COMM_HOST_KEY || attempt->failure.kind == COMM_OTHER_MACHINE)
        note_key_failure(&retry->key_failure, wanted->hop, attempt);
    else
        *error = attempt->failure;
}

void login_retry_note_success(LoginRetry *retry)
{
    retry->pause_ms = 0;
    g_hash_table_remove_all(retry->told_reasons);
}

/* For a job whose time is up, the pause after a host was not reached would only put off the end. */
Instant login_retry_next_attempt(const LoginRetry *retry, const LoginRequest *wanted)
{
    if (retry->is_connecting)
        return NEVER;
    bool skips_pause = retry->failure.kind == COMM_UNREACHABLE && instant_now() >= wanted->deadline;
    return MAX(skips_pause ? 0 : retry->next_attempt,
               server_next_attempt(retry->server, retry->pause_ms > 0));
}

/* A plan's wait for a host does not count against the apply. */
Instant login_retry_deadline(LoginRetry *retry, const LoginRequest *wanted)
{
    ServerLimits *server = retry->server;
    unsigned round = runner_round(chain_runner(wanted->chain));

    if (server->round != round)
        server->down_since = retry->failure_stands_until = 0;
    server->round = round;
    return wanted->shares_deadline && server->down_since
               ? wanted->deadline - (instant_now() - server->down_since)
               : wanted->deadline;
}
