#include "comm/ssh/connect.h"

struct Channel {
    Chain *chain;
    Seat seat;
    GString *received[2];
    bool has_ended;
    bool was_full; /* when the worker last looked */
};

static Channel *channel_new(Chain *chain, Seat seat)
{
    Channel *channel = g_new(Channel, 1);

    *channel = (Channel){chain, seat, {g_string_new(NULL), g_string_new(NULL)}};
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
    Seat seat;

    return connect_program(chain, request, &seat, error) ? channel_new(chain, seat) : NULL;
}

void channel_close(Channel *channel)
{
    if (!channel)
        return;
    pool_close(chain_pool(channel->chain), channel->seat);
    channel_free(channel);
}

void channel_park(Channel *channel, const char *kind)
{
    pool_park(chain_pool(channel->chain), channel->seat, kind);
    channel_free(channel);
}

Channel *channel_resume(Chain *chain, const char *kind, int64_t *idle_ms)
{
    Route route = connect_route(chain);
    Seat seat;

    return pool_resume(&route, kind, &seat, idle_ms) ? channel_new(chain, seat) : NULL;
}

void channel_mark_used(Channel *channel)
{
    channel->seat.lane->is_used = true;
}

bool channel_is_used(const Channel *channel)
{
    return channel->seat.lane->is_used;
}

void channel_retire_login(Channel *channel)
{
    pool_retire(chain_pool(channel->chain), channel->seat);
}

void channel_write(Channel *channel, Str bytes)
{
    Lane *lane = channel->seat.lane;

    pthread_mutex_lock(&lane->link->lock);
    bool was_empty = lane->outbox->len == 0;
    if (!lane->input_has_ended)
        str_append(lane->outbox, bytes);
    pthread_mutex_unlock(&lane->link->lock);
    if (was_empty)
        bell_ring(&lane->link->bell);
}

static bool is_full(const Lane *lane)
{
    return lane->outbox->len >= (lane->link->is_roomy ? ROOMY_OUTBOX_SIZE : PIECE_SIZE);
}

bool channel_is_full(Channel *channel)
{
    Lane *lane = channel->seat.lane;

    pthread_mutex_lock(&lane->link->lock);
    channel->was_full = is_full(lane);
    pthread_mutex_unlock(&lane->link->lock);
    return channel->was_full;
}

void channel_end_input(Channel *channel)
{
    Lane *lane = channel->seat.lane;

    pthread_mutex_lock(&lane->link->lock);
    lane->input_has_ended = true;
    pthread_mutex_unlock(&lane->link->lock);
    bell_ring(&lane->link->bell);
}

/* With the lock. Returns whether there was any news. */
static bool collect(Channel *channel)
{
    Lane *lane = channel->seat.lane;
    size_t length = 0;

    for (int stream = 0; stream < 2; stream++) {
        GString *inbox = lane->inbox[stream];
        length += inbox->len;
        g_string_append_len(channel->received[stream], inbox->str, (gssize)inbox->len);
        g_string_truncate(inbox, 0);
    }
    if (length >= INBOX_SIZE)
        bell_ring(&lane->link->bell);

    bool has_room = channel->was_full && !is_full(lane);
    channel->was_full = is_full(lane);
    channel->has_ended = lane->state == LANE_ENDED;
    return length || has_room || channel->has_ended;
}

/* Without `error`, it heeds neither a cancel nor the job's timeout. */
static bool await_news(Channel *channel, Instant until, CommError *error)
{
    Link *link = channel->seat.lane->link;
    Instant wake = error ? MIN(until, chain_deadline(channel->chain)) : until;
    bool ok;

    pthread_mutex_lock(&link->lock);
    while ((ok = !error || chain_may_go_on(channel->chain, error)) && !collect(channel)) {
        if (link->failure) {
            ok = error && comm_fail(error, COMM_LOST,
                                    "the connection was lost (%s): outcome unknown", link->failure);
            break;
        }
        if (instant_now() >= until)
            break;
        condition_wait(&link->changed, &link->lock, wake);
    }
    pthread_mutex_unlock(&link->lock);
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

bool channel_has_ended(const Channel *channel)
{
    return channel->has_ended;
}

const char *channel_exit_signal(const Channel *channel)
{
    return channel->seat.lane->reason;
}

int channel_exit_status(const Channel *channel)
{
    return channel->seat.lane->exit_status;
}
