/* tls_self_signed_cert and tls_locally_signed_cert. */
#include "providers/builtin/tls.h"

#include "keys/armor.h"
#include "keys/wire.h"

#include <inttypes.h>
#include <openssl/err.h>
#include <time.h>

enum {
    SECONDS_PER_HOUR = 3600,
    MAX_HOURS = 2562047, /* 292 years, the longest duration in Terraform */
    SERIAL_BITS = 128,
};

/* The first are the bits of KeyUsage, in order. The rest are `purposes`. */
static const char *const uses[] = {
    "digital_signature",
    "content_commitment",
    "key_encipherment",
    "data_encipherment",
    "key_agreement",
    "cert_signing",
    "crl_signing",
    "encipher_only",
    "decipher_only",

    "any_extended",
    "server_auth",
    "client_auth",
    "code_signing",
    "email_protection",
    "ipsec_end_system",
    "ipsec_tunnel",
    "ipsec_user",
    "timestamping",
    "ocsp_signing",
    "microsoft_server_gated_crypto",
    "netscape_server_gated_crypto",
    "microsoft_commercial_code_signing",
    "microsoft_kernel_code_signing",
    NULL,
};

static const char *const purposes[] = {
    "anyExtendedKeyUsage",
    "serverAuth",
    "clientAuth",
    "codeSigning",
    "emailProtection",
    "ipsecEndSystem",
    "ipsecTunnel",
    "ipsecUser",
    "timeStamping",
    "OCSPSigning",
    "msSGC",
    "nsSGC",
    "msCodeCom",
    "1.3.6.1.4.1.311.61.1.1",
};

enum {
    USAGE_BITS = 9
};

G_STATIC_ASSERT(G_N_ELEMENTS(uses) == USAGE_BITS + G_N_ELEMENTS(purposes) + 1);

/* What is to be signed, and by whom. */
typedef struct {
    TlsNames names;
    EVP_PKEY *subject_key;
    PrivateKey signer;
    X509 *authority; /* NULL when self-signed */
} Signing;

static bool add_extension(X509 *certificate, int nid, void *content, bool is_critical)
{
    return X509_add1_ext_i2d(certificate, nid, content, is_critical, X509V3_ADD_DEFAULT) == 1;
}

static bool add_uses(X509 *certificate, const Value *allowed)
{
    ASN1_BIT_STRING *usage = ASN1_BIT_STRING_new();
    EXTENDED_KEY_USAGE *extended = EXTENDED_KEY_USAGE_new();
    bool ok = usage && extended;
    for (uint32_t i = 0; ok && i < allowed->length; i++) {
        for (int use = 0; ok && uses[use]; use++) {
            if (value_is_null(allowed->items[i]) ||
                !str_is(value_text(allowed->items[i]), uses[use]))
                continue;
            ok = use < USAGE_BITS
                     ? ASN1_BIT_STRING_set_bit(usage, use, 1)
                     : sk_ASN1_OBJECT_push(extended, OBJ_txt2obj(purposes[use - USAGE_BITS], 0));
        }
    }
    if (ok && ASN1_STRING_length(usage) > 0)
        ok = add_extension(certificate, NID_key_usage, usage, true);
    if (ok && sk_ASN1_OBJECT_num(extended) > 0)
        ok = add_extension(certificate, NID_ext_key_usage, extended, false);
    ASN1_BIT_STRING_free(usage);
    EXTENDED_KEY_USAGE_free(extended);
    return ok;
}

static bool add_constraints(ResourceCall *call, X509 *certificate)
{
    const char *rule = "critical,CA:FALSE";
    if (arguments_bool(&call->arguments, "is_ca_certificate", false)) {
        int64_t depth = arguments_int(&call->arguments, "max_path_length", 0);
        rule = value_is_present(arguments_get(&call->arguments, "max_path_length")) && depth >= 0
                   ? str_printf(call->arena, "critical,CA:TRUE,pathlen:%" PRId64, depth).ptr
                   : "critical,CA:TRUE";
    }
    X509_EXTENSION *extension = X509V3_EXT_nconf_nid(NULL, NULL, NID_basic_constraints, rule);
    bool ok = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return ok;
}

