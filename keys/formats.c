#include "keys/formats.h"

#include <openssl/evp.h>

bool reader_damaged(const KeyReader *reader)
{
    return key_fail(reader->error, KEY_MALFORMED, "it is damaged or cut short");
}

bool reader_wrong_passphrase(const KeyReader *reader)
{
    return key_fail(reader->error, KEY_WRONG_PASSPHRASE, "the passphrase is wrong");
}

bool reader_too_costly(const KeyReader *reader, const char *limit)
{
    return key_fail(reader->error, KEY_UNSUPPORTED,
                    "unlocking it would take more than the limit of %s", limit);
}

bool reader_has_passphrase(const KeyReader *reader)
{
    return reader->passphrase.len > 0 ||
           key_fail(reader->error, KEY_NEEDS_PASSPHRASE, "it is encrypted, and needs a passphrase");
}

bool reader_decrypt(const KeyReader *reader, const char *cipher, const unsigned char *key,
                    const unsigned char *iv, Str *bytes)
{
    unsigned char *plain = arena_alloc(reader->arena, bytes->len + EVP_MAX_BLOCK_LENGTH, 1);
    int length = 0;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool ok = context && EVP_DecryptInit_ex(context, EVP_get_cipherbyname(cipher), NULL, key, iv) &&
              EVP_CIPHER_CTX_set_padding(context, 0) &&
              EVP_DecryptUpdate(context, plain, &length, bytes_of(*bytes), (int)bytes->len) &&
              (size_t)length == bytes->len;
    EVP_CIPHER_CTX_free(context);
    bytes->ptr = (const char *)plain;
    return ok || reader_damaged(reader);
}

EVP_PKEY *reader_build(const KeyReader *reader, const KeyKind *kind, const KeyParts *parts)
{
    EVP_PKEY *evp = parts->d.len || parts->secret.len ? key_from_parts(kind, parts) : NULL;
    if (!evp)
        reader_damaged(reader);
    return evp;
}
