/* OpenSSL's own formats: PKCS#8, and the traditional ones that name their algorithm. */
#include "keys/formats.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

/* A key's file says how long it takes to unlock. These are each some seconds of work, and over ten
 * times what is recommended today. */
enum {
    MAX_PBKDF_ITERATIONS = 10000000,
    MAX_SCRYPT_WORK = 1 << 24, /* N times r times p */
};

static double size_of(const ASN1_INTEGER *integer)
{
    uint64_t number = 0;
    return ASN1_INTEGER_get_uint64(&number, integer) ? (double)number : G_MAXDOUBLE;
}

/* Parameters that do not decode pass, since OpenSSL then refuses them itself. */
static bool is_affordable(const X509_ALGOR *scheme)
{
    const ASN1_TYPE *packed = scheme->parameter;
    int nid = OBJ_obj2nid(scheme->algorithm);
    bool ok = true;
    if (nid == NID_pbes2) {
        PBE2PARAM *pbe = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBE2PARAM), packed);
        ok = !pbe ||
             (OBJ_obj2nid(pbe->keyfunc->algorithm) != NID_pbes2 && is_affordable(pbe->keyfunc));
        PBE2PARAM_free(pbe);
    } else if (nid == NID_id_pbkdf2) {
        PBKDF2PARAM *kdf = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBKDF2PARAM), packed);
        ok = !kdf || size_of(kdf->iter) <= MAX_PBKDF_ITERATIONS;
        PBKDF2PARAM_free(kdf);
    } else if (nid == NID_id_scrypt) {
        SCRYPT_PARAMS *kdf = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(SCRYPT_PARAMS), packed);
        ok = !kdf || size_of(kdf->costParameter) * size_of(kdf->blockSize) *
                             size_of(kdf->parallelizationParameter) <=
                         MAX_SCRYPT_WORK;
        SCRYPT_PARAMS_free(kdf);
    } else {
        PBEPARAM *pbe = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBEPARAM), packed);
        ok = !pbe || size_of(pbe->iter) <= MAX_PBKDF_ITERATIONS;
        PBEPARAM_free(pbe);
    }
    return ok;
}

/* OpenSSL 3 keeps DES, RC2 and the like in a provider that is not loaded. */
static void explain_refusal(const KeyReader *reader)
{
    for (unsigned long code; (code = ERR_get_error()) != 0;) {
        if (ERR_GET_REASON(code) == ERR_R_UNSUPPORTED && ERR_GET_LIB(code) == ERR_LIB_EVP) {
            key_fail(reader->error, KEY_UNSUPPORTED,
                     "it is encrypted with a cipher that OpenSSL has retired");
            return;
        }
    }
    reader_wrong_passphrase(reader);
}

static EVP_PKEY *unlock_pkcs8(const KeyReader *reader, const X509_SIG *sealed)
{
    const X509_ALGOR *scheme = NULL;
    X509_SIG_get0(sealed, &scheme, NULL);
    if (!is_affordable(scheme)) {
        reader_too_costly(reader, "10,000,000 iterations, or a scrypt cost of 2^24");
        return NULL;
    }
    if (!reader_has_passphrase(reader))
        return NULL;

    PKCS8_PRIV_KEY_INFO *info =
        PKCS8_decrypt(sealed, reader->passphrase.ptr, (int)reader->passphrase.len);
    EVP_PKEY *evp = info ? EVP_PKCS82PKEY(info) : NULL;
    if (!info)
        explain_refusal(reader);
    else if (!evp)
        reader_damaged(reader);
    PKCS8_PRIV_KEY_INFO_free(info);
    return evp;
}

static EVP_PKEY *read_encrypted_pkcs8(const KeyReader *reader, Str der)
{
    const unsigned char *at = bytes_of(der);
    X509_SIG *sealed = d2i_X509_SIG(NULL, &at, (long)der.len);
    if (!sealed) {
        reader_damaged(reader);
        return NULL;
    }
    EVP_PKEY *evp = unlock_pkcs8(reader, sealed);
    X509_SIG_free(sealed);
    return evp;
}

static int give_passphrase(char *buffer, int size, int for_writing, void *data)
{
    (void)for_writing;
    const Str *passphrase = data;
    if (passphrase->len > (size_t)size)
        return -1;
    memcpy(buffer, passphrase->ptr, passphrase->len);
    return (int)passphrase->len;
}

static bool decrypt_traditional(const KeyReader *reader, Str dek_info, Str *der)
{
    Str header =
        str_printf(reader->arena, "Proc-Type: 4,ENCRYPTED\nDEK-Info: %.*s\n", STR_ARG(dek_info));
    EVP_CIPHER_INFO cipher;
    if (!PEM_get_EVP_CIPHER_INFO((char *)header.ptr, &cipher))
        return key_fail(reader->error, KEY_UNSUPPORTED, "its DEK-Info line is not understood");
    if (!reader_has_passphrase(reader))
        return false;

    Str passphrase = reader->passphrase;
    unsigned char *plain = arena_copy(reader->arena, der->ptr, der->len);
    long length = (long)der->len;
    if (!PEM_do_header(&cipher, plain, &length, give_passphrase, &passphrase)) {
        explain_refusal(reader);
        return false;
    }
    *der = (Str){(const char *)plain, (size_t)length};
    return true;
}

EVP_PKEY *pem_key_read(const KeyReader *reader, const PemBlock *block, Str der)
{
    if (str_is(block->label, "ENCRYPTED PRIVATE KEY"))
        return read_encrypted_pkcs8(reader, der);
    if (block->dek_info.len && !decrypt_traditional(reader, block->dek_info, &der))
        return NULL;

    /* Tools mislabel PKCS#1 and PKCS#8 as each other, so the content decides. */
    const unsigned char *at = bytes_of(der);
    EVP_PKEY *evp = d2i_AutoPrivateKey(NULL, &at, (long)der.len);
    if (!evp && block->dek_info.len)
        reader_wrong_passphrase(reader); /* one in 256 gets past the padding check */
    else if (!evp)
        reader_damaged(reader);
    return evp;
}