static bool has_subject_key_id(const ResourceCall *call)
{
    return arguments_bool(&call->arguments, "is_ca_certificate", false) ||
           arguments_bool(&call->arguments, "set_subject_key_id", false);
}

static bool add_key_ids(ResourceCall *call, X509 *certificate, X509 *authority)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    ASN1_OCTET_STRING *own = ASN1_OCTET_STRING_new();
    bool ok = own && X509_pubkey_digest(certificate, EVP_sha1(), digest, &length) &&
              ASN1_OCTET_STRING_set(own, digest, (int)length);
    if (ok && has_subject_key_id(call))
        ok = add_extension(certificate, NID_subject_key_identifier, own, false);

    AUTHORITY_KEYID signer = {0};
    if (authority)
        signer.keyid = (ASN1_OCTET_STRING *)X509_get0_subject_key_id(authority);
    else if (arguments_bool(&call->arguments, "set_authority_key_id", false))
        signer.keyid = own;
    if (ok && signer.keyid)
        ok = add_extension(certificate, NID_authority_key_identifier, &signer, false);
    ASN1_OCTET_STRING_free(own);
    return ok;
}

static bool add_names(X509 *certificate, const Signing *signing)
{
    const X509_NAME *issuer =
        signing->authority ? X509_get_subject_name(signing->authority) : signing->names.subject;
    X509_EXTENSION *extension = tls_names_extension(&signing->names);
    bool ok = X509_set_subject_name(certificate, signing->names.subject) &&
              X509_set_issuer_name(certificate, issuer) &&
              (sk_GENERAL_NAME_num(signing->names.alternative_names) == 0 ||
               (extension && X509_add_ext(certificate, extension, -1)));
    X509_EXTENSION_free(extension);
    return ok;
}

static bool set_serial(ResourceCall *call, X509 *certificate)
{
    BIGNUM *serial = BN_new();
    bool ok = serial && BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ANY, BN_RAND_BOTTOM_ANY) &&
              BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate));
    char *decimal = ok ? BN_bn2dec(serial) : NULL;
    if (decimal)
        attribute_set_text(call, "id", str_copy(call->arena, str_of(decimal)));
    ok = decimal != NULL;
    OPENSSL_free(decimal);
    BN_free(serial);
    return ok;
}

static bool set_validity(ResourceCall *call, X509 *certificate)
{
    time_t start = time(NULL);
    time_t end =
        start + arguments_int(&call->arguments, "validity_period_hours", 0) * SECONDS_PER_HOUR;
    attribute_set_time(call, "validity_start_time", start);
    attribute_set_time(call, "validity_end_time", end);
    return ASN1_TIME_set(X509_getm_notBefore(certificate), start) &&
           ASN1_TIME_set(X509_getm_notAfter(certificate), end);
}

static const Value *sign(ResourceCall *call, const Signing *signing)
{
    if (arguments_bool(&call->arguments, "is_ca_certificate", false) &&
        X509_NAME_entry_count(signing->names.subject) == 0) {
        diag_detail(arguments_error(&call->arguments, "is_ca_certificate", call->diags),
                    "An authority needs a subject, such as a common_name.");
        return NULL;
    }

    X509 *certificate = X509_new();
    bool ok = certificate && X509_set_version(certificate, X509_VERSION_3) &&
              X509_set_pubkey(certificate, signing->subject_key) && set_serial(call, certificate) &&
              set_validity(call, certificate) &&
              add_uses(certificate, arguments_get(&call->arguments, "allowed_uses")) &&
              add_constraints(call, certificate) &&
              add_key_ids(call, certificate, signing->authority) &&
              add_names(certificate, signing) &&
              X509_sign(certificate, signing->signer.evp, tls_digest(&signing->signer)) > 0;
    unsigned char *der = NULL;
    int length = ok ? i2d_X509(certificate, &der) : 0;
    X509_free(certificate);
    if (length <= 0)
        return tls_fail(call, "make the certificate");

    attribute_set_text(call, "cert_pem",
                       pem_encode(call->arena, "CERTIFICATE", (Str){(char *)der, (size_t)length}));
    OPENSSL_free(der);
    if (!value_is_known(arguments_get(&call->arguments, "max_path_length")))
        attribute_set(call, "max_path_length", value_null(call->arena, &type_number));
    attribute_set(call, "ready_for_renewal", value_bool(false));
    return attribute_set_text(call, signing->authority ? "ca_key_algorithm" : "key_algorithm",
                              tls_algorithm(&signing->signer));
}

