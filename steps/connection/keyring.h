/* Private keys for logging in. Each is decrypted, and its passphrase asked for, once in a run. */
#ifndef HCLRUN_STEPS_CONNECTION_KEYRING_H
#define HCLRUN_STEPS_CONNECTION_KEYRING_H

#include "comm/job/target.h"
#include "steps/connection/connection.h"
#include "steps/connection/connector.h"

/* The key that a connection block gives a hop. Each part is empty if it gives none. */
typedef struct {
    Identity key;
    const char *path; /* of the file that the key was read from */
    Str certificate;  /* a blob */
} BlockKey;

/* Replaces all of `*key` if one of the arguments `names` is set and known. False after an error.
 * While planning, a fault that an earlier step or a prompt may still mend is only a warning. */
bool keyring_argument(Connector *connector, Arena *arena, const Connection *connection,
                      const char *const *names, BlockKey *key, Diags *diags);

typedef enum {
    KEY_FILE_PUBLIC_HALF,
    KEY_FILE_IF_UNLOCKED, /* or if the block's passphrase unlocks it */
    KEY_FILE_ASK_PASSPHRASE,
} KeyFileUse;

/* The key of an IdentityFile. If its private half cannot be had, the public one still tells which
 * of the agent's keys is meant. Like ssh, it passes over a file that cannot be used: the result is
 * then empty. */
Identity keyring_identity(Connector *connector, Arena *arena, const Connection *connection,
                          const char *path, KeyFileUse use);

/* The blob of the public key or certificate in a file, or nothing. */
Str keyring_public_file(Arena *arena, const char *path);

#endif
