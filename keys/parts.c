#include "keys/parts.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

enum {
    ED25519_SIZE = 32,
    MAX_NUMBER_SIZE = 16384 / 8 + 1, /* OpenSSH's and OpenSSL's limit on RSA, and a sign byte */
    MAX_NUMBERS = 8,                 /* in a private RSA key */
};

#define CERT "-cert-v01@openssh.com"

static const KeyKind kinds[] = {
    {"ssh-ed25519", "ssh-ed25519" CERT, FAMILY_ED25519, 1},
    {"ssh-rsa", "ssh-rsa" CERT, FAMILY_RSA, 2},
    {"ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256" CERT, FAMILY_ECDSA, 2, "nistp256", "prime256v1",
     "SHA256"},
    {"ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384" CERT, FAMILY_ECDSA, 2, "nistp384", "secp384r1",
     "SHA384"},
    {"ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521" CERT, FAMILY_ECDSA, 2, "nistp521", "secp521r1",
     "SHA512"},
    {"ssh-dss", "ssh-dss" CERT, FAMILY_DSA, 4},
    {"sk-ssh-ed25519@openssh.com", "sk-ssh-ed25519" CERT, FAMILY_SECURITY_KEY, 2},
    {"sk-ecdsa-sha2-nistp256@openssh.com", "sk-ecdsa-sha2-nistp256" CERT, FAMILY_SECURITY_KEY, 3},
    {0},
};

const KeyKind *key_kind_named(Str name)
{
    for (const KeyKind *kind = kinds; kind->name; kind++)
        if (str_is(name, kind->name) || str_is(name, kind->certificate_name))
            return kind;
    return NULL;
}

const KeyKind *key_kind_of(const EVP_PKEY *evp)
{
    if (EVP_PKEY_is_a(evp, "RSA"))
        return key_kind_named(STR("ssh-rsa"));
    if (EVP_PKEY_is_a(evp, "ED25519"))
        return key_kind_named(STR("ssh-ed25519"));

    char group[64];
    if (EVP_PKEY_is_a(evp, "EC") && EVP_PKEY_get_group_name(evp, group, sizeof group, NULL))
        for (const KeyKind *kind = kinds; kind->name; kind++)
            if (kind->group && strcmp(group, kind->group) == 0)
                return kind;
    return NULL;
}

bool key_kind_check_private(const KeyKind *kind, KeyError *error)
{
    if (!kind)
        return key_fail(error, KEY_UNSUPPORTED, "it is not an RSA, ECDSA or Ed25519 key");
    if (kind->family == FAMILY_DSA)
        return key_fail(error, KEY_UNSUPPORTED,
                        "it is a DSA key, which SSH servers no longer accept");
    if (kind->family == FAMILY_SECURITY_KEY)
        return key_fail(error, KEY_UNSUPPORTED,
                        "it is the handle of a hardware security key, not a key itself");
    return true;
}

void key_parts_read_public(Wire *wire, const KeyKind *kind, KeyParts *parts)
{
    switch (kind->family) {
    case FAMILY_RSA:
        parts->e = wire_string(wire);
        parts->n = wire_string(wire);
        wire->failed |= parts->e.len == 0 || parts->n.len == 0 || parts->n.len > MAX_NUMBER_SIZE;
        break;
    case FAMILY_ECDSA:
        wire->failed |= !str_is(wire_string(wire), kind->curve);
        parts->point = wire_string(wire);
        wire->failed |= parts->point.len == 0;
        break;
    case FAMILY_ED25519:
        parts->point = wire_string(wire);
        wire->failed |= parts->point.len != ED25519_SIZE;
        break;
    case FAMILY_DSA:
    case FAMILY_SECURITY_KEY:
        for (int i = 0; i < kind->field_count; i++)
            wire_string(wire);
        break;
    }
}

/* OpenSSL's builder borrows its numbers, so they are kept here until the key is made. */
typedef struct {
    OSSL_PARAM_BLD *params;
    BIGNUM *numbers[MAX_NUMBERS];
    int count;
    bool failed;
} Builder;

