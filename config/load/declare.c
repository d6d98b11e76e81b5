/* A module's table of names. */
#include "config/load/loader.h"
#include "parser/parse.h"

typedef struct {
    DeclKind kind;
    Str type;
    Str name;
} Key;

static const struct {
    const char *noun;
    const char *prefix; /* in an address */
} kinds[] = {
    [DECL_VARIABLE] = {"variable", "var."},
    [DECL_LOCAL] = {"local value", "local."},
    [DECL_OUTPUT] = {"output", "output."},
    [DECL_RESOURCE] = {"resource", ""},
    [DECL_DATA] = {"data source", "data."},
    [DECL_CALL] = {"module", "module."},
    [DECL_END] = {"module", ""},
    [DECL_CHECK] = {"check", "check."},
    [DECL_EPHEMERAL] = {"ephemeral resource", "ephemeral."},
    [DECL_PROVIDER] = {"provider", ""},
};

const char *decl_kind_name(DeclKind kind)
{
    return kinds[kind].noun;
}

static guint hash_key(gconstpointer pointer)
{
    const Key *key = pointer;
    return (str_hash(key->name) * 31 + str_hash(key->type)) * 31 + key->kind;
}

static gboolean equal_keys(gconstpointer left, gconstpointer right)
{
    const Key *a = left;
    const Key *b = right;
    return a->kind == b->kind && str_equal(a->name, b->name) && str_equal(a->type, b->type);
}

Module *module_new(Loader *loader, const Module *parent, const Decl *call, Str path)
{
    Module *module = ARENA_NEW(loader->arena, Module);
    *module = (Module){parent, call, parent ? parent->depth + 1 : 0, path,
                       .names = table_new(loader->arena, hash_key, equal_keys)};
    module->options = &loader->config->options;
    ARENA_APPEND(loader->arena, loader->config->modules, loader->config->module_count, module);
    return module;
}

const Decl *module_find(const Module *module, DeclKind kind, Str type, Str name)
{
    return g_hash_table_lookup(module->names, &(Key){kind, type, name});
}

const Decl *decl_at(const Config *config, const Address *address)
{
    const Module *module = config->root;
    for (uint32_t i = 0; i < address->depth; i++) {
        const Decl *call = module_find(module, DECL_CALL, STR(""), address->modules[i].name);
        if (!call)
            return NULL;
        module = call->called;
    }
    return module_find(module, address->is_data ? DECL_DATA : DECL_RESOURCE, address->type,
                       address->name);
}

static Str address_of(Arena *arena, const Module *module, const Key *key)
{
    Str outer = module->call ? module->call->address : STR("");
    if (key->kind == DECL_END)
        return outer;
    Str pieces[] = {outer,     {".", outer.len > 0},     str_of(kinds[key->kind].prefix),
                    key->type, {".", key->type.len > 0}, key->name};
    return str_concat(arena, pieces, G_N_ELEMENTS(pieces));
}

static void check_name(Loader *loader, DeclKind kind, Name name)
{
    if (kind == DECL_END || kind == DECL_PROVIDER || is_identifier(name.text))
        return;
    Diag *diag = diag_error(loader->diags, name.span, "Invalid %s name", kinds[kind].noun);
    diag_detail(diag, "A name starts with a letter or an underscore, and goes on with letters, "
                      "digits, underscores and dashes.");
}

Decl *module_declare(Loader *loader, Module *module, DeclKind kind, Str type, Name name,
                     const Block *block)
{
    Arena *arena = loader->arena;
    Span span = kind == DECL_LOCAL || !block ? name.span : block->header;
    const Decl *first = module_find(module, kind, type, name.text);
    if (first) {
        Diag *diag = diag_error(loader->diags, span, "Duplicate %s \"%.*s\"", kinds[kind].noun,
                                STR_ARG(name.text));
        diag_related(diag, first->span, "first declared here");
        diag_detail(diag, "All the files of a folder share one set of names.");
        diag_hint(diag, "Rename or remove one of the two.");
        return NULL;
    }
    check_name(loader, kind, name);

    Key *key = ARENA_NEW(arena, Key);
    *key = (Key){kind, type, name.text};
    Decl *decl = ARENA_NEW(arena, Decl);
    *decl = (Decl){
        .kind = kind,
        .order = (uint32_t)loader->decl_count,
        .slot = (uint32_t)module->decl_count,
        .module = module,
        .name = name.text,
        .address = address_of(arena, module, key),
        .span = span,
        .name_span = name.span,
        .block = block,
        .in_prov = block && block->body.in_prov,
    };
    g_hash_table_insert(module->names, key, decl);
    ARENA_APPEND(arena, module->decls, module->decl_count, decl);
    ARENA_APPEND(arena, loader->decls, loader->decl_count, decl);
    return decl;
}
