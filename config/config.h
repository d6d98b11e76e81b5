/* A folder of configuration and the modules it calls, as declarations that know what they need. */
#ifndef HCLRUN_CONFIG_CONFIG_H
#define HCLRUN_CONFIG_CONFIG_H

#include "config/address.h"
#include "eval/reference.h"
#include "schema/catalog.h"
#include "schema/path.h"
#include "schema/provider_schema.h"

/* Real trees are a few levels deep, and have some hundreds of calls. A few modules that each call
 * the next twice would otherwise fill any memory. */
enum {
    MAX_MODULE_DEPTH = 64,
    MAX_MODULE_CALLS = 20000,
    MAX_DECLARATIONS = 1000000,
};

typedef struct Decl Decl;
typedef struct Module Module;
typedef struct LoadOptions LoadOptions;

/* A validation, precondition or postcondition. */
typedef struct {
    const Expr *condition;
    const Expr *message;
    Span span;
} Condition;

typedef struct {
    Condition *items;
    size_t count;
} Conditions;

typedef struct {
    const Type *type;      /* &type_dynamic if none is declared */
    bool has_type;         /* with none, or a primitive one, -var text is a plain string */
    const Value *fallback; /* the default, or NULL */
    const Expr *argument;  /* what the calling module passes, or NULL */
    bool sensitive;
    bool nullable;
    bool constant; /* const = true: a module's source may use it */
    Conditions validations;
} Variable;

typedef struct {
    const Expr *value;
    const Type *type; /* &type_dynamic if none is declared */
    bool sensitive;
    Conditions preconditions;
} Output;

typedef struct Provisioner Provisioner;

/* An entry of restart_on, or of another such list. */
typedef struct {
    Str action; /* the list's name, less its "_on" */
    const Provisioner *cause;
} StepTrigger;

/* One provisioner or ensure block. */
struct Provisioner {
    const Schema *schema;
    const Block *block;
    const Block *connection; /* its own, or NULL */
    const Expr *condition;   /* its `if`, or NULL */
    const Expr *for_each;    /* or NULL */
    const Value *mock;       /* if set, a test keeps it from running, and this is its capture */
    uint32_t number;         /* its index among its resource's steps */
    bool on_destroy;
    bool continue_on_failure;
    Str name; /* or empty; like `captures`, a constant, since it shapes `steps` */
    bool captures;
    bool ensures;  /* it is an ensure block, and `name` is ensure.TYPE.LABEL */
    Str label;     /* an ensure block's second */
    Str reference; /* how a list of steps names it; for an unnamed one, "step N" */
    StepTrigger *triggers;
    size_t trigger_count;
    bool lists_triggers; /* it has such a list, even if that is empty */
};

/* An entry of replace_triggered_by. */
typedef struct {
    const Decl *resource;
    const Expr *key;    /* which instance, or NULL for any */
    const Expr **steps; /* each gives a step of an AttributePath */
    size_t step_count;
    Span span;
} ReplaceTrigger;

typedef struct {
    bool create_before_destroy;
    bool prevent_destroy;
    bool ignore_all;
    AttributePath *ignored;
    size_t ignored_count;
    ReplaceTrigger *triggers;
    size_t trigger_count;
    Conditions preconditions;
    Conditions postconditions;
    Span span;
} Lifecycle;

/* An import block. Its expressions see the root module's names. */
typedef struct {
    const Expr *to;
    const Expr *id;       /* or NULL, with an identity */
    const Expr *identity; /* or NULL */
    const Schema *identity_schema;
    const Expr *for_each; /* or NULL */
    Span span;
} Import;

/* A resource, data or ephemeral block. */
typedef struct {
    Str type;
    bool external; /* Terraform manages its instances, and hclrun only reads them from that state */
    /* Of its provider, as required_providers has it, and so perhaps with no host. Empty if the type
     * is built in. */
    Str provider_source;
    const Decl *provider; /* the configuration of an installed provider that it uses; or NULL */
    const Value *provider_meta;     /* what its module's provider_meta block tells that; or NULL */
    const ResourceType *descriptor; /* NULL if no provider here has the type */
    const Schema *schema;           /* the descriptor's, or NULL */
    const Body *body;               /* without meta-arguments and the blocks decoded here */
    const Block *connection;        /* or NULL */
    Provisioner *provisioners;
    size_t provisioner_count; /* with its ensure blocks */
    bool uses_facts;          /* something refers to them, so its instances have the attribute */
    bool has_ensure_steps;
    Lifecycle lifecycle;
    Import *imports; /* those that lead to its instances */
    size_t import_count;
    const Decl *check; /* the check block that holds this data source, or NULL */
} Resource;