/* Takes over `number`, which is NULL after a failure. */
static const BIGNUM *push(Builder *builder, const char *name, BIGNUM *number)
{
    builder->numbers[builder->count++] = number;
    builder->failed |= !number || !OSSL_PARAM_BLD_push_BN(builder->params, name, number);
    return number;
}

static const BIGNUM *push_bytes(Builder *builder, const char *name, Str bytes)
{
    bool fits = bytes.len > 0 && bytes.len <= MAX_NUMBER_SIZE;
    return push(builder, name, fits ? BN_bin2bn(bytes_of(bytes), (int)bytes.len, NULL) : NULL);
}

/* d mod (prime - 1), which SSH's formats leave out. */
static BIGNUM *crt_exponent(const BIGNUM *d, const BIGNUM *prime, BN_CTX *context)
{
    BIGNUM *less = BN_dup(prime);
    BIGNUM *exponent = BN_new();
    if (!less || !exponent || !BN_sub_word(less, 1) || !BN_mod(exponent, d, less, context)) {
        BN_free(exponent);
        exponent = NULL;
    }
    BN_clear_free(less);
    return exponent;
}

static void push_rsa(Builder *builder, const KeyParts *parts)
{
    const BIGNUM *n = push_bytes(builder, OSSL_PKEY_PARAM_RSA_N, parts->n);
    push_bytes(builder, OSSL_PKEY_PARAM_RSA_E, parts->e);
    if (parts->d.len == 0)
        return;
    const BIGNUM *d = push_bytes(builder, OSSL_PKEY_PARAM_RSA_D, parts->d);
    const BIGNUM *p = push_bytes(builder, OSSL_PKEY_PARAM_RSA_FACTOR1, parts->p);
    const BIGNUM *q = push_bytes(builder, OSSL_PKEY_PARAM_RSA_FACTOR2, parts->q);
    push_bytes(builder, OSSL_PKEY_PARAM_RSA_COEFFICIENT1, parts->iqmp);

    BN_CTX *context = BN_CTX_new();
    BIGNUM *product = BN_new();
    builder->failed = builder->failed || !context || !product || !BN_mul(product, p, q, context) ||
                      BN_cmp(product, n) != 0;
    if (!builder->failed) {
        push(builder, OSSL_PKEY_PARAM_RSA_EXPONENT1, crt_exponent(d, p, context));
        push(builder, OSSL_PKEY_PARAM_RSA_EXPONENT2, crt_exponent(d, q, context));
    }
    BN_free(product);
    BN_CTX_free(context);
}

static void push_curve(Builder *builder, const KeyKind *kind, const KeyParts *parts)
{
    OSSL_PARAM_BLD *params = builder->params;
    builder->failed |= !OSSL_PARAM_BLD_push_octet_string(params, OSSL_PKEY_PARAM_PUB_KEY,
                                                         parts->point.ptr, parts->point.len);
    if (kind->family == FAMILY_ECDSA) {
        builder->failed |=
            !OSSL_PARAM_BLD_push_utf8_string(params, OSSL_PKEY_PARAM_GROUP_NAME, kind->group, 0);
        if (parts->secret.len)
            push_bytes(builder, OSSL_PKEY_PARAM_PRIV_KEY, parts->secret);
    } else if (parts->secret.len) {
        builder->failed |= !OSSL_PARAM_BLD_push_octet_string(params, OSSL_PKEY_PARAM_PRIV_KEY,
                                                             parts->secret.ptr, parts->secret.len);
    }
}

/* Also releases the builder. */
static EVP_PKEY *build(Builder *builder, const char *algorithm, bool is_private)
{
    EVP_PKEY *evp = NULL;
    OSSL_PARAM *params = builder->failed ? NULL : OSSL_PARAM_BLD_to_param(builder->params);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
    if (params && context && EVP_PKEY_fromdata_init(context) > 0)
        EVP_PKEY_fromdata(context, &evp, is_private ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY,
                          params);
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(params);
    OSSL_PARAM_BLD_free(builder->params);
    for (int i = 0; i < builder->count; i++)
        BN_clear_free(builder->numbers[i]);
    return evp;
}

static bool halves_match(EVP_PKEY *evp)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, evp, NULL);
    bool match = context && EVP_PKEY_pairwise_check(context) > 0;
    EVP_PKEY_CTX_free(context);
    return match;
}

