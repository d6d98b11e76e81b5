#include "keys/private_key.h"

#include "keys/certificate.h"
#include "keys/formats.h"

#include <limits.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

/* Without its markers a key is a long run of base64, and must not be shown as a path would be. */
static bool has_long_base64_run(Str text)
{
    enum {
        SHORTEST_KEY_LINE = 64
    };
    size_t run = 0;
    for (size_t i = 0; i < text.len && run < SHORTEST_KEY_LINE; i++)
        run = g_ascii_isalnum(text.ptr[i]) || strchr("+/=", text.ptr[i]) ? run + 1 : 0;
    return run == SHORTEST_KEY_LINE;
}

bool key_text_is_path(Str text)
{
    text = str_trim(text);
    if (text.len == 0 || text.len >= PATH_MAX || str_has_nul(text) ||
        str_find(text, STR("\n")) != STR_NOT_FOUND || str_find(text, STR("----")) != STR_NOT_FOUND)
        return false;
    if (strchr("/~.", text.ptr[0]))
        return true;
    return !has_long_base64_run(text) && str_find(text, STR(" AAAA")) == STR_NOT_FOUND;
}

static void explain_other_text(Arena *arena, Str text, KeyError *error)
{
    PublicKey public_key;
    PemBlock block;
    Str decoded;
    if (public_key_read(arena, text, &public_key, error))
        key_fail(error, KEY_IS_PUBLIC, "it is a public key%s, not a private key",
                 public_key_is_certificate(&public_key) ? "'s certificate" : "");
    else if (pem_find(text, "CERTIFICATE", &block))
        key_fail(error, KEY_IS_PUBLIC, "it is a public X.509 certificate, not a private key");
    else if (str_find(text, STR("BEGIN SSH2 ENCRYPTED PRIVATE KEY")) != STR_NOT_FOUND)
        key_fail(error, KEY_UNSUPPORTED, "it is in ssh.com's format; ssh-keygen -i converts it");
    else if (armor_decode(arena, text, &decoded) &&
             (pem_find(decoded, "PRIVATE KEY", &block) || str_starts_with(decoded, STR("PuTTY-"))))
        key_fail(error, KEY_MALFORMED, "it is a key file in base64; base64decode() gives the key");
    else if (key_text_is_path(text))
        key_fail(error, KEY_IS_PATH, "it is the path of a file, not a key");
    else
        key_fail(error, KEY_MALFORMED,
                 "it is not a private key in PEM, PKCS#8, OpenSSH or PuTTY format");
}

static EVP_PKEY *read_any_format(const KeyReader *reader, Str text)
{
    size_t putty = str_find(text, STR("PuTTY-User-Key-File-"));
    if (putty != STR_NOT_FOUND)
        return putty_key_read(reader, str_from(text, putty));

    PemBlock block;
    Str bytes;
    if (!pem_find(text, "PRIVATE KEY", &block)) {
        explain_other_text(reader->arena, text, reader->error);
        return NULL;
    }
    if (!pem_decode(reader->arena, &block, &bytes, reader->error))
        return NULL;
    return str_is(block.label, "OPENSSH PRIVATE KEY") ? openssh_key_read(reader, bytes)
                                                      : pem_key_read(reader, &block, bytes);
}

bool private_key_read(Arena *arena, Str text, Str passphrase, PrivateKey *key, KeyError *error)
{
    *key = (PrivateKey){0};
    if (!armor_clean(text, &text, error))
        return false;

    EVP_PKEY *evp = read_any_format(&(KeyReader){arena, passphrase, error}, text);
    PrivateKey found = evp ? private_key_adopt(arena, evp) : *key;
    ERR_clear_error();
    if (!evp)
        return false;
    if (found.public_key.blob.len == 0 && !EVP_PKEY_is_a(evp, "EC"))
        return key_kind_check_private(
            EVP_PKEY_is_a(evp, "DSA") ? key_kind_named(STR("ssh-dss")) : NULL, error);
    *key = found;
    return true;
}

PrivateKey private_key_adopt(Arena *arena, EVP_PKEY *evp)
{
    PrivateKey key = {.evp = key_keep(arena, evp)};
    if (!public_key_from_evp(arena, evp, &key.public_key))
        key.public_key = (PublicKey){STR(""), STR(""), STR("")};
    return key;
}

/* Frees `der`. */
static Str armor(Arena *arena, const char *label, unsigned char *der, int length)
{
    if (length <= 0)
        return STR("");
    Str text = pem_encode(arena, label, (Str){(const char *)der, (size_t)length});
    OPENSSL_clear_free(der, (size_t)length);
    return text;
}

Str private_key_pkcs8(Arena *arena, const PrivateKey *key)
{
    unsigned char *der = NULL;
    PKCS8_PRIV_KEY_INFO *info = EVP_PKEY2PKCS8(key->evp);
    int length = info ? i2d_PKCS8_PRIV_KEY_INFO(info, &der) : 0;
    PKCS8_PRIV_KEY_INFO_free(info);
    return armor(arena, "PRIVATE KEY", der, length);
}

Str private_key_pem(Arena *arena, const PrivateKey *key)
{
    if (EVP_PKEY_is_a(key->evp, "ED25519"))
        return private_key_pkcs8(arena, key);
    unsigned char *der = NULL;
    int length = i2d_PrivateKey(key->evp, &der);
    return armor(arena, private_key_is_rsa(key) ? "RSA PRIVATE KEY" : "EC PRIVATE KEY", der,
                 length);
}

Str private_key_public_der(Arena *arena, const PrivateKey *key)
{
    unsigned char *der = NULL;
    int length = i2d_PUBKEY(key->evp, &der);
    Str copy = str_copy(arena, (Str){(const char *)der, (size_t)MAX(length, 0)});
    OPENSSL_free(der);
    return copy;
}

bool private_key_is_rsa(const PrivateKey *key)
{
    return EVP_PKEY_is_a(key->evp, "RSA");
}

bool private_key_decrypt(Arena *arena, const PrivateKey *key, Str ciphertext, Str *plaintext)
{
    if (!private_key_is_rsa(key))
        return false;
    size_t length = (size_t)EVP_PKEY_get_size(key->evp);
    unsigned char *bytes = arena_alloc(arena, length + 1, 1);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key->evp, NULL);
    /* From 3.2 on, OpenSSL answers a wrong key with random bytes unless told not to. */
    unsigned off = 0;
    OSSL_PARAM params[] = {OSSL_PARAM_uint("implicit-rejection", &off), OSSL_PARAM_END};
    bool ok = context && EVP_PKEY_decrypt_init_ex(context, params) > 0 &&
              EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_PADDING) > 0 &&
              EVP_PKEY_decrypt(context, bytes, &length, bytes_of(ciphertext), ciphertext.len) > 0;
    EVP_PKEY_CTX_free(context);
    ERR_clear_error();
    if (ok)
        *plaintext = str_copy(arena, (Str){(const char *)bytes, length});
    return ok;
}
