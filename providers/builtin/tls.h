/* What the tls_ types share. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_TLS_H
#define HCLRUN_PROVIDERS_BUILTIN_TLS_H

#include "keys/private_key.h"
#include "providers/builtin/types.h"

#include <openssl/x509v3.h>

/* Reads the private key that the argument `name` holds. Reports and returns false on failure. */
bool tls_read_key(ResourceCall *call, const char *name, PrivateKey *key);

/* "RSA", "ECDSA" or "ED25519". */
Str tls_algorithm(const PrivateKey *key);

/* The provider's id for some DER bytes. */
Str tls_id(Arena *arena, Str der);

/* Reports OpenSSL's own reason for failing to `action`, and returns NULL. */
const Value *tls_fail(ResourceCall *call, const char *action);

/* The digest that `key` signs with; NULL for Ed25519, which has its own. */
const EVP_MD *tls_digest(const PrivateKey *key);

/* Whom a certificate or a request is for. Both are freed with the call's arena. */
typedef struct {
    X509_NAME *subject;
    GENERAL_NAMES *alternative_names;
} TlsNames;

/* From the subject block, dns_names, ip_addresses and uris. */
bool tls_names_from_arguments(ResourceCall *call, TlsNames *names);
void tls_names_check(Arena *arena, const Arguments *arguments, Diags *diags);

/* Only DNS names, IP addresses and URIs are taken over, whatever else is asked for. */
bool tls_names_from_request(Arena *arena, X509_REQ *request, TlsNames *names);

/* NULL if there are no alternative names. The caller frees it. */
X509_EXTENSION *tls_names_extension(const TlsNames *names);

extern const Schema tls_subject_schema;

// clang-format off
#define TLS_NAME_FIELDS                                                                            \
    {"subject", NULL, FIXED_OPTIONAL | FIELD_SINGLE, "The distinguished name.",                    \
     .block = &tls_subject_schema},                                                                \
    {"dns_names", &type_string_list, FIXED_OPTIONAL, "The host names that it is for."},            \
    {"ip_addresses", &type_string_list, FIXED_OPTIONAL, "The IP addresses that it is for."},       \
    {"uris", &type_string_list, FIXED_OPTIONAL, "The URIs that it is for."}
// clang-format on

#endif
