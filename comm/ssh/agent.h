/* The SSH agent at $SSH_AUTH_SOCK (draft-miller-ssh-agent). libssh2 1.11.1 has a client of its own,
 * but that asks for SHA-1 when the key is an RSA certificate, which servers refuse. */
#ifndef HCLRUN_COMM_SSH_AGENT_H
#define HCLRUN_COMM_SSH_AGENT_H

#include "base/str.h"

/* A non-blocking socket, or -1 if there is no agent. */
int agent_connect(void);

typedef struct {
    Arena *arena; /* for the answers */
    int fd;
    int cancel_fd; /* nothing else ends a wait: the agent may want someone to touch a key */
} Agent;

typedef struct {
    Str blob; /* a public key or a certificate */
    Str comment;
} AgentKey;

const AgentKey *agent_keys(const Agent *agent, size_t *count);

/* The signature in SSH's encoding, which starts with its type; empty if the agent refuses. */
Str agent_sign(const Agent *agent, Str key, Str algorithm, Str data);

#endif
