/* tls_private_key, and the tls_public_key data source. */
#include "providers/builtin/tls.h"

#include "keys/armor.h"

#include <openssl/err.h>
#include <poll.h>

/* OpenSSL makes nothing larger, and Terraform nothing smaller. */
enum {
    MIN_RSA_BITS = 1024,
    MAX_RSA_BITS = 16384,
};

bool tls_read_key(ResourceCall *call, const char *name, PrivateKey *key)
{
    KeyError error;
    if (private_key_read(call->arena, arguments_text(&call->arguments, name), STR(""), key, &error))
        return true;
    Diag *diag = arguments_error(&call->arguments, name, call->diags);
    diag_detail(diag, "The key cannot be used: %s.", error.message);
    if (error.fault == KEY_IS_PATH)
        diag_hint(diag, "Read the file with file().");
    return false;
}

Str tls_algorithm(const PrivateKey *key)
{
    if (private_key_is_rsa(key))
        return STR("RSA");
    return EVP_PKEY_is_a(key->evp, "EC") ? STR("ECDSA") : STR("ED25519");
}

Str tls_id(Arena *arena, Str der)
{
    /* The provider trims the bytes as if they were text. */
    der = str_trim(der);
    char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)der.ptr, der.len);
    Str id = str_copy(arena, str_of(sum));
    g_free(sum);
    return id;
}

const Value *tls_fail(ResourceCall *call, const char *action)
{
    const char *reason = ERR_reason_error_string(ERR_get_error());
    Diag *diag = diag_error(call->diags, call->arguments.span, "Cannot %s", action);
    if (reason)
        diag_detail(diag, "OpenSSL says: %s.", reason);
    ERR_clear_error();
    return NULL;
}

const EVP_MD *tls_digest(const PrivateKey *key)
{
    if (EVP_PKEY_is_a(key->evp, "ED25519"))
        return NULL;
    int curve_bits = private_key_is_rsa(key) ? 0 : EVP_PKEY_get_bits(key->evp);
    if (curve_bits > 384)
        return EVP_sha512();
    return curve_bits > 256 ? EVP_sha384() : EVP_sha256();
}

/* A key that SSH has no name for, such as one on P-224, has empty SSH forms. */
static const Value *set_public_forms(ResourceCall *call, const PrivateKey *key)
{
    Arena *arena = call->arena;
    Str line = STR("");
    Str md5 = STR("");
    Str sha256 = STR("");
    if (key->public_key.blob.len) {
        line = str_printf(arena, "%s\n", public_key_text(arena, &key->public_key).ptr);
        md5 = public_key_fingerprint_md5(arena, &key->public_key);
        sha256 = public_key_fingerprint(arena, &key->public_key);
    }
    attribute_set_text(call, "public_key_openssh", line);
    attribute_set_text(call, "public_key_fingerprint_md5", md5);
    attribute_set_text(call, "public_key_fingerprint_sha256", sha256);

    Str der = private_key_public_der(arena, key);
    attribute_set_text(call, "public_key_pem", pem_encode(arena, "PUBLIC KEY", der));
    return attribute_set_text(call, "id", tls_id(arena, der));
}

static const char *const algorithms[] = {"RSA", "ECDSA", "ED25519", NULL};
static const char *const curves[] = {"P224", "P256", "P384", "P521", NULL};

static void check_private_key(Arena *arena, const Arguments *arguments, Diags *diags)
{
    (void)arena;
    const Value *algorithm = arguments_get(arguments, "algorithm");
    check_choice(arguments, "algorithm", algorithm, algorithms, diags);
    check_choice(arguments, "ecdsa_curve", arguments_get(arguments, "ecdsa_curve"), curves, diags);
    if (value_is_present(algorithm) && str_is(value_text(algorithm), "RSA"))
        check_whole_number(arguments, "rsa_bits", MIN_RSA_BITS, MAX_RSA_BITS, diags);
}

/* A large RSA key takes minutes, so OpenSSL is told to give up on an interrupt. */
static int keep_generating(EVP_PKEY_CTX *context)
{
    const ResourceCall *call = EVP_PKEY_CTX_get_app_data(context);
    return poll(&(struct pollfd){call->cancel_fd, POLLIN}, 1, 0) <= 0;
}

static EVP_PKEY *generate_rsa(ResourceCall *call)
{
    EVP_PKEY *evp = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    if (context && EVP_PKEY_keygen_init(context) > 0 &&
        EVP_PKEY_CTX_set_rsa_keygen_bits(context,
                                         (int)arguments_int(&call->arguments, "rsa_bits", 0)) > 0) {
        EVP_PKEY_CTX_set_app_data(context, call);
        EVP_PKEY_CTX_set_cb(context, keep_generating);
        EVP_PKEY_generate(context, &evp);
    }
    EVP_PKEY_CTX_free(context);
    return evp;
}

