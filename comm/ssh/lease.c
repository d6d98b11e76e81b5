#include "comm/ssh/lease.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* One attempt gets what is left of the timeout, but within these bounds: enough to succeed,
     * and little enough that packets lost while a host boots are soon sent again. */
    SHORTEST_ATTEMPT_MS = 3000,
    LONGEST_ATTEMPT_MS = 30000,
};

Instant attempt_deadline(const LoginRequest *wanted)
{
    Instant now = instant_now();

    return now + CLAMP(wanted->deadline - now, SHORTEST_ATTEMPT_MS, LONGEST_ATTEMPT_MS);
}

/* A channel that has been asked for. */
typedef struct {
    const LoginRequest *wanted;
    const char *server;
    Instant deadline;
    const ChannelRequest *program;
    const TunnelEnd *tunnel;
    int fd; /* a tunnel's socket */
} ChannelWait;

static void explain_denial(const ChannelWait *wait, const char *reason, CommError *error)
{
    if (wait->tunnel)
        comm_fail(error, COMM_UNREACHABLE, "cannot reach %s through %s: %s", wait->tunnel->address,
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
        condition_wait(&mux->changed, &mux->lock,
                       MIN(wait->deadline, chain_deadline(wait->wanted->chain)));

    if (mux_channel->state == CHANNEL_DENIED) {
        explain_denial(wait, mux_channel->reason, error);
    } else if (mux_channel->state == CHANNEL_NO_ROOM) {
        *refusal = (Refusal){
            .has_no_room = true,
            .open_count = mux_channel->open_count,
            .is_unusable = !wait->tunnel && mux_channel->open_count == 0,
        };
        comm_fail(error, COMM_UNREACHABLE, "%s accepts the login, but opens no session",
                  wait->server);
    } else if (mux_channel->state == CHANNEL_STARTING && wait->program->must_not_repeat) {
        chain_result(wait->wanted->chain)->began = true;
        comm_fail(error, COMM_LOST, "%s did not say whether it ran the command: outcome unknown",
                  wait->server);
    } else if (mux_channel->state < CHANNEL_RUNNING && mux->failure) {
        refusal->is_unusable = true;
        comm_fail(error, COMM_UNREACHABLE, "the connection to %s ended after the login: %s",
                  wait->server, mux->failure);
    } else if (mux_channel->state < CHANNEL_RUNNING) {
        explain_denial(wait, wait->tunnel ? "there is no answer" : "answer", error);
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
    const TunnelEnd *end = wait->tunnel;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0) {
        explain_denial(wait, strerror(errno), error);
        return NULL;
    }
    wait->deadline = attempt_deadline(wait->wanted);
    MuxChannel *mux_channel =
        await_channel(wait, mux_tunnel(mux, end->host, end->port, ends[0]), refusal, error);
    if (mux_channel)
        wait->fd = ends[1];
    else
        close(ends[1]);
    return mux_channel;
}

static MuxChannel *make_program(void *context, Mux *mux, Refusal *refusal, CommError *error)
{
    ChannelWait *wait = context;

    wait->deadline =
        instant_now() + target_start_limit_ms(chain_job(wait->wanted->chain, 0)->target);
    return await_channel(wait, mux_run(mux, wait->program), refusal, error);
}

bool lease_program(const LoginRequest *wanted, const char *server, const ChannelRequest *program,
                   Lease *lease, CommError *error)
{
    ChannelWait wait = {.wanted = wanted, .server = server, .program = program};

    return pool_lease(wanted, make_program, &wait, lease, error);
}

int lease_tunnel(const LoginRequest *wanted, const char *server, const TunnelEnd *end,
                 Session **via, CommError *error)
{
    ChannelWait wait = {.wanted = wanted, .server = server, .tunnel = end};
    Lease lease;

    if (!pool_lease(wanted, make_tunnel, &wait, &lease, error))
        return -1;
    mux_channel_release(lease.mux_channel);
    *via = lease.session;
    return wait.fd;
}
