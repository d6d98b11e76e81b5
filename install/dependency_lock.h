/* .terraform.lock.hcl: the version of each provider that was chosen, and its checksums. */
#ifndef HCLRUN_INSTALL_DEPENDENCY_LOCK_H
#define HCLRUN_INSTALL_DEPENDENCY_LOCK_H

#include "base/diag.h"
#include "install/provider_source.h"

#define DEPENDENCY_LOCK_FILE ".terraform.lock.hcl"

/* Each starts with its scheme: h1: is of a package's files, and zh: of its zip archive. */
typedef struct {
    Str *items;
    size_t count;
} Checksums;

bool checksums_have(const Checksums *checksums, Str checksum);

/* Does nothing if it is there already. */
void checksums_add(Arena *arena, Checksums *checksums, Str checksum);

typedef struct {
    ProviderSource source; /* with its host */
    Str version;
    Str constraints; /* only for readers; or empty */
    Checksums checksums;
    Span span;
} LockedProvider;

typedef struct {
    Arena *arena;
    const char *folder; /* the configuration's */
    LockedProvider *providers;
    size_t count;
    Str comment; /* the lines that the file starts with */
} DependencyLock;

/* `folder` is NULL for the working folder. With no file there, the result is empty. NULL after an
 * error. */
DependencyLock *dependency_lock_read(Arena *arena, const char *folder, Diags *diags);
DependencyLock *dependency_lock_parse(Arena *arena, const Source *source, Diags *diags);

/* The entry of that very host, or else one of the other public registry; or NULL. */
LockedProvider *dependency_lock_find(const DependencyLock *lock, const ProviderSource *source);

/* The file's content, as Terraform would write it. Sorts the entries and their checksums. */
Str dependency_lock_text(DependencyLock *lock);

/* The path of `name` in Terraform's data folder, beside the lock file. */
const char *dependency_lock_data_path(const DependencyLock *lock, const char *name);

#endif
