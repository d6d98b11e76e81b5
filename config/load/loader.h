/* The stages of config_load. Private to config/. */
#ifndef HCLRUN_CONFIG_LOAD_LOADER_H
#define HCLRUN_CONFIG_LOAD_LOADER_H

#include "config/config.h"
#include "config/layout.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Config *config;
    GHashTable *folders;   /* path to Folder */
    GHashTable *fetched;   /* the clones that this load has tried, by path, to what went wrong */
    GHashTable *installed; /* Terraform's list of modules by key, once it has been read */
    Decl **decls;          /* of all modules; until they are ordered, `order` indexes it */
    size_t decl_count;
    bool gave_up; /* a limit was passed, so no further module is loaded */
} Loader;

/* folder.c */

/* The top-level blocks of a folder's files, with overrides merged in. */
typedef struct {
    Str path;
    const Block **blocks;
    size_t block_count;
    const Body **files;
    size_t file_count;
    bool damaged;
} Folder;

/* Reads and parses a folder, once. NULL, with errno set, if it cannot be listed. */
const Folder *folder_load(Loader *loader, Str path);

/* Reads a file and lists it in Config.files. NULL, with errno set, on failure. */
const Source *loader_read(Loader *loader, const char *name);

/* lost_names.c: for Module.lost_names. */
GHashTable *folder_lost_names(Loader *loader, const Folder *folder);

/* override.c: merges the blocks of override files into those that they name. */
void overrides_apply(Loader *loader, Folder *folder, const Body *const *files, size_t count);

/* declare.c */

Module *module_new(Loader *loader, const Module *parent, const Decl *call, Str path);

/* Adds a declaration, or reports a duplicate and returns NULL. `block` may be NULL. */
Decl *module_declare(Loader *loader, Module *module, DeclKind kind, Str type, Name name,
                     const Block *block);

/* decode.c: declares all that a folder holds. Modules are not called yet. */
void decode_folder(Loader *loader, Module *module, const Folder *folder);

/* count and for_each. */
void decode_repetition(Loader *loader, Decl *decl);
Conditions decode_conditions(Loader *loader, const Body *body, const char *type);

/* facts.c: sets Resource.uses_facts. It comes before references are resolved. */
void facts_find_uses(Loader *loader);

/* constant.c */

/* An argument that may use no name or function. NULL if it is missing, null or wrong. */
const Value *constant_argument(Loader *loader, const Body *body, const char *name,
                               const Type *type);
bool constant_bool(Loader *loader, const Body *body, const char *name, bool fallback);
Str constant_text(Loader *loader, const Body *body, const char *name);

/* What a keyword or reference in quotes, as Terraform 0.11 had them, stands for; with a warning.
 * Any other expression is returned as it is. */
const Expr *constant_unquote(Loader *loader, const Expr *expr);

/* Whether the argument is the keyword `other`, rather than `usual` or left out. */
bool constant_choice(Loader *loader, const Body *body, const char *name, const char *usual,
                     const char *other);

/* The items of an argument that must be written as [...]. None if it is missing or is not. */
const Expr *const *constant_list(Loader *loader, const Body *body, const char *name, size_t *count);

/* The name at the root of a.b[0], with the steps after it in `path`. NULL for any other kind of
 * expression, or a key that is not a literal. */
const Expr *constant_path(Arena *arena, const Expr *expr, AttributePath *path);

/* A `type` argument. &type_dynamic after an error. */
const Type *constant_type(Loader *loader, const Expr *expr);

/* resource.c */

/* Returns the declaration, or NULL. */
Decl *decode_resource(Loader *loader, Module *module, const Block *block, DeclKind kind);

/* The body without what the language itself reads. */
const Body *body_without_meta(Arena *arena, const Body *body, const Schema *meta);

/* triggers.c: gives each of the resource's steps its `reference` and `triggers`. */
void decode_triggers(Loader *loader, Resource *resource);

/* Sets `connection` and `provisioners`. */
void decode_steps(Loader *loader, const Body *body, Resource *resource);

/* module_call_constants.c: a module block's source or version. Empty if it is unset; its `ptr` is
 * NULL if it cannot be evaluated. */
Str module_call_constant(Loader *loader, const Decl *call, const char *name);

/* module_source.c: the folder that a module block calls, or an empty text after an error. */
Str module_source_folder(Loader *loader, const Module *module, const Decl *call);

/* imports.c: gives each import block to its resource, once all modules are loaded. */
void imports_resolve(Loader *loader);

/* provider_blocks.c: gives each block its provider's configuration, once all modules are loaded. */
void providers_resolve(Loader *loader);

/* references.c: resolves the references of every module into Decl.needs and Module.uses. */
void references_resolve(Loader *loader);

/* destroy_steps.c: checks what they refer to, once the declarations are in order. */
void destroy_steps_check(Loader *loader);

/* order.c: sets Config.decls and Decl.order, and reports cycles. */
void order_declarations(Loader *loader);

#endif
