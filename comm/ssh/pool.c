#include "comm/ssh/pool.h"

#include "comm/ssh/login_retry.h"
#include "runner/worker.h"

enum {
    ROOMY_LOGINS = 16, /* up to 3 MiB each, when all are busy both ways */
    /* Each takes a thread and about 200 KiB. Those idle longest are made again when needed. */
    MAX_IDLE_LOGINS = 200,
    SHORTEST_IDLE_MS = 500, /* before one is ended, which leaves time between an instance's steps */
    PROMPT_LOGIN_MS = 1000, /* a host that takes longer counts as one that is waited for */
};

/* One way to log in to one server: a hop_identity. */
typedef struct {
    char *label;
    GPtrArray *sessions;
    size_t capacity; /* the most channels that a mux held when it refused one; 0 if none has */
    LoginRetry retry;
} Account;

struct Session {
    Account *account;
    Mux *mux;
    GPtrArray *host_keys; /* that the server has proved, that of the login first */
    Session *via;         /* which carries its tunnel */
    size_t users;         /* channels in use; parked ones do not count */
    GQueue parked;        /* of Parked */
    Instant idle_since;
    bool has_served, has_carried, is_full, is_retired;
};

typedef struct {
    MuxChannel *mux_channel;
    char *kind;
    Instant since;
} Parked;

struct Pool {
    pthread_mutex_t lock; /* over all of the above; taken before a mux's */
    pthread_cond_t changed;
    GHashTable *accounts, *servers;
    GQueue idle; /* sessions without users, longest idle first */
    size_t mux_count, max_logins;
    KnownHosts *known_hosts;
};

static void account_free(void *data)
{
    Account *account = data;

    g_free(account->label);
    g_ptr_array_unref(account->sessions);
    login_retry_clear(&account->retry);
    g_free(account);
}

Pool *pool_new(size_t max_logins)
{
    Pool *pool = g_new0(Pool, 1);

    pthread_mutex_init(&pool->lock, NULL);
    condition_init(&pool->changed);
    pool->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, account_free);
    pool->servers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    pool->max_logins = max_logins;
    return pool;
}

static void claim(Pool *pool, Session *session)
{
    if (session->users++ == 0)
        g_queue_remove(&pool->idle, session);
}

static void unclaim(Pool *pool, Session *session);

static void log_out(Pool *pool, Session *session)
{
    for (Parked *parked; (parked = g_queue_pop_head(&session->parked));) {
        mux_channel_release(parked->mux_channel);
        g_free(parked->kind);
        g_free(parked);
    }
    mux_free(session->mux);
    pool->mux_count--;
    g_ptr_array_remove(session->account->sessions, session);
    if (session->via)
        unclaim(pool, session->via);
    g_ptr_array_unref(session->host_keys);
    g_free(session);
}

static void unclaim(Pool *pool, Session *session)
{
    if (--session->users)
        return;
    session->idle_since = instant_now();
    if (session->is_retired || mux_has_failed(session->mux))
        log_out(pool, session);
    else
        g_queue_push_tail(&pool->idle, session);
}

void pool_free(Pool *pool)
{
    while (pool->idle.length)
        log_out(pool, g_queue_pop_head(&pool->idle));
    if (pool->known_hosts) {
        known_hosts_free(pool->known_hosts);
        libssh2_exit();
    }
    g_hash_table_unref(pool->accounts);
    g_hash_table_unref(pool->servers);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    g_free(pool);
}

void pool_wake(Pool *pool)
{
    GHashTableIter accounts;
    void *value;

    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    g_hash_table_iter_init(&accounts, pool->accounts);
    while (g_hash_table_iter_next(&accounts, NULL, &value)) {
        const GPtrArray *sessions = ((Account *)value)->sessions;
        for (guint i = 0; i < sessions->len; i++)
            mux_wake(((Session *)sessions->pdata[i])->mux);
    }
    pthread_mutex_unlock(&pool->lock);
}

