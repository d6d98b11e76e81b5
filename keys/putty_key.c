/* PuTTY's .ppk files, versions 2 and 3, as appendix C of its manual describes them. */
#include "keys/formats.h"

#include "keys/argon2_kdf.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

/* PuTTYgen's defaults are 8 MiB, and as many passes as take a tenth of a second. */
enum {
    MAX_ARGON2_KIB = 1 << 20,
    MAX_ARGON2_WORK = 16 << 20, /* KiB times passes: about 15 seconds */
    MAX_ARGON2_LANES = 64,
};

enum {
    CIPHER_KEY_SIZE = 32,
    IV_SIZE = 16,
    MAC_KEY_SIZE = 32,
    ED25519_SEED_SIZE = 32,
};

typedef struct {
    bool is_version_3;
    bool is_encrypted;
    Str algorithm, encryption, comment;
    Str public_blob, private_blob, mac;
    Argon2Settings argon2;
} PuttyFile;

typedef struct {
    unsigned char bytes[CIPHER_KEY_SIZE + IV_SIZE + MAC_KEY_SIZE];
    size_t mac_key_size;
} Secrets;

/* Takes the line "NAME: VALUE" off `wire`, which here holds text. */
static Str take_field(Wire *wire, const char *name)
{
    Str line;
    Str label;
    wire->failed |= !armor_next_line(&wire->rest, &line) || !str_next(&line, ':', &label) ||
                    !str_is(label, name);
    return wire->failed ? STR("") : str_trim(line);
}

static uint32_t take_number(Arena *arena, Wire *wire, const char *name)
{
    guint64 number = 0;
    const char *digits = str_copy(arena, take_field(wire, name)).ptr;
    wire->failed |= !g_ascii_string_to_unsigned(digits, 10, 0, UINT32_MAX, &number, NULL);
    return (uint32_t)number;
}

static Str take_blob(Arena *arena, Wire *wire, const char *name)
{
    uint32_t line_count = take_number(arena, wire, name);
    Str digits = wire->rest;
    Str line;
    for (uint32_t i = 0; i < line_count && !wire->failed; i++)
        wire->failed |= !armor_next_line(&wire->rest, &line);
    digits.len -= wire->rest.len;

    Str blob = STR("");
    wire->failed |= !armor_decode(arena, digits, &blob);
    return blob;
}

static Str take_hex(Arena *arena, Wire *wire, const char *name)
{
    Str digits = take_field(wire, name);
    char *bytes = arena_alloc(arena, digits.len / 2 + 1, 1);
    wire->failed |= digits.len % 2 != 0;
    for (size_t i = 0; i < digits.len; i++) {
        wire->failed |= !g_ascii_isxdigit(digits.ptr[i]);
        bytes[i / 2] =
            (char)((bytes[i / 2] & 15) << 4 | (g_ascii_xdigit_value(digits.ptr[i]) & 15));
    }
    return (Str){bytes, digits.len / 2};
}

/* The MAC covers the comment with any space around it, so that is kept. */
static Str take_comment(Wire *wire)
{
    Str rest = str_trim(wire->rest);
    take_field(wire, "Comment");
    if (wire->failed)
        return STR("");
    Str comment = {rest.ptr, (size_t)(wire->rest.ptr - rest.ptr)};
    return str_from(comment, MIN(comment.len, strlen("Comment: ")));
}

static bool parse(const KeyReader *reader, Str text, PuttyFile *file)
{
    Arena *arena = reader->arena;
    file->is_version_3 = str_starts_with(text, STR("PuTTY-User-Key-File-3:"));
    if (!file->is_version_3 && !str_starts_with(text, STR("PuTTY-User-Key-File-2:")))
        return key_fail(reader->error, KEY_UNSUPPORTED,
                        "it is a PuTTY key of a version other than 2 or 3");

    Wire wire = {text};
    file->algorithm =
        take_field(&wire, file->is_version_3 ? "PuTTY-User-Key-File-3" : "PuTTY-User-Key-File-2");
    file->encryption = take_field(&wire, "Encryption");
    file->is_encrypted = str_is(file->encryption, "aes256-cbc");
    file->comment = take_comment(&wire);
    file->public_blob = take_blob(arena, &wire, "Public-Lines");
    if (file->is_version_3 && file->is_encrypted) {
        file->argon2.variant = take_field(&wire, "Key-Derivation");
        file->argon2.memory = take_number(arena, &wire, "Argon2-Memory");
        file->argon2.passes = take_number(arena, &wire, "Argon2-Passes");
        file->argon2.lanes = take_number(arena, &wire, "Argon2-Parallelism");
        file->argon2.salt = take_hex(arena, &wire, "Argon2-Salt");
    }
    file->private_blob = take_blob(arena, &wire, "Private-Lines");
    file->mac = take_hex(arena, &wire, "Private-MAC");
    return (!wire.failed && (file->is_encrypted || str_is(file->encryption, "none"))) ||
           reader_damaged(reader);
}

static void sha1_of_both(Arena *arena, Str prefix, Str passphrase, unsigned char *digest)
{
    GString *input = wire_buffer(arena);
    str_append(input, prefix);
    str_append(input, passphrase);
    SHA1((const unsigned char *)input->str, input->len, digest);
}

