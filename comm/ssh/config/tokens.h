/* The %x tokens and ${NAME} variables that ssh_config(5) allows in paths and commands. */
#ifndef HCLRUN_COMM_SSH_CONFIG_TOKENS_H
#define HCLRUN_COMM_SSH_CONFIG_TOKENS_H

#include "base/str.h"

#include <pwd.h>

typedef struct {
    const char *home, *user, *alias, *host_name;
    const char *host_key_alias; /* or NULL */
    int port;                   /* or 0 */

    /* %H, %I, %t, %f and %K, which only a KnownHostsCommand has. */
    const char *listed_name, *reason, *key_type, *fingerprint, *key_base64;
} SshTokens;

/* NULL for a token that is not known here. */
const char *ssh_token_text(Arena *arena, const SshTokens *tokens, char letter);

/* It expands a leading ~/ too. What is not known stays as it is written. */
const char *ssh_tokens_expand(Arena *arena, const SshTokens *tokens, const char *text);

/* Whether a name holds nothing that a shell or a program could take for syntax. */
bool ssh_host_is_plain(const char *name);
bool ssh_user_is_plain(const char *name);

/* Its name and home are empty if the system does not know the user. */
struct passwd ssh_local_user(Arena *arena);

#endif
