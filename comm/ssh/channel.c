#include "comm/ssh/channel.h"

#include "comm/ssh/connect.h"

struct Channel {
    Chain *chain;
    Lease lease;
    GString *received[2];
    bool has_ended;
    bool was_full; /* when the worker last looked */
};

static Channel *channel_new(Chain *chain, Lease lease)
{
    Channel *channel = g_new(Channel, 1);

    *channel = (Channel){chain, lease, {g_string_new(NULL), g_string_new(NULL)}};
    /* A plan's login serves the apply too, which waits longer. */
    atomic_store(&lease.mux_channel->mux->silence_limit_ms, connect_silence_limit_ms(chain));
    chain_set_host_key(chain, lease.host_key);
    chain_start(chain);
    return channel;
}

static void channel_free(Channel *channel)
{
    g_string_free(channel->received[STREAM_STDOUT], true);
    g_string_free(channel->received[STREAM_STDERR], true);
    g_free(channel);
}

Channel *channel_open(Chain *chain, const ChannelRequest *request, CommError *error)
{
    Lease lease;

    return connect_program(chain, request, &lease, error) ? channel_new(chain, lease) : NULL;
}

void channel_close(Channel *channel)
{
    if (!channel)
        return;
    pool_close(chain_pool(channel->chain), channel->lease);
    channel_free(channel);
}

void channel_park(Channel *channel, const char *kind)
{
    pool_park(chain_pool(channel->chain), channel->lease, kind);
    channel_free(channel);
}

Channel *channel_resume(Chain *chain, const char *kind, int64_t *idle_ms)
{
    LoginRequest wanted = connect_route(chain);
    Lease lease;

    return pool_resume(&wanted, kind, &lease, idle_ms) ? channel_new(chain, lease) : NULL;
}

void channel_mark_used(Channel *channel)
{
    channel->lease.mux_channel->is_used = true;
}

bool channel_is_used(const Channel *channel)
{
    return channel->lease.mux_channel->is_used;
}

bool channel_note_library(Channel *channel, const char *library)
{
    GSList **libraries = &channel->lease.mux_channel->libraries;

    if (g_slist_find(*libraries, library))
        return false;
    *libraries = g_slist_prepend(*libraries, (char *)library);
    return true;
}

void channel_retire_login(Channel *channel)
{
    pool_retire(chain_pool(channel->chain), channel->lease);
}

void channel_write(Channel *channel, Str bytes)
{
    MuxChannel *mux_channel = channel->lease.mux_channel;

    pthread_mutex_lock(&mux_channel->mux->lock);
    bool was_empty = mux_channel->outbox->len == 0;
    if (!mux_channel->input_has_ended)
        str_append(mux_channel->outbox, bytes);
    pthread_mutex_unlock(&mux_channel->mux->lock);
    if (was_empty)
        waker_ring(&mux_channel->mux->waker);
}

static bool is_full(const MuxChannel *mux_channel)
{
    return mux_channel->outbox->len >=
           (mux_channel->mux->is_roomy ? ROOMY_OUTBOX_SIZE : PIECE_SIZE);
}

bool channel_is_full(Channel *channel)
{
    MuxChannel *mux_channel = channel->lease.mux_channel;

    pthread_mutex_lock(&mux_channel->mux->lock);
    channel->was_full = is_full(mux_channel);
    pthread_mutex_unlock(&mux_channel->mux->lock);
    return channel->was_full;
}

void channel_end_input(Channel *channel)
{
    MuxChannel *mux_channel = channel->lease.mux_channel;

    pthread_mutex_lock(&mux_channel->mux->lock);
    mux_channel->input_has_ended = true;
    pthread_mutex_unlock(&mux_channel->mux->lock);
    waker_ring(&mux_channel->mux->waker);
}

/* With the lock. Returns whether there was any news. */
static bool collect(Channel *channel)
{
    MuxChannel *mux_channel = channel->lease.mux_channel;
    size_t length = 0;

    for (int stream = 0; stream < 2; stream++) {
        GString *inbox = mux_channel->inbox[stream];
        length += inbox->len;
        g_string_append_len(channel->received[stream], inbox->str, (gssize)inbox->len);
        g_string_truncate(inbox, 0);
    }
    if (length >= INBOX_SIZE)
        waker_ring(&mux_channel->mux->waker);

    bool has_room = channel->was_full && !is_full(mux_channel);
    channel->was_full = is_full(mux_channel);
    channel->has_ended = mux_channel->state == CHANNEL_ENDED;
    return length || has_room || channel->has_ended;
}

/* Without `error`, it heeds neither a cancel nor the job's timeout. */
static bool await_news(Channel *channel, Instant until, CommError *error)
{
    Mux *mux = channel->lease.mux_channel->mux;
    bool ok;

    pthread_mutex_lock(&mux->lock);
    while ((ok = !error || chain_may_go_on(channel->chain, error)) && !collect(channel)) {
        if (mux->failure) {
            ok = error && comm_fail(error, COMM_LOST,
                                    "the connection was lost (%s): outcome unknown", mux->failure);
            break;
        }
        if (instant_now() >= until)
            break;
        condition_wait(&mux->changed, &mux->lock,
                       error ? MIN(until, chain_deadline(channel->chain)) : until);
    }
    pthread_mutex_unlock(&mux->lock);
    return ok;
}

bool channel_wait(Channel *channel, Instant until, CommError *error)
{
    return await_news(channel, until, error);
}

bool channel_linger(Channel *channel, Instant until)
{
    return await_news(channel, until, NULL) && !channel->has_ended && instant_now() < until;
}

Str channel_peek(const Channel *channel, Stream stream)
{
    return (Str){channel->received[stream]->str, channel->received[stream]->len};
}

void channel_consume(Channel *channel, Stream stream, size_t count)
{
    g_string_erase(channel->received[stream], 0, (gssize)count);
}

size_t channel_find(const Channel *channel, Stream stream, Str mark)
{
    Str rest = channel_peek(channel, stream);
    size_t start = str_find(rest, mark);

    if (start == STR_NOT_FOUND) {
        start = rest.len - MIN(rest.len, mark.len);
        while (!str_starts_with(mark, str_from(rest, start)))
            start++;
    }
    return start;
}

bool channel_has_ended(const Channel *channel)
{
    return channel->has_ended;
}

const char *channel_exit_signal(const Channel *channel)
{
    return channel->lease.mux_channel->reason;
}

int channel_exit_status(const Channel *channel)
{
    return channel->lease.mux_channel->exit_status;
}
