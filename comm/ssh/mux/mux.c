#include "comm/ssh/mux/mux.h"

#include "comm/ssh/login/agent.h"

#include <errno.h>
#include <sys/socket.h>

enum {
    KEEPALIVE_INTERVAL_MS = 5000
};

/* Silence is counted in keepalives, not in time, so that a run that was suspended blames nobody. */
typedef struct {
    Instant next;
    uint64_t activity;
    int unanswered;
} Keepalive;

static MuxChannel *add_channel(MuxChannel *channel)
{
    Mux *mux = channel->mux;

    pthread_mutex_lock(&mux->lock);
    g_ptr_array_add(mux->new_channels, channel);
    pthread_mutex_unlock(&mux->lock);
    waker_ring(&mux->waker);
    return channel;
}

static LIBSSH2_AUTHAGENT_FUNC(accept_agent_channel)
{
    Mux *mux = ((Transport *)*abstract)->owner;
    MuxChannel *accepted = mux_channel_new(mux, agent_connect(mux->agent_socket));

    (void)session;
    g_string_append_len(accepted->inbox[STREAM_STDOUT], mux->agent_request->str,
                        (gssize)mux->agent_request->len);
    accepted->relay_skip = AGENT_BIND_ANSWER_SIZE;
    accepted->handle = channel;
    accepted->state = CHANNEL_RUNNING;
    accepted->is_released = true;
    add_channel(accepted);
}

/* Any channel through which libssh2 can be made to read the socket, or NULL. */
static LIBSSH2_CHANNEL *find_reader(const Mux *mux)
{
    for (guint i = 0; !mux->closed_handle && i < mux->channels->len; i++) {
        const MuxChannel *channel = mux->channels->pdata[i];
        if (channel->handle && !channel->is_closing)
            return channel->handle;
    }
    return mux->closed_handle;
}

static bool is_listening(const Mux *mux)
{
    return mux->closed_handle || mux->channels->len;
}

/* Returns whether there may be more to do at once. */
static bool pump(Mux *mux)
{
    uint64_t activity = mux->transport->activity;
    LIBSSH2_CHANNEL *reader = find_reader(mux);
    bool moved = false;

    if (reader)
        transport_check(mux->transport, libssh2_channel_read(reader, (char[1]){0}, 0));
    for (guint i = 0; i < mux->channels->len && !mux->transport->is_aborted;) {
        MuxChannel *channel = mux->channels->pdata[i];
        moved |= mux_channel_pump(channel);
        if (mux_channel_is_finished(channel))
            g_ptr_array_remove_index(mux->channels, i);
        else
            i++;
    }
    /* A call for one channel also reads the packets of those that have had their turn. */
    return moved || mux->transport->activity != activity;
}

static void keep_alive(Mux *mux, Keepalive *keepalive)
{
    Instant now = instant_now();

    if (keepalive->activity != mux->transport->activity || !is_listening(mux)) {
        *keepalive = (Keepalive){now + KEEPALIVE_INTERVAL_MS, mux->transport->activity};
    } else if (now >= keepalive->next) {
        keepalive->next = now + KEEPALIVE_INTERVAL_MS;
        if (++keepalive->unanswered * (int64_t)KEEPALIVE_INTERVAL_MS >= mux->silence_limit_ms)
            transport_end(mux->transport, "the server stopped answering");
        else
            transport_check(mux->transport, libssh2_keepalive_send(mux->transport->session, NULL));
    }
}

static void await_events(Mux *mux, GArray *fds, Instant deadline)
{
    enum {
        WAKER,
        SOCKET,
        RELAYS
    };
    struct pollfd *watches = (void *)g_array_set_size(fds, RELAYS + mux->channels->len)->data;

    watches[WAKER] = (struct pollfd){mux->waker.fd, POLLIN};
    watches[SOCKET] = transport_watch(mux->transport, is_listening(mux));
    for (guint i = 0; i < mux->channels->len; i++) {
        watches[RELAYS + i] = mux_channel_watch(mux->channels->pdata[i]);
        deadline = MIN(deadline, mux_channel_deadline(mux->channels->pdata[i]));
    }
    poll(watches, fds->len, instant_timeout(deadline));

    if (watches[WAKER].revents)
        waker_silence(&mux->waker);
    transport_serve(mux->transport, watches[SOCKET].revents);
    for (guint i = 0; i < mux->channels->len; i++)
        ((MuxChannel *)mux->channels->pdata[i])->relay_events = watches[RELAYS + i].revents;
}

/* False once the mux is to stop. */
static bool take_new_channels(Mux *mux)
{
    pthread_mutex_lock(&mux->lock);
    g_ptr_array_extend(mux->channels, mux->new_channels, NULL, NULL);
    g_ptr_array_set_size(mux->new_channels, 0);
    bool is_stopping = mux->is_stopping;
    pthread_mutex_unlock(&mux->lock);
    return !is_stopping;
}

static bool has_undelivered_data(const Mux *mux)
{
    for (guint i = 0; i < mux->channels->len; i++) {
        if (mux_channel_is_held_up(mux->channels->pdata[i]))
            return true;
    }
    return false;
}

