/* Private keys, in the formats that people have them in. */
#ifndef HCLRUN_KEYS_PRIVATE_KEY_H
#define HCLRUN_KEYS_PRIVATE_KEY_H

#include "keys/public_key.h"

typedef struct {
    EVP_PKEY *evp;        /* RSA, ECDSA or Ed25519; freed with the arena */
    PublicKey public_key; /* empty for ECDSA on a curve that SSH has no name for */
} PrivateKey;

/* Reads PEM, PKCS#8, OpenSSH and PuTTY v2 and v3, indented or not, with CRLF or a byte order mark.
 * An empty `passphrase` is none; one that is not needed is ignored. Decrypting can take a second,
 * so keep the result. */
bool private_key_read(Arena *arena, Str text, Str passphrase, PrivateKey *key, KeyError *error);

/* The public half of a key in OpenSSH's format, which is not encrypted. False for other formats. */
bool private_key_read_public(Arena *arena, Str text, PublicKey *key);

/* Whether `text` looks like the name of a file and not like its contents. */
bool key_text_is_path(Str text);

/* Unencrypted OpenSSH format, with no comment. Empty if `key->public_key` is. */
Str private_key_openssh(Arena *arena, const PrivateKey *key);

/* Unencrypted PEM: PKCS#1 for RSA, SEC 1 for ECDSA, and PKCS#8 for Ed25519. */
Str private_key_pem(Arena *arena, const PrivateKey *key);
Str private_key_pkcs8(Arena *arena, const PrivateKey *key);

/* The public half, as the bytes that "BEGIN PUBLIC KEY" holds. */
Str private_key_public_der(Arena *arena, const PrivateKey *key);

/* Takes over `evp`. */
PrivateKey private_key_adopt(Arena *arena, EVP_PKEY *evp);

/* A signature in SSH's encoding, which starts with its type; empty on failure. For RSA, SSH's name
 * of the `algorithm` picks the digest. The key must have a `public_key`. */
Str private_key_sign(Arena *arena, const PrivateKey *key, Str algorithm, Str message);

/* RSA with PKCS#1 v1.5 padding. False if the key is not RSA or did not make `ciphertext`. */
bool private_key_decrypt(Arena *arena, const PrivateKey *key, Str ciphertext, Str *plaintext);

bool private_key_is_rsa(const PrivateKey *key);

#endif
