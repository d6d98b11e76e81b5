#include "comm/ssh/mux.h"

#include "comm/ssh/agent.h"

#include <errno.h>
#include <sys/socket.h>

enum {
    KEEPALIVE_INTERVAL_MS = 5000
};

/* Silence is counted in keepalives, not in time, so that a run that was suspended blames nobody. */
typedef struct {
    Instant next;
    uint64_t signs_of_life;
    int unanswered;
} Keepalive;

bool link_check(Link *link, ssize_t status)
{
    if (status < 0 && status != LIBSSH2_ERROR_EAGAIN) {
        transport_end(link->transport, transport_error(link->transport));
        link->transport->is_aborted = true;
    }
    return status >= 0;
}

static Lane *arrive(Lane *lane)
{
    Link *link = lane->link;

    pthread_mutex_lock(&link->lock);
    g_ptr_array_add(link->arrivals, lane);
    pthread_mutex_unlock(&link->lock);
    bell_ring(&link->bell);
    return lane;
}

static LIBSSH2_AUTHAGENT_FUNC(accept_agent_channel)
{
    Lane *lane = lane_new(((Transport *)*abstract)->owner, agent_connect());

    (void)session;
    lane->handle = channel;
    lane->state = LANE_RUNNING;
    lane->is_released = true;
    arrive(lane);
}

/* Any channel through which libssh2 can be made to read the socket, or NULL. */
static LIBSSH2_CHANNEL *find_reader(const Link *link)
{
    for (guint i = 0; !link->spent && i < link->lanes->len; i++) {
        const Lane *lane = link->lanes->pdata[i];
        if (lane->handle && !lane->is_closing)
            return lane->handle;
    }
    return link->spent;
}

static bool is_listening(const Link *link)
{
    return link->spent || link->lanes->len;
}

/* Returns whether there may be more to do at once. */
static bool pump(Link *link)
{
    uint64_t signs_of_life = link->transport->signs_of_life;
    LIBSSH2_CHANNEL *reader = find_reader(link);
    bool moved = false;

    if (reader)
        link_check(link, libssh2_channel_read(reader, (char[1]){0}, 0));
    for (guint i = 0; i < link->lanes->len && !link->transport->is_aborted;) {
        Lane *lane = link->lanes->pdata[i];
        moved |= lane_pump(lane);
        if (lane_is_finished(lane))
            g_ptr_array_remove_index(link->lanes, i);
        else
            i++;
    }
    /* A call for one lane also reads the packets of those that have had their turn. */
    return moved || link->transport->signs_of_life != signs_of_life;
}

static void keep_alive(Link *link, Keepalive *keepalive)
{
    Instant now = instant_now();

    if (keepalive->signs_of_life != link->transport->signs_of_life || !is_listening(link)) {
        *keepalive = (Keepalive){now + KEEPALIVE_INTERVAL_MS, link->transport->signs_of_life};
    } else if (now >= keepalive->next) {
        keepalive->next = now + KEEPALIVE_INTERVAL_MS;
        if (++keepalive->unanswered * (int64_t)KEEPALIVE_INTERVAL_MS >= link->silence_limit_ms)
            transport_end(link->transport, "the server stopped answering");
        else
            link_check(link, libssh2_keepalive_send(link->transport->session, NULL));
    }
}

static void await_events(Link *link, GArray *fds, Instant deadline)
{
    enum {
        BELL,
        SOCKET,
        LANES
    };
    struct pollfd *watches = (void *)g_array_set_size(fds, LANES + link->lanes->len)->data;

    watches[BELL] = (struct pollfd){link->bell.fd, POLLIN};
    watches[SOCKET] = transport_watch(link->transport, is_listening(link));
    for (guint i = 0; i < link->lanes->len; i++) {
        watches[LANES + i] = lane_watch(link->lanes->pdata[i]);
        deadline = MIN(deadline, lane_deadline(link->lanes->pdata[i]));
    }
    poll(watches, fds->len, instant_timeout(deadline));

    if (watches[BELL].revents)
        bell_silence(&link->bell);
    transport_serve(link->transport, watches[SOCKET].revents);
    for (guint i = 0; i < link->lanes->len; i++)
        ((Lane *)link->lanes->pdata[i])->relay_events = watches[LANES + i].revents;
}

/* False once the link is to stop. */
static bool take_arrivals(Link *link)
{
    pthread_mutex_lock(&link->lock);
    g_ptr_array_extend(link->lanes, link->arrivals, NULL, NULL);
    g_ptr_array_set_size(link->arrivals, 0);
    bool is_stopping = link->is_stopping;
    pthread_mutex_unlock(&link->lock);
    return !is_stopping;
}

