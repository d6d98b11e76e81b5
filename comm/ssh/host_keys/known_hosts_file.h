/* The lines of a known_hosts file, as sshd(8) describes them. Not thread-safe. */
#ifndef HCLRUN_COMM_SSH_HOST_KEYS_KNOWN_HOSTS_FILE_H
#define HCLRUN_COMM_SSH_HOST_KEYS_KNOWN_HOSTS_FILE_H

#include "keys/public_key.h"

typedef enum {
    MARKER_NONE,
    MARKER_AUTHORITY,
    MARKER_REVOKED,
} Marker;

typedef struct {
    Marker marker;
    Str names; /* patterns joined by commas, or one hashed name */
    PublicKey key;
    const char *path;
    size_t line;
} KnownKey;

typedef struct {
    const char *path;
    KnownKey *keys;
    size_t count;
    size_t line_count;
} KnownHostsFile;

/* Adds the lines of `text`, which must live as long as `file`. As in OpenSSH, a line that is not
 * understood is skipped. */
void known_hosts_parse(Arena *arena, KnownHostsFile *file, Str text);

/* `name` is in lower case: "host", or "[host]:port" for a port other than 22. */
bool known_key_matches(Arena *arena, const KnownKey *known, Str name);

/* Adds a line to the file on disk, which other runs may be adding to as well. On failure returns
 * false with errno set. */
bool known_hosts_append(const char *path, Str line);

#endif