/* One configuration of an installed provider. */
typedef struct {
    const ProviderSchema *installed;
    const Body *body;   /* without alias and version */
    bool is_implied;    /* no block gives it, so its body is empty */
    bool awaits_caller; /* it is one of the root module's configuration_aliases, so it cannot run */
} ProviderBlock;

typedef enum {
    DECL_VARIABLE,
    DECL_LOCAL,
    DECL_OUTPUT,
    DECL_RESOURCE,
    DECL_DATA,
    /* A module block. It needs its count, for_each and depends_on, and every declaration of the
     * called module needs it. */
    DECL_CALL,
    /* Belongs to a called module and needs all its declarations, the DECL_END of the modules it
     * calls too. It is what depends_on = [module.m] needs. */
    DECL_END,
    DECL_CHECK, /* a check block, whose failed assertions are warnings */
    DECL_EPHEMERAL,
    /* A provider configuration that some block or recorded object uses. Its address is as the state
     * has it: provider["registry.terraform.io/hashicorp/aws"].west */
    DECL_PROVIDER,
} DeclKind;

/* A reference to `module.m.out` needs that output and the call; one to `module.m`, or through a
 * splat or a computed key, needs its DECL_END. A called module's variable needs what its argument
 * refers to. */
typedef struct {
    const Decl *decl;
    Span why;
    bool explicit; /* from depends_on */
} Need;

struct Decl {
    DeclKind kind;
    uint32_t order; /* its index in Config.decls */
    uint32_t slot;  /* its index in Module.decls */
    const Module *module;
    Str name;
    Str address; /* with no keys: module.web.task.node, var.hosts, module.web.output.ip */
    Str description;
    Str deprecation;    /* of a variable or output, or empty */
    Span span;          /* the block's header, or a local's name */
    Span name_span;     /* a label's takes in the quotes */
    const Block *block; /* with overrides merged in; NULL for DECL_END */
    bool in_prov;
    bool ephemeral;    /* a variable or output that is declared so */
    bool broken;       /* loading reported an error in it */
    const Expr *count; /* resource, data, call; or NULL */
    const Expr *for_each;
    Need *needs; /* each declaration once */
    size_t need_count;
    union {
        Variable variable;
        const Expr *local;
        Output output;
        Resource *resource; /* data and ephemeral too */
        ProviderBlock provider;
        const Module *called;
        Conditions assertions;
    };
};

/* A moved block. Its addresses are relative to its module. */
typedef struct {
    Address from;
    Address to;
    Span span;
} Moved;

/* A removed block. */
typedef struct {
    Address from;
    bool destroy;
    Resource steps; /* only `connection` and `provisioners` are set */
    bool in_prov;
    Span span;
} Removed;

/* A place where a declaration is named: a reference, or a module block's argument. */
typedef struct {
    const Decl *decl;
    Span span; /* of the name alone */
} Use;

/* One for each module block, so a folder that is called twice is two Modules. */
struct Module {
    const Module *parent; /* NULL at the root, like `call` */
    const Decl *call;
    uint32_t depth;
    Str path;              /* path.module */
    const char *workspace; /* terraform.workspace */
    const LoadOptions *options;
    Decl **decls;
    size_t decl_count;
    Moved *moved;
    size_t moved_count;
    Removed *removed;
    size_t removed_count;
    const Block **providers; /* all of them; see DECL_PROVIDER */
    size_t provider_count;
    const Attribute **requirements; /* in required_providers blocks */
    size_t requirement_count;
    const Block **provider_metas;
    size_t provider_meta_count;
    const Block **imports;
    size_t import_count;
    Use *uses; /* in this module's files */
    size_t use_count;
    bool damaged;           /* an error may have cost it a declaration; see module_may_have_lost */
    GHashTable *lost_names; /* of a damaged module; NULL if they may be any */
    GHashTable *names;
};

/* A -var or a -var-file. */
typedef struct {
    bool is_file;
    const char *text;
    const Source *file; /* kept once it is read, since it may be a pipe */
} InputFlag;

struct LoadOptions {
    const char *folder; /* NULL for the working folder */
    const Catalog *catalog;
    /* Files, named as in Config.files, that stand in for those on disk or add to them. */
    const Source *const *overlay;
    size_t overlay_count;
    bool overlay_only;                   /* read nothing from disk */
    bool fetch;                          /* clone the git modules that are missing */
    bool refetch;                        /* and those that are there */
    const struct ModuleFetcher *fetcher; /* init's, for registries and archives; or NULL */
    InputFlag *flags;                    /* in command-line order */
    size_t flag_count;
    ProviderFinder *providers; /* NULL to take none as installed */
    /* Terraform manages the resources and data sources that are not built in. */
    bool leaves_to_terraform;
    /* The provider configurations that recorded objects need, as ProviderRecord.config has them. */
    const Str *recorded_providers;
    size_t recorded_provider_count;
    bool allows_bare_imports; /* see import_is_bare */
    bool may_be_incomplete; /* a resource may lack required arguments, as it does to be imported */
    struct Decrypter *decrypter; /* NULL to pass over encrypted variable files */

