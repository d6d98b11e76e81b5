/* Signatures as SSH encodes them: RFC 8332 for RSA, RFC 5656 for ECDSA, RFC 8709 for Ed25519. */
#include "keys/parts.h"
#include "keys/private_key.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>

static Str sign(Arena *arena, EVP_PKEY *evp, const char *digest, Str message)
{
    size_t length = (size_t)EVP_PKEY_get_size(evp);
    unsigned char *bytes = arena_alloc(arena, length, 1);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestSignInit_ex(context, NULL, digest, NULL, NULL, evp, NULL) == 1 &&
              EVP_DigestSign(context, bytes, &length, bytes_of(message), message.len) == 1;

    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return (Str){(const char *)bytes, ok ? length : 0};
}

/* The top bit of an mpint is its sign. */
static void put_mpint(Arena *arena, GString *out, const BIGNUM *number)
{
    int size = BN_num_bits(number) / 8 + 1;
    unsigned char *bytes = arena_alloc(arena, (size_t)size, 1);

    BN_bn2binpad(number, bytes, size);
    wire_put_string(out, (Str){(const char *)bytes, (size_t)size});
}

static Str ecdsa_from_der(Arena *arena, Str der)
{
    const unsigned char *cursor = bytes_of(der);
    ECDSA_SIG *pair = d2i_ECDSA_SIG(NULL, &cursor, (long)der.len);
    GString *out = wire_buffer(arena);

    if (pair) {
        put_mpint(arena, out, ECDSA_SIG_get0_r(pair));
        put_mpint(arena, out, ECDSA_SIG_get0_s(pair));
    }
    ECDSA_SIG_free(pair);
    return wire_written(out);
}

Str private_key_sign(Arena *arena, const PrivateKey *key, Str algorithm, Str message)
{
    const KeyKind *kind = key_kind_of(key->evp);
    const char *type = kind->name, *digest = kind->digest;

    if (kind->family == FAMILY_RSA && str_starts_with(algorithm, STR("rsa-sha2-512"))) {
        type = "rsa-sha2-512";
        digest = "SHA512";
    } else if (kind->family == FAMILY_RSA && str_starts_with(algorithm, STR("rsa-sha2-256"))) {
        type = "rsa-sha2-256";
        digest = "SHA256";
    } else if (kind->family == FAMILY_RSA) {
        digest = "SHA1";
    }
    Str signature = sign(arena, key->evp, digest, message);
    if (kind->family == FAMILY_ECDSA)
        signature = ecdsa_from_der(arena, signature);
    if (!signature.len)
        return STR("");

    GString *out = wire_buffer(arena);
    wire_put_string(out, str_of(type));
    wire_put_string(out, signature);
    return wire_written(out);
}