static bool derive_version_2(const KeyReader *reader, const PuttyFile *file, Secrets *secrets)
{
    if (file->is_encrypted && !reader_has_passphrase(reader))
        return false;
    Str passphrase = file->is_encrypted ? reader->passphrase : STR("");
    unsigned char *iv = secrets->bytes + CIPHER_KEY_SIZE;
    sha1_of_both(reader->arena, STR("\0\0\0\0"), passphrase, secrets->bytes);
    sha1_of_both(reader->arena, STR("\0\0\0\1"), passphrase, secrets->bytes + SHA_DIGEST_LENGTH);
    memset(iv, 0, IV_SIZE);
    sha1_of_both(reader->arena, STR("putty-private-key-file-mac-key"), passphrase, iv + IV_SIZE);
    secrets->mac_key_size = SHA_DIGEST_LENGTH;
    return true;
}

static bool derive_version_3(const KeyReader *reader, const PuttyFile *file, Secrets *secrets)
{
    if (!file->is_encrypted)
        return true; /* the MAC's key is empty */
    if (file->argon2.memory > MAX_ARGON2_KIB ||
        (uint64_t)file->argon2.memory * file->argon2.passes > MAX_ARGON2_WORK ||
        file->argon2.lanes > MAX_ARGON2_LANES)
        return reader_too_costly(reader, "1 GiB of Argon2 memory, 16 GiB in all passes, 64 lanes");
    if (!reader_has_passphrase(reader))
        return false;

    secrets->mac_key_size = MAC_KEY_SIZE;
    return argon2_derive(&file->argon2, reader->passphrase, secrets->bytes,
                         sizeof secrets->bytes) ||
           key_fail(reader->error, KEY_MALFORMED, "its settings for Argon2 are not valid");
}

static bool mac_matches(Arena *arena, const PuttyFile *file, Str comment, const Secrets *secrets)
{
    GString *input = wire_buffer(arena);
    Str covered[] = {file->algorithm, file->encryption, comment, file->public_blob,
                     file->private_blob};
    for (size_t i = 0; i < G_N_ELEMENTS(covered); i++)
        wire_put_string(input, covered[i]);

    unsigned char mac[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    HMAC(file->is_version_3 ? EVP_sha256() : EVP_sha1(), secrets->bytes + CIPHER_KEY_SIZE + IV_SIZE,
         (int)secrets->mac_key_size, (const unsigned char *)input->str, input->len, mac, &length);
    return length > 0 && str_equal(file->mac, (Str){(const char *)mac, length});
}

static bool unlock(const KeyReader *reader, PuttyFile *file)
{
    Secrets *secrets = ARENA_NEW(reader->arena, Secrets);
    if (!(file->is_version_3 ? derive_version_3 : derive_version_2)(reader, file, secrets))
        return false;
    if (file->is_encrypted &&
        !reader_decrypt(reader, "aes-256-cbc", secrets->bytes, secrets->bytes + CIPHER_KEY_SIZE,
                        &file->private_blob))
        return false;
    if (mac_matches(reader->arena, file, file->comment, secrets) ||
        mac_matches(reader->arena, file, str_trim(file->comment), secrets))
        return true;
    if (file->is_encrypted)
        return reader_wrong_passphrase(reader);
    return key_fail(reader->error, KEY_MALFORMED,
                    "it is damaged, or was edited: its Private-MAC does not match");
}

static bool read_parts(const KeyReader *reader, const PuttyFile *file, const KeyKind *kind,
                       KeyParts *parts)
{
    Wire public_half = {file->public_blob};
    public_half.failed |= !str_is(wire_string(&public_half), kind->name);
    key_parts_read_public(&public_half, kind, parts);

    Wire private_half = {file->private_blob};
    if (kind->family == FAMILY_RSA) {
        Str *order[] = {&parts->d, &parts->p, &parts->q, &parts->iqmp};
        for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
            *order[i] = wire_string(&private_half);
    } else {
        parts->secret = wire_string(&private_half);
    }

    /* To PuTTY the seed is a little-endian number, so zeros at its end may be left off. */
    if (kind->family == FAMILY_ED25519 && parts->secret.len < ED25519_SEED_SIZE) {
        char *seed = arena_alloc(reader->arena, ED25519_SEED_SIZE, 1);
        memcpy(seed, parts->secret.ptr, parts->secret.len);
        parts->secret = (Str){seed, ED25519_SEED_SIZE};
    }
    return (wire_is_done(&public_half) && !private_half.failed) || reader_damaged(reader);
}

EVP_PKEY *putty_key_read(const KeyReader *reader, Str text)
{
    PuttyFile file = {0};
    if (!parse(reader, text, &file))
        return NULL;
    const KeyKind *kind = key_kind_named(file.algorithm);
    KeyParts parts = {0};
    if (!key_kind_check_private(kind, reader->error) || !unlock(reader, &file) ||
        !read_parts(reader, &file, kind, &parts))
        return NULL;
    return reader_build(reader, kind, &parts);
}
