#include "comm/ssh/pool.h"

#include "base/random.h"
#include "comm/ssh/connect.h"

enum {
    /* By default sshd begins to drop connections when 10 have yet to log in. */
    MAX_HANDSHAKES = 8,
    ROOMY_LINKS = 16, /* up to 3 MiB each, when all are busy both ways */
    FIRST_PAUSE_MS = 200,
    LONGEST_PAUSE_MS = 2000,
    /* Refused logins are repeated more slowly, since servers count them against us. */
    REFUSAL_PAUSE_FACTOR = 3,
};

/* What is known of one hop_identity. */
typedef struct {
    GPtrArray *sessions;
    size_t capacity; /* the most channels that a mux held when it refused one; 0 if none has */
    int *handshakes; /* under way with this server, for any user */
    bool is_connecting;
    Instant next_attempt;
    int pause_ms;
    unsigned failure_count;
    CommError failure;        /* the latest */
    GHashTable *told_reasons; /* since the last login */
} Account;

struct Session {
    Account *account;
    Mux *mux;
    GPtrArray *host_keys; /* that the server has proved, that of the login first */
    Session *via;         /* which carries its tunnel */
    size_t users;         /* seats taken, parked ones apart */
    GQueue parked;        /* of Parked */
    bool has_served, is_full, is_retired;
};

typedef struct {
    MuxChannel *mux_channel;
    char *kind;
    Instant since;
} Parked;

struct Pool {
    pthread_mutex_t lock; /* over all of the above; taken before a mux's */
    pthread_cond_t changed;
    GHashTable *accounts, *handshakes;
    GQueue idle; /* sessions without users, longest idle first */
    size_t mux_count, max_logins;
    KnownHosts *known_hosts;
};

static void account_free(void *data)
{
    Account *account = data;

    g_ptr_array_unref(account->sessions);
    g_hash_table_unref(account->told_reasons);
    comm_error_clear(&account->failure);
    g_free(account);
}

Pool *pool_new(size_t max_logins)
{
    Pool *pool = g_new0(Pool, 1);

    pthread_mutex_init(&pool->lock, NULL);
    condition_init(&pool->changed);
    pool->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, account_free);
    pool->handshakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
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
    g_hash_table_unref(pool->handshakes);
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

static int *find_handshakes(Pool *pool, const Hop *hop)
{
    GString *wanted = g_string_new(NULL);

    for (; hop; hop = hop->via)
        g_string_append_printf(wanted, "%s %d\n", hop->host, hop->port);
    int *count = g_hash_table_lookup(pool->handshakes, wanted->str);
    if (!count)
        g_hash_table_insert(pool->handshakes, g_strdup(wanted->str), count = g_new0(int, 1));
    g_string_free(wanted, true);
    return count;
}

