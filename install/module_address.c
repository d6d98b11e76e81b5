#include "install/module_address.h"

#include "install/provider_source.h"
#include "install/transfer/http.h"

/* Takes the folder off `address`: what follows the first // after the one in a scheme. */
static Str take_folder(Arena *arena, Str *address)
{
    size_t scheme = str_find(*address, STR("://"));
    size_t start = scheme == STR_NOT_FOUND ? 0 : scheme + strlen("://");
    size_t slashes = str_find(str_from(*address, start), STR("//"));
    if (slashes == STR_NOT_FOUND)
        return STR("");
    Str folder = str_copy(arena, str_from(*address, start + slashes + 2));
    address->len = start + slashes;
    return folder;
}

bool registry_module_parse(Arena *arena, Str text, RegistryModule *module)
{
    *module = (RegistryModule){.host = STR(""), .folder = take_folder(arena, &text)};
    Str parts[4], rest = text;
    size_t count = 0;
    while (count < G_N_ELEMENTS(parts) && str_next(&rest, '/', &parts[count]))
        count++;
    if (count < 3 || rest.len || str_ends_with(text, STR("/")))
        return false;
    for (size_t i = count - 3; i < count; i++) {
        if (!registry_name_is_valid(parts[i]))
            return false;
    }
    module->name = str_copy(arena, str_from(text, (size_t)(parts[count - 3].ptr - text.ptr)));
    if (count == 3)
        return true;

    /* One plain word is more likely a folder whose ./ was forgotten. */
    g_autofree char *host = g_ascii_strdown(parts[0].ptr, (gssize)parts[0].len);
    module->host = str_copy(arena, str_of(host));
    return registry_host_is_valid(parts[0]) && strpbrk(host, ".:");
}

static bool has_archive_name(Str address)
{
    static const char *const endings[] = {".zip",     ".tar",  ".tar.gz", ".tgz",
                                          ".tar.bz2", ".tbz2", ".tar.xz", ".txz"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (str_ends_with(address, str_of(endings[i])))
            return true;
    }
    return false;
}

/* The other arguments stay as they are written, since a URL may be signed. */
static void take_arguments(Arena *arena, Str query, ArchiveSource *source, GString *url)
{
    char separator = '?';
    for (Str argument; str_next(&query, '&', &argument);) {
        if (str_starts_with(argument, STR("archive="))) {
            source->is_archive = true;
        } else if (str_starts_with(argument, STR("checksum="))) {
            g_autofree char *text = g_uri_unescape_segment(argument.ptr + strlen("checksum="),
                                                           argument.ptr + argument.len, NULL);
            source->checksum = str_copy(arena, text && *text ? str_of(text) : argument);
        } else {
            str_append(g_string_append_c(url, separator), argument);
            separator = '&';
        }
    }
}

bool archive_source_parse(Arena *arena, const char *base, Str text, ArchiveSource *source)
{
    if (str_starts_with(text, STR("http::")) || str_starts_with(text, STR("https::")))
        text = str_from(text, str_find(text, STR("::")) + 2);
    size_t mark = MIN(str_find(text, STR("?")), text.len);
    Str address = str_slice(text, 0, mark);
    *source = (ArchiveSource){.folder = take_folder(arena, &address), .checksum = STR("")};
    source->is_archive = has_archive_name(address);

    g_autoptr(GString) url = g_string_new_len(address.ptr, (gssize)address.len);
    take_arguments(arena, str_from(text, MIN(mark + 1, text.len)), source, url);
    source->url = url_resolve(arena, base, (Str){url->str, url->len});
    return source->url;
}
