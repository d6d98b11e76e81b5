/* The function with which OpenSSH turns a passphrase into a cipher's key. OpenSSL and libcrypt
 * lack it, and libssh2 keeps its own to itself. */
#ifndef HCLRUN_KEYS_BCRYPT_PBKDF_H
#define HCLRUN_KEYS_BCRYPT_PBKDF_H

#include "base/str.h"

#include <stdint.h>

/* Returns `size` bytes. `rounds` is at least 1. */
const unsigned char *bcrypt_pbkdf(Arena *arena, Str passphrase, Str salt, uint32_t rounds,
                                  size_t size);

#endif