static Account *find_account(Pool *pool, const LoginRequest *wanted)
{
    char *identity = hop_identity(wanted->hop);
    char *key = g_strdup_printf("%s %d %d", identity, wanted->expects_unix, wanted->forwards_agent);
    Account *account = g_hash_table_lookup(pool->accounts, key);

    if (!account) {
        account = g_new0(Account, 1);
        account->sessions = g_ptr_array_new();
        account->handshakes = find_handshakes(pool, wanted->hop);
        account->told_reasons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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

static bool is_worth_retrying(const CommError *error)
{
    return error->kind == COMM_UNREACHABLE || error->kind == COMM_LOGIN;
}

/* Takes over `failure`. The jitter keeps clients that were dropped together from coming back so. */
static void back_off(Account *account, const LoginRequest *wanted, CommError *failure)
{
    account->pause_ms = CLAMP(account->pause_ms * 2, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    int pause_ms = account->pause_ms * (failure->kind == COMM_LOGIN ? REFUSAL_PAUSE_FACTOR : 1);
    account->next_attempt =
        instant_now() + pause_ms - (Instant)random_up_to((uint64_t)pause_ms / 2);

    if (instant_now() < wanted->deadline &&
        g_hash_table_add(account->told_reasons, g_strdup(failure->text)))
        chain_retrying(wanted->chain, failure->text);
    comm_error_clear(&account->failure);
    account->failure = *failure;
    account->failure_count++;
    *failure = (CommError){0};
}

/* Makes one attempt, without the lock. Sets `error` only if another would be of no use. */
static Session *log_in(Pool *pool, Account *account, const LoginRequest *wanted, CommError *error)
{
    CommError failure = {0};
    Session *via = NULL;
    g_autoptr(GPtrArray) host_keys = g_ptr_array_new_with_free_func(g_free);

    while (pool->mux_count >= pool->max_logins && pool->idle.length)
        log_out(pool, g_queue_pop_head(&pool->idle));
    if (!pool->known_hosts) {
        libssh2_init(0); /* not thread-safe, hence under the lock */
        pool->known_hosts = known_hosts_new();
    }
    pool->mux_count++;
    account->is_connecting = true;
    ++*account->handshakes;
    pthread_mutex_unlock(&pool->lock);
    Mux *mux = connect_hop(wanted, pool->known_hosts, &via, host_keys, &failure);
    pthread_mutex_lock(&pool->lock);
    --*account->handshakes;
    account->is_connecting = false;
    pthread_cond_broadcast(&pool->changed);

    if (!mux) {
        pool->mux_count--;
        if (is_worth_retrying(&failure))
            back_off(account, wanted, &failure);
        else
            *error = failure;
        return NULL;
    }
    mux->is_roomy = pool->mux_count <= ROOMY_LINKS;
    Session *session = g_new(Session, 1);
    *session = (Session){
        .account = account,
        .mux = mux,
        .host_keys = g_steal_pointer(&host_keys),
        .via = via,
        .users = 1,
    };
    g_ptr_array_add(account->sessions, session);
    return session;
}

/* With the lock. However short the timeout, a job sees at least one attempt to its end. */
static Session *claim_session(Pool *pool, Account *account, const LoginRequest *wanted,
                              unsigned earlier_failures, CommError *error)
{
    while (error->kind == COMM_OK && chain_may_go_on(wanted->chain, error)) {
        Session *session = find_room(account);
        bool has_failed = account->failure_count != earlier_failures;
        Instant give_up = has_failed ? wanted->deadline : NEVER;

        if (session) {
            claim(pool, session);
            return session;
        }
        if (instant_now() >= give_up)
            comm_fail(error, account->failure.kind, "%s", account->failure.text);
        else if (account->is_connecting || *account->handshakes >= MAX_HANDSHAKES)
            condition_wait(&pool->changed, &pool->lock, give_up);
        else if (instant_now() < account->next_attempt)
            condition_wait(&pool->changed, &pool->lock, MIN(give_up, account->next_attempt));
        else if ((session = log_in(pool, account, wanted, error)))
            return session;
    }
    return NULL;
}

/* With the lock. A login that has never given a channel counts as an attempt that failed. */
static void learn_from_refusal(Session *session, const LoginRequest *wanted, const Refusal *refusal,
                               CommError *failure)
{
    Account *account = session->account;

    account->capacity = MAX(account->capacity, refusal->neighbours);
    session->is_full |= refusal->is_crowded;
    if (refusal->is_hopeless && !session->has_served && !session->is_retired) {
        session->is_retired = true;
        back_off(account, wanted, failure);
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

    if (is_expected_machine(session, wanted->hop))
        return true;
    pthread_mutex_unlock(&pool->lock);
    const char *machine_key = connect_find_machine_key(wanted, host_key, error);
    pthread_mutex_lock(&pool->lock);
    if (machine_key)
        g_ptr_array_add(session->host_keys, g_strdup(machine_key));
    return machine_key != NULL;
}

bool pool_lease(const LoginRequest *wanted, MuxChannelOpener *make, void *context, Lease *lease,
                CommError *error)
{
    Pool *pool = chain_pool(wanted->chain);

    *lease = (Lease){0};
    pthread_mutex_lock(&pool->lock);
    Account *account = find_account(pool, wanted);
    unsigned earlier_failures = account->failure_count;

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
            account->pause_ms = 0;
            g_hash_table_remove_all(account->told_reasons);
            break;
        }
        if (refusal.is_crowded || refusal.is_hopeless)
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
