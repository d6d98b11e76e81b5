/* The names in a certificate or a request. */
#include "providers/builtin/tls.h"

#include "base/unicode.h"
#include "keys/wire.h"

#include <arpa/inet.h>

/* In the order that they take in a name. */
static const Field subject_fields[] = {
    {"country", &type_string, FIXED_OPTIONAL, "C."},
    {"province", &type_string, FIXED_OPTIONAL, "ST."},
    {"locality", &type_string, FIXED_OPTIONAL, "L."},
    {"street_address", &type_string_list, FIXED_OPTIONAL, "STREET, a line to an item."},
    {"postal_code", &type_string, FIXED_OPTIONAL, "postalCode."},
    {"organization", &type_string, FIXED_OPTIONAL, "O."},
    {"organizational_unit", &type_string, FIXED_OPTIONAL, "OU."},
    {"common_name", &type_string, FIXED_OPTIONAL, "CN."},
    {"serial_number", &type_string, FIXED_OPTIONAL, "serialNumber."},
    {"email_address", &type_string, FIXED_OPTIONAL, "emailAddress."},
    {0},
};

static const int subject_nids[] = {
    NID_countryName,  NID_stateOrProvinceName, NID_localityName,           NID_streetAddress,
    NID_postalCode,   NID_organizationName,    NID_organizationalUnitName, NID_commonName,
    NID_serialNumber, NID_pkcs9_emailAddress,
};

G_STATIC_ASSERT(G_N_ELEMENTS(subject_nids) + 1 == G_N_ELEMENTS(subject_fields));

const Schema tls_subject_schema = {"subject", "A distinguished name.", subject_fields};

static const struct {
    const char *argument;
    int type;
    const char *rule;
} name_lists[] = {
    {"dns_names", GEN_DNS, "a host name in ASCII; write an international one in Punycode"},
    {"ip_addresses", GEN_IPADD, "an IPv4 or IPv6 address"},
    {"uris", GEN_URI, "a URI in ASCII"},
};

/* The bytes that stand for `item` in a certificate. False if it cannot be of this type. */
static bool encode_name(Arena *arena, int type, const Value *item, Str *bytes)
{
    if (value_is_null(item))
        return false;
    *bytes = value_text(item);
    if (str_has_nul(*bytes) || !unicode_is_ascii(*bytes))
        return false;
    if (type != GEN_IPADD)
        return type == GEN_DNS || bytes->len > 0;

    const char *text = str_copy(arena, *bytes).ptr;
    char *address = arena_alloc(arena, sizeof(struct in6_addr), 1);
    bool is_version_6 = strchr(text, ':') != NULL;
    *bytes = (Str){address, is_version_6 ? sizeof(struct in6_addr) : sizeof(struct in_addr)};
    return inet_pton(is_version_6 ? AF_INET6 : AF_INET, text, address) == 1;
}

void tls_names_check(Arena *arena, const Arguments *arguments, Diags *diags)
{
    for (size_t list = 0; list < G_N_ELEMENTS(name_lists); list++) {
        const Value *names = arguments_get(arguments, name_lists[list].argument);
        Str bytes;
        for (uint32_t i = 0; value_is_present(names) && i < names->length; i++)
            if (value_is_known(names->items[i]) &&
                !encode_name(arena, name_lists[list].type, names->items[i], &bytes))
                diag_detail(arguments_error(arguments, name_lists[list].argument, diags),
                            "The item at index %u must be %s.", i, name_lists[list].rule);
    }
}

static void free_names(void *data)
{
    TlsNames *names = data;
    X509_NAME_free(names->subject);
    GENERAL_NAMES_free(names->alternative_names);
}

static bool keep_names(Arena *arena, const TlsNames *names)
{
    arena_defer(arena, free_names, arena_copy(arena, names, sizeof *names));
    return names->subject && names->alternative_names;
}

