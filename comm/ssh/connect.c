#include "comm/ssh/connect.h"

#include "comm/ssh/host_certificate.h"
#include "comm/ssh/login.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* One attempt gets what is left of the timeout, but within these bounds: enough to succeed,
     * and little enough that packets lost while a host boots are soon sent again. */
    SHORTEST_ATTEMPT_MS = 3000,
    LONGEST_ATTEMPT_MS = 30000,
    /* A server may ignore keepalives for the connection's timeout, within these bounds. */
    SHORTEST_SILENCE_MS = 15000,
    LONGEST_SILENCE_MS = 60000,
};

static const Target *target_of(const Chain *chain)
{
    return chain_job(chain, 0)->target;
}

LoginRequest connect_route(Chain *chain)
{
    const Target *target = target_of(chain);

    return (LoginRequest){chain, &target->hop, target->platform == PLATFORM_UNIX,
                          target->forward_agent && g_getenv("SSH_AUTH_SOCK"),
                          instant_now() + target->timeout_ms};
}

static const char *bare_host(Arena *arena, const Hop *hop)
{
    Str host = str_of(hop->host);

    if (str_starts_with(host, STR("[")) && str_ends_with(host, STR("]")))
        host = str_slice(host, 1, host.len - 1);
    return str_copy(arena, host).ptr;
}

static const char *address_of(Arena *arena, const Hop *hop)
{
    const char *host = bare_host(arena, hop);

    return str_printf(arena, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, hop->port).ptr;
}

static Instant attempt_deadline(const LoginRequest *wanted)
{
    Instant now = instant_now();

    return now + CLAMP(wanted->deadline - now, SHORTEST_ATTEMPT_MS, LONGEST_ATTEMPT_MS);
}

/* A channel that has been asked for. */
typedef struct {
    const LoginRequest *wanted;
    const char *server; /* the address of the mux's */
    Instant deadline;
    const ChannelRequest *program;
    Login *inner; /* for a tunnel: the login that is to go through it, and its socket */
    int fd;
} ChannelWait;

static void explain_denial(const ChannelWait *wait, const char *reason, CommError *error)
{
    if (wait->inner)
        comm_fail(error, COMM_UNREACHABLE, "cannot reach %s through %s: %s", wait->inner->address,
                  wait->server, reason);
    else
        comm_fail(error, COMM_REMOTE, "%s refused to %s", wait->server, reason);
}

static MuxChannel *await_channel(const ChannelWait *wait, MuxChannel *mux_channel, Refusal *refusal,
                                 CommError *error)
{
    Mux *mux = mux_channel->mux;

    pthread_mutex_lock(&mux->lock);
    while (mux_channel->state < CHANNEL_RUNNING && !mux->failure &&
           instant_now() < wait->deadline && chain_may_go_on(wait->wanted->chain, error))
        condition_wait(&mux->changed, &mux->lock, wait->deadline);

    if (mux_channel->state == CHANNEL_DENIED) {
        explain_denial(wait, mux_channel->reason, error);
    } else if (mux_channel->state == CHANNEL_CROWDED) {
        *refusal =
            (Refusal){true, mux_channel->neighbours, !wait->inner && mux_channel->neighbours == 0};
        comm_fail(error, COMM_UNREACHABLE, "%s accepts the login, but opens no session",
                  wait->server);
    } else if (mux_channel->state < CHANNEL_RUNNING && mux->failure) {
        refusal->is_hopeless = true;
        comm_fail(error, COMM_UNREACHABLE, "the connection to %s ended after the login: %s",
                  wait->server, mux->failure);
    } else if (mux_channel->state < CHANNEL_RUNNING) {
        explain_denial(wait, wait->inner ? "there is no answer" : "answer", error);
    }
    pthread_mutex_unlock(&mux->lock);

    if (error->kind == COMM_OK)
        return mux_channel;
    mux_channel_release(mux_channel);
    return NULL;
}