    /* For a test; each may be NULL. */
    const char *root_path;         /* the root module's folder, in place of "." */
    const char *workspace;         /* in place of the selected one */
    const Block **provider_blocks; /* they replace the root module's of the same name and alias */
    size_t provider_block_count;

    const Value *saved_inputs; /* a saved plan's, for the const variables; or NULL */
};

typedef struct {
    const Module *root;
    const Module **modules; /* parents first */
    size_t module_count;
    const Decl **decls; /* of all modules, each after those it needs */
    size_t decl_count;
    /* All that was read, so that a saved plan can load the same again. Names, like Module.path,
     * start from LoadOptions.folder: main.tf, modules/web/main.tf. */
    const Source **files;
    size_t file_count;
    const Block *backend;       /* or NULL */
    GHashTable *provider_decls; /* for provider_at; or NULL */
    const Catalog *catalog;
    LoadOptions options; /* a copy; what it points to must live as long as the Config */
} Config;

/* Parses, decodes, resolves references and orders the declarations. Never NULL: after errors, the
 * result holds what could be understood, and is good for editors and config_validate only. */
Config *config_load(Arena *arena, const LoadOptions *options, Diags *diags);

/* `type` is empty but for resources and data sources. NULL if there is none. */
const Decl *module_find(const Module *module, DeclKind kind, Str type, Str name);

/* Whether an error may be why the module declares nothing of this name, so that its lack is not to
 * be reported. */
static inline bool module_may_have_lost(const Module *module, Str name)
{
    return module->damaged &&
           (!module->lost_names || g_hash_table_contains(module->lost_names, &name));
}

/* The block that declares the resource at `address`, whatever its keys; or NULL. */
const Decl *decl_at(const Config *config, const Address *address);

/* The DECL_PROVIDER with that address, or NULL. */
const Decl *provider_at(const Config *config, Str address);

/* Takes module.a.provider["SOURCE"].ALIAS apart. The module and the alias may be empty. */
bool provider_address_parse(Str address, Str *module, Str *source, Str *alias);

/* The source of the provider that `module` calls `name`, as it is written. With no entry in
 * required_providers that is the name itself. */
Str module_provider_source(Arena *arena, const Module *module, Str name);

/* The two public registries count as one, and a source may leave them and hashicorp/ out. */
bool provider_sources_match(Str a, Str b);

/* What all modules ask of its version, joined by commas. */
Str config_provider_constraints(Arena *arena, const Config *config, Str source);

/* As ProviderFinder.find, by the name that `module` has for it. */
const ProviderSchema *module_find_provider(Arena *arena, const Module *module, Str name, Span span,
                                           Diags *diags);

/* The name of the provider that a block of `type` uses, and its alias. `body` may be NULL. */
Str block_provider_name(Arena *arena, const Body *body, Str type, Str *alias);

typedef struct {
    const ResourceType *type;       /* or NULL */
    Str source;                     /* as Resource.provider_source */
    const ProviderSchema *provider; /* if it is installed, and its types are hclrun's to manage */
} FoundType;

/* What the type of a block in `module` stands for. `body` is the block's, or NULL. */
FoundType module_find_type(Arena *arena, const Module *module, TypeGroup group, Name type,
                           const Body *body, Diags *diags);

/* The value of `name` in an object that is written out, or NULL. `object` may be NULL. */
const Expr *object_expr_member(Arena *arena, const Expr *object, Str name);

/* The marks that a variable or output gives its value. */
static inline Marks decl_marks(const Decl *decl)
{
    bool sensitive = decl->kind == DECL_OUTPUT ? decl->output.sensitive : decl->variable.sensitive;
    return (sensitive ? VALUE_SENSITIVE : 0) | (decl->ephemeral ? VALUE_EPHEMERAL : 0);
}

static inline bool decl_is_resource(const Decl *decl)
{
    return decl->kind == DECL_RESOURCE || decl->kind == DECL_DATA;
}

/* Whether `resource` is set. */
static inline bool decl_has_type(const Decl *decl)
{
    return decl_is_resource(decl) || decl->kind == DECL_EPHEMERAL;
}

/* "local value", "data source". */
const char *decl_kind_name(DeclKind kind);

/* Whether this is a configuration file's name: *.prov, *.tf or *.tf.json. */
bool config_is_file(const char *path);

#endif
