#include "install/transfer/openpgp.h"

#include "base/atomic_file.h"
#include "base/base64.h"

#include <errno.h>

#define STATUS_PREFIX "[GNUPG:] "

/* gpgv reads only binary keys. Armor is base64 between a BEGIN line with its headers, and a line
 * with = and a checksum (RFC 4880, section 6.2). */
static bool append_key(Arena *arena, GString *keyring, Str armor)
{
    g_autoptr(GString) base64 = g_string_new(NULL);
    bool is_inside = false;
    for (Str line; str_next(&armor, '\n', &line);) {
        line = str_trim(line);
        if (str_starts_with(line, STR("-----BEGIN PGP PUBLIC KEY BLOCK"))) {
            is_inside = true;
        } else if (is_inside && str_starts_with(line, STR("-----END"))) {
            break;
        } else if (is_inside && !memchr(line.ptr, ':', line.len) &&
                   !(line.len == 5 && line.ptr[0] == '=')) {
            str_append(base64, line);
        }
    }
    Str key;
    if (!base64->len || !base64_decode(arena, (Str){base64->str, base64->len}, &key))
        return false;
    str_append(keyring, key);
    return true;
}

static const char *stage(const Staging *staging, const char *name, Str content)
{
    const char *path = staging_path(staging, name);
    AtomicOptions options = {.mode = {.kind = MODE_EXACT, .mode = 0600}};
    return atomic_file_write(path, content, &options) ? path : NULL;
}

/* The word after `keyword` in the first status line of that kind, or empty. */
static Str status_argument(Str status, const char *keyword)
{
    g_autofree char *start = g_strconcat(STATUS_PREFIX, keyword, " ", NULL);
    for (Str line, word; str_next(&status, '\n', &line);) {
        if (!str_starts_with(line, str_of(start)))
            continue;
        line = str_from(line, strlen(start));
        if (str_next(&line, ' ', &word))
            return word;
    }
    return STR("");
}

/* GnuPG's doc/DETAILS describes the status lines. */
static const char *judge(Arena *arena, Str status, Str *key_id)
{
    Str id = status_argument(status, "GOODSIG");
    if (!id.len)
        id = status_argument(status, "EXPKEYSIG");
    if (status_argument(status, "BADSIG").len)
        return "The signature does not match the list of checksums.";
    if (status_argument(status, "REVKEYSIG").len)
        return "The signature is by a key that has been revoked.";
    if (id.len && status_argument(status, "VALIDSIG").len) {
        *key_id = str_copy(arena, id);
        return NULL;
    }
    Str stranger = status_argument(status, "NO_PUBKEY");
    if (stranger.len)
        return str_printf(arena,
                          "The signature is by the key %.*s, which the registry does not list.",
                          STR_ARG(stranger))
            .ptr;
    return "The signature of the list of checksums is not a valid OpenPGP signature.";
}

const char *openpgp_verify(const Staging *staging, const SignedDocument *signed_document,
                           Str *key_id)
{
    Arena *arena = staging->arena;
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < signed_document->key_count; i++) {
        if (!append_key(arena, keys, signed_document->keys[i]))
            return "A signing key that the registry lists is not an OpenPGP public key.";
    }
    const char *keyring = stage(staging, "keyring.gpg", (Str){keys->str, keys->len});
    const char *signature = stage(staging, "signature", signed_document->signature);
    const char *document = stage(staging, "document", signed_document->document);
    if (!keyring || !signature || !document)
        return str_printf(arena, "Cannot write in %s: %s.", staging->folder, g_strerror(errno)).ptr;

    const char *command[] = {"gpgv",      "--homedir", staging->folder, "--status-fd", "1",
                             "--keyring", keyring,     signature,       document,      NULL};
    g_autofree char *status = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, (char **)command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &status, NULL,
                      NULL, &error))
        return str_printf(arena, "Checking its signature needs the program gpgv: %s.",
                          error->message)
            .ptr;
    return judge(arena, str_of(status), key_id);
}
