/* The spellings of a public key. */
#include "keys/armor.h"
#include "keys/parts.h"
#include "keys/private_key.h"

#include <openssl/err.h>
#include <openssl/x509.h>

/* Takes a word off `rest`. Quotes, as authorized_keys options have them, may hold spaces. */
static bool next_word(Str *rest, Str *word)
{
    *rest = str_trim(*rest);
    bool quoted = false;
    size_t end = 0;
    for (; end < rest->len && (quoted || !g_ascii_isspace(rest->ptr[end])); end++) {
        if (rest->ptr[end] == '"' && (end == 0 || rest->ptr[end - 1] != '\\'))
            quoted = !quoted;
    }
    *word = str_slice(*rest, 0, end);
    *rest = str_from(*rest, end);
    return end > 0;
}

/* Takes all up to a key type off `rest`, skipping options or a known_hosts line's names. */
static bool find_type(Str *rest, Str *type)
{
    while (next_word(rest, type))
        if (key_kind_named(*type))
            return true;
    return false;
}

static bool from_base64(Arena *arena, Str digits, PublicKey *key, KeyError *error)
{
    Str blob;
    if (!armor_decode(arena, digits, &blob))
        return key_fail(error, KEY_MALFORMED, "its base64 is damaged or cut short");
    return public_key_from_blob(arena, blob, key, error);
}

static bool looks_like_base64(Str word)
{
    for (size_t i = 0; i < word.len; i++)
        if (!g_ascii_isalnum(word.ptr[i]) && !strchr("+/=", word.ptr[i]))
            return false;
    return true;
}

/* `rest` follows the type. Mail and editors wrap the line, so the base64 may be several words. */
static bool read_after_type(Arena *arena, Str type, Str rest, PublicKey *key, KeyError *error)
{
    enum {
        MAX_PIECES = 100 /* the largest key, wrapped at 40 columns, has 70 */
    };
    rest = str_trim(rest);
    const char *start = rest.ptr;
    Str word;
    key_fail(error, KEY_MALFORMED, "its type is not followed by base64");
    for (int i = 0; i < MAX_PIECES && next_word(&rest, &word) && looks_like_base64(word); i++) {
        if (!from_base64(arena, (Str){start, (size_t)(rest.ptr - start)}, key, error))
            continue;
        if (!str_equal(key->type, type))
            return key_fail(error, KEY_MALFORMED, "it says %.*s, but holds a key of type %s",
                            STR_ARG(type), key->type.ptr);
        if (rest.len && (rest.ptr[0] == ' ' || rest.ptr[0] == '\t'))
            str_next(&rest, '\n', &key->comment);
        key->comment = str_copy(arena, str_trim(key->comment));
        return true;
    }
    return false;
}

static bool read_one_line(Arena *arena, Str text, PublicKey *key, KeyError *error)
{
    Str rest = text;
    Str line;
    Str type;
    while (armor_next_line(&rest, &line)) {
        if (line.ptr[0] != '#' && find_type(&line, &type)) {
            Str after = str_from(text, (size_t)(line.ptr - text.ptr));
            return read_after_type(arena, type, after, key, error);
        }
    }
    if (from_base64(arena, text, key, error))
        return true;
    if (key_text_is_path(text))
        return key_fail(error, KEY_IS_PATH, "it is the path of a file, not a key");
    return key_fail(error, KEY_MALFORMED,
                    "it is not a public key in OpenSSH, PEM or RFC 4716 format");
}

/* `text` starts inside the BEGIN line. The END line may be shortened, or missing. */
static bool read_rfc4716(Arena *arena, Str text, PublicKey *key, KeyError *error)
{
    Str line;
    armor_next_line(&text, &line);
    Str body = text;
    for (bool continued = false; armor_next_line(&text, &line); body = text) {
        /* A one-line key's comment may hold a colon, but its first word does not. */
        Str word;
        next_word(&(Str){line.ptr, line.len}, &word);
        if (!continued && str_find(word, STR(":")) == STR_NOT_FOUND)
            break;
        continued = str_ends_with(line, STR("\\"));
    }
    for (text = body; armor_next_line(&text, &line);) {
        if (line.ptr[0] == '-') {
            body.len = (size_t)(line.ptr - body.ptr);
            break;
        }
    }

    Str rest = body;
    Str type;
    if (find_type(&rest, &type))
        return read_after_type(arena, type, rest, key, error);
    return from_base64(arena, body, key, error);
}

static bool read_pem(Arena *arena, const PemBlock *block, PublicKey *key, KeyError *error)
{
    Str der;
    if (!pem_decode(arena, block, &der, error))
        return false;
    const unsigned char *at = bytes_of(der);
    EVP_PKEY *evp = key_keep(arena, str_is(block->label, "RSA PUBLIC KEY")
                                        ? d2i_PublicKey(EVP_PKEY_RSA, NULL, &at, (long)der.len)
                                        : d2i_PUBKEY(NULL, &at, (long)der.len));
    ERR_clear_error();
    if (!evp)
        return key_fail(error, KEY_MALFORMED, "it is damaged or cut short");
    return public_key_from_evp(arena, evp, key) ||
           key_fail(error, KEY_UNSUPPORTED, "it is a kind of key that SSH does not use");
}

bool public_key_read(Arena *arena, Str text, PublicKey *key, KeyError *error)
{
    if (!armor_clean(text, &text, error))
        return false;

    size_t marker = str_find(text, STR("BEGIN SSH2 PUBLIC KEY"));
    if (marker != STR_NOT_FOUND)
        return read_rfc4716(arena, str_from(text, marker), key, error);
    PemBlock block;
    if (pem_find(text, "PUBLIC KEY", &block))
        return read_pem(arena, &block, key, error);
    if (pem_find(text, "PRIVATE KEY", &block) || str_starts_with(text, STR("PuTTY-User-Key-File")))
        return key_fail(error, KEY_IS_PRIVATE, "it is a private key, not a public key");
    return read_one_line(arena, text, key, error);
}