static MuxChannel *make_tunnel(void *context, Mux *mux, Refusal *refusal, CommError *error)
{
    ChannelWait *wait = context;
    const Hop *hop = &wait->inner->hop;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0) {
        explain_denial(wait, strerror(errno), error);
        return NULL;
    }
    wait->deadline = attempt_deadline(wait->wanted);
    MuxChannel *mux_channel =
        await_channel(wait, mux_tunnel(mux, hop->host, hop->port, ends[0]), refusal, error);
    if (mux_channel)
        wait->fd = ends[1];
    else
        close(ends[1]);
    return mux_channel;
}

/* Returns a socket that leads to the server, or -1. */
static int reach(const LoginRequest *wanted, Login *login, Session **via)
{
    login->deadline = attempt_deadline(wanted);
    if (wanted->hop->proxy_command) {
        int fd = -1;
        login->proxy = proxy_start(wanted->hop->proxy_command, &fd, login->error);
        return fd;
    }
    if (!wanted->hop->via)
        return login_dial(login);

    LoginRequest outer = {
        .chain = wanted->chain, .hop = wanted->hop->via, .deadline = wanted->deadline};
    ChannelWait wait = {wanted, address_of(login->arena, outer.hop), .inner = login};
    Lease lease;

    if (!pool_lease(&outer, make_tunnel, &wait, &lease, login->error))
        return -1;
    mux_channel_release(lease.mux_channel);
    *via = lease.session;
    login->deadline = attempt_deadline(wanted);
    return wait.fd;
}

/* Undoes `reach`, once the socket is closed. */
static void leave(const LoginRequest *wanted, Login *login, Session **via)
{
    proxy_stop(g_steal_pointer(&login->proxy), login->error);
    if (*via)
        pool_close(chain_pool(wanted->chain), (Lease){.session = *via});
    *via = NULL;
}

static bool fetch_certificate(const LoginRequest *wanted, Login *login)
{
    Session *via = NULL;
    int fd = reach(wanted, login, &via);

    if (fd < 0)
        return false;
    bool ok = host_certificate_fetch(login->arena, fd, login->cancel_fd, login->deadline * 1000,
                                     &login->certificate);
    close(fd);
    if (!ok && chain_may_go_on(wanted->chain, login->error))
        comm_fail(login->error, COMM_UNREACHABLE,
                  "cannot connect to %s: the server does not get as far as its host key",
                  login->address);
    leave(wanted, login, &via);
    return ok;
}

static Transport *try_login(const LoginRequest *wanted, Login *login, Session **via,
                            bool with_certificate)
{
    if (with_certificate && !fetch_certificate(wanted, login))
        return NULL;

    int fd = reach(wanted, login, via);
    return fd < 0 ? NULL : login_begin(login, fd);
}

static Login login_new(const LoginRequest *wanted, CommError *error)
{
    Arena *arena = arena_new();
    Login login = {
        .hop = *wanted->hop,
        .address = address_of(arena, wanted->hop),
        .expects_unix = wanted->expects_unix,
        .cancel_fd = chain_cancel_fd(wanted->chain),
        .arena = arena,
        .error = error,
    };

    login.hop.host = bare_host(arena, wanted->hop);
    return login;
}

/* A handshake proves one key, so a key of another type takes a connection of its own. */
static bool holds_key(const LoginRequest *wanted, Login *login, const char *key)
{
    Session *via = NULL;
    int fd = reach(wanted, login, &via);
    bool has_answered = fd >= 0 && login_ask_key(login, fd, host_key_algorithms(key));

    leave(wanted, login, &via);
    return has_answered && g_strcmp0(login->host_key, key) == 0;
}

