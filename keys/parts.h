/* The kinds of SSH key, and OpenSSL's keys to and from the numbers that SSH writes them as. */
#ifndef HCLRUN_KEYS_PARTS_H
#define HCLRUN_KEYS_PARTS_H

#include "keys/error.h"
#include "keys/wire.h"

#include <openssl/types.h>

typedef enum {
    FAMILY_RSA,
    FAMILY_ECDSA,
    FAMILY_ED25519,
    FAMILY_DSA,          /* recognised, but never computed with */
    FAMILY_SECURITY_KEY, /* likewise */
} KeyFamily;

typedef struct {
    const char *name;
    const char *certificate_name;
    KeyFamily family;
    int field_count;    /* strings that follow the name in a public key */
    const char *curve;  /* ECDSA: as SSH names it */
    const char *group;  /* ECDSA: as OpenSSL does */
    const char *digest; /* ECDSA */
} KeyKind;

/* Both give NULL for any other. A certificate's name gives the kind that it certifies. */
const KeyKind *key_kind_named(Str name);
const KeyKind *key_kind_of(const EVP_PKEY *evp);

/* False, saying why, unless `kind` is one whose private keys can be used. It may be NULL. */
bool key_kind_check_private(const KeyKind *kind, KeyError *error);

/* Big-endian bytes. Those of the private half are empty in a public key. */
typedef struct {
    Str n, e, d, p, q, iqmp; /* RSA */
    Str point, secret;       /* ECDSA and Ed25519 */
} KeyParts;

/* Reads what follows the name in a public key, and fails `wire` if it is not of this kind. */
void key_parts_read_public(Wire *wire, const KeyKind *kind, KeyParts *parts);

/* The caller frees the result. NULL if the parts make no key, or its halves do not match. */
EVP_PKEY *key_from_parts(const KeyKind *kind, const KeyParts *parts);

/* Numbers come as SSH's mpint holds them. `kind` is key_kind_of(evp). */
KeyParts key_to_parts(Arena *arena, const KeyKind *kind, const EVP_PKEY *evp, bool with_private);

/* Returns `evp`, which may be NULL, and frees it with `arena`. */
EVP_PKEY *key_keep(Arena *arena, EVP_PKEY *evp);

#endif
