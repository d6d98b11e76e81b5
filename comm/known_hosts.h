/* Whether a server's key is the one expected. Keys are looked up in the connection's `host_key`,
 * then the project's file, then the user's; the first of them that knows the host decides, but a
 * revocation anywhere wins. New keys go to the project's file only. */
#ifndef HCLRUN_COMM_KNOWN_HOSTS_H
#define HCLRUN_COMM_KNOWN_HOSTS_H

#include "base/str.h"

typedef enum {
    HOST_KEY_ACCEPT_NEW,
    HOST_KEY_STRICT,
    HOST_KEY_OFF,
} HostKeyCheck;

typedef struct {
    const char *host; /* as connected to; IPv6 without brackets */
    int port;
    Str host_key; /* the expected key or certificate authority in any spelling, or empty */
    HostKeyCheck check;
    Str certificate; /* from host_certificate_fetch, or empty */
} HostKeyQuery;

typedef enum {
    HOST_KEY_TRUSTED,
    HOST_KEY_ADDED,   /* trusted from now on; the message says so */
    HOST_KEY_REFUSED, /* the message says why and what to do; trying again cannot help */
} HostKeyVerdict;

/* One for each run, which any thread may use. */
typedef struct KnownHosts KnownHosts;

/* Either path may be NULL, or name no file yet. The files are read once, when first needed. */
KnownHosts *known_hosts_new(const char *project_file, const char *user_file);
void known_hosts_free(KnownHosts *hosts);

/* Whether a certificate authority is trusted for this host. If so, first fill in
 * `query->certificate` over a connection of its own; see comm/host_certificate.h. */
bool known_hosts_wants_certificate(KnownHosts *hosts, const HostKeyQuery *query);

/* For LIBSSH2_METHOD_HOSTKEY, before the handshake: those of the known keys come first. */
const char *known_hosts_algorithms(KnownHosts *hosts, Arena *arena, const HostKeyQuery *query);

/* `blob` is what libssh2_session_hostkey gives. `*message` is sentences in `arena`, or NULL. */
HostKeyVerdict known_hosts_verify(KnownHosts *hosts, Arena *arena, const HostKeyQuery *query,
                                  Str blob, const char **message);

#endif
