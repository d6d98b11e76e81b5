/* The providers that an init has installed, whether hclrun's, Terraform's or OpenTofu's. */
#ifndef HCLRUN_INSTALL_INSTALLED_H
#define HCLRUN_INSTALL_INSTALLED_H

#include "install/dependency_lock.h"

/* A provider that a configuration, or its state, cannot do without. */
typedef struct {
    Str source;      /* aws, hashicorp/aws or HOST/hashicorp/aws; see provider_source_parse */
    Str constraints; /* on its version, from all modules and joined by commas; or empty */
    Span span;       /* a place that requires or uses it, or none */
} ProviderNeed;

typedef struct {
    Str address; /* as the lock file has it: registry.opentofu.org/hashicorp/aws */
    Str version;
    const char *program; /* an absolute path */
    Str hash;            /* of the package, in 64 hex digits, and so fit to name a cached schema */
    Checksums checksums; /* first the package's own h1:, and then those that the lock file allows */
} InstalledProvider;

/* Whether the lock file lists the provider. It reads nothing more. */
bool installed_is_locked(const DependencyLock *lock, Str source);

/* Finds the locked version's package, and checks it against the constraints and the lock file's
 * checksums. A package is hashed only if it has changed since it last was. False after an error,
 * which says what to run. */
bool installed_find(const DependencyLock *lock, const ProviderNeed *need, InstalledProvider *found,
                    Diags *diags);

/* Only the check of the version. */
bool installed_version_is_allowed(const DependencyLock *lock, const LockedProvider *locked,
                                  const ProviderNeed *need, Diags *diags);

/* installed_find for an editor: false, in silence, also if the package would have to be hashed. */
bool installed_recall(const DependencyLock *lock, Str source, InstalledProvider *found);

/* Where a provider's package is, or would be, in the working folder. */
const char *installed_folder(const DependencyLock *lock, const ProviderSource *source, Str version);

/* The file in which package_hash remembers that package. */
const char *installed_memo(const DependencyLock *lock, const ProviderSource *source);

/* The program in a package's folder, or NULL. */
const char *installed_program(Arena *arena, const char *folder, Str type);

#endif
