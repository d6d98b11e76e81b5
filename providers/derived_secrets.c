#include "providers/derived_secrets.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A checksum would let a reader test guesses. */
#define CHECKSUMS                                                                                  \
    NAMES("id", "content_md5", "content_sha1", "content_sha256", "content_sha512",                 \
          "content_base64sha256", "content_base64sha512")

#define CERTIFIED NAMES("subject", "dns_names", "ip_addresses", "uris")

typedef struct {
    const char *type;
    const char *const *arguments;
    const char *const *results;
} Echo;

static const Echo echoes[] = {
    {"terraform_data", NAMES("input"), NAMES("output")},
    {"random_pet", NAMES("prefix", "separator"), NAMES("id")},
    {"random_id", NAMES("prefix"), NAMES("b64_std", "b64_url", "hex", "dec")},
    {"random_integer", NAMES("min", "max", "seed"), NAMES("id", "result")},
    {"random_string", NAMES("override_special"), NAMES("id", "result")},
    {"local_file", NAMES("content", "content_base64", "sensitive_content"), CHECKSUMS},
    {"local_sensitive_file", NAMES("content", "content_base64"), CHECKSUMS},
    {"tls_cert_request", CERTIFIED, NAMES("cert_request_pem")},
    {"tls_self_signed_cert", CERTIFIED, NAMES("cert_pem")},
    {"tls_locally_signed_cert", NAMES("cert_request_pem"), NAMES("cert_pem")},
    {"external", NAMES("program", "query"), NAMES("result")},
    {"terraform_remote_state", NAMES("defaults"), NAMES("outputs")},
};

static bool holds_secret(const Value *object, const char *const *names)
{
    for (; *names; names++) {
        const Value *argument = value_get(object, str_of(*names));
        if (argument && !value_is_null(argument) && value_has_sensitive(argument))
            return true;
    }
    return false;
}

/* NULL if there are none. */
static const char *const *secret_results(Str type, const Value *object)
{
    for (size_t i = 0; object && i < G_N_ELEMENTS(echoes); i++) {
        if (str_is(type, echoes[i].type) && holds_secret(object, echoes[i].arguments))
            return echoes[i].results;
    }
    return NULL;
}

bool derived_is_secret(Str type, const Value *object, const char *result)
{
    const char *const *results = secret_results(type, object);
    return results && g_strv_contains(results, result);
}

const Value *derived_secrets_mark(Arena *arena, Str type, const Value *object)
{
    for (const char *const *name = secret_results(type, object); name && *name; name++) {
        const Value *result = value_get(object, str_of(*name));
        if (result && value_is_present(result))
            object = value_with(arena, object, str_of(*name), value_mark(arena, result));
    }
    return object;
}