/* Who needs a jump host is not known, so its login stays. */
void pool_end_logins(Pool *pool, bool (*is_needed)(void *context, const char *login), void *context)
{
    Instant latest = instant_now() - SHORTEST_IDLE_MS;

    pthread_mutex_lock(&pool->lock);
    for (GList *link = pool->idle.head, *next; link; link = next) {
        Session *session = link->data;
        next = link->next;
        if (session->idle_since > latest)
            break;
        if (session->has_carried || is_needed(context, session->account->label))
            continue;
        g_queue_delete_link(&pool->idle, link);
        log_out(pool, session);
    }
    pthread_mutex_unlock(&pool->lock);
}

static ServerLimits *find_server(Pool *pool, const Hop *hop)
{
    g_autoptr(GString) route = g_string_new(NULL);

    for (; hop; hop = hop->via)
        g_string_append_printf(route, "%s %d\n", hop->host, hop->port);
    ServerLimits *server = g_hash_table_lookup(pool->servers, route->str);
    if (!server) {
        server = g_new0(ServerLimits, 1);
        g_hash_table_insert(pool->servers, g_strdup(route->str), server);
    }
    return server;
}

static Account *find_account(Pool *pool, const LoginRequest *wanted)
{
    char *identity = hop_identity(wanted->hop);
    char *key = g_strdup_printf("%s %d %d", identity, wanted->expects_unix, wanted->forwards_agent);
    Account *account = g_hash_table_lookup(pool->accounts, key);

    if (!account) {
        Arena *arena = arena_new();
        account = g_new0(Account, 1);
        account->label = g_strdup(hop_label(arena, wanted->hop));
        arena_free(arena);
        account->sessions = g_ptr_array_new();
        login_retry_init(&account->retry, find_server(pool, wanted->hop));
        g_hash_table_insert(pool->accounts, g_steal_pointer(&key), account);
    }
    g_free(identity);
    g_free(key);
    return account;
}

static bool is_usable(const Session *session)
{
    return !session->is_retired && !mux_has_failed(session->mux);
}

static Session *find_room(const Account *account)
{
    for (guint i = 0; i < account->sessions->len; i++) {
        Session *session = account->sessions->pdata[i];
        size_t channels = session->users + session->parked.length;
        if (is_usable(session) && !session->is_full &&
            (account->capacity == 0 || channels < account->capacity))
            return session;
    }
    return NULL;
}

/* With the lock, which it lets go of meanwhile. */
static LoginAttempt attempt_login(Pool *pool, Account *account, const LoginRequest *wanted)
{
    LoginAttempt attempt = {.host_keys = g_ptr_array_new_with_free_func(g_free)};

    while (pool->idle.length &&
           (pool->mux_count >= pool->max_logins || pool->idle.length >= MAX_IDLE_LOGINS))
        log_out(pool, g_queue_pop_head(&pool->idle));
    if (!pool->known_hosts) {
        libssh2_init(0); /* not thread-safe, hence under the lock */
        pool->known_hosts = known_hosts_new();
    }
    pool->mux_count++;
    account->retry.is_connecting = true;
    server_begin_attempt(account->retry.server);
    pthread_mutex_unlock(&pool->lock);
    Instant began = instant_now();
    wanted->methods->log_in(wanted, pool->known_hosts, &attempt);
    pthread_mutex_lock(&pool->lock);
    login_retry_note_reach(&account->retry, began, attempt.failure.kind != COMM_UNREACHABLE);
    server_end_attempt(account->retry.server, attempt.mux, &attempt.penalties);
    account->retry.is_connecting = false;
    pool->mux_count -= !attempt.mux;
    pthread_cond_broadcast(&pool->changed);
    return attempt;
}

/* With the lock. A failure is left with the account, or in `error` if it is this job's alone. */
static Session *log_in(Pool *pool, Account *account, const LoginRequest *wanted, CommError *error)
{
    LoginAttempt attempt = attempt_login(pool, account, wanted);

    if (attempt.mux) {
        Session *session = g_new(Session, 1);
        *session = (Session){
            .account = account,
            .mux = attempt.mux,
            .host_keys = attempt.host_keys,
            .via = attempt.via,
            .users = 1,
        };
        if (session->via)
            session->via->has_carried = true;
        session->mux->is_roomy = pool->mux_count <= ROOMY_LOGINS;
        g_ptr_array_add(account->sessions, session);
        return session;
    }
    login_retry_note_failure(&account->retry, wanted, &attempt, error);
    g_ptr_array_unref(attempt.host_keys);
    return NULL;
}

