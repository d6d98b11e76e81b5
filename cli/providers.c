#include "cli/providers.h"

#include "cli/traversal.h"
#include "config/version.h"
#include "engine/resources/types.h"
#include "engine/state/tfstate.h"

#define REGISTRY "registry.terraform.io/"
#define USUAL_MAKER HASHICORP_PROVIDER("")

/* What one module says of one local name, whatever the alias. */
typedef struct {
    Str source;
    Str *constraints;
    size_t constraint_count;
    Str versions; /* made of those when first asked for */
} Requirement;

Providers providers_new(Arena *arena)
{
    return (Providers){arena, str_table_new(arena), str_table_new(arena)};
}

static Str *key_in(Arena *arena, const Module *module, Str local)
{
    Str key = module->call ? str_printf(arena, "%s:%.*s", module->call->address.ptr, STR_ARG(local))
                           : local;
    return arena_copy(arena, &key, sizeof key);
}

/* A source may leave out the registry, and the maker too. */
static Str full_source(Arena *arena, Str source)
{
    static const char *const missing[] = {USUAL_MAKER, REGISTRY, ""};
    size_t slashes = 0;
    for (size_t i = 0; i < source.len; i++)
        slashes += source.ptr[i] == '/';
    g_autofree char *lower = g_utf8_strdown(source.ptr, (gssize)source.len);
    return str_printf(arena, "%s%s", missing[MIN(slashes, 2)], lower);
}

static Requirement *requirement_of(Providers *providers, const Module *module, Str local)
{
    Arena *arena = providers->arena;
    Str name = local;
    str_next(&local, '.', &name);
    Str *key = key_in(arena, module, name);
    Requirement *requirement = g_hash_table_lookup(providers->requirements, key);
    if (!requirement) {
        requirement = ARENA_NEW(arena, Requirement);
        requirement->source =
            str_is(name, "terraform") ? STR(BUILTIN_PROVIDER) : full_source(arena, name);
        g_hash_table_insert(providers->requirements, key, requirement);
    }
    return requirement;
}

static void constrain(Arena *arena, Requirement *requirement, const Expr *version)
{
    Str text;
    if (version && expr_is_string(version, &text))
        ARENA_APPEND(arena, requirement->constraints, requirement->constraint_count, text);
}

/* NULL also if `object` is no object. */
static const Expr *member(Arena *arena, const Expr *object, Str name)
{
    for (size_t i = 0; object && object->kind == EXPR_OBJECT && i < object->object.count; i++) {
        if (str_equal(traversal_keyword(arena, object->object.items[i].key), name))
            return object->object.items[i].value;
    }
    return NULL;
}

/* An entry is an object, or only a version. An override's comes later, and replaces it. */
static void read_requirement(Providers *providers, const Module *module, const Attribute *entry)
{
    Arena *arena = providers->arena;
    Requirement *requirement = requirement_of(providers, module, entry->name.text);
    const Expr *source = member(arena, entry->value, STR("source"));
    const Expr *version = member(arena, entry->value, STR("version"));
    Str text;
    if (source && expr_is_string(source, &text))
        requirement->source = full_source(arena, text);
    requirement->constraint_count = 0;
    constrain(arena, requirement, version ? version : entry->value);
}

/* What the caller passes as `local`, or else its own of that name and source. NULL if neither. */
static Provider *inherited(Providers *providers, const Module *module, Str local, Str source)
{
    Arena *arena = providers->arena;
    if (!module->parent)
        return NULL;
    const Expr *passed =
        member(arena, body_argument(&module->call->block->body, "providers"), local);
    Provider *provider = g_hash_table_lookup(
        providers->by_key,
        key_in(arena, module->parent, passed ? traversal_keyword(arena, passed) : local));
    return provider && (passed || str_equal(provider->source, source)) ? provider : NULL;
}

static const Provider *add(Providers *providers, const Module *module, Str local,
                           const Block *block)
{
    Arena *arena = providers->arena;
    Str *key = key_in(arena, module, local);
    Provider *provider = g_hash_table_lookup(providers->by_key, key);
    if (provider)
        return provider;

    Requirement *needed = requirement_of(providers, module, local);
    provider = block ? NULL : inherited(providers, module, local, needed->source);
    if (!provider) {
        if (!needed->versions.len)
            needed->versions =
                version_constraints_text(arena, needed->constraints, needed->constraint_count);
        provider = ARENA_NEW(arena, Provider);
        *provider = (Provider){*key, local, needed->source, needed->versions, module, block};
        ARENA_APPEND(arena, providers->items, providers->count, provider);
    }
    g_hash_table_insert(providers->by_key, key, provider);
    return provider;
}

static void add_configured(Providers *providers, const Module *module, const Block *block)
{
    Str local = block->labels[0].text, alias;
    const Expr *written = body_argument(&block->body, "alias");
    if (written && expr_is_string(written, &alias))
        local = str_printf(providers->arena, "%.*s.%.*s", STR_ARG(local), STR_ARG(alias));
    add(providers, module, local, block);
}

static void add_required(Providers *providers, const Module *module, const Attribute *entry)
{
    Arena *arena = providers->arena;
    const Expr *aliases = member(arena, entry->value, STR("configuration_aliases"));
    for (size_t i = 0; aliases && aliases->kind == EXPR_TUPLE && i < aliases->tuple.count; i++)
        add(providers, module, traversal_keyword(arena, aliases->tuple.items[i]), NULL);

    /* Terraform lists one of the usual maker's under its own name too. */
    Str source = add(providers, module, entry->name.text, NULL)->source;
    if (str_starts_with(source, STR(USUAL_MAKER)))
        add(providers, module, str_from(source, strlen(USUAL_MAKER)), NULL);
}

void providers_add_module(Providers *providers, const Module *module)
{
    for (size_t i = 0; i < module->requirement_count; i++)
        read_requirement(providers, module, module->requirements[i]);
    for (size_t i = 0; i < module->provider_count; i++) {
        const Block *block = module->providers[i];
        constrain(providers->arena, requirement_of(providers, module, block->labels[0].text),
                  body_argument(&block->body, "version"));
    }

    for (size_t i = 0; i < module->provider_count; i++)
        add_configured(providers, module, module->providers[i]);
    for (size_t i = 0; i < module->requirement_count; i++)
        add_required(providers, module, module->requirements[i]);
}

Str providers_key_of(Providers *providers, const Decl *resource)
{
    Arena *arena = providers->arena;
    Address type = {.is_data = resource->kind == DECL_DATA, .type = resource->resource->type};
    const Expr *chosen = body_argument(&resource->block->body, "provider");
    Str usual = str_of(strrchr(tfstate_provider(arena, &type).ptr, '/') + 1);
    return add(providers, resource->module, chosen ? traversal_keyword(arena, chosen) : usual, NULL)
        ->key;
}
