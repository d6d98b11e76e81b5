/* What a channel is to run on a host. */
#ifndef HCLRUN_COMM_SSH_MUX_CHANNEL_REQUEST_H
#define HCLRUN_COMM_SSH_MUX_CHANNEL_REQUEST_H

#include <stdbool.h>

typedef struct {
    const char *command; /* for the login shell; or */
    const char *subsystem;
    bool pty;             /* a raw one, which passes every byte as it is */
    bool must_not_repeat; /* it does the job's work, so without an answer the outcome is unknown */
} ChannelRequest;

#endif
