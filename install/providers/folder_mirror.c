/* A folder with HOST/NAMESPACE/TYPE/ in it. There, a package is the folder VERSION/PLATFORM, or the
 * archive terraform-provider-TYPE_VERSION_PLATFORM.zip. */
#include "install/providers/origin.h"

#include <dirent.h>
#include <errno.h>

static const char *provider_folder(Arena *arena, const Offer *offer)
{
    return str_printf(arena, "%s/%s", offer->method->location,
                      provider_source_text(arena, &offer->source).ptr)
        .ptr;
}

static const char *unpacked_path(Arena *arena, const char *folder, const char *version)
{
    const char *path = str_printf(arena, "%s/%s/%s", folder, version, PROVIDER_PLATFORM).ptr;
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? path : NULL;
}

static const char *list(Installer *installer, const Offer *asked, Offers *offers)
{
    Arena *arena = installer->arena;
    const char *folder = provider_folder(arena, asked);
    DIR *dir = opendir(folder);
    if (!dir)
        return errno == ENOENT || errno == ENOTDIR
                   ? NULL
                   : str_printf(arena, "Cannot read %s: %s.", folder, g_strerror(errno)).ptr;

    Str prefix = str_printf(arena, "terraform-provider-%s_", asked->source.type.ptr);
    Str suffix = str_printf(arena, "_%s.zip", PROVIDER_PLATFORM);
    for (const struct dirent *entry; (entry = readdir(dir));) {
        Str name = str_of(entry->d_name);
        if (str_starts_with(name, prefix) && str_ends_with(str_from(name, prefix.len), suffix))
            offers_add(arena, offers, asked, str_slice(name, prefix.len, name.len - suffix.len));
        else if (unpacked_path(arena, folder, entry->d_name))
            offers_add(arena, offers, asked, name);
    }
    closedir(dir);
    return NULL;
}

static const char *locate(Installer *installer, const Offer *offer, const Staging *staging,
                          Package *package)
{
    (void)staging;
    Arena *arena = installer->arena;
    const char *folder = provider_folder(arena, offer);
    package->folder = unpacked_path(arena, folder, offer->version.ptr);
    if (!package->folder)
        package->archive = str_printf(arena, "%s/terraform-provider-%s_%s_%s.zip", folder,
                                      offer->source.type.ptr, offer->version.ptr, PROVIDER_PLATFORM)
                               .ptr;
    package->trust = str_printf(arena, "from %s", offer->method->location).ptr;
    return NULL;
}

const Origin folder_mirror = {.list = list, .locate = locate};
