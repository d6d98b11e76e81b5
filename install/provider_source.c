#include "install/provider_source.h"

/* Letters and digits, with any of `inner` between them. */
static bool is_name(Str text, const char *inner)
{
    for (size_t i = 0; i < text.len; i++) {
        bool is_inner = i > 0 && i + 1 < text.len && text.ptr[i] && strchr(inner, text.ptr[i]);
        if (!is_inner && !g_ascii_isalnum(text.ptr[i]))
            return false;
    }
    return text.len > 0;
}

bool registry_name_is_valid(Str name)
{
    return is_name(name, "-_");
}

bool registry_host_is_valid(Str host)
{
    size_t colon = MIN(str_find(host, STR(":")), host.len);
    for (size_t i = colon + 1; i < host.len; i++) {
        if (!g_ascii_isdigit(host.ptr[i]))
            return false;
    }
    return is_name(str_slice(host, 0, colon), "-.") && colon + 1 != host.len;
}

bool provider_source_parse(Arena *arena, Str text, ProviderSource *source)
{
    g_autofree char *lower = g_ascii_strdown(text.ptr ? text.ptr : "", (gssize)text.len);
    g_auto(GStrv) parts = g_strsplit(lower, "/", 4);
    guint count = g_strv_length(parts);
    if (count == 0 || count > 3 || str_has_nul(text))
        return false;

    *source = (ProviderSource){
        .host = str_copy(arena, str_of(count == 3 ? parts[0] : "")),
        .namespace = str_copy(arena, str_of(count > 1 ? parts[count - 2] : "hashicorp")),
        .type = str_copy(arena, str_of(parts[count - 1])),
    };
    return (count < 3 || registry_host_is_valid(source->host)) &&
           registry_name_is_valid(source->namespace) && registry_name_is_valid(source->type);
}

Str provider_source_text(Arena *arena, const ProviderSource *source)
{
    return str_printf(arena, "%s%s%s/%s", source->host.ptr, source->host.len ? "/" : "",
                      source->namespace.ptr, source->type.ptr);
}

bool registry_is_public(Str host)
{
    return host.len == 0 || str_is(host, OPENTOFU_REGISTRY) || str_is(host, TERRAFORM_REGISTRY);
}

bool provider_source_same(const ProviderSource *a, const ProviderSource *b)
{
    return str_equal(a->type, b->type) && str_equal(a->namespace, b->namespace) &&
           (str_equal(a->host, b->host) ||
            (registry_is_public(a->host) && registry_is_public(b->host)));
}