static void give_up(Mux *mux)
{
    pthread_mutex_lock(&mux->lock);
    mux->failure = g_strdup(mux->transport->ending ? mux->transport->ending : "logged out");
    pthread_cond_broadcast(&mux->changed);
    pthread_mutex_unlock(&mux->lock);

    /* The sessions inside the tunnels learn of it from their sockets. */
    for (guint i = 0; i < mux->channels->len; i++) {
        const MuxChannel *channel = mux->channels->pdata[i];
        if (channel->relay >= 0)
            shutdown(channel->relay, SHUT_RDWR);
    }
    transport_free(mux->transport);
    mux->transport = NULL;
}

static void *serve(void *data)
{
    Mux *mux = data;
    GArray *fds = g_array_new(false, false, sizeof(struct pollfd));
    Keepalive keepalive = {0};

    while (take_new_channels(mux) && !mux->transport->is_aborted) {
        bool is_busy = pump(mux);
        keep_alive(mux, &keepalive);
        if (!is_busy && mux->transport->ending && !has_undelivered_data(mux))
            break;
        await_events(mux, fds, is_busy || mux->transport->is_aborted ? 0 : keepalive.next);
    }
    give_up(mux);
    g_array_unref(fds);
    return NULL;
}

static void destroy(Mux *mux)
{
    transport_free(mux->transport);
    g_ptr_array_extend_and_steal(mux->channels, mux->new_channels);
    g_ptr_array_unref(mux->channels);
    waker_close(&mux->waker);
    pthread_cond_destroy(&mux->changed);
    pthread_mutex_destroy(&mux->lock);
    g_free(mux->agent_socket);
    g_string_free(mux->agent_request, true);
    g_free(mux->failure);
    g_free(mux);
}

/* From 2022.82 to 2024.85, Dropbear dies if one channel's program ends while another's has yet to
 * start (its issue 321). Some builds give no version. */
static bool mixes_up_channels(const Transport *transport)
{
    const char *banner = libssh2_session_banner_get(transport->session);
    const char *server = banner ? strstr(banner, "dropbear") : NULL;
    return server && strcmp(server, "dropbear_2024.86") < 0;
}

Mux *mux_new(Transport *transport, ForwardedAgent agent, int64_t silence_limit_ms)
{
    Mux *mux = g_new0(Mux, 1);

    pthread_mutex_init(&mux->lock, NULL);
    condition_init(&mux->changed);
    mux->new_channels = g_ptr_array_new();
    mux->channels = g_ptr_array_new_with_free_func((GDestroyNotify)mux_channel_free);
    mux->agent_socket = g_strdup(agent.socket);
    mux->agent_request = g_string_new_len(agent.request.ptr, (gssize)agent.request.len);
    mux->silence_limit_ms = silence_limit_ms;
    mux->transport = transport;
    mux->takes_one_program = mixes_up_channels(transport);
    transport->owner = mux;

    /* libssh2's own interval is the shortest it takes, and only has to be below ours. */
    libssh2_keepalive_config(transport->session, true, 2);
    /* Its limit on waiting for an answer would fail the session; keepalives do that job. */
    libssh2_session_set_read_timeout(transport->session, INT_MAX);
    /* Without the callback, libssh2 refuses a server that asks for the agent. */
    if (agent.socket)
        libssh2_session_callback_set2(transport->session, LIBSSH2_CALLBACK_AUTHAGENT,
                                      (libssh2_cb_generic *)accept_agent_channel);

    int failure = waker_open(&mux->waker) ? thread_start(&mux->thread, serve, mux) : errno;
    if (!failure)
        return mux;
    destroy(mux);
    errno = failure;
    return NULL;
}

void mux_free(Mux *mux)
{
    pthread_mutex_lock(&mux->lock);
    mux->is_stopping = true;
    pthread_mutex_unlock(&mux->lock);
    waker_ring(&mux->waker);
    pthread_join(mux->thread, NULL);
    destroy(mux);
}

bool mux_has_failed(Mux *mux)
{
    pthread_mutex_lock(&mux->lock);
    bool has_failed = mux->failure != NULL;
    pthread_mutex_unlock(&mux->lock);
    return has_failed;
}

void mux_wake(Mux *mux)
{
    pthread_mutex_lock(&mux->lock);
    pthread_cond_broadcast(&mux->changed);
    pthread_mutex_unlock(&mux->lock);
}

MuxChannel *mux_run(Mux *mux, const ChannelRequest *request)
{
    MuxChannel *channel = mux_channel_new(mux, -1);

    channel->command = g_strdup(request->command);
    channel->subsystem = g_strdup(request->subsystem);
    channel->pty = request->pty;
    return add_channel(channel);
}

MuxChannel *mux_tunnel(Mux *mux, const char *host, int port, int relay)
{
    MuxChannel *channel = mux_channel_new(mux, relay);

    channel->host = g_strdup(host);
    channel->port = port;
    return add_channel(channel);
}
