/* Public keys, held in SSH's wire format so that every spelling of one key compares equal.
 * Throughout keys/, results live in `arena`, text ends in a NUL, and any thread may call. */
#ifndef HCLRUN_KEYS_PUBLIC_KEY_H
#define HCLRUN_KEYS_PUBLIC_KEY_H

#include "keys/error.h"

#include <openssl/types.h>

typedef struct {
    Str type;    /* such as "ssh-ed25519", or a certificate's "ssh-ed25519-cert-v01@openssh.com" */
    Str blob;    /* the wire format, which starts with `type` */
    Str comment; /* may be empty */
} PublicKey;

/* Reads one-line OpenSSH (a certificate too, or with authorized_keys options), PEM and RFC 4716. */
bool public_key_read(Arena *arena, Str text, PublicKey *key, KeyError *error);

/* Checks the whole of `blob`, to which the key then points. */
bool public_key_from_blob(Arena *arena, Str blob, PublicKey *key, KeyError *error);

/* False for a kind of key that SSH has no name for, such as ECDSA on P-224. */
bool public_key_from_evp(Arena *arena, const EVP_PKEY *evp, PublicKey *key);

/* NULL for a certificate or a security key. It is freed with the arena. */
EVP_PKEY *public_key_to_evp(Arena *arena, const PublicKey *key);

static inline bool public_key_equal(const PublicKey *a, const PublicKey *b)
{
    return str_equal(a->blob, b->blob);
}

/* "TYPE BASE64", with no comment or newline. */
Str public_key_text(Arena *arena, const PublicKey *key);

/* As ssh-keygen -l shows it: "SHA256:" and base64. */
Str public_key_fingerprint(Arena *arena, const PublicKey *key);

/* Pairs of hexadecimal digits, joined by colons. */
Str public_key_fingerprint_md5(Arena *arena, const PublicKey *key);

#endif
