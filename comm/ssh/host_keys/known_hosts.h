/* Whether a server's key is the one expected. Keys are looked up in the hop's `host_key`, then the
 * project's file, then ssh's files and command; the first of them that knows the host decides, but
 * a revocation anywhere wins. New keys go to the project's file only. */
#ifndef HCLRUN_COMM_SSH_HOST_KEYS_KNOWN_HOSTS_H
#define HCLRUN_COMM_SSH_HOST_KEYS_KNOWN_HOSTS_H

#include "comm/job/error.h"
#include "comm/job/target.h"

/* One for each run, which any thread may use. It reads each file once, when first needed. */
typedef struct KnownHosts KnownHosts;

KnownHosts *known_hosts_new(void);
void known_hosts_free(KnownHosts *hosts);

/* What the host is listed as: its name in lower case, or "[name]:port". */
Str known_hosts_name(Arena *arena, const Hop *hop);

/* Whether a certificate authority may vouch for this host. If so, first get `certificate` with
 * host_certificate_fetch; otherwise it is empty. `hop->host` has no brackets, here and below. */
bool known_hosts_wants_certificate(KnownHosts *hosts, const Hop *hop);

/* For LIBSSH2_METHOD_HOSTKEY, before the handshake: those of the known keys come first, and among
 * equals those of the hop's `machine_keys`. */
const char *known_hosts_algorithms(KnownHosts *hosts, Arena *arena, const Hop *hop,
                                   Str certificate);

/* The algorithms with which a server proves that it holds `key`, a "TYPE BASE64" line; or NULL. */
const char *host_key_algorithms(const char *key);

typedef enum {
    TRUST_NONE,
    TRUST_KEY,
    TRUST_BY_CERTIFICATE,
    TRUST_DESPITE_CHANGE, /* see HOST_KEY_SSH_LENIENT */
} Trust;

/* `blob` is what libssh2_session_hostkey gives. Records a new key; fails with COMM_HOST_KEY. */
Trust known_hosts_check(KnownHosts *hosts, const Hop *hop, Str blob, Str certificate,
                        CommError *error);

#endif
