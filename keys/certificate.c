#include "keys/certificate.h"

#include "keys/parts.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>

enum {
    CERTIFICATE_FOR_USER = 1,
    CERTIFICATE_FOR_HOST = 2,
};

bool public_key_is_certificate(const PublicKey *key)
{
    return str_ends_with(key->type, STR("-cert-v01@openssh.com"));
}

static PublicKey read_certified_key(Arena *arena, Wire *wire, const KeyKind *kind)
{
    Str fields = wire->rest;
    key_parts_read_public(wire, kind, &(KeyParts){0});
    fields.len -= wire->rest.len;

    GString *blob = g_string_new(NULL);
    wire_put_string(blob, str_of(kind->name));
    str_append(blob, fields);
    return (PublicKey){str_of(kind->name), str_take(arena, blob), STR("")};
}

static bool read_principals(Arena *arena, Str packed, Certificate *certificate)
{
    Wire wire = {packed};
    Str *names = NULL;
    while (wire.rest.len && !wire.failed)
        ARENA_APPEND(arena, names, certificate->principal_count, wire_string(&wire));
    certificate->principals = names;
    return !wire.failed;
}

/* An authority is a plain key, which also keeps certificates from nesting without end. */
static bool read_authority(Arena *arena, Str blob, PublicKey *authority)
{
    PublicKey named = {.type = wire_string(&(Wire){blob})};
    return !public_key_is_certificate(&named) &&
           public_key_from_blob(arena, blob, authority, &(KeyError){0});
}

bool certificate_read(Arena *arena, const PublicKey *key, Certificate *certificate, KeyError *error)
{
    *certificate = (Certificate){0};
    if (!public_key_is_certificate(key))
        return key_fail(error, KEY_MALFORMED, "it is a plain public key, not a certificate");

    Wire wire = {key->blob};
    const KeyKind *kind = key_kind_named(wire_string(&wire));
    wire_string(&wire); /* nonce */
    certificate->key = read_certified_key(arena, &wire, kind);
    wire_u64(&wire); /* serial */
    uint32_t purpose = wire_u32(&wire);
    wire_string(&wire); /* key id */
    Str principals = wire_string(&wire);
    certificate->valid_after = wire_u64(&wire);
    certificate->valid_before = wire_u64(&wire);
    certificate->has_critical_options = wire_string(&wire).len > 0;
    wire_string(&wire); /* extensions */
    wire_string(&wire); /* reserved */
    Str authority = wire_string(&wire);
    certificate->signed_part = str_slice(key->blob, 0, key->blob.len - wire.rest.len);
    certificate->signature = wire_string(&wire);
    certificate->is_for_host = purpose == CERTIFICATE_FOR_HOST;

    if (wire_is_done(&wire) && (certificate->is_for_host || purpose == CERTIFICATE_FOR_USER) &&
        read_principals(arena, principals, certificate) &&
        read_authority(arena, authority, &certificate->authority))
        return true;
    return key_fail(error, KEY_MALFORMED, "it is a certificate that is damaged or cut short");
}

Str certified_key(Arena *arena, Str blob)
{
    PublicKey key;
    Certificate certificate;
    KeyError ignored;

    if (public_key_from_blob(arena, blob, &key, &ignored) &&
        certificate_read(arena, &key, &certificate, &ignored))
        return certificate.key.blob;
    return blob;
}

/* SSH writes the two numbers as mpints, and OpenSSL wants them in DER. */
static Str ecdsa_signature_der(Arena *arena, Str signature)
{
    Wire wire = {signature};
    Str r = wire_string(&wire);
    Str s = wire_string(&wire);
    ECDSA_SIG *pair = wire_is_done(&wire) ? ECDSA_SIG_new() : NULL;
    if (!pair)
        return STR("");
    ECDSA_SIG_set0(pair, BN_bin2bn(bytes_of(r), (int)r.len, NULL),
                   BN_bin2bn(bytes_of(s), (int)s.len, NULL));

    unsigned char *der = NULL;
    int length = i2d_ECDSA_SIG(pair, &der);
    Str copy = str_copy(arena, (Str){(const char *)der, (size_t)MAX(length, 0)});
    OPENSSL_free(der);
    ECDSA_SIG_free(pair);
    return copy;
}

static bool verify(EVP_PKEY *evp, const char *digest, Str signature, Str message)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = evp && context &&
              EVP_DigestVerifyInit_ex(context, NULL, digest, NULL, NULL, evp, NULL) == 1 &&
              EVP_DigestVerify(context, bytes_of(signature), signature.len, bytes_of(message),
                               message.len) == 1;
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return ok;
}

static const char *check_signature(Arena *arena, const Certificate *certificate)
{
    const KeyKind *kind = key_kind_named(certificate->authority.type);
    Wire wire = {certificate->signature};
    Str algorithm = wire_string(&wire);
    Str signature = wire_string(&wire);
    const char *digest = kind->digest;
    bool fits_key = str_is(algorithm, kind->name);

    switch (kind->family) {
    case FAMILY_RSA:
        if (fits_key)
            return "it is signed with SHA-1, which can be forged";
        digest = str_is(algorithm, "rsa-sha2-256") ? "SHA256" : "SHA512";
        fits_key = str_is(algorithm, "rsa-sha2-256") || str_is(algorithm, "rsa-sha2-512");
        break;
    case FAMILY_ECDSA:
        signature = ecdsa_signature_der(arena, signature);
        break;
    case FAMILY_ED25519:
        break;
    case FAMILY_DSA:
    case FAMILY_SECURITY_KEY:
        return "its authority is not an RSA, ECDSA or Ed25519 key";
    }
    EVP_PKEY *evp = public_key_to_evp(arena, &certificate->authority);
    if (wire_is_done(&wire) && fits_key && verify(evp, digest, signature, certificate->signed_part))
        return NULL;
    return "its signature is not valid";
}

static bool names_host(const Certificate *certificate, const char *host)
{
    for (size_t i = 0; i < certificate->principal_count; i++)
        if (host_pattern_matches(certificate->principals[i], str_of(host)))
            return true;
    return false;
}

const char *certificate_check_host(Arena *arena, const Certificate *certificate, const char *host,
                                   int64_t now)
{
    const char *problem = check_signature(arena, certificate);
    if (problem)
        return problem;
    if (!certificate->is_for_host)
        return "it is for a user, not a host";
    if ((uint64_t)now < certificate->valid_after)
        return "it is not valid yet";
    if ((uint64_t)now >= certificate->valid_before)
        return "it has expired";
    if (certificate->has_critical_options)
        return "it has critical options, and none is defined for hosts";
    if (certificate->principal_count == 0)
        return "it names no host, so it would pass for any";
    return names_host(certificate, host) ? NULL : "it is for other host names";
}

bool host_pattern_matches(Str pattern, Str host)
{
    /* Only the last star ever needs to take more, so there is no recursion to blow up. */
    size_t after_star = 0;
    size_t retry = 0;
    size_t p = 0;
    for (size_t h = 0; h < host.len;) {
        if (p < pattern.len && pattern.ptr[p] == '*') {
            after_star = ++p;
            retry = h;
        } else if (p < pattern.len && (pattern.ptr[p] == '?' || g_ascii_tolower(pattern.ptr[p]) ==
                                                                    g_ascii_tolower(host.ptr[h]))) {
            p++;
            h++;
        } else if (after_star) {
            p = after_star;
            h = ++retry;
        } else {
            return false;
        }
    }
    while (p < pattern.len && pattern.ptr[p] == '*')
        p++;
    return p == pattern.len;
}