/* With the lock. However short the timeout, a job sees at least one attempt to its end, or has just
 * missed one. */
static Session *find_or_log_in(Pool *pool, Account *account, const LoginRequest *wanted,
                               unsigned earlier_failures, HostWait *wait, CommError *error)
{
    const KeyFailure *key_failure = &account->retry.key_failure;
    Instant since = instant_now();

    while (error->kind == COMM_OK && chain_may_go_on(wanted->chain, error)) {
        Session *session = find_room(account);
        bool has_failed = account->retry.failure_count != earlier_failures ||
                          (wanted->shares_deadline && since < account->retry.failure_stands_until);
        Instant give_up = has_failed ? wanted->deadline : NEVER;
        Instant next = login_retry_next_attempt(&account->retry, wanted);
        if (!session && wanted->is_first && instant_now() < give_up)
            runner_begin_wait(
                chain_runner(wanted->chain), wait,
                has_failed || account->retry.server->down_since ? since : since + PROMPT_LOGIN_MS);
        if (session) {
            claim(pool, session);
            return session;
        }
        if (key_failure_applies(key_failure, wanted->hop, since)) {
            chain_set_host_key(wanted->chain, key_failure->host_key);
            comm_fail(error, key_failure->error.kind, "%s", key_failure->error.text);
        } else if (instant_now() >= give_up) {
            comm_fail(error, account->retry.failure.kind, "%s", account->retry.failure.text);
        } else if (instant_now() < next) {
            condition_wait(&pool->changed, &pool->lock, MIN(give_up, next));
        } else if ((session = log_in(pool, account, wanted, error))) {
            return session;
        }
    }
    return NULL;
}

/* With the lock, which it lets go of while it waits for its slot. */
static Session *claim_session(Pool *pool, Account *account, const LoginRequest *wanted,
                              unsigned earlier_failures, CommError *error)
{
    HostWait wait = {0};
    Session *session = find_or_log_in(pool, account, wanted, earlier_failures, &wait, error);

    pthread_mutex_unlock(&pool->lock);
    runner_end_wait(chain_runner(wanted->chain), &wait);
    pthread_mutex_lock(&pool->lock);
    if (!session || chain_may_go_on(wanted->chain, error))
        return session;
    unclaim(pool, session);
    return NULL;
}

/* With the lock. A login that has never given a channel counts as an attempt that failed. */
static void learn_from_refusal(Session *session, const LoginRequest *wanted, const Refusal *refusal,
                               CommError *failure)
{
    Account *account = session->account;

    account->capacity = MAX(account->capacity, refusal->open_count);
    session->is_full |= refusal->has_no_room;
    if (refusal->is_unusable && !session->has_served && !session->is_retired) {
        session->is_retired = true;
        login_retry_back_off(&account->retry, wanted, failure);
    }
    comm_error_clear(failure);
}

static bool is_expected_machine(const Session *session, const Hop *hop)
{
    for (guint i = 0; i < session->host_keys->len; i++)
        if (hop_expects_key(hop, session->host_keys->pdata[i]))
            return true;
    return false;
}

/* With the lock. The login may have been made for a job that expected other keys, or none. */
static bool check_machine(Pool *pool, Session *session, const LoginRequest *wanted,
                          CommError *error)
{
    const char *host_key = session->host_keys->pdata[0];
    ServerLimits *server = session->account->retry.server;
    Penalties penalties = {0};

    if (is_expected_machine(session, wanted->hop))
        return true;
    server_begin_attempt(server);
    pthread_mutex_unlock(&pool->lock);
    const char *key = wanted->methods->find_machine_key(wanted, host_key, &penalties, error);
    pthread_mutex_lock(&pool->lock);
    server_end_attempt(server, false, &penalties);
    pthread_cond_broadcast(&pool->changed);
    if (key)
        g_ptr_array_add(session->host_keys, g_strdup(key));
    else
        chain_set_host_key(wanted->chain, host_key);
    return key != NULL;
}

