/* The hash of an unpacked package, which a lock file has as h1: and then base64. It is Go's
 * "dirhash": the SHA-256 of what sha256sum prints for the package's files, sorted by name. */
#ifndef HCLRUN_INSTALL_PACKAGE_HASH_H
#define HCLRUN_INSTALL_PACKAGE_HASH_H

#include "base/str.h"

/* A program may have a gigabyte, so a hash is remembered in the file `memo`, along with the size,
 * times and inode of each file. The results are 32 bytes. `folder` may be a link. */

/* False if nothing is remembered of the package as it is now. */
bool package_hash_recall(Arena *arena, const char *folder, const char *memo, Str *hash);

/* Recalls the hash, or else computes and remembers it. False, with errno set, on failure. */
bool package_hash(Arena *arena, const char *folder, const char *memo, Str *hash);

Str package_hash_checksum(Arena *arena, Str hash);

/* False, with errno set, on failure. */
bool file_sha256(Arena *arena, const char *path, Str *hash);

#endif