static bool has_undelivered_data(const Link *link)
{
    for (guint i = 0; i < link->lanes->len; i++) {
        if (lane_is_held_up(link->lanes->pdata[i]))
            return true;
    }
    return false;
}

static void give_up(Link *link)
{
    pthread_mutex_lock(&link->lock);
    link->failure = g_strdup(link->transport->ending ? link->transport->ending : "logged out");
    pthread_cond_broadcast(&link->changed);
    pthread_mutex_unlock(&link->lock);

    /* The sessions inside the tunnels learn of it from their sockets. */
    for (guint i = 0; i < link->lanes->len; i++) {
        const Lane *lane = link->lanes->pdata[i];
        if (lane->relay >= 0)
            shutdown(lane->relay, SHUT_RDWR);
    }
    transport_free(link->transport);
    link->transport = NULL;
}

static void *serve(void *data)
{
    Link *link = data;
    GArray *fds = g_array_new(false, false, sizeof(struct pollfd));
    Keepalive keepalive = {0};

    while (take_arrivals(link) && !link->transport->is_aborted) {
        bool is_busy = pump(link);
        keep_alive(link, &keepalive);
        if (!is_busy && link->transport->ending && !has_undelivered_data(link))
            break;
        await_events(link, fds, is_busy || link->transport->is_aborted ? 0 : keepalive.next);
    }
    give_up(link);
    g_array_unref(fds);
    return NULL;
}

static void destroy(Link *link)
{
    transport_free(link->transport);
    g_ptr_array_extend_and_steal(link->lanes, link->arrivals);
    g_ptr_array_unref(link->lanes);
    bell_close(&link->bell);
    pthread_cond_destroy(&link->changed);
    pthread_mutex_destroy(&link->lock);
    g_free(link->failure);
    g_free(link);
}

/* From 2022.82 to 2024.85, Dropbear dies if one channel's program ends while another's has yet to
 * start (its issue 321). Some builds give no version. */
static bool mixes_up_channels(const Transport *transport)
{
    const char *banner = libssh2_session_banner_get(transport->session);
    const char *server = banner ? strstr(banner, "dropbear") : NULL;
    return server && strcmp(server, "dropbear_2024.86") < 0;
}

Link *link_new(Transport *transport, bool forwards_agent, int64_t silence_limit_ms)
{
    Link *link = g_new0(Link, 1);

    pthread_mutex_init(&link->lock, NULL);
    condition_init(&link->changed);
    link->arrivals = g_ptr_array_new();
    link->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)lane_free);
    link->forwards_agent = forwards_agent;
    link->silence_limit_ms = silence_limit_ms;
    link->transport = transport;
    link->takes_one_program = mixes_up_channels(transport);
    transport->owner = link;

    /* libssh2's own interval is the shortest it takes, and only has to be below ours. */
    libssh2_keepalive_config(transport->session, true, 2);
    /* Its limit on waiting for an answer would fail the session; keepalives do that job. */
    libssh2_session_set_read_timeout(transport->session, INT_MAX);
    /* Without the callback, libssh2 refuses a server that asks for the agent. */
    if (forwards_agent)
        libssh2_session_callback_set2(transport->session, LIBSSH2_CALLBACK_AUTHAGENT,
                                      (libssh2_cb_generic *)accept_agent_channel);

    int failure = bell_open(&link->bell) ? thread_start(&link->thread, serve, link) : errno;
    if (!failure)
        return link;
    destroy(link);
    errno = failure;
    return NULL;
}

void link_free(Link *link)
{
    pthread_mutex_lock(&link->lock);
    link->is_stopping = true;
    pthread_mutex_unlock(&link->lock);
    bell_ring(&link->bell);
    pthread_join(link->thread, NULL);
    destroy(link);
}

bool link_has_failed(Link *link)
{
    pthread_mutex_lock(&link->lock);
    bool has_failed = link->failure != NULL;
    pthread_mutex_unlock(&link->lock);
    return has_failed;
}

void link_wake(Link *link)
{
    pthread_mutex_lock(&link->lock);
    pthread_cond_broadcast(&link->changed);
    pthread_mutex_unlock(&link->lock);
}

Lane *link_run(Link *link, const ChannelRequest *request)
{
    Lane *lane = lane_new(link, -1);

    lane->command = g_strdup(request->command);
    lane->subsystem = g_strdup(request->subsystem);
    lane->pty = request->pty;
    return arrive(lane);
}

Lane *link_tunnel(Link *link, const char *host, int port, int relay)
{
    Lane *lane = lane_new(link, relay);

    lane->host = g_strdup(host);
    lane->port = port;
    return arrive(lane);
}