/* Naming the ASN.1 type also avoids OpenSSL's length limits, which Terraform does not have. */
static int string_type(int nid, Str text)
{
    if (nid == NID_pkcs9_emailAddress)
        return V_ASN1_IA5STRING;
    bool is_printable = !str_has_nul(text) && ASN1_PRINTABLE_type(bytes_of(text), (int)text.len) ==
                                                  V_ASN1_PRINTABLESTRING;
    return is_printable ? V_ASN1_PRINTABLESTRING : V_ASN1_UTF8STRING;
}

/* The items of a list share one place in the name. */
static bool add_subject_part(X509_NAME *subject, int nid, const Value *part)
{
    if (!value_is_present(part))
        return true;
    bool is_list = part->type->kind == TYPE_LIST;
    bool is_first = true;
    for (uint32_t i = 0; i < (is_list ? part->length : 1); i++) {
        const Value *item = is_list ? part->items[i] : part;
        if (value_is_null(item) || item->length == 0)
            continue;
        Str text = value_text(item);
        if (!X509_NAME_add_entry_by_NID(subject, nid, string_type(nid, text), bytes_of(text),
                                        (int)text.len, -1, is_first ? 0 : -1))
            return false;
        is_first = false;
    }
    return true;
}

static bool add_alternative_name(GENERAL_NAMES *names, int type, Str bytes)
{
    GENERAL_NAME *name = GENERAL_NAME_new();
    ASN1_STRING *content =
        ASN1_STRING_type_new(type == GEN_IPADD ? V_ASN1_OCTET_STRING : V_ASN1_IA5STRING);
    if (name && content && ASN1_STRING_set(content, bytes.ptr, (int)bytes.len) &&
        sk_GENERAL_NAME_push(names, name)) {
        GENERAL_NAME_set0_value(name, type, content);
        return true;
    }
    ASN1_STRING_free(content);
    GENERAL_NAME_free(name);
    return false;
}

bool tls_names_from_arguments(ResourceCall *call, TlsNames *names)
{
    *names = (TlsNames){X509_NAME_new(), GENERAL_NAMES_new()};
    bool ok = keep_names(call->arena, names);

    const Value *subjects = arguments_get(&call->arguments, "subject");
    if (value_is_present(subjects) && subjects->length > 0)
        for (size_t i = 0; ok && i < G_N_ELEMENTS(subject_nids); i++)
            ok = add_subject_part(names->subject, subject_nids[i],
                                  value_get(subjects->items[0], str_of(subject_fields[i].name)));

    for (size_t list = 0; list < G_N_ELEMENTS(name_lists); list++) {
        const Value *items = arguments_get(&call->arguments, name_lists[list].argument);
        int type = name_lists[list].type;
        Str bytes;
        for (uint32_t i = 0; ok && value_is_present(items) && i < items->length; i++)
            ok = encode_name(call->arena, type, items->items[i], &bytes) &&
                 add_alternative_name(names->alternative_names, type, bytes);
    }
    return ok;
}

bool tls_names_from_request(Arena *arena, X509_REQ *request, TlsNames *names)
{
    STACK_OF(X509_EXTENSION) *extensions = X509_REQ_get_extensions(request);
    GENERAL_NAMES *asked = X509V3_get_d2i(extensions, NID_subject_alt_name, NULL, NULL);
    sk_X509_EXTENSION_pop_free(extensions, X509_EXTENSION_free);

    for (int i = sk_GENERAL_NAME_num(asked) - 1; i >= 0; i--) {
        int type = sk_GENERAL_NAME_value(asked, i)->type;
        if (type != GEN_DNS && type != GEN_IPADD && type != GEN_URI)
            GENERAL_NAME_free(sk_GENERAL_NAME_delete(asked, i));
    }
    *names = (TlsNames){X509_NAME_dup(X509_REQ_get_subject_name(request)),
                        asked ? asked : GENERAL_NAMES_new()};
    return keep_names(arena, names);
}

X509_EXTENSION *tls_names_extension(const TlsNames *names)
{
    if (sk_GENERAL_NAME_num(names->alternative_names) == 0)
        return NULL;
    /* RFC 5280, 4.2.1.6: critical when they are the only names. */
    return X509V3_EXT_i2d(NID_subject_alt_name, X509_NAME_entry_count(names->subject) == 0,
                          names->alternative_names);
}
