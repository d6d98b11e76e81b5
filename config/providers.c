#include "config/providers.h"

#include "config/version.h"
#include "eval/traversal.h"

#define REGISTRY "registry.terraform.io/"
#define DEFAULT_NAMESPACE HASHICORP_SOURCE("")

/* What one module asks of one source, under whatever names. */
typedef struct {
    Str *items;
    size_t count;
    Str text; /* made of those when first asked for */
} Constraints;

Providers providers_new(Arena *arena)
{
    return (Providers){arena, str_table_new(arena), str_table_new(arena), str_table_new(arena)};
}

static Str *key_in(Arena *arena, const Module *module, Str local)
{
    Str key = module->call ? str_printf(arena, "%s:%.*s", module->call->address.ptr, STR_ARG(local))
                           : local;
    return arena_copy(arena, &key, sizeof key);
}

/* A source may leave out the registry, and the hashicorp namespace too. */
static Str full_source(Arena *arena, Str source)
{
    static const char *const missing[] = {DEFAULT_NAMESPACE, REGISTRY, ""};
    size_t slashes = 0;
    for (size_t i = 0; i < source.len; i++)
        slashes += source.ptr[i] == '/';
    g_autofree char *lower = g_utf8_strdown(source.ptr, (gssize)source.len);
    return str_printf(arena, "%s%s", missing[MIN(slashes, 2)], lower);
}

static Str source_of(Providers *providers, const Module *module, Str local)
{
    Str name = local;
    str_next(&local, '.', &name);
    const Str *source =
        g_hash_table_lookup(providers->sources, key_in(providers->arena, module, name));
    if (source)
        return *source;
    return str_is(name, "terraform") ? STR(TERRAFORM_SOURCE) : full_source(providers->arena, name);
}

static Constraints *constraints_of(Providers *providers, const Module *module, Str local)
{
    Str *key = key_in(providers->arena, module, source_of(providers, module, local));
    if (!g_hash_table_contains(providers->constraints, key))
        g_hash_table_insert(providers->constraints, key, ARENA_NEW(providers->arena, Constraints));
    return g_hash_table_lookup(providers->constraints, key);
}

static void constrain(Providers *providers, const Module *module, Str local, const Expr *version)
{
    Constraints *constraints = constraints_of(providers, module, local);
    Str text = span_text(version->span);
    if (expr_is_string(version, &text) || version->kind == EXPR_LITERAL)
        ARENA_APPEND(providers->arena, constraints->items, constraints->count, text);
}

/* An entry is an object, or only a version. */
static void read_requirement(Providers *providers, const Module *module, const Attribute *entry)
{
    Arena *arena = providers->arena;
    Str name = entry->name.text, *key = key_in(arena, module, name), text;
    if (g_hash_table_contains(providers->sources, key))
        return;
    const Expr *written = object_expr_member(arena, entry->value, STR("source"));
    Str source = written && expr_is_string(written, &text) ? full_source(arena, text)
                                                           : source_of(providers, module, name);
    g_hash_table_insert(providers->sources, key, arena_copy(arena, &source, sizeof source));

    const Expr *version = object_expr_member(arena, entry->value, STR("version"));
    constrain(providers, module, name, version ? version : entry->value);
}

static Str local_name(Arena *arena, const Block *block)
{
    Str name = block->labels[0].text, alias;
    const Expr *written = body_argument(&block->body, "alias");
    return written && expr_is_string(written, &alias)
               ? str_printf(arena, "%.*s.%.*s", STR_ARG(name), STR_ARG(alias))
               : name;
}

static void read_requirements(Providers *providers, const Module *module)
{
    /* From last to first, since an override's entry comes later and replaces the one of its name.
     */
    for (size_t i = module->requirement_count; i-- > 0;)
        read_requirement(providers, module, module->requirements[i]);

    for (size_t i = 0; i < module->provider_count; i++) {
        const Block *block = module->providers[i];
        const Expr *version = body_argument(&block->body, "version");
        if (version)
            constrain(providers, module, block->labels[0].text, version);
    }
}

