/* Lock files, and the addresses and versions that a registry or a configuration gives. A lock file
 * must write and read back, and no part of an address may lead out of a folder. */
#include "config/version.h"
#include "install/dependency_lock.h"
#include "install/module_address.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_lock_file(Arena *arena, Str text)
{
    Diags diags = {0};
    DependencyLock *lock = dependency_lock_parse(arena, source_new(arena, "input", text), &diags);
    if (lock) {
        Source *written = source_new(arena, "output", dependency_lock_text(lock));
        const DependencyLock *again = dependency_lock_parse(arena, written, &diags);
        if (!again || again->count != lock->count)
            abort();
    }
    diags_clear(&diags);
}

static void check_is_plain_name(Str name)
{
    if (str_starts_with(name, STR(".")) || str_has_nul(name) ||
        str_find(name, STR("/")) != STR_NOT_FOUND)
        abort();
}

static void try_addresses(Arena *arena, Str text)
{
    ProviderSource source;
    if (provider_source_parse(arena, text, &source)) {
        check_is_plain_name(source.host);
        check_is_plain_name(source.namespace);
        check_is_plain_name(source.type);
    }
    if (version_is_exact(text))
        check_is_plain_name(text);
    version_meets(STR("1.2.3-rc.1"), version_constraints_text(arena, &text, 1));
    registry_module_parse(arena, text, &(RegistryModule){0});
    archive_source_parse(arena, "https://example.test/a/b", text, &(ArchiveSource){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    Str text = {(const char *)data, size};
    try_lock_file(arena, text);
    try_addresses(arena, text);
    arena_free(arena);
    return 0;
}
