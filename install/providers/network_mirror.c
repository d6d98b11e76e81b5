/* The provider network mirror protocol: index.json and VERSION.json, below HOST/NAMESPACE/TYPE/. */
#include "install/providers/origin.h"

/* The mirror's own, whose token it gets. */
static Str host_of(Arena *arena, const char *url)
{
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *name = g_ascii_strdown(g_uri_get_host(parts), -1);
    int port = g_uri_get_port(parts);
    return port < 0 ? str_copy(arena, str_of(name)) : str_printf(arena, "%s:%d", name, port);
}

static const char *ask(Installer *installer, const Offer *offer, const char *name,
                       HttpAnswer *answer, const Json **json)
{
    Arena *arena = installer->arena;
    const char *base = offer->method->location;
    Str url = str_printf(arena, "%s%s/%s.json", base,
                         provider_source_text(arena, &offer->source).ptr, name);
    return installer_ask_json(installer, host_of(arena, base), url.ptr, answer, json);
}

static const char *list(Installer *installer, const Offer *asked, Offers *offers)
{
    const Json *index;
    const char *problem = ask(installer, asked, "index", &(HttpAnswer){0}, &index);
    const Json *versions = json_get_as(index, "versions", JSON_OBJECT);
    for (size_t i = 0; versions && i < versions->count; i++)
        offers_add(installer->arena, offers, asked, versions->items[i]->key->text);
    return problem;
}

static const char *locate(Installer *installer, const Offer *offer, const Staging *staging,
                          Package *package)
{
    (void)staging;
    Arena *arena = installer->arena;
    HttpAnswer answer;
    const Json *release;
    const char *problem = ask(installer, offer, offer->version.ptr, &answer, &release);
    const Json *archive = json_get(json_get(release, "archives"), PROVIDER_PLATFORM);
    if (!archive)
        return problem;

    const Json *hashes = json_get_as(archive, "hashes", JSON_ARRAY);
    for (size_t i = 0; hashes && i < hashes->count; i++)
        ARENA_APPEND(arena, package->expected.items, package->expected.count,
                     hashes->items[i]->text);
    package->url = url_resolve(arena, answer.url, json_get_text(archive, "url"));
    if (!package->url)
        return "The mirror gives no valid URL for the package.";
    if (!package->expected.count && !url_is_secure(package->url))
        return "The mirror gives neither an HTTPS URL nor a checksum for the package.";
    package->trust = package->expected.count ? "from the mirror, with its checksum"
                                             : "from the mirror, which lists no checksum";
    return NULL;
}

const Origin network_mirror = {.list = list, .locate = locate};