const char *connect_find_machine_key(const LoginRequest *wanted, const char *host_key,
                                     CommError *error)
{
    if (hop_expects_key(wanted->hop, host_key))
        return host_key;

    Login login = login_new(wanted, error);
    const char *found = NULL;
    for (size_t i = 0; i < login.hop.machine_key_count && !found && error->kind == COMM_OK; i++) {
        const char *key = login.hop.machine_keys[i], *algorithms = host_key_algorithms(key);
        if (algorithms && algorithms != host_key_algorithms(host_key) &&
            holds_key(wanted, &login, key))
            found = key;
    }
    if (!found && error->kind == COMM_OK) {
        chain_set_host_key(wanted->chain, host_key);
        comm_fail(error, COMM_OTHER_MACHINE, "another machine answers at %s", login.address);
    }
    arena_free(login.arena);
    return found;
}

/* The machine is checked first, so that another one is sent no password. */
static bool authenticate(const LoginRequest *wanted, Login *login, GPtrArray *host_keys)
{
    const char *machine_key = connect_find_machine_key(wanted, login->host_key, login->error);

    if (!machine_key || !login_authenticate(login))
        return false;
    g_ptr_array_add(host_keys, g_strdup(login->host_key));
    if (machine_key != login->host_key)
        g_ptr_array_add(host_keys, g_strdup(machine_key));
    return true;
}

static Mux *log_in(const LoginRequest *wanted, Login *login, Session **via, GPtrArray *host_keys)
{
    /* host_key is seldom an authority's, so that reading is tried only when the other fails. */
    bool is_pinned = login->hop.host_key && *login->hop.host_key;
    bool has_authority =
        !is_pinned && known_hosts_wants_certificate(login->known_hosts, &login->hop);
    Transport *transport = try_login(wanted, login, via, has_authority);
    if (!transport && is_pinned && login->error->kind == COMM_HOST_KEY) {
        comm_error_clear(login->error);
        leave(wanted, login, via);
        transport = try_login(wanted, login, via, true);
    }
    if (!transport || !authenticate(wanted, login, host_keys)) {
        transport_free(transport);
        return NULL;
    }
    transport->proxy = g_steal_pointer(&login->proxy);

    int64_t timeout_ms = target_of(wanted->chain)->timeout_ms;
    Mux *mux = mux_new(transport, wanted->forwards_agent,
                       CLAMP(timeout_ms, SHORTEST_SILENCE_MS, LONGEST_SILENCE_MS));
    if (!mux)
        comm_fail(login->error, COMM_UNREACHABLE, "cannot connect to %s: %s", login->address,
                  strerror(errno));
    return mux;
}

Mux *connect_hop(const LoginRequest *wanted, KnownHosts *known_hosts, Session **via,
                 GPtrArray *host_keys, CommError *error)
{
    Login login = login_new(wanted, error);

    login.known_hosts = known_hosts;
    Mux *mux = log_in(wanted, &login, via, host_keys);
    if (mux)
        chain_connected(wanted->chain,
                        str_printf(login.arena, "%s@%s", login.hop.user, login.address).ptr);
    else
        leave(wanted, &login, via);
    arena_free(login.arena);
    return mux;
}

static MuxChannel *make_program(void *context, Mux *mux, Refusal *refusal, CommError *error)
{
    ChannelWait *wait = context;

    wait->deadline = instant_now() + LONGEST_SILENCE_MS;
    return await_channel(wait, mux_run(mux, wait->program), refusal, error);
}

bool connect_program(Chain *chain, const ChannelRequest *request, Lease *lease, CommError *error)
{
    Arena *arena = arena_new();
    LoginRequest wanted = connect_route(chain);
    ChannelWait wait = {&wanted, address_of(arena, wanted.hop), .program = request};

    bool ok = pool_lease(&wanted, make_program, &wait, lease, error);
    if (error->kind == COMM_UNREACHABLE || error->kind == COMM_LOGIN) {
        char *reason = error->text;
        error->text = g_strdup_printf("%s (gave up after %gs)", reason,
                                      (double)target_of(chain)->timeout_ms / 1000);
        g_free(reason);
    }
    arena_free(arena);
    return ok;
}
