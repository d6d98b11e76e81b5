#include "keys/argon2_kdf.h"

/* In the order of their numbers in the RFC. */
static const char *const variants[] = {"Argon2d", "Argon2i", "Argon2id"};

#ifdef LIBARGON2_VERSION
#include <argon2.h>

static bool derive(size_t variant, Argon2Settings settings, Str passphrase, uint8_t *key,
                   size_t size)
{
    return argon2_hash(settings.passes, settings.memory, settings.lanes, passphrase.ptr,
                       passphrase.len, settings.salt.ptr, settings.salt.len, key, size, NULL, 0,
                       (argon2_type)variant, ARGON2_VERSION_13) == ARGON2_OK;
}
#else
#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <openssl/params.h>

static bool derive(size_t variant, Argon2Settings settings, Str passphrase, uint8_t *key,
                   size_t size)
{
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, (void *)passphrase.ptr, passphrase.len),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, (void *)settings.salt.ptr, settings.salt.len),
        OSSL_PARAM_uint32(OSSL_KDF_PARAM_ARGON2_MEMCOST, &settings.memory),
        OSSL_PARAM_uint32(OSSL_KDF_PARAM_ITER, &settings.passes),
        OSSL_PARAM_uint32(OSSL_KDF_PARAM_ARGON2_LANES, &settings.lanes),
        OSSL_PARAM_END,
    };
    EVP_KDF *kdf = EVP_KDF_fetch(NULL, variants[variant], NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(kdf);
    bool ok = context && EVP_KDF_derive(context, key, size, parameters) == 1;
    EVP_KDF_CTX_free(context);
    EVP_KDF_free(kdf);
    return ok;
}
#endif

bool argon2_derive(const Argon2Settings *settings, Str passphrase, uint8_t *key, size_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        if (str_is(settings->variant, variants[i]))
            return derive(i, *settings, passphrase, key, size);
    }
    return false;
}
