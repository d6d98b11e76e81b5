/* What the user's ~/.ssh/config says about a host, as `ssh -G` resolves it; and what the system's
 * file adds to that host's known keys. */
#ifndef HCLRUN_COMM_SSH_CONFIG_SSH_CONFIG_H
#define HCLRUN_COMM_SSH_CONFIG_SSH_CONFIG_H

#include "base/str.h"

typedef enum {
    SSH_CHECKING_DEFAULT, /* "ask" or "accept-new" */
    SSH_CHECKING_YES,
    SSH_CHECKING_NO,
} SshChecking;

/* ssh's own default user and keys are left out. Paths have ~ and % tokens expanded, and need not
 * exist. */
typedef struct {
    const char *alias;     /* the name asked for */
    const char *host_name; /* never NULL: by default the alias */
    const char *user;      /* or NULL */
    int port;              /* or 0 */

    const char **identity_files, **certificate_files;
    size_t identity_file_count, certificate_file_count;
    bool identities_only;
    const char *identity_agent; /* a path, "none", "SSH_AUTH_SOCK" or "$NAME"; or NULL */

    const char *host_key_alias;      /* or NULL */
    const char **known_hosts;        /* the user's files and the system's; ends in NULL */
    const char *known_hosts_command; /* as written, or NULL */
    const char *revoked_keys;        /* a path, or NULL */
    SshChecking strict_checking;

    /* These are as written; see ssh_config_expand_route. */
    const char **jumps; /* each "[user@]host[:port]", in order; look each of them up in turn */
    size_t jump_count;
    const char *proxy_command; /* or NULL */
    bool proxy_passes_socket;  /* ProxyUseFdpass */
} SshHostConfig;

/* One for each run, which any thread may use. Each question is put to ssh once. */
typedef struct SshConfig SshConfig;

/* `home` may be NULL. ssh is run only if ssh_config_exists. It is ended once
 * `*cancel_fd` is readable, unless that pointer is NULL. */
SshConfig *ssh_config_new(const char *home, const int *cancel_fd);
void ssh_config_free(SshConfig *config);

/* `user` (or NULL) and `port` (or 0) are what the connection sets itself; Match blocks and tokens
 * see them. Returns NULL, with `*problem` set, if ssh is missing or refuses the file. Both live as
 * long as `config`. */
const SshHostConfig *ssh_config_lookup(SshConfig *config, const char *host, const char *user,
                                       int port, const char **problem);

/* Starts that lookup on another thread, beside others, and returns at once. */
void ssh_config_prefetch(SshConfig *config, const char *host, const char *user, int port);

/* Whether there is a `home`/.ssh/config, or the system's file pins keys. */
bool ssh_config_exists(const SshConfig *config);

/* What holds for a host that the file does not apply to: only `known_hosts` is set. */
const SshHostConfig *ssh_config_defaults(const SshConfig *config);

/* The ProxyCommand or one of the jumps of `host` with its tokens expanded, for a login as `user`.
 * NULL, with `*problem` set, for an unknown token, or a name that could be taken for more than
 * text. */
const char *ssh_config_expand_route(Arena *arena, const SshHostConfig *host, const char *user,
                                    const char *route, const char **problem);

#endif
