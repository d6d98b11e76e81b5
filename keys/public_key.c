#include "keys/public_key.h"

#include "base/base64.h"
#include "keys/certificate.h"
#include "keys/parts.h"

bool public_key_from_blob(Arena *arena, Str blob, PublicKey *key, KeyError *error)
{
    Wire wire = {blob};
    Str type = wire_string(&wire);
    const KeyKind *kind = key_kind_named(type);
    if (wire.failed)
        return key_fail(error, KEY_MALFORMED, "it is damaged or cut short");
    if (!kind)
        return key_fail(error, KEY_UNSUPPORTED, "it is of an unknown type");

    bool is_plain = str_is(type, kind->name);
    *key = (PublicKey){str_of(is_plain ? kind->name : kind->certificate_name), blob, STR("")};
    if (!is_plain)
        return certificate_read(arena, key, &(Certificate){0}, error);
    key_parts_read_public(&wire, kind, &(KeyParts){0});
    return wire_is_done(&wire) || key_fail(error, KEY_MALFORMED, "it is damaged or cut short");
}

bool public_key_from_evp(Arena *arena, const EVP_PKEY *evp, PublicKey *key)
{
    const KeyKind *kind = key_kind_of(evp);
    if (!kind)
        return false;

    KeyParts parts = key_to_parts(arena, kind, evp, false);
    GString *blob = g_string_new(NULL);
    wire_put_string(blob, str_of(kind->name));
    if (kind->family == FAMILY_RSA) {
        wire_put_string(blob, parts.e);
        wire_put_string(blob, parts.n);
    } else {
        if (kind->curve)
            wire_put_string(blob, str_of(kind->curve));
        wire_put_string(blob, parts.point);
    }
    return public_key_from_blob(arena, str_take(arena, blob), key, &(KeyError){0});
}

EVP_PKEY *public_key_to_evp(Arena *arena, const PublicKey *key)
{
    if (public_key_is_certificate(key))
        return NULL;
    Wire wire = {key->blob};
    const KeyKind *kind = key_kind_named(wire_string(&wire));
    KeyParts parts = {0};
    key_parts_read_public(&wire, kind, &parts);
    return key_keep(arena, key_from_parts(kind, &parts));
}

Str public_key_text(Arena *arena, const PublicKey *key)
{
    return str_printf(arena, "%.*s %s", STR_ARG(key->type), base64_encode(arena, key->blob).ptr);
}

static Str digest_of(Arena *arena, const PublicKey *key, GChecksumType type)
{
    gsize length = (gsize)g_checksum_type_get_length(type);
    guint8 *digest = arena_alloc(arena, length, 1);
    GChecksum *checksum = g_checksum_new(type);
    g_checksum_update(checksum, bytes_of(key->blob), (gssize)key->blob.len);
    g_checksum_get_digest(checksum, digest, &length);
    g_checksum_free(checksum);
    return (Str){(const char *)digest, length};
}

Str public_key_fingerprint(Arena *arena, const PublicKey *key)
{
    Str digits = base64_encode(arena, digest_of(arena, key, G_CHECKSUM_SHA256));
    return str_printf(arena, "SHA256:%.*s", (int)strcspn(digits.ptr, "="), digits.ptr);
}

Str public_key_fingerprint_md5(Arena *arena, const PublicKey *key)
{
    Str digest = digest_of(arena, key, G_CHECKSUM_MD5);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < digest.len; i++)
        g_string_append_printf(out, "%s%02x", i ? ":" : "", bytes_of(digest)[i]);
    return str_take(arena, out);
}