static const Value *create_self_signed(ResourceCall *call)
{
    Signing signing = {0};
    if (!tls_read_key(call, "private_key_pem", &signing.signer))
        return NULL;
    if (arguments_bool(&call->arguments, "set_authority_key_id", false) &&
        !has_subject_key_id(call)) {
        diag_detail(
            arguments_error(&call->arguments, "set_authority_key_id", call->diags),
            "It repeats the subject key identifier, so set_subject_key_id must be set too.");
        return NULL;
    }
    if (!tls_names_from_arguments(call, &signing.names))
        return tls_fail(call, "make the certificate");
    signing.subject_key = signing.signer.evp;
    return sign(call, &signing);
}

/* Decodes the first PEM block with that label in the argument `name`. The caller frees it. */
static void *read_pem(ResourceCall *call, const char *name, const char *label,
                      const ASN1_ITEM *item)
{
    PemBlock block;
    Str der;
    void *decoded = NULL;
    if (pem_find(arguments_text(&call->arguments, name), label, &block) &&
        pem_decode(call->arena, &block, &der, &(KeyError){0}))
        decoded = ASN1_item_d2i(NULL, &(const unsigned char *){bytes_of(der)}, (long)der.len, item);
    if (!decoded)
        diag_detail(arguments_error(&call->arguments, name, call->diags),
                    "It must be PEM text with a whole BEGIN %s block.", label);
    return decoded;
}

static bool check_authority(ResourceCall *call, const Signing *signing)
{
    if (!X509_check_private_key(signing->authority, signing->signer.evp)) {
        diag_detail(arguments_error(&call->arguments, "ca_private_key_pem", call->diags),
                    "It is not the key of ca_cert_pem.");
        return false;
    }
    if (!(X509_get_extension_flags(signing->authority) & EXFLAG_CA))
        diag_detail(diag_warning(call->diags, arguments_span(&call->arguments, "ca_cert_pem"),
                                 "The signer is not a certificate authority"),
                    "Clients will probably refuse what it signs.");
    return true;
}

static const Value *create_locally_signed(ResourceCall *call)
{
    const Value *result = NULL;
    Signing signing = {
        .authority = read_pem(call, "ca_cert_pem", "CERTIFICATE", ASN1_ITEM_rptr(X509)),
    };
    X509_REQ *request =
        read_pem(call, "cert_request_pem", "CERTIFICATE REQUEST", ASN1_ITEM_rptr(X509_REQ));
    if (signing.authority && request && tls_read_key(call, "ca_private_key_pem", &signing.signer) &&
        check_authority(call, &signing)) {
        signing.subject_key = X509_REQ_get0_pubkey(request);
        result = signing.subject_key && tls_names_from_request(call->arena, request, &signing.names)
                     ? sign(call, &signing)
                     : tls_fail(call, "read the request");
    }
    X509_REQ_free(request);
    X509_free(signing.authority);
    ERR_clear_error();
    return result;
}

/* Making ready_for_renewal unknown is what replaces a certificate whose time has come. */
static const Value *plan_certificate(ResourceCall *call)
{
    const char *end_text =
        str_copy(call->arena, arguments_text(&call->arguments, "validity_end_time")).ptr;
    GDateTime *end = g_date_time_new_from_iso8601(end_text, NULL);
    bool is_due = false;
    if (end && value_is_known(arguments_get(&call->arguments, "early_renewal_hours"))) {
        int64_t early =
            arguments_int(&call->arguments, "early_renewal_hours", 0) * SECONDS_PER_HOUR;
        is_due = g_date_time_to_unix(end) - early <= time(NULL);
    }
    if (end)
        g_date_time_unref(end);
    return attribute_set(call, "ready_for_renewal",
                         is_due ? value_unknown(call->arena, &type_bool) : value_bool(false));
}

static void check_certificate(Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_whole_number(arguments, "validity_period_hours", 0, MAX_HOURS, diags);
    check_whole_number(arguments, "early_renewal_hours", 0, MAX_HOURS, diags);
    check_whole_number(arguments, "max_path_length", -1, G_MAXINT, diags);
    const Value *allowed = arguments_get(arguments, "allowed_uses");
    for (uint32_t i = 0; value_is_present(allowed) && i < allowed->length; i++)
        check_choice(arguments, "allowed_uses", allowed->items[i], uses, diags);
    if (arguments->schema == &resource_tls_self_signed_cert.schema)
        tls_names_check(arena, arguments, diags);
}

