/* What Terraform's and OpenTofu's CLI configuration, such as ~/.terraformrc, says of installing. */
#ifndef HCLRUN_INSTALL_CLI_CONFIG_H
#define HCLRUN_INSTALL_CLI_CONFIG_H

#include "base/diag.h"
#include "install/provider_source.h"
#include "parser/tree.h"

typedef enum {
    METHOD_FOLDER_MIRROR,
    METHOD_NETWORK_MIRROR,
    METHOD_DIRECT, /* from the registry that a provider's address names */
} MethodKind;

/* Any part of a pattern may be a star. */
typedef struct {
    ProviderSource *items;
    size_t count;
} SourcePatterns;

/* A block of provider_installation. */
typedef struct {
    MethodKind kind;
    const char *location;    /* a folder, or a URL that ends in a slash */
    SourcePatterns included; /* none stands for all */
    SourcePatterns excluded;
} InstallMethod;

bool install_method_covers(const InstallMethod *method, const ProviderSource *source);

typedef struct {
    const char
        *file; /* the one with provider_installation; NULL if `methods` are the implied ones */
    InstallMethod *methods;
    size_t method_count;
    const char *plugin_cache; /* or NULL */
    bool trusts_plugin_cache; /* even for a package that the lock file has no checksum of */
    GHashTable *tokens;       /* by host */
    GHashTable *services;     /* by host, tables of URLs by the service's name */
} CliConfig;

/* NULL after an error. */
const CliConfig *cli_config_read(Arena *arena, Diags *diags);

/* From TF_TOKEN_host or a credentials block; or NULL. */
const char *cli_config_token(const CliConfig *config, const char *host);

#endif
