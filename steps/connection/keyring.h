/* Private keys for logging in. Each is decrypted, and its passphrase asked for, once in a run. */
#ifndef HCLRUN_STEPS_CONNECTION_KEYRING_H
#define HCLRUN_STEPS_CONNECTION_KEYRING_H

#include "steps/connection/connection.h"
#include "steps/connection/connector.h"

/* The key that one of the arguments `names` gives, in the form that a Hop takes; empty if none is
 * set, or it is not known yet. False after an error. While planning, a fault that an earlier step
 * or a prompt may still mend is only a warning. */
bool keyring_argument(Connector *connector, Arena *arena, const Connection *connection,
                      const char *const *names, Str *key, Diags *diags);

/* The key in a file that ~/.ssh/config names. Like ssh, it passes over one that cannot be used:
 * the result is then empty. */
Str keyring_identity(Connector *connector, Arena *arena, const Connection *connection,
                     const char *path, bool may_ask);

#endif
