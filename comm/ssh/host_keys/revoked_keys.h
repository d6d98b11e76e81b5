/* ssh's RevokedHostKeys: a list of public keys, or a revocation list that ssh-keygen -k has made.
 */
#ifndef HCLRUN_COMM_SSH_HOST_KEYS_REVOKED_KEYS_H
#define HCLRUN_COMM_SSH_HOST_KEYS_REVOKED_KEYS_H

#include "comm/job/error.h"
#include "keys/public_key.h"

/* Sets `*is_revoked` if the file at `path` revokes `key`, which may be a certificate. As in ssh, a
 * file that cannot be read is an error, of the kind COMM_HOST_KEY. */
bool revoked_keys_ask(Arena *arena, const char *path, const PublicKey *key, bool *is_revoked,
                      CommError *error);

#endif
