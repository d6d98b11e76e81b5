/* "BEGIN OPENSSH PRIVATE KEY", as OpenSSH's PROTOCOL.key describes it. */
#include "keys/bcrypt_pbkdf.h"
#include "keys/formats.h"
#include "keys/private_key.h"

#define MAGIC STR("openssh-key-v1\0")

enum {
    /* About 15 seconds of work. ssh-keygen's default is 24, and careful people choose 100. */
    MAX_BCRYPT_ROUNDS = 2000,
    PLAIN_BLOCK_SIZE = 8,
    ED25519_SEED_SIZE = 32,
};

typedef struct {
    const char *name;
    const char *openssl_name;
    size_t key_size, iv_size;
} Cipher;

/* The tags of the last three go unchecked: damage shows as a key whose halves do not match. */
static const Cipher ciphers[] = {
    {"aes128-ctr", "aes-128-ctr", 16, 16},
    {"aes192-ctr", "aes-192-ctr", 24, 16},
    {"aes256-ctr", "aes-256-ctr", 32, 16},
    {"aes128-cbc", "aes-128-cbc", 16, 16},
    {"aes192-cbc", "aes-192-cbc", 24, 16},
    {"aes256-cbc", "aes-256-cbc", 32, 16},
    {"3des-cbc", "des-ede3-cbc", 24, 8},
    {"aes128-gcm@openssh.com", "aes-128-gcm", 16, 12},
    {"aes256-gcm@openssh.com", "aes-256-gcm", 32, 12},
    {"chacha20-poly1305@openssh.com", "chacha20", 64, 0},
    {0},
};

static bool decrypt(const KeyReader *reader, Str cipher_name, Str kdf, Str options, Str *section)
{
    const Cipher *cipher = ciphers;
    while (cipher->name && !str_is(cipher_name, cipher->name))
        cipher++;
    if (!cipher->name || !str_is(kdf, "bcrypt"))
        return key_fail(reader->error, KEY_UNSUPPORTED, "it is encrypted in an unknown way");

    Wire wire = {options};
    Str salt = wire_string(&wire);
    uint32_t rounds = wire_u32(&wire);
    if (!wire_is_done(&wire) || rounds == 0)
        return reader_damaged(reader);
    if (rounds > MAX_BCRYPT_ROUNDS)
        return reader_too_costly(reader, "2,000 bcrypt rounds");
    if (!reader_has_passphrase(reader))
        return false;

    /* ChaCha20 has a nonce of zero, and starts at block 1, as block 0 keys the tag. */
    static const unsigned char second_block[16] = {1};
    const unsigned char *key = bcrypt_pbkdf(reader->arena, reader->passphrase, salt, rounds,
                                            cipher->key_size + cipher->iv_size);
    return reader_decrypt(reader, cipher->openssl_name, key,
                          cipher->iv_size ? key + cipher->key_size : second_block, section);
}

static void read_parts(Wire *wire, const KeyKind *kind, KeyParts *parts)
{
    wire->failed |= !str_is(wire_string(wire), kind->name);
    if (kind->family == FAMILY_RSA) {
        Str *order[] = {&parts->n, &parts->e, &parts->d, &parts->iqmp, &parts->p, &parts->q};
        for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
            *order[i] = wire_string(wire);
        return;
    }
    key_parts_read_public(wire, kind, parts);
    parts->secret = wire_string(wire);
    if (kind->family == FAMILY_ED25519) /* the seed, then the public key again */
        parts->secret.len = MIN(parts->secret.len, ED25519_SEED_SIZE);
}

static bool read_file(const KeyReader *reader, Str bytes, const KeyKind **kind, KeyParts *parts)
{
    Wire file = {bytes};
    Str magic = wire_bytes(&file, MAGIC.len);
    Str cipher = wire_string(&file);
    Str kdf = wire_string(&file);
    Str options = wire_string(&file);
    uint32_t key_count = wire_u32(&file);
    *kind = key_kind_named(wire_string(&(Wire){wire_string(&file)}));
    Str section = wire_string(&file);
    if (file.failed || !str_equal(magic, MAGIC) || key_count != 1)
        return reader_damaged(reader);

    bool is_encrypted = !str_is(cipher, "none");
    if (!key_kind_check_private(*kind, reader->error) ||
        (is_encrypted && !decrypt(reader, cipher, kdf, options, &section)))
        return false;

    Wire wire = {section};
    uint32_t check = wire_u32(&wire);
    if (wire_u32(&wire) != check)
        return is_encrypted ? reader_wrong_passphrase(reader) : reader_damaged(reader);
    read_parts(&wire, *kind, parts);
    return !wire.failed || reader_damaged(reader);
}

bool private_key_read_public(Arena *arena, Str text, PublicKey *key)
{
    PemBlock block;
    Wire file = {0};
    KeyError ignored;
    if (!pem_find(text, "OPENSSH PRIVATE KEY", &block) ||
        !pem_decode(arena, &block, &file.rest, &ignored) ||
        !str_equal(wire_bytes(&file, MAGIC.len), MAGIC))
        return false;

    for (int i = 0; i < 3; i++)
        wire_string(&file); /* the cipher, the key derivation and its options */
    return wire_u32(&file) == 1 && public_key_from_blob(arena, wire_string(&file), key, &ignored);
}

EVP_PKEY *openssh_key_read(const KeyReader *reader, Str bytes)
{
    const KeyKind *kind = NULL;
    KeyParts parts = {0};
    return read_file(reader, bytes, &kind, &parts) ? reader_build(reader, kind, &parts) : NULL;
}

static Str write_section(Arena *arena, const PrivateKey *key)
{
    const KeyKind *kind = key_kind_named(key->public_key.type);
    KeyParts parts = key_to_parts(arena, kind, key->evp, true);
    GString *out = wire_buffer(arena);
    /* The two check numbers only matter under a cipher. Fixed ones give one key one text. */
    wire_put_u64(out, 0);
    if (kind->family == FAMILY_RSA) {
        Str order[] = {key->public_key.type, parts.n, parts.e, parts.d,
                       parts.iqmp,           parts.p, parts.q};
        for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
            wire_put_string(out, order[i]);
    } else {
        Str repeated = kind->family == FAMILY_ED25519 ? parts.point : STR("");
        str_append(out, key->public_key.blob);
        wire_put_u32(out, (uint32_t)(parts.secret.len + repeated.len));
        str_append(out, parts.secret);
        str_append(out, repeated);
    }
    wire_put_string(out, STR("")); /* comment */
    for (uint8_t padding = 1; out->len % PLAIN_BLOCK_SIZE; padding++)
        wire_put_u8(out, padding);
    return wire_written(out);
}

Str private_key_openssh(Arena *arena, const PrivateKey *key)
{
    if (key->public_key.blob.len == 0)
        return STR("");
    GString *out = wire_buffer(arena);
    str_append(out, MAGIC);
    wire_put_string(out, STR("none")); /* cipher */
    wire_put_string(out, STR("none")); /* key derivation */
    wire_put_string(out, STR(""));     /* its options */
    wire_put_u32(out, 1);
    wire_put_string(out, key->public_key.blob);
    wire_put_string(out, write_section(arena, key));
    return pem_encode(arena, "OPENSSH PRIVATE KEY", wire_written(out));
}
