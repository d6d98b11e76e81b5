/* The providers that a configuration requires, configures or uses, as a plan's JSON lists them.
 * A module shares its caller's, or has its own. */
#ifndef HCLRUN_CONFIG_PROVIDERS_H
#define HCLRUN_CONFIG_PROVIDERS_H

#include "config/config.h"

typedef struct {
    Str key;      /* module.m:random.alias */
    Str local;    /* random.alias */
    Str source;   /* registry.terraform.io/hashicorp/random */
    Str versions; /* the constraints, or empty */
    const Module *module;
    const Block *block; /* or NULL */
} ProviderConfig;

typedef struct {
    Arena *arena;
    GHashTable *by_key;
    GHashTable *sources;     /* by module and name */
    GHashTable *constraints; /* by module and source */
    ProviderConfig **items;
    size_t count;
} Providers;

Providers providers_new(Arena *arena);

/* Adds what a module requires and configures. Its caller and the caller's resources come first. */
void providers_add_module(Providers *providers, const Module *module);

/* The key of a resource's provider, which is added if need be. */
Str providers_key_of(Providers *providers, const Decl *resource);

#endif
