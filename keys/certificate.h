/* OpenSSH certificates, as its PROTOCOL.certkeys describes them. */
#ifndef HCLRUN_KEYS_CERTIFICATE_H
#define HCLRUN_KEYS_CERTIFICATE_H

#include "keys/public_key.h"

#include <stdint.h>

typedef struct {
    PublicKey key;       /* the one certified */
    PublicKey authority; /* the one that signed */
    bool is_for_host;    /* otherwise for a user */
    const Str *principals;
    size_t principal_count;
    uint64_t valid_after, valid_before; /* seconds since 1970 */
    bool has_critical_options;
    Str signed_part, signature;
} Certificate;

bool public_key_is_certificate(const PublicKey *key);

/* Checks the form only. The result points into `key->blob`. */
bool certificate_read(Arena *arena, const PublicKey *key, Certificate *certificate,
                      KeyError *error);

/* The blob of the key that `blob` certifies, or `blob` itself if it is no certificate. */
Str certified_key(Arena *arena, Str blob);

/* NULL if `certificate->authority` really vouches for `host` at the time `now`; otherwise a clause
 * that says why not, such as "it has expired". Whether to trust the authority is for the caller. */
const char *certificate_check_host(Arena *arena, const Certificate *certificate, const char *host,
                                   int64_t now);

/* As OpenSSH matches a host name: `*` and `?` are wildcards, and case is ignored. */
bool host_pattern_matches(Str pattern, Str host);

#endif
