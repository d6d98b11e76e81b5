/* Which keys and certificates a hop is offered: the block's, and those of ~/.ssh/config. */
#ifndef HCLRUN_STEPS_CONNECTION_IDENTITIES_H
#define HCLRUN_STEPS_CONNECTION_IDENTITIES_H

#include "steps/connection/keyring.h"

/* How the IdentityFiles of a hop stand to a private key in the block. */
typedef enum {
    FILES_ONLY_NAME_AGENT_KEYS, /* the block's key is meant for this very hop */
    FILES_COME_LAST,            /* the block names the hop, but its key is the destination's */
    FILES_COME_FIRST,           /* a ProxyJump line names the hop */
} FileOrder;

typedef struct {
    Connector *connector;
    Arena *arena;
    const Connection *connection;
    const BlockKey *block_key;
    const SshHostConfig *config;
    FileOrder order;
} IdentitySources;

/* Sets the identities of `credentials`, and which agent is asked for what. */
void identities_collect(const IdentitySources *sources, Credentials *credentials);

#endif
