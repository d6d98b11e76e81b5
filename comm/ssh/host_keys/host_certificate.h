/* Asks a server for its host certificate. libssh2 1.11.1 names the certificate algorithms but can
 * complete a handshake with none of them, so the certificate comes over a connection of its own.
 * That connection needs no trust: the authority's signature ties a key to the host's name, and the
 * real handshake then proves that the server holds that key. */
#ifndef HCLRUN_COMM_SSH_HOST_KEYS_HOST_CERTIFICATE_H
#define HCLRUN_COMM_SSH_HOST_KEYS_HOST_CERTIFICATE_H

#include "base/str.h"

#include <stdint.h>

/* `socket` is freshly connected, and good only for closing afterwards. Waits until `deadline`, on
 * g_get_monotonic_time's clock, or until `cancel_fd` (or -1) is readable. `*certificate` is empty
 * if the server has none. False if the server did not get that far, which is worth a retry. */
bool host_certificate_fetch(Arena *arena, int socket, int cancel_fd, int64_t deadline,
                            Str *certificate);

#endif
