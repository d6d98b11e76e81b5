/* tls_cert_request. */
#include "providers/builtin/tls.h"

#include "keys/armor.h"

static bool add_alternative_names(X509_REQ *request, const TlsNames *names)
{
    if (sk_GENERAL_NAME_num(names->alternative_names) == 0)
        return true;
    X509_EXTENSION *extension = tls_names_extension(names);
    STACK_OF(X509_EXTENSION) *extensions = NULL;
    bool ok = extension && X509v3_add_ext(&extensions, extension, -1) &&
              X509_REQ_add_extensions(request, extensions);
    sk_X509_EXTENSION_pop_free(extensions, X509_EXTENSION_free);
    X509_EXTENSION_free(extension);
    return ok;
}

static const Value *create_request(ResourceCall *call)
{
    PrivateKey key;
    if (!tls_read_key(call, "private_key_pem", &key))
        return NULL;

    TlsNames names;
    X509_REQ *request = X509_REQ_new();
    bool ok = request && tls_names_from_arguments(call, &names) &&
              X509_REQ_set_subject_name(request, names.subject) &&
              X509_REQ_set_pubkey(request, key.evp) && add_alternative_names(request, &names) &&
              X509_REQ_sign(request, key.evp, tls_digest(&key)) > 0;
    unsigned char *bytes = NULL;
    int length = ok ? i2d_X509_REQ(request, &bytes) : 0;
    X509_REQ_free(request);
    if (length <= 0)
        return tls_fail(call, "make the request");

    Str der = {(const char *)bytes, (size_t)length};
    attribute_set_text(call, "cert_request_pem",
                       pem_encode(call->arena, "CERTIFICATE REQUEST", der));
    attribute_set_text(call, "id", tls_id(call->arena, der));
    OPENSSL_free(bytes);
    return attribute_set_text(call, "key_algorithm", tls_algorithm(&key));
}

static const Field request_fields[] = {
    {"private_key_pem", &type_string, FIXED_REQUIRED | FIELD_SENSITIVE, "The key to certify."},
    TLS_NAME_FIELDS,
    {"cert_request_pem", &type_string, FIELD_COMPUTED, "The request, as PEM."},
    {"key_algorithm", &type_string, FIELD_COMPUTED, "RSA, ECDSA or ED25519."},
    {"id", &type_string, FIELD_COMPUTED, "The request's SHA-1."},
    {0},
};

const ResourceType resource_tls_cert_request = {
    .schema = {"tls_cert_request", "A request for an X.509 certificate.", request_fields,
               tls_names_check},
    .source = HASHICORP_SOURCE("tls"),
    .derived_results = NAME_LIST("cert_request_pem"),
    .derived_from = NAME_LIST("subject", "dns_names", "ip_addresses", "uris"),
    .provider = &builtin_provider,
    .implementation = &(const BuiltinActions){.create = create_request},
};
