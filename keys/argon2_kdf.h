/* Argon2, version 1.3 (RFC 9106). OpenSSL has it from 3.2 on; before that it is libargon2's. */
#ifndef HCLRUN_KEYS_ARGON2_KDF_H
#define HCLRUN_KEYS_ARGON2_KDF_H

#include "base/str.h"

#include <stdint.h>

typedef struct {
    Str variant; /* "Argon2d", "Argon2i" or "Argon2id" */
    Str salt;
    uint32_t memory; /* in KiB */
    uint32_t passes;
    uint32_t lanes;
} Argon2Settings;

/* False if the settings are not valid. */
bool argon2_derive(const Argon2Settings *settings, Str passphrase, uint8_t *key, size_t size);

#endif
