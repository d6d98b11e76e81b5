#include "steps/digests/digest.h"

#include "base/random.h"

#include <stdio.h>

static void add_bytes(GChecksum *sum, Str bytes)
{
    uint64_t length = GUINT64_TO_BE(bytes.len);
    g_checksum_update(sum, (const guchar *)&length, sizeof length);
    g_checksum_update(sum, (const guchar *)bytes.ptr, (gssize)bytes.len);
}

static Str hash_bytes(const Hash *hash)
{
    return (Str){(const char *)hash->bytes, sizeof hash->bytes};
}

static GChecksum *part_begin(const Fingerprint *print, Aspect aspect, const char *name)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_bytes(sum, hash_bytes(&print->hashes[aspect]));
    add_bytes(sum, str_of(name));
    return sum;
}

static void part_end(Fingerprint *print, Aspect aspect, GChecksum *sum)
{
    gsize size = sizeof(Hash);
    g_checksum_get_digest(sum, print->hashes[aspect].bytes, &size);
    g_checksum_free(sum);
    print->used |= ASPECT_BIT(aspect);
}

void fingerprint_add(Fingerprint *print, Aspect aspect, const char *name, Str bytes)
{
    GChecksum *sum = part_begin(print, aspect, name);
    add_bytes(sum, bytes);
    part_end(print, aspect, sum);
}

static bool says_nothing(const Value *value)
{
    if (value_is_null(value) || type_is_primitive(value->type))
        return value_is_null(value) || (value->type->kind == TYPE_BOOL && !value->boolean);
    for (size_t i = 0; i < value->length; i++) {
        if (!value_is_null(value->items[i]))
            return false;
    }
    return true;
}

/* Arguments that count are flags, whole numbers, strings, and lists or maps of strings. */
void fingerprint_add_value(Fingerprint *print, Aspect aspect, const char *name, const Value *value)
{
    if (!value_is_wholly_known(value)) {
        print->unknown |= ASPECT_BIT(aspect);
        return;
    }
    if (says_nothing(value))
        return;

    GChecksum *sum = part_begin(print, aspect, name);
    if (value->type->kind == TYPE_STRING)
        add_bytes(sum, value_text(value));
    if (value->type->kind == TYPE_NUMBER) {
        uint64_t number = GUINT64_TO_BE(value->integer);
        add_bytes(sum, (Str){(const char *)&number, sizeof number});
    }
    for (size_t i = 0; !type_is_primitive(value->type) && i < value->length; i++) {
        if (value_is_null(value->items[i]))
            continue;
        if (type_is_mapping(value->type))
            add_bytes(sum, value->keys[i]);
        add_bytes(sum, value_text(value->items[i]));
    }
    part_end(print, aspect, sum);
}

Str digest_salt(Arena *arena, Str digest)
{
    Str salt;
    if (str_next(&digest, '.', &salt))
        return salt;

    uint8_t random[SALT_LENGTH / 2];
    random_fill(random, sizeof random);
    char *text = arena_alloc(arena, SALT_LENGTH + 1, 1);
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(text + 2 * i, 3, "%02x", random[i]);
    return (Str){text, SALT_LENGTH};
}

static void append_salted(GString *text, const Hash *hash, Str salt)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_bytes(sum, salt);
    add_bytes(sum, hash_bytes(hash));
    g_string_append_len(text, g_checksum_get_string(sum), ASPECT_LENGTH);
}

Str digest_aspect(Arena *arena, const Fingerprint *print, Aspect aspect, Str salt)
{
    GString *text = g_string_new(NULL);
    append_salted(text, &print->hashes[aspect], salt);
    return str_take(arena, text);
}

Str digest_text(Arena *arena, const Fingerprint *print, Str salt)
{
    GString *text = g_string_new_len(salt.ptr, (gssize)salt.len);

    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        g_string_append_c(text, '.');
        if (print->unknown & ASPECT_BIT(aspect)) {
            g_string_append_c(text, '?');
        } else if (print->used & ASPECT_BIT(aspect)) {
            if (aspect == ASPECT_CONTENT && (print->used & ASPECT_BIT(ASPECT_SOURCE_NAMES)))
                g_string_append_c(text, 's');
            append_salted(text, &print->hashes[aspect], salt);
        }
    }
    return str_take(arena, text);
}

static Str next_part(Str *rest)
{
    Str part;
    return str_next(rest, '.', &part) ? part : STR("");
}

Str digest_part(Str digest, Aspect aspect)
{
    for (Aspect skipped = 0; skipped <= aspect; skipped++) /* the salt, and those before it */
        next_part(&digest);
    return next_part(&digest);
}

Aspects digest_compare(Str a, Str b)
{
    if (!a.len || !str_equal(next_part(&a), next_part(&b)))
        return ALL_ASPECTS;

    Aspects differing = 0;
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        Str part = next_part(&a);
        if (!str_equal(part, next_part(&b)) || str_is(part, "?"))
            differing |= ASPECT_BIT(aspect);
    }
    return differing;
}
