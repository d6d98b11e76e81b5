#include "install/installed.h"

#include "base/base64.h"
#include "config/version.h"
#include "install/package_hash.h"
#include "install/platform.h"

#include <errno.h>

#define PROGRAM_PREFIX "terraform-provider-"

const char *installed_folder(const DependencyLock *lock, const ProviderSource *source, Str version)
{
    Str name =
        str_printf(lock->arena, "providers/%s/%s/%s", provider_source_text(lock->arena, source).ptr,
                   version.ptr, PROVIDER_PLATFORM);
    return dependency_lock_data_path(lock, name.ptr);
}

const char *installed_memo(const DependencyLock *lock, const ProviderSource *source)
{
    Str name =
        str_printf(lock->arena, "hclrun-hashes/%s", provider_source_text(lock->arena, source).ptr);
    return dependency_lock_data_path(lock, name.ptr);
}

/* Of several, Terraform takes the first by name. */
const char *installed_program(Arena *arena, const char *folder, Str type)
{
    Str prefix = str_printf(arena, PROGRAM_PREFIX "%s", type.ptr);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    const char *first = NULL;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!str_starts_with(str_of(name), prefix) || !strchr("_.", name[prefix.len]))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *absolute = g_canonicalize_filename(path, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && (!first || strcmp(absolute, first) < 0))
            first = str_copy(arena, str_of(absolute)).ptr;
    }
    return first;
}

static const LockedProvider *entry_of(const DependencyLock *lock, Str text)
{
    ProviderSource source;
    return provider_source_parse(lock->arena, text, &source) ? dependency_lock_find(lock, &source)
                                                             : NULL;
}

bool installed_is_locked(const DependencyLock *lock, Str source)
{
    return entry_of(lock, source);
}

/* All but the hash. Returns the package's folder. */
static const char *describe(const DependencyLock *lock, const LockedProvider *locked,
                            InstalledProvider *found)
{
    const char *folder = installed_folder(lock, &locked->source, locked->version);
    *found = (InstalledProvider){
        .address = provider_source_text(lock->arena, &locked->source),
        .version = locked->version,
        .program = installed_program(lock->arena, folder, locked->source.type),
    };
    return folder;
}

/* An entry with no checksums, which only a person writes, takes any package, as in Terraform. */
static bool accept_hash(Arena *arena, const LockedProvider *locked, Str hash,
                        InstalledProvider *found)
{
    found->hash = hex_encode(arena, hash);
    Str own = package_hash_checksum(arena, hash);
    checksums_add(arena, &found->checksums, own);
    for (size_t i = 0; i < locked->checksums.count; i++)
        checksums_add(arena, &found->checksums, locked->checksums.items[i]);
    return locked->checksums.count == 0 || checksums_have(&locked->checksums, own);
}

bool installed_recall(const DependencyLock *lock, Str source, InstalledProvider *found)
{
    const LockedProvider *locked = entry_of(lock, source);
    if (!locked)
        return false;
    const char *folder = describe(lock, locked, found);
    Str hash;
    return found->program &&
           package_hash_recall(lock->arena, folder, installed_memo(lock, &locked->source), &hash) &&
           accept_hash(lock->arena, locked, hash, found);
}

static bool verify(const DependencyLock *lock, const LockedProvider *locked, const char *folder,
                   InstalledProvider *found, Diags *diags)
{
    Str hash;
    if (!package_hash(lock->arena, folder, installed_memo(lock, &locked->source), &hash)) {
        diag_error(diags, NO_SPAN, "Cannot read the provider in %s: %s", folder, g_strerror(errno));
        return false;
    }
    if (accept_hash(lock->arena, locked, hash, found))
        return true;
    Diag *diag = diag_error(diags, locked->span, "The provider %s matches no locked checksum",
                            found->address.ptr);
    diag_detail(diag, "The package in %s is not the one that was locked, so it is not run.",
                folder);
    diag_hint(diag, "To install it again, run: hclrun init");
    return false;
}

bool installed_version_is_allowed(const DependencyLock *lock, const LockedProvider *locked,
                                  const ProviderNeed *need, Diags *diags)
{
    if (!need->constraints.len || version_meets(locked->version, need->constraints))
        return true;
    Diag *diag = diag_error(diags, need->span, "The locked version of %s is not allowed",
                            provider_source_text(lock->arena, &locked->source).ptr);
    diag_detail(diag, DEPENDENCY_LOCK_FILE " has %s, and the configuration asks for %.*s.",
                locked->version.ptr, STR_ARG(need->constraints));
    diag_hint(diag, "To choose a version again, run: hclrun init -upgrade");
    return false;
}

bool installed_find(const DependencyLock *lock, const ProviderNeed *need, InstalledProvider *found,
                    Diags *diags)
{
    const LockedProvider *locked = entry_of(lock, need->source);
    const char *folder = locked ? describe(lock, locked, found) : NULL;
    if (locked && !installed_version_is_allowed(lock, locked, need, diags))
        return false;
    if (!locked || !found->program) {
        diag_hint(diag_error(diags, need->span, "The provider %.*s is not installed",
                             STR_ARG(need->source)),
                  "Run: hclrun init");
        return false;
    }
    return verify(lock, locked, folder, found, diags);
}