EVP_PKEY *key_from_parts(const KeyKind *kind, const KeyParts *parts)
{
    if (kind->family == FAMILY_DSA || kind->family == FAMILY_SECURITY_KEY)
        return NULL;
    Builder builder = {.params = OSSL_PARAM_BLD_new()};
    if (!builder.params)
        return NULL;

    EVP_PKEY *evp = NULL;
    if (kind->family == FAMILY_RSA) {
        /* OpenSSL's own check of an RSA pair tests its primes, which takes far too long. */
        push_rsa(&builder, parts);
        evp = build(&builder, "RSA", parts->d.len > 0);
    } else {
        push_curve(&builder, kind, parts);
        evp = build(&builder, kind->group ? "EC" : "ED25519", parts->secret.len > 0);
        if (evp && parts->secret.len && !halves_match(evp)) {
            EVP_PKEY_free(evp);
            evp = NULL;
        }
    }
    ERR_clear_error();
    return evp;
}

/* With at least `size` bytes; for 0, as an mpint, whose top bit is a sign. */
static Str get_number(Arena *arena, const EVP_PKEY *evp, const char *name, int size)
{
    BIGNUM *number = NULL;
    if (!EVP_PKEY_get_bn_param(evp, name, &number))
        return STR("");
    size = size ? MAX(size, BN_num_bytes(number)) : BN_num_bits(number) / 8 + 1;
    unsigned char *bytes = arena_alloc(arena, (size_t)size, 1);
    BN_bn2binpad(number, bytes, size);
    BN_clear_free(number);
    return (Str){(const char *)bytes, (size_t)size};
}

static Str get_ed25519(Arena *arena, const EVP_PKEY *evp, const char *name)
{
    unsigned char *bytes = arena_alloc(arena, ED25519_SIZE, 1);
    size_t length = 0;
    EVP_PKEY_get_octet_string_param(evp, name, bytes, ED25519_SIZE, &length);
    return (Str){(const char *)bytes, length};
}

/* SSH wants the point uncompressed, however the key's file had it. */
static Str get_point(Arena *arena, const EVP_PKEY *evp)
{
    int size = (EVP_PKEY_get_bits(evp) + 7) / 8;
    GString *point = g_string_new("\x04");
    str_append(point, get_number(arena, evp, OSSL_PKEY_PARAM_EC_PUB_X, size));
    str_append(point, get_number(arena, evp, OSSL_PKEY_PARAM_EC_PUB_Y, size));
    return str_take(arena, point);
}

KeyParts key_to_parts(Arena *arena, const KeyKind *kind, const EVP_PKEY *evp, bool with_private)
{
    KeyParts parts = {0};
    if (kind->family == FAMILY_RSA) {
        parts.n = get_number(arena, evp, OSSL_PKEY_PARAM_RSA_N, 0);
        parts.e = get_number(arena, evp, OSSL_PKEY_PARAM_RSA_E, 0);
        if (with_private) {
            parts.d = get_number(arena, evp, OSSL_PKEY_PARAM_RSA_D, 0);
            parts.p = get_number(arena, evp, OSSL_PKEY_PARAM_RSA_FACTOR1, 0);
            parts.q = get_number(arena, evp, OSSL_PKEY_PARAM_RSA_FACTOR2, 0);
            parts.iqmp = get_number(arena, evp, OSSL_PKEY_PARAM_RSA_COEFFICIENT1, 0);
        }
    } else if (kind->family == FAMILY_ECDSA) {
        parts.point = get_point(arena, evp);
        if (with_private)
            parts.secret = get_number(arena, evp, OSSL_PKEY_PARAM_PRIV_KEY, 0);
    } else {
        parts.point = get_ed25519(arena, evp, OSSL_PKEY_PARAM_PUB_KEY);
        if (with_private)
            parts.secret = get_ed25519(arena, evp, OSSL_PKEY_PARAM_PRIV_KEY);
    }
    return parts;
}

static void free_key(void *evp)
{
    EVP_PKEY_free(evp);
}

EVP_PKEY *key_keep(Arena *arena, EVP_PKEY *evp)
{
    if (evp)
        arena_defer(arena, free_key, evp);
    return evp;
}
