/* The provider registry protocol. A registry names a release's zip, a SHA256SUMS file that lists
 * it, that file's signature, and the keys that may have made it. */
#include "install/providers/origin.h"
#include "install/transfer/openpgp.h"

enum {
    SHA256_DIGITS = 64,
    MAX_LISTED_PACKAGES = 1000, /* a release has a dozen or two */
};

static const char *ask(Installer *installer, const Offer *offer, const char *path,
                       HttpAnswer *answer, const Json **json)
{
    const ProviderSource *source = &offer->source;
    const char *base;
    *json = NULL;
    const char *problem = installer_discover(installer, source->host, "providers.v1", &base);
    if (problem)
        return problem;
    Str url = str_printf(installer->arena, "%s%s/%s/%s", base, source->namespace.ptr,
                         source->type.ptr, path);
    return installer_ask_json(installer, source->host, url.ptr, answer, json);
}

static const char *list(Installer *installer, const Offer *asked, Offers *offers)
{
    const Json *listing;
    const char *problem = ask(installer, asked, "versions", &(HttpAnswer){0}, &listing);
    const Json *versions = json_get_as(listing, "versions", JSON_ARRAY);
    for (size_t i = 0; versions && i < versions->count; i++)
        offers_add(installer->arena, offers, asked, json_get_text(versions->items[i], "version"));

    const Json *warnings = json_get_as(listing, "warnings", JSON_ARRAY);
    for (size_t i = 0; warnings && i < warnings->count; i++)
        diag_warning(installer->diags, NO_SPAN, "The registry says of %s: %.*s",
                     provider_source_text(installer->arena, &asked->source).ptr,
                     STR_ARG(warnings->items[i]->text));
    return problem;
}

static bool speaks_our_protocols(const Json *release)
{
    const Json *protocols = json_get_as(release, "protocols", JSON_ARRAY);
    for (size_t i = 0; protocols && i < protocols->count; i++) {
        Str rest = protocols->items[i]->text, major;
        if (str_next(&rest, '.', &major) && (str_is(major, "5") || str_is(major, "6")))
            return true;
    }
    return !protocols || protocols->count == 0;
}

/* As a lock file has it. Empty unless `digits` are a SHA-256. */
static Str zip_checksum(Arena *arena, Str digits)
{
    for (size_t i = 0; i < digits.len; i++) {
        if (!g_ascii_isxdigit(digits.ptr[i]))
            return STR("");
    }
    if (digits.len != SHA256_DIGITS)
        return STR("");
    g_autofree char *lower = g_ascii_strdown(digits.ptr, SHA256_DIGITS);
    return str_printf(arena, "zh:%s", lower);
}

/* Takes the checksums of all platforms, and checks that ours is the one of its file's name. */
static const char *read_sums(Arena *arena, Str sums, Str file_name, Package *package)
{
    bool is_listed = false;
    for (Str line, digits; str_next(&sums, '\n', &line);) {
        Str checksum = str_next(&line, ' ', &digits) ? zip_checksum(arena, digits) : STR("");
        if (!checksum.len)
            continue;
        if (package->vouched.count == MAX_LISTED_PACKAGES)
            return "The list of checksums has more than the limit of 1,000 packages.";
        checksums_add(arena, &package->vouched, checksum);
        /* sha256sum marks a binary file with a star. */
        Str name = str_trim(line);
        name = str_from(name, str_starts_with(name, STR("*")));
        is_listed |= str_equal(name, file_name) && checksums_have(&package->expected, checksum);
    }
    if (is_listed)
        return NULL;
    return str_printf(
               arena,
               "The signed list of checksums lacks the checksum that the registry gives for %.*s.",
               STR_ARG(file_name))
        .ptr;
}

static const char *fetch(Installer *installer, const char *base, const Json *release,
                         const char *member, Str *content)
{
    HttpRequest request = {url_resolve(installer->arena, base, json_get_text(release, member))};
    if (!request.url)
        return str_printf(installer->arena, "The registry gives no valid %s.", member).ptr;
    HttpAnswer answer;
    const char *problem = http_get(installer->http, &request, &answer);
    *content = answer.body;
    return problem;
}

static const char *check_signature(Installer *installer, const Offer *offer, const Staging *staging,
                                   const char *base, const Json *release, Package *package)
{
    Arena *arena = installer->arena;
    SignedDocument sums = {0};
    Str *keys = NULL, key_id;
    const Json *listed =
        json_get_as(json_get(release, "signing_keys"), "gpg_public_keys", JSON_ARRAY);
    for (size_t i = 0; listed && i < listed->count; i++)
        ARENA_APPEND(arena, keys, sums.key_count, json_get_text(listed->items[i], "ascii_armor"));
    sums.keys = keys;

    const char *problem = fetch(installer, base, release, "shasums_url", &sums.document);
    if (!problem)
        problem = read_sums(arena, sums.document, json_get_text(release, "filename"), package);
    if (problem)
        return problem;

    /* OpenTofu's registry lacks many authors' keys, and OpenTofu installs their providers. */
    if (!keys && str_is(offer->source.host, OPENTOFU_REGISTRY)) {
        package->trust = "unsigned: the registry has its checksum, but no key of its author";
        return NULL;
    }
    if (!keys)
        return "The registry lists no key to check its signature with.";
    problem = fetch(installer, base, release, "shasums_signature_url", &sums.signature);
    if (!problem && !(problem = openpgp_verify(staging, &sums, &key_id)))
        package->trust = str_printf(arena, "signed by the key %s", key_id.ptr).ptr;
    return problem;
}

static const char *locate(Installer *installer, const Offer *offer, const Staging *staging,
                          Package *package)
{
    Arena *arena = installer->arena;
    Str path = str_printf(arena, "%s/download/%s/%s", offer->version.ptr, PROVIDER_SYSTEM,
                          PROVIDER_PROCESSOR);
    HttpAnswer answer;
    const Json *release;
    const char *problem = ask(installer, offer, path.ptr, &answer, &release);
    if (!release)
        return problem;
    if (!speaks_our_protocols(release))
        return str_printf(arena, "Version %s speaks neither protocol 5 nor 6.", offer->version.ptr)
            .ptr;
    if (!str_is(json_get_text(release, "os"), PROVIDER_SYSTEM) ||
        !str_is(json_get_text(release, "arch"), PROVIDER_PROCESSOR))
        return "The registry answered with another platform's package.";

    Str checksum = zip_checksum(arena, json_get_text(release, "shasum"));
    package->url = url_resolve(arena, answer.url, json_get_text(release, "download_url"));
    if (!package->url || !checksum.len)
        return "The registry gives no valid URL and checksum for the package.";
    checksums_add(arena, &package->expected, checksum);
    return check_signature(installer, offer, staging, answer.url, release, package);
}

const Origin provider_registry = {.list = list, .locate = locate};
