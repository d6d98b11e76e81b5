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

Route connect_route(Chain *chain)
{
    const Target *target = target_of(chain);

    return (Route){chain, &target->hop, target->platform == PLATFORM_UNIX,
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

static Instant attempt_deadline(const Route *route)
{
    Instant now = instant_now();

    return now + CLAMP(route->deadline - now, SHORTEST_ATTEMPT_MS, LONGEST_ATTEMPT_MS);
}

/* A lane that has been asked for. */
typedef struct {
    const Route *route;
    const char *server; /* the address of the link's */
    Instant deadline;
    const ChannelRequest *program;
    Login *inner; /* for a tunnel: the login that is to go through it, and its socket */
    int fd;
} Wish;

static void explain_denial(const Wish *wish, const char *reason, CommError *error)
{
    if (wish->inner)
        comm_fail(error, COMM_UNREACHABLE, "cannot reach %s through %s: %s", wish->inner->address,
                  wish->server, reason);
    else
        comm_fail(error, COMM_REMOTE, "%s refused to %s", wish->server, reason);
}

static Lane *await_lane(const Wish *wish, Lane *lane, Refusal *refusal, CommError *error)
{
    Link *link = lane->link;

    pthread_mutex_lock(&link->lock);
    while (lane->state < LANE_RUNNING && !link->failure && instant_now() < wish->deadline &&
           chain_may_go_on(wish->route->chain, error))
        condition_wait(&link->changed, &link->lock, wish->deadline);

    if (lane->state == LANE_DENIED) {
        explain_denial(wish, lane->reason, error);
    } else if (lane->state == LANE_CROWDED) {
        *refusal = (Refusal){true, lane->neighbours, !wish->inner && lane->neighbours == 0};
        comm_fail(error, COMM_UNREACHABLE, "%s accepts the login, but opens no session",
                  wish->server);
    } else if (lane->state < LANE_RUNNING && link->failure) {
        refusal->is_hopeless = true;
        comm_fail(error, COMM_UNREACHABLE, "the connection to %s ended after the login: %s",
                  wish->server, link->failure);
    } else if (lane->state < LANE_RUNNING) {
        explain_denial(wish, wish->inner ? "there is no answer" : "answer", error);
    }
    pthread_mutex_unlock(&link->lock);

    if (error->kind == COMM_OK)
        return lane;
    lane_release(lane);
    return NULL;
}

static Lane *make_tunnel(void *context, Link *link, Refusal *refusal, CommError *error)
{
    Wish *wish = context;
    const Hop *hop = &wish->inner->hop;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0) {
        explain_denial(wish, strerror(errno), error);
        return NULL;
    }
    wish->deadline = attempt_deadline(wish->route);
    Lane *lane = await_lane(wish, link_tunnel(link, hop->host, hop->port, ends[0]), refusal, error);
    if (lane)
        wish->fd = ends[1];
    else
        close(ends[1]);
    return lane;
}

/* Returns a socket that leads to the server, or -1. */
static int reach(const Route *route, Login *login, Session **via)
{
    login->deadline = attempt_deadline(route);
    if (route->hop->proxy_command) {
        int fd = -1;
        login->proxy = proxy_start(route->hop->proxy_command, &fd, login->error);
        return fd;
    }
    if (!route->hop->via)
        return login_dial(login);

    Route outer = {.chain = route->chain, .hop = route->hop->via, .deadline = route->deadline};
    Wish wish = {route, address_of(login->arena, outer.hop), .inner = login};
    Seat seat;

    if (!pool_seat(&outer, make_tunnel, &wish, &seat, login->error))
        return -1;
    lane_release(seat.lane);
    *via = seat.session;
    login->deadline = attempt_deadline(route);
    return wish.fd;
}

/* Undoes `reach`, once the socket is closed. */
static void leave(const Route *route, Login *login, Session **via)
{
    proxy_stop(g_steal_pointer(&login->proxy), login->error);
    if (*via)
        pool_close(chain_pool(route->chain), (Seat){.session = *via});
    *via = NULL;
}

static bool fetch_certificate(const Route *route, Login *login)
{
    Session *via = NULL;
    int fd = reach(route, login, &via);

    if (fd < 0)
        return false;
    bool ok = host_certificate_fetch(login->arena, fd, login->cancel_fd, login->deadline * 1000,
                                     &login->certificate);
    close(fd);
    if (!ok && chain_may_go_on(route->chain, login->error))
        comm_fail(login->error, COMM_UNREACHABLE,
                  "cannot connect to %s: the server does not get as far as its host key",
                  login->address);
    leave(route, login, &via);
    return ok;
}

static Transport *try_login(const Route *route, Login *login, Session **via, bool with_certificate)
{
    if (with_certificate && !fetch_certificate(route, login))
        return NULL;

    int fd = reach(route, login, via);
    return fd < 0 ? NULL : login_run(login, fd);
}

static Link *log_in(const Route *route, Login *login, Session **via)
{
    /* host_key is seldom an authority's, so that reading is tried only when the other fails. */
    bool is_pinned = login->hop.host_key && *login->hop.host_key;
    bool has_authority =
        !is_pinned && known_hosts_wants_certificate(login->known_hosts, &login->hop);
    Transport *transport = try_login(route, login, via, has_authority);
    if (!transport && is_pinned && login->error->kind == COMM_HOST_KEY) {
        comm_error_clear(login->error);
        leave(route, login, via);
        transport = try_login(route, login, via, true);
    }
    if (!transport)
        return NULL;
    transport->proxy = g_steal_pointer(&login->proxy);

    int64_t timeout_ms = target_of(route->chain)->timeout_ms;
    Link *link = link_new(transport, route->forwards_agent,
                          CLAMP(timeout_ms, SHORTEST_SILENCE_MS, LONGEST_SILENCE_MS));
    if (!link)
        comm_fail(login->error, COMM_UNREACHABLE, "cannot connect to %s: %s", login->address,
                  strerror(errno));
    return link;
}

Link *connect_hop(const Route *route, KnownHosts *known_hosts, Session **via, CommError *error)
{
    Arena *arena = arena_new();
    Login login = {
        .hop = *route->hop,
        .address = address_of(arena, route->hop),
        .expects_unix = route->expects_unix,
        .known_hosts = known_hosts,
        .cancel_fd = chain_cancel_fd(route->chain),
        .arena = arena,
        .error = error,
    };

    login.hop.host = bare_host(arena, route->hop);
    Link *link = log_in(route, &login, via);
    if (link)
        chain_connected(route->chain,
                        str_printf(arena, "%s@%s", login.hop.user, login.address).ptr);
    else
        leave(route, &login, via);
    arena_free(arena);
    return link;
}

static Lane *make_program(void *context, Link *link, Refusal *refusal, CommError *error)
{
    Wish *wish = context;

    wish->deadline = instant_now() + LONGEST_SILENCE_MS;
    return await_lane(wish, link_run(link, wish->program), refusal, error);
}

bool connect_program(Chain *chain, const ChannelRequest *request, Seat *seat, CommError *error)
{
    Arena *arena = arena_new();
    Route route = connect_route(chain);
    Wish wish = {&route, address_of(arena, route.hop), .program = request};

    bool ok = pool_seat(&route, make_program, &wish, seat, error);
    if (error->kind == COMM_UNREACHABLE || error->kind == COMM_LOGIN) {
        char *reason = error->text;
        error->text = g_strdup_printf("%s (gave up after %gs)", reason,
                                      (double)target_of(chain)->timeout_ms / 1000);
        g_free(reason);
    }
    arena_free(arena);
    return ok;
}
