/* What an installed provider offers, and how a configuration comes by it. */
#ifndef HCLRUN_SCHEMA_PROVIDER_SCHEMA_H
#define HCLRUN_SCHEMA_PROVIDER_SCHEMA_H

#include "schema/resource_type.h"

typedef enum {
    TYPES_MANAGED,
    TYPES_DATA,
    TYPES_EPHEMERAL,
} TypeGroup;

struct Function;

/* A large provider has thousands of types, so each is decoded when it is first asked for. Only the
 * main thread may ask. Results live as long as the ProviderSchema. */
struct ProviderSchema {
    Str source; /* with its host, as the lock file has it */
    Str version;
    Str hash;             /* of its package */
    const Str *checksums; /* its package's h1:, and then the others that the lock file allows */
    size_t checksum_count;
    const Schema *config; /* of a provider block */
    const Schema *meta;   /* of a provider_meta block; or NULL */

    /* Each gives NULL if there is none. */
    const ResourceType *(*find_type)(const ProviderSchema *provider, TypeGroup group, Str name);
    const struct Function *(*find_function)(const ProviderSchema *provider, Str name);
    /* For completion and suggestions. */
    const Str *(*type_names)(const ProviderSchema *provider, TypeGroup group, size_t *count);

    /* Has the provider check a block of `type`, or with no type a provider block. Any argument may
     * be unknown. NULL where no program may be started. */
    void (*validate)(const ProviderSchema *provider, const ResourceType *type, Arena *arena,
                     const Arguments *arguments, Diags *diags);
};

typedef struct ProviderFinder ProviderFinder;
struct ProviderFinder {
    /* `source` may leave out its host, and `constraints` on the version may be empty. NULL in
     * silence if no init has chosen the provider. NULL with an error, at `span`, if it is unfit. */
    const ProviderSchema *(*find)(ProviderFinder *finder, Str source, Str constraints, Span span,
                                  Diags *diags);
};

#endif