// clang-format off
#define CERTIFICATE_FIELDS                                                                         \
    {"validity_period_hours", &type_number, FIXED_REQUIRED, "How long it is valid."},              \
    {"allowed_uses", &type_string_list, FIXED_REQUIRED,                                            \
     "Key usages and extended key usages, such as digital_signature and server_auth.",             \
     .choices = uses},                                                                             \
    {"early_renewal_hours", &type_number, FIELD_OPTIONAL,                                          \
     "An apply this close to its end, or later, replaces it.", "0"},                               \
    {"is_ca_certificate", &type_bool, FIXED_OPTIONAL,                                              \
     "Whether it may sign other certificates.", "false"},                                          \
    {"max_path_length", &type_number, FIXED_OPTIONAL | FIELD_COMPUTED,                             \
     "How many further authorities may stand below an authority; -1 for any number."},             \
    {"set_subject_key_id", &type_bool, FIXED_OPTIONAL,                                             \
     "Whether it has a subject key identifier, as an authority always does.", "false"},            \
    {"cert_pem", &type_string, FIELD_COMPUTED, "The certificate, as PEM."},                        \
    {"validity_start_time", &type_string, FIELD_COMPUTED, "When it was made, in RFC 3339."},       \
    {"validity_end_time", &type_string, FIELD_COMPUTED, "When it expires, in RFC 3339."},          \
    {"ready_for_renewal", &type_bool, FIELD_COMPUTED | FIELD_REPLACES,                             \
     "False, but unknown in a plan that renews it."},                                              \
    {"id", &type_string, FIELD_COMPUTED, "Its serial number."}
// clang-format on

static const Field self_signed_fields[] = {
    {"private_key_pem", &type_string, FIXED_REQUIRED | FIELD_SENSITIVE,
     "The key to certify, which also signs."},
    TLS_NAME_FIELDS,
    {"set_authority_key_id", &type_bool, FIXED_OPTIONAL,
     "Whether it has an authority key identifier.", "false"},
    CERTIFICATE_FIELDS,
    {"key_algorithm", &type_string, FIELD_COMPUTED, "RSA, ECDSA or ED25519."},
    {0},
};

static const Field locally_signed_fields[] = {
    {"cert_request_pem", &type_string, FIXED_REQUIRED, "The request, which gives key and names."},
    {"ca_cert_pem", &type_string, FIXED_REQUIRED, "The authority's certificate."},
    {"ca_private_key_pem", &type_string, FIXED_REQUIRED | FIELD_SENSITIVE, "The authority's key."},
    CERTIFICATE_FIELDS,
    {"ca_key_algorithm", &type_string, FIELD_COMPUTED, "RSA, ECDSA or ED25519."},
    {0},
};

static const BuiltinActions tls_self_signed_cert_actions = {
    .plan = plan_certificate,
    .create = create_self_signed,
};

const ResourceType resource_tls_self_signed_cert = {
    .schema = {"tls_self_signed_cert", "An X.509 certificate signed with its own key.",
               self_signed_fields, check_certificate},
    .source = HASHICORP_SOURCE("tls"),
    .derived_results = NAME_LIST("cert_pem"),
    .derived_from = NAME_LIST("subject", "dns_names", "ip_addresses", "uris"),
    .provider = &builtin_provider,
    .implementation = &tls_self_signed_cert_actions,
};

static const BuiltinActions tls_locally_signed_cert_actions = {
    .plan = plan_certificate,
    .create = create_locally_signed,
};

const ResourceType resource_tls_locally_signed_cert = {
    .schema = {"tls_locally_signed_cert",
               "An X.509 certificate signed by an authority of your own.", locally_signed_fields,
               check_certificate},
    .source = HASHICORP_SOURCE("tls"),
    .derived_results = NAME_LIST("cert_pem"),
    .derived_from = NAME_LIST("cert_request_pem"),
    .provider = &builtin_provider,
    .implementation = &tls_locally_signed_cert_actions,
};
