/* A program or subsystem on a host, for the worker thread that runs a chain. The session's own
 * thread moves the bytes, so that the code for a job can simply wait. */
#ifndef HCLRUN_COMM_SSH_CHANNEL_H
#define HCLRUN_COMM_SSH_CHANNEL_H

#include "comm/job/chain.h"
#include "comm/ssh/mux/channel_request.h"

typedef struct Channel Channel;

/* Logs in to the head job's target if need be, trying until its timeout, and calls chain_start.
 * If the server will not start the program, the error is COMM_REMOTE. */
Channel *channel_open(Chain *chain, const ChannelRequest *request, CommError *error);

/* Does not wait, and drops what is unsent. It accepts NULL. */
void channel_close(Channel *channel);

/* Queues `bytes` without waiting. To keep memory bounded, wait while the channel is full. */
void channel_write(Channel *channel, Str bytes);
bool channel_is_full(Channel *channel);

/* Ends the program's input, after what is queued. */
void channel_end_input(Channel *channel);

/* Waits until there is more to read, a full channel has room, the program has ended, or `until`
 * (or NEVER) has come; it may also return early. False after a cancel or a timeout, and with
 * COMM_LOST once the connection has gone and all that came before has been handed over. */
bool channel_wait(Channel *channel, Instant until, CommError *error);

/* What channel_wait has received. It stays, and grows, until it is consumed. */
Str channel_peek(const Channel *channel, Stream stream);
void channel_consume(Channel *channel, Stream stream, size_t count);

/* How many of those bytes come before `mark`, or before an end that may be the start of it. */
size_t channel_find(const Channel *channel, Stream stream, Str mark);

/* Whether the server has closed the channel, and channel_wait has handed over all it sent. */
bool channel_has_ended(const Channel *channel);

/* Once it has ended: the name of the signal that ended the program, or else NULL and its status.
 * A server that sent neither is taken to mean status 0, since libssh2 does not tell. */
const char *channel_exit_signal(const Channel *channel);
int channel_exit_status(const Channel *channel);

/* channel_wait for cleaning up: it ignores a cancel and the job's timeout. False once `until` has
 * come, the program has ended or the connection has gone. */
bool channel_linger(Channel *channel, Instant until);

/* Makes later jobs log in again, for a host that is about to go down. */
void channel_retire_login(Channel *channel);

/* A note that stays with a channel when it is parked: it has run a user's command. */
void channel_mark_used(Channel *channel);
bool channel_is_used(const Channel *channel);

/* Another such note: its program has been sent `library`. False if that was noted already. */
bool channel_note_library(Channel *channel, const char *library);

/* Instead of closing it, keeps the channel for a later job on the same login. `kind` tells what
 * runs on it. channel_resume takes one back and calls chain_start, or returns NULL. */
void channel_park(Channel *channel, const char *kind);
Channel *channel_resume(Chain *chain, const char *kind, int64_t *idle_ms);

#endif