/* What the caller passes as `local`, or else its own of that name and source. NULL if neither. */
static ProviderConfig *inherited(Providers *providers, const Module *module, Str local, Str source)
{
    Arena *arena = providers->arena;
    if (!module->parent)
        return NULL;
    const Expr *passed =
        object_expr_member(arena, body_argument(&module->call->block->body, "providers"), local);
    ProviderConfig *provider = g_hash_table_lookup(
        providers->by_key,
        key_in(arena, module->parent, passed ? traversal_keyword(arena, passed) : local));
    return provider && (passed || str_equal(provider->source, source)) ? provider : NULL;
}

static ProviderConfig *add(Providers *providers, const Module *module, Str local,
                           const Block *block)
{
    Arena *arena = providers->arena;
    Str *key = key_in(arena, module, local);
    ProviderConfig *provider = g_hash_table_lookup(providers->by_key, key);
    if (provider)
        return provider;

    Str source = source_of(providers, module, local);
    provider = block ? NULL : inherited(providers, module, local, source);
    if (!provider) {
        provider = ARENA_NEW(arena, ProviderConfig);
        *provider = (ProviderConfig){*key, local, source, .module = module, .block = block};
        ARENA_APPEND(arena, providers->items, providers->count, provider);
    }
    g_hash_table_insert(providers->by_key, key, provider);
    return provider;
}

/* Only a provider that the module names itself shows its versions. */
static void add_declared(Providers *providers, const Module *module, Str local, const Block *block)
{
    ProviderConfig *provider = add(providers, module, local, block);
    Constraints *constraints = constraints_of(providers, module, local);
    if (!constraints->text.len)
        constraints->text =
            version_constraints_text(providers->arena, constraints->items, constraints->count);
    if (provider->module == module)
        provider->versions = constraints->text;
}

static void add_required(Providers *providers, const Module *module, const Attribute *entry)
{
    Arena *arena = providers->arena;
    const Expr *aliases = object_expr_member(arena, entry->value, STR("configuration_aliases"));
    for (size_t i = 0; aliases && aliases->kind == EXPR_TUPLE && i < aliases->tuple.count; i++)
        add_declared(providers, module, traversal_keyword(arena, aliases->tuple.items[i]), NULL);
    add_declared(providers, module, entry->name.text, NULL);
}

/* A hashicorp provider also exists under its type's name: after `cloud = { source = "hashicorp/aws"
 * }`, Terraform lists both cloud and aws. */
static void add_implied(Providers *providers, const Module *module, Str local)
{
    Str source = source_of(providers, module, local);
    if (str_starts_with(source, STR(DEFAULT_NAMESPACE)))
        add(providers, module, str_from(source, strlen(DEFAULT_NAMESPACE)), NULL);
}

void providers_add_module(Providers *providers, const Module *module)
{
    read_requirements(providers, module);
    for (size_t i = 0; i < module->provider_count; i++) {
        const Block *block = module->providers[i];
        add_declared(providers, module, local_name(providers->arena, block), block);
    }
    for (size_t i = 0; i < module->requirement_count; i++) {
        add_required(providers, module, module->requirements[i]);
        add_implied(providers, module, module->requirements[i]->name.text);
    }
    for (size_t i = 0; i < module->provider_count; i++)
        add_implied(providers, module, module->providers[i]->labels[0].text);
}

/* The name of the provider that a block uses if it chooses none: aws for an aws_instance. */
static Str default_provider(const Resource *resource)
{
    if (!resource->provider_source.len)
        return str_of(strrchr(resource->descriptor->source, '/') + 1);
    Str rest = resource->type, prefix = rest;
    str_next(&rest, '_', &prefix);
    return prefix;
}

Str providers_key_of(Providers *providers, const Decl *resource)
{
    const Expr *chosen = body_argument(&resource->block->body, "provider");
    Str local =
        chosen ? traversal_keyword(providers->arena, chosen) : default_provider(resource->resource);
    return add(providers, resource->module, local, NULL)->key;
}
