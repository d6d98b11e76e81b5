/* What turning connection blocks into targets needs of a run, and remembers through it. */
#ifndef HCLRUN_STEPS_CONNECTION_CONNECTOR_H
#define HCLRUN_STEPS_CONNECTION_CONNECTOR_H

#include "comm/ssh/config/ssh_config.h"
#include "mask/secrets.h"
#include "plan/event.h"

#define KNOWN_HOSTS_FILE "hclrun.known_hosts"

typedef struct {
    Arena *arena;     /* the run's */
    Secrets *secrets; /* learns the keys and passphrases that are read */
    SshConfig *ssh_config;
    GHashTable *keys;           /* the private keys read so far: a str_table, empty at first */
    bool reaches_only_loopback; /* as in StepsOptions */
    Reporter *reporter;         /* NULL while planning */

    /* Asks for a key's passphrase; false for no answer. NULL when nobody can be asked. */
    bool (*ask_secret)(Arena *arena, const char *question, Str *answer);

    /* While planning: whether the apply will write this file before it is read. */
    bool (*will_be_written)(void *context, const char *path);
    void *context;
} Connector;

#endif
