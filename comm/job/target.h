/* A host, and how to log in to it. All is plain data; text is NULL or empty when unset. */
#ifndef HCLRUN_COMM_JOB_TARGET_H
#define HCLRUN_COMM_JOB_TARGET_H

#include "base/str.h"

#include <stdint.h>

typedef struct {
    Str public_key;  /* in SSH's wire format; or a certificate */
    Str private_key; /* unencrypted, in OpenSSH's format; empty if only the agent can sign */
} Identity;

/* Tried in this order: the identities that have a private key, the password, the agent. */
typedef struct {
    const Identity *identities;
    size_t identity_count;
    const char *password;     /* also answers keyboard-interactive prompts */
    const char *agent_socket; /* the path of the agent, which is also the one to forward */
    bool use_agent;
    bool identities_only; /* the agent's other keys are not offered */
    /* The agent's key to try first: its comment, or the path of the key or of its .pub file. */
    const char *agent_identity;
} Credentials;

typedef enum {
    HOST_KEY_ACCEPT_NEW,
    HOST_KEY_STRICT,
    HOST_KEY_OFF,
    HOST_KEY_SSH_STRICT, /* "StrictHostKeyChecking yes", which differs only in its message */
    /* "StrictHostKeyChecking no": a new key is not recorded, and a host whose key differs from that
     * in ssh's files is logged in to, but gets no password and no agent. */
    HOST_KEY_SSH_LENIENT,
} HostKeyCheck;

/* One SSH server. Hops that are equal in every field but `machine_keys` share one login. */
typedef struct Hop Hop;
struct Hop {
    const char *host;  /* a name or an address; IPv6 with or without brackets */
    const char *alias; /* the name before ~/.ssh/config; set if there is a `known_hosts_command` */
    uint16_t port;
    const char *user;
    Credentials credentials;
    const char *host_key; /* the server's public key, or that of its certificate authority */
    HostKeyCheck host_key_check;
    const char *host_key_alias; /* what its keys are listed under, in place of host and port */
    const char *known_hosts;    /* the path of hclrun.known_hosts, which takes new keys */
    const char *const *ssh_known_hosts; /* ssh's own files, which are only read; ends in NULL */
    const char *known_hosts_command;    /* ssh's KnownHostsCommand as it is written, or NULL */
    Str printed_keys;                   /* what that has printed; only a login's own copy has any */
    const char *revoked_keys;           /* the path of ssh's RevokedHostKeys, or NULL */
    const Hop *via;                     /* the bastion or jump host before this one, or NULL */
    const char *proxy_command; /* without `via`: a shell command that leads to it, or NULL */

    /* If there are any, the server must prove that it holds one, whatever `host_key_check` says.
     * Each is the `host_key` of an earlier JobResult. */
    const char *const *machine_keys;
    size_t machine_key_count;
};

/* Whether `host_key` is among the hop's `machine_keys`, or there are none. */
bool hop_expects_key(const Hop *hop, const char *host_key);

/* "user@host:port". */
const char *hop_label(Arena *arena, const Hop *hop);

/* A digest of what a login depends on, also for the hops before it. The caller frees it. */
char *hop_identity(const Hop *hop);
bool hop_equal(const Hop *a, const Hop *b);

typedef enum {
    PLATFORM_UNIX,
    PLATFORM_WINDOWS,
} Platform;

typedef struct {
    Hop hop;
    Platform platform;
    bool platform_is_stated; /* and not a default, which the server's greeting may contradict */
    bool forward_agent;
    int64_t timeout_ms;      /* how long connecting and logging in are tried again */
    const char *script_path; /* with %RAND% still in it; unset for the default */
    /* For a caller that would rather hear that the host is silent: it caps `timeout_ms`, and also
     * limits the start of a shell, and a silence while questions are open. 0 for none. */
    int64_t patience_ms;
} Target;

/* How long a login is tried. */
int64_t target_login_limit_ms(const Target *target);

/* How long a program may then take to start, with its login scripts and sudo. */
int64_t target_start_limit_ms(const Target *target);

#endif
