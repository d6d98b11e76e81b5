/* The readers behind private_key_read, one for each format. Each returns a key for the caller to
 * free, or NULL with `error` set. */
#ifndef HCLRUN_KEYS_FORMATS_H
#define HCLRUN_KEYS_FORMATS_H

#include "keys/armor.h"
#include "keys/parts.h"

typedef struct {
    Arena *arena;
    Str passphrase;
    KeyError *error;
} KeyReader;

EVP_PKEY *pem_key_read(const KeyReader *reader, const PemBlock *block, Str der);
EVP_PKEY *openssh_key_read(const KeyReader *reader, Str bytes);
EVP_PKEY *putty_key_read(const KeyReader *reader, Str text);

/* These set the error, and return false. */
bool reader_damaged(const KeyReader *reader);
bool reader_wrong_passphrase(const KeyReader *reader);
bool reader_too_costly(const KeyReader *reader, const char *limit);

/* For an encrypted key: false, with the error set, if there is no passphrase to try. */
bool reader_has_passphrase(const KeyReader *reader);

/* Decrypts whole blocks, leaving any padding in place. `cipher` is OpenSSL's name for it. */
bool reader_decrypt(const KeyReader *reader, const char *cipher, const unsigned char *key,
                    const unsigned char *iv, Str *bytes);

/* key_from_parts, for a key that must have a private half. */
EVP_PKEY *reader_build(const KeyReader *reader, const KeyKind *kind, const KeyParts *parts);

#endif