static EVP_PKEY *generate(ResourceCall *call)
{
    Str algorithm = arguments_text(&call->arguments, "algorithm");
    if (str_is(algorithm, "RSA"))
        return generate_rsa(call);
    if (str_is(algorithm, "ED25519"))
        return EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    Str bits = str_from(arguments_text(&call->arguments, "ecdsa_curve"), 1);
    return EVP_PKEY_Q_keygen(NULL, NULL, "EC",
                             str_printf(call->arena, "P-%.*s", STR_ARG(bits)).ptr);
}

static const Value *create_private_key(ResourceCall *call)
{
    EVP_PKEY *evp = generate(call);
    if (!evp)
        return tls_fail(call, "finish generating the key");
    PrivateKey key = private_key_adopt(call->arena, evp);
    attribute_set_text(call, "private_key_pem", private_key_pem(call->arena, &key));
    attribute_set_text(call, "private_key_pem_pkcs8", private_key_pkcs8(call->arena, &key));
    attribute_set_text(call, "private_key_openssh", private_key_openssh(call->arena, &key));
    return set_public_forms(call, &key);
}

static void check_public_key(Arena *arena, const Arguments *arguments, Diags *diags)
{
    (void)arena;
    static const char *const forms[] = {"private_key_pem", "private_key_openssh", NULL};
    check_exactly_one(arguments, forms, diags);
}

static const Value *read_public_key(ResourceCall *call)
{
    bool is_pem = !value_is_null(arguments_get(&call->arguments, "private_key_pem"));
    PrivateKey key;
    if (!tls_read_key(call, is_pem ? "private_key_pem" : "private_key_openssh", &key))
        return NULL;
    attribute_set_text(call, "algorithm", tls_algorithm(&key));
    return set_public_forms(call, &key);
}

// clang-format off
#define PUBLIC_FIELDS                                                                              \
    {"public_key_pem", &type_string, FIELD_COMPUTED, "The public key, as PEM."},                   \
    {"public_key_openssh", &type_string, FIELD_COMPUTED,                                           \
     "The public key as a line of authorized_keys, with its newline. Empty for P224."},            \
    {"public_key_fingerprint_md5", &type_string, FIELD_COMPUTED,                                   \
     "The SSH fingerprint, as aa:bb:cc. Empty for P224."},                                         \
    {"public_key_fingerprint_sha256", &type_string, FIELD_COMPUTED,                                \
     "The SSH fingerprint, as ssh-keygen -l shows it. Empty for P224."},                           \
    {"id", &type_string, FIELD_COMPUTED, "The public key's SHA-1."}
// clang-format on

static const Field private_key_fields[] = {
    {"algorithm", &type_string, FIXED_REQUIRED, "RSA, ECDSA or ED25519.", .choices = algorithms},
    {"rsa_bits", &type_number, FIXED_OPTIONAL, "The size of an RSA key.", "2048"},
    {"ecdsa_curve", &type_string, FIXED_OPTIONAL, "P224, P256, P384 or P521. SSH cannot use P224.",
     "P224", .choices = curves},
    {"private_key_pem", &type_string, FIELD_COMPUTED | FIELD_SENSITIVE,
     "The key as PEM: PKCS#1 for RSA, SEC 1 for ECDSA, PKCS#8 for ED25519."},
    {"private_key_pem_pkcs8", &type_string, FIELD_COMPUTED | FIELD_SENSITIVE, "The key as PKCS#8."},
    {"private_key_openssh", &type_string, FIELD_COMPUTED | FIELD_SENSITIVE,
     "The key in OpenSSH's format. Empty for P224."},
    PUBLIC_FIELDS,
    {0},
};

static const Field public_key_fields[] = {
    {"private_key_pem", &type_string, FIELD_OPTIONAL | FIELD_SENSITIVE, "The private key, as PEM."},
    {"private_key_openssh", &type_string, FIELD_OPTIONAL | FIELD_SENSITIVE,
     "The private key, in OpenSSH's format."},
    {"algorithm", &type_string, FIELD_COMPUTED, "RSA, ECDSA or ED25519."},
    PUBLIC_FIELDS,
    {0},
};

static const BuiltinActions tls_private_key_actions = {
    .is_slow = true,
    .create = create_private_key,
};

const ResourceType resource_tls_private_key = {
    .schema = {"tls_private_key", "A new private key, which is kept unencrypted in the state.",
               private_key_fields, check_private_key},
    .source = HASHICORP_SOURCE("tls"),
    .schema_version = 1,
    .provider = &builtin_provider,
    .implementation = &tls_private_key_actions,
};

const ResourceType data_tls_public_key = {
    .schema = {"tls_public_key", "The public half of a private key.", public_key_fields,
               check_public_key},
    .source = HASHICORP_SOURCE("tls"),
    .provider = &builtin_provider,
    .implementation = &(const BuiltinActions){.create = read_public_key},
};
