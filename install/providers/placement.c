#include "install/providers/placement.h"

#include "base/base64.h"
#include "install/installed.h"
#include "install/package_hash.h"
#include "install/transfer/unpack.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNPACKED "package"

typedef struct {
    Installer *installer;
    LockedProvider *entry;
    Package package;
    Str zip_checksum; /* empty for a folder */
    Str files_checksum;
} Placement;

static const char *cached_folder(const Installer *installer, const LockedProvider *entry)
{
    const char *cache = installer->cli_config->plugin_cache;
    if (!cache)
        return NULL;
    return str_printf(installer->arena, "%s/%s/%s/" PROVIDER_PLATFORM, cache,
                      provider_source_text(installer->arena, &entry->source).ptr,
                      entry->version.ptr)
        .ptr;
}

/* The memo is the installed package's, whose files these are about to be. Empty, with errno set,
 * on failure. */
static Str files_checksum(const Installer *installer, const LockedProvider *entry,
                          const char *folder)
{
    Str hash;
    if (!package_hash(installer->arena, folder, installed_memo(installer->lock, &entry->source),
                      &hash))
        return STR("");
    return package_hash_checksum(installer->arena, hash);
}

static bool is_same_folder(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static const char *link_to(Installer *installer, const LockedProvider *entry, const char *folder)
{
    const char *path = installed_folder(installer->lock, &entry->source, entry->version);
    /* As after -plugin-dir=.terraform/providers, where a link would replace its own target. */
    if (is_same_folder(path, folder))
        return NULL;

    Staging staging;
    g_autofree char *target = g_canonicalize_filename(folder, NULL);
    const char *problem = staging_open(
        installer->arena, dependency_lock_data_path(installer->lock, "providers"), &staging);
    if (!problem && symlink(target, staging_path(&staging, "link")) != 0)
        problem =
            str_printf(installer->arena, "Cannot link to %s: %s.", folder, g_strerror(errno)).ptr;
    if (!problem)
        problem = staging_commit(&staging, "link", path);
    staging_close(&staging);
    return problem;
}

bool place_from_cache(Installer *installer, LockedProvider *entry)
{
    const char *folder = cached_folder(installer, entry);
    bool is_trusted = installer->cli_config->trusts_plugin_cache && entry->checksums.count == 0;
    if (!folder || !(is_trusted || entry->checksums.count) ||
        !installed_program(installer->arena, folder, entry->source.type))
        return false;
    Str checksum = files_checksum(installer, entry, folder);
    if (!checksum.len || !(is_trusted || checksums_have(&entry->checksums, checksum)) ||
        link_to(installer, entry, folder))
        return false;
    checksums_add(installer->arena, &entry->checksums, checksum);
    return true;
}

/* Before the archive is unpacked, any h1: may yet match. */
static bool may_match(const Placement *placement, const Checksums *checksums)
{
    for (size_t i = 0; i < checksums->count; i++) {
        Str checksum = checksums->items[i];
        if (placement->files_checksum.len ? str_equal(checksum, placement->files_checksum)
                                          : str_starts_with(checksum, STR("h1:")))
            return true;
    }
    return checksums->count == 0 ||
           (placement->zip_checksum.len && checksums_have(checksums, placement->zip_checksum));
}

static const char *check_checksums(const Placement *placement)
{
    if (!may_match(placement, &placement->package.expected))
        return "The package does not have the checksum that its server lists for it. It is "
               "damaged, "
               "or somebody has changed it.";
    if (!may_match(placement, &placement->entry->checksums))
        return "The package matches no checksum in " DEPENDENCY_LOCK_FILE ". Either somebody has "
               "changed it, or the file has only other platforms' or origins' checksums. If you "
               "trust the package, delete the provider's block there.";
    return NULL;
}

static const char *check_folder(Placement *placement, const char *folder)
{
    Arena *arena = placement->installer->arena;
    Str type = placement->entry->source.type;
    if (!installed_program(arena, folder, type))
        return str_printf(arena, "The package has no program named terraform-provider-%s.",
                          type.ptr)
            .ptr;
    placement->files_checksum = files_checksum(placement->installer, placement->entry, folder);
    if (!placement->files_checksum.len)
        return str_printf(arena, "Cannot read the package in %s: %s.", folder, g_strerror(errno))
            .ptr;
    return check_checksums(placement);
}

/* A zip that was made on Windows has no modes. */
static void make_program_executable(Arena *arena, const char *folder, Str type)
{
    const char *program = installed_program(arena, folder, type);
    struct stat info;
    if (program && stat(program, &info) == 0 && !(info.st_mode & S_IXUSR))
        chmod(program, (info.st_mode & 0777) | (info.st_mode & 0444) >> 2);
}

static const char *stage_archive(Placement *placement, const Staging *staging)
{
    Arena *arena = staging->arena;
    const Package *package = &placement->package;
    const char *archive = package->url ? staging_path(staging, "package.zip") : package->archive;
    const char *problem =
        package->url ? installer_download(placement->installer, package->url, archive) : NULL;
    if (problem)
        return problem;

    Str hash;
    if (!file_sha256(arena, archive, &hash))
        return str_printf(arena, "Cannot read %s: %s.", archive, g_strerror(errno)).ptr;
    placement->zip_checksum = str_printf(arena, "zh:%s", hex_encode(arena, hash).ptr);
    const char *folder = staging_path(staging, UNPACKED);
    if ((problem = check_checksums(placement)) ||
        (problem = unpack(arena, archive, UNPACK_ZIP, folder)))
        return problem;
    make_program_executable(arena, folder, placement->entry->source.type);
    return check_folder(placement, folder);
}

static const char *place_archive(Placement *placement, const Staging *staging)
{
    Installer *installer = placement->installer;
    const LockedProvider *entry = placement->entry;
    const char *problem = stage_archive(placement, staging);
    const char *cached = cached_folder(installer, entry);
    if (problem)
        return problem;
    if (!cached)
        return staging_commit(staging, UNPACKED,
                              installed_folder(installer->lock, &entry->source, entry->version));

    /* Other folders' runs may be using an equal copy. */
    if (!str_equal(files_checksum(installer, entry, cached), placement->files_checksum))
        problem = staging_commit(staging, UNPACKED, cached);
    return problem ? problem : link_to(installer, entry, cached);
}

static const char *place(Placement *placement, const Staging *staging)
{
    const char *folder = placement->package.folder;
    if (!folder)
        return place_archive(placement, staging);
    const char *problem = check_folder(placement, folder);
    return problem ? problem : link_to(placement->installer, placement->entry, folder);
}

const char *place_offer(Installer *installer, const Offer *offer, LockedProvider *entry,
                        const char **trust)
{
    Arena *arena = installer->arena;
    Placement placement = {installer, entry};
    const Package *package = &placement.package;
    const char *cache = installer->cli_config->plugin_cache;
    Staging staging;
    const char *problem = staging_open(
        arena, cache ? cache : dependency_lock_data_path(installer->lock, "providers"), &staging);
    if (!problem)
        problem = origin_of(offer->method)->locate(installer, offer, &staging, &placement.package);
    if (!problem && package->trust)
        problem = place(&placement, &staging);
    staging_close(&staging);
    *trust = package->trust;
    if (problem || !package->trust)
        return problem;

    checksums_add(arena, &entry->checksums, placement.files_checksum);
    for (size_t i = 0; i < package->vouched.count; i++)
        checksums_add(arena, &entry->checksums, package->vouched.items[i]);
    return NULL;
}
