/* One SSH channel, from opening to closing. */
#ifndef HCLRUN_COMM_SSH_MUX_MUX_CHANNEL_H
#define HCLRUN_COMM_SSH_MUX_MUX_CHANNEL_H

#include "comm/ssh/mux/mux_state.h"

/* The worker is done with it. A program's channel is then closed. */
void mux_channel_release(MuxChannel *channel);

/* The rest is for the mux's thread. */

MuxChannel *mux_channel_new(Mux *mux, int relay);
void mux_channel_free(MuxChannel *channel);

/* Does what can be done without waiting. Returns whether anything was. */
bool mux_channel_pump(MuxChannel *channel);

bool mux_channel_is_finished(MuxChannel *channel);

/* Whether libssh2 may hold data for which the channel has no room yet. */
bool mux_channel_is_held_up(MuxChannel *channel);

/* What to poll for, and until when at the latest. */
struct pollfd mux_channel_watch(const MuxChannel *channel);
Instant mux_channel_deadline(const MuxChannel *channel);

#endif