bool pool_lease(const LoginRequest *request, MuxChannelOpener *make, void *context, Lease *lease,
                CommError *error)
{
    Pool *pool = chain_pool(request->chain);
    LoginRequest adjusted = *request, *wanted = &adjusted;

    *lease = (Lease){0};
    pthread_mutex_lock(&pool->lock);
    Account *account = find_account(pool, wanted);
    wanted->deadline = login_retry_deadline(&account->retry, request);
    unsigned earlier_failures = account->retry.failure_count;

    for (Session *session;
         !lease->mux_channel &&
         (session = claim_session(pool, account, wanted, earlier_failures, error));) {
        CommError failure = {0};
        Refusal refusal = {0};

        if (!check_machine(pool, session, wanted, error)) {
            unclaim(pool, session);
            break;
        }
        pthread_mutex_unlock(&pool->lock);
        MuxChannel *mux_channel = make(context, session->mux, &refusal, &failure);
        pthread_mutex_lock(&pool->lock);
        if (mux_channel) {
            *lease = (Lease){mux_channel, session, session->host_keys->pdata[0]};
            session->has_served = true;
            login_retry_note_success(&account->retry);
            break;
        }
        if (refusal.has_no_room || refusal.is_unusable)
            learn_from_refusal(session, wanted, &refusal, &failure);
        else
            *error = failure;
        unclaim(pool, session);
    }
    pthread_mutex_unlock(&pool->lock);
    return lease->mux_channel != NULL;
}

void pool_close(Pool *pool, Lease lease)
{
    pthread_mutex_lock(&pool->lock);
    if (lease.mux_channel)
        mux_channel_release(lease.mux_channel);
    lease.session->is_full = false;
    unclaim(pool, lease.session);
    pthread_mutex_unlock(&pool->lock);
}

void pool_park(Pool *pool, Lease lease, const char *kind)
{
    Parked parked = {lease.mux_channel, g_strdup(kind), instant_now()};

    pthread_mutex_lock(&pool->lock);
    g_queue_push_head(&lease.session->parked, g_memdup2(&parked, sizeof parked));
    unclaim(pool, lease.session);
    pthread_mutex_unlock(&pool->lock);
}

static int compare_kind(const void *parked, const void *kind)
{
    return strcmp(((const Parked *)parked)->kind, kind);
}

bool pool_resume(const LoginRequest *wanted, const char *kind, Lease *lease, int64_t *idle_ms)
{
    Pool *pool = chain_pool(wanted->chain);
    GList *found = NULL;

    pthread_mutex_lock(&pool->lock);
    const GPtrArray *sessions = find_account(pool, wanted)->sessions;
    for (guint i = 0; i < sessions->len && !found; i++) {
        lease->session = sessions->pdata[i];
        if (is_usable(lease->session) && is_expected_machine(lease->session, wanted->hop))
            found = g_queue_find_custom(&lease->session->parked, kind, compare_kind);
    }
    bool is_found = found != NULL;
    if (is_found) {
        Parked *parked = found->data;
        g_queue_delete_link(&lease->session->parked, found);
        claim(pool, lease->session);
        lease->mux_channel = parked->mux_channel;
        lease->host_key = lease->session->host_keys->pdata[0];
        *idle_ms = instant_now() - parked->since;
        g_free(parked->kind);
        g_free(parked);
    }
    pthread_mutex_unlock(&pool->lock);
    return is_found;
}

void pool_retire(Pool *pool, Lease lease)
{
    pthread_mutex_lock(&pool->lock);
    const GPtrArray *sessions = lease.session->account->sessions;
    for (guint i = 0; i < sessions->len; i++)
        ((Session *)sessions->pdata[i])->is_retired = true;
    pthread_mutex_unlock(&pool->lock);
}
