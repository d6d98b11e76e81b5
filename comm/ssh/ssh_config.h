/* What the user's ~/.ssh/config says about a host, as `ssh -G` resolves it. */
#ifndef HCLRUN_COMM_SSH_SSH_CONFIG_H
#define HCLRUN_COMM_SSH_SSH_CONFIG_H

#include "base/str.h"

/* ssh's own default user and keys are left out. */
typedef struct {
    const char *alias;           /* the name asked for */
    const char *host_name;       /* never NULL: by default the alias */
    const char *host_key_alias;  /* or NULL */
    const char *user;            /* or NULL */
    int port;                    /* or 0 */
    const char **identity_files; /* with ~ and % tokens expanded; they need not exist */
    size_t identity_file_count;
    const char **jumps; /* each "[user@]host[:port]", in order; look each of them up in turn */
    size_t jump_count;
    const char *proxy_command; /* as written, or NULL; see ssh_config_proxy_command */
    bool proxy_passes_socket;  /* ProxyUseFdpass */
} SshHostConfig;

/* One for each run, which any thread may use. Each question is put to ssh once. */
typedef struct SshConfig SshConfig;

/* `home` may be NULL. Without a `home`/.ssh/config, ssh is never run. */
SshConfig *ssh_config_new(const char *home);
void ssh_config_free(SshConfig *config);

/* `user` (or NULL) and `port` (or 0) are what the connection sets itself; Match blocks and tokens
 * see them. Returns NULL, with `*problem` set, if ssh is missing or refuses the file. Both live as
 * long as `config`. */
const SshHostConfig *ssh_config_lookup(SshConfig *config, const char *host, const char *user,
                                       int port, const char **problem);

/* The ProxyCommand of `host` with its tokens expanded, for a login as `user`. NULL, with `*problem`
 * set, if it cannot be used; a name that a shell could take for more than text is such a case. */
const char *ssh_config_proxy_command(Arena *arena, const SshHostConfig *host, const char *user,
                                     const char **problem);

#endif
