/* An SSH agent (draft-miller-ssh-agent). libssh2 1.11.1 has a client of its own, but that
 * asks for SHA-1 when the key is an RSA certificate, which servers refuse. */
#ifndef HCLRUN_COMM_SSH_LOGIN_AGENT_H
#define HCLRUN_COMM_SSH_LOGIN_AGENT_H

#include "base/str.h"

/* A non-blocking socket, or -1 if there is no agent. `path` may be NULL. */
int agent_connect(const char *path);

typedef struct {
    Arena *arena; /* for the answers */
    int fd;
    int cancel_fd; /* nothing else ends a wait: the agent may want someone to touch a key */
    bool is_bound;
} Agent;

typedef struct {
    Str blob; /* a public key or a certificate */
    Str comment;
} AgentKey;

const AgentKey *agent_keys(const Agent *agent, size_t *count);

/* The signature in SSH's encoding, which starts with its type; empty if the agent refuses. */
Str agent_sign(const Agent *agent, Str key, Str algorithm, Str data);

/* How a server proved itself to a session. A key that "ssh-add -h" limits to some hosts works only
 * on a connection to the agent that is bound to such a proof (OpenSSH's PROTOCOL.agent). */
typedef struct {
    Str host_key; /* a blob */
    Str session_id;
    Str signature; /* of the session's id, by the host key */
} ServerProof;

/* Before signing for a login. An agent that does not know of binding has no such keys. */
void agent_bind(Agent *agent, const ServerProof *proof);

/* What to send first on each connection that is forwarded to the server of `proof`. The agent
 * answers with AGENT_BIND_ANSWER_SIZE bytes, which are not for the server. */
Str agent_forwarding_request(Arena *arena, const ServerProof *proof);

enum {
    AGENT_BIND_ANSWER_SIZE = 5 /* a length, and "success" or "failure" */
};

#endif
