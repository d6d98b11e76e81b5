#include "comm/ssh/connect.h"

#include "comm/ssh/host_keys/host_certificate.h"
#include "comm/ssh/host_keys/known_hosts_command.h"
#include "comm/ssh/lease.h"
#include "comm/ssh/login/authenticate.h"

#include <errno.h>
#include <unistd.h>

enum {
    /* A server may ignore keepalives for the connection's timeout, within these bounds. */
    SHORTEST_SILENCE_MS = 15000,
    LONGEST_SILENCE_MS = 60000,
};

static const Target *target_of(const Chain *chain)
{
    return chain_job(chain, 0)->target;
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
        .chain = wanted->chain,
        .hop = wanted->hop->via,
        .deadline = wanted->deadline,
        .methods = wanted->methods,
    };
    TunnelEnd end = {login->hop.host, login->hop.port, login->address};
    int fd = lease_tunnel(&outer, address_of(login->arena, outer.hop), &end, via, login->error);

    login->deadline = attempt_deadline(wanted);
    return fd;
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
    login->penalties->key_checks += ok;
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

static Login login_new(const LoginRequest *wanted, Penalties *penalties, CommError *error)
{
    Arena *arena = arena_new();
    Login login = {
        .hop = *wanted->hop,
        .address = address_of(arena, wanted->hop),
        .expects_unix = wanted->expects_unix,
        .cancel_fd = chain_cancel_fd(wanted->chain),
        .arena = arena,
        .penalties = penalties,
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

static const char *find_machine_key(const LoginRequest *wanted, const char *host_key,
                                    Penalties *penalties, CommError *error)
{
    if (hop_expects_key(wanted->hop, host_key))
        return host_key;

    Login login = login_new(wanted, penalties, error);
    const char *found = NULL;
    for (size_t i = 0; i < login.hop.machine_key_count && !found && error->kind == COMM_OK; i++) {
        const char *key = login.hop.machine_keys[i], *algorithms = host_key_algorithms(key);
        if (algorithms && algorithms != host_key_algorithms(host_key) &&
            holds_key(wanted, &login, key))
            found = key;
    }
    if (!found)
        comm_fail(error, COMM_OTHER_MACHINE, "another machine answers at %s", login.address);
    arena_free(login.arena);
    return found;
}

static Transport *reach_trusted_host(const LoginRequest *wanted, Login *login, Session **via)
{
    if (!known_hosts_command_run(login->arena, &login->hop, STR(""), login->cancel_fd,
                                 login->error))
        return NULL;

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
    return transport;
}

/* It comes before the credentials, so that another machine is sent no password. */
static bool check_machine(const LoginRequest *wanted, Login *login, LoginAttempt *attempt)
{
    const char *machine_key =
        find_machine_key(wanted, login->host_key, login->penalties, login->error);

    g_ptr_array_add(attempt->host_keys, g_strdup(login->host_key));
    if (!machine_key)
        login->penalties->key_checks++;
    else if (machine_key != login->host_key)
        g_ptr_array_add(attempt->host_keys, g_strdup(machine_key));
    return machine_key != NULL;
}

static int64_t usual_silence_limit_ms(const Chain *chain)
{
    return CLAMP(target_of(chain)->timeout_ms, SHORTEST_SILENCE_MS, LONGEST_SILENCE_MS);
}

int64_t connect_silence_limit_ms(const Chain *chain)
{
    const Job *job = chain_job(chain, 0);

    return job->target->patience_ms && job->kind == JOB_CALL ? job->target->patience_ms
                                                             : usual_silence_limit_ms(chain);
}

static Mux *start_mux(const LoginRequest *wanted, Login *login, Transport *transport)
{
    ForwardedAgent agent = {0};

    if (wanted->forwards_agent && !login->key_has_changed) {
        agent.socket = login->hop.credentials.agent_socket;
        agent.request = agent_forwarding_request(login->arena, &login->proof);
    }
    transport->proxy = g_steal_pointer(&login->proxy);
    Mux *mux = mux_new(transport, agent, usual_silence_limit_ms(wanted->chain));
    if (!mux)
        comm_fail(login->error, COMM_UNREACHABLE, "cannot connect to %s: %s", login->address,
                  strerror(errno));
    return mux;
}

static void log_in(const LoginRequest *wanted, KnownHosts *known_hosts, LoginAttempt *attempt)
{
    Login login = login_new(wanted, &attempt->penalties, &attempt->failure);

    login.known_hosts = known_hosts;
    Transport *transport = reach_trusted_host(wanted, &login, &attempt->via);
    if (transport && check_machine(wanted, &login, attempt) && authenticate(&login))
        attempt->mux = start_mux(wanted, &login, transport);
    else
        transport_free(transport);

    if (attempt->mux)
        chain_connected(wanted->chain,
                        str_printf(login.arena, "%s@%s", login.hop.user, login.address).ptr);
    else
        leave(wanted, &login, &attempt->via);
    arena_free(login.arena);
}

LoginRequest connect_route(Chain *chain)
{
    static const LoginMethods methods = {.log_in = log_in, .find_machine_key = find_machine_key};
    const Target *target = target_of(chain);

    return (LoginRequest){
        .chain = chain,
        .hop = &target->hop,
        .expects_unix = target->platform == PLATFORM_UNIX && !target->platform_is_stated,
        .forwards_agent = target->forward_agent && target->hop.credentials.agent_socket,
        .deadline = MIN(instant_now() + target_login_limit_ms(target), chain_grace_deadline(chain)),
        .is_first = !chain_has_started(chain),
        .shares_deadline = !chain_has_started(chain) && !chain_job(chain, 0)->is_retry,
        .methods = &methods,
    };
}

bool connect_program(Chain *chain, const ChannelRequest *request, Lease *lease, CommError *error)
{
    Arena *arena = arena_new();
    LoginRequest wanted = connect_route(chain);

    bool ok = lease_program(&wanted, address_of(arena, wanted.hop), request, lease, error);
    if (error->kind == COMM_UNREACHABLE || error->kind == COMM_LOGIN) {
        char *reason = error->text;
        error->text = g_strdup_printf("%s (gave up after %gs)", reason,
                                      (double)target_login_limit_ms(target_of(chain)) / 1000);
        g_free(reason);
    }
    arena_free(arena);
    return ok;
}
