/* Which configuration of its provider each block uses. Only those that are used become
 * declarations, so that no other provider is ever looked for. */
#include "config/load/loader.h"

#include "config/evaluate.h"
#include "config/json_syntax.h"
#include "eval/traversal.h"

/* A provider's configuration as one module knows it. */
typedef struct {
    const Module *module;
    const ProviderSchema *provider;
    Str alias; /* or empty */
} Wanted;

static Str alias_of(const Block *block)
{
    const Expr *written = body_argument(&block->body, "alias");
    Str alias;
    return written && expr_is_string(written, &alias) ? alias : STR("");
}

static bool is_named(Arena *arena, const Wanted *wanted, Str name, Str alias)
{
    return str_equal(alias, wanted->alias) &&
           provider_sources_match(module_provider_source(arena, wanted->module, name),
                                  wanted->provider->source);
}

static const Block *own_block(Loader *loader, const Wanted *wanted)
{
    const Block *found = NULL;
    for (size_t i = 0; i < wanted->module->provider_count; i++) {
        const Block *block = wanted->module->providers[i];
        if (!is_named(loader->arena, wanted, block->labels[0].text, alias_of(block)))
            continue;
        if (!found) {
            found = block;
            continue;
        }
        Diag *diag = diag_error(loader->diags, block->header, "Duplicate provider block");
        diag_related(diag, found->header, "the first one");
        diag_hint(diag, "Merge the two, or give each its own alias.");
    }
    return found;
}

/* NAME or NAME.ALIAS */
static Str split_name(Arena *arena, const Expr *expr, Str *alias)
{
    if (!expr_is_string(expr, alias))
        *alias = traversal_keyword(arena, expr);
    Str name = *alias;
    str_next(alias, '.', &name);
    return name;
}

/* What the module block passes for it, or NULL. */
static const Expr *passed_for(Arena *arena, const Wanted *wanted)
{
    const Decl *call = wanted->module->call;
    const Expr *map = call ? body_argument(&call->block->body, "providers") : NULL;
    for (size_t i = 0; map && map->kind == EXPR_OBJECT && i < map->object.count; i++) {
        Str alias, name = split_name(arena, map->object.items[i].key, &alias);
        if (is_named(arena, wanted, name, alias))
            return map->object.items[i].value;
    }
    return NULL;
}

static Str address_of(Arena *arena, const Wanted *wanted)
{
    const Decl *call = wanted->module->call;
    return str_printf(arena, "%s%sprovider[\"%s\"]%s%.*s", call ? call->address.ptr : "",
                      call ? "." : "", wanted->provider->source.ptr, wanted->alias.len ? "." : "",
                      STR_ARG(wanted->alias));
}

static void index_provider(Loader *loader, Str address, const Decl *decl)
{
    if (!loader->config->provider_decls)
        loader->config->provider_decls = str_table_new(loader->arena);
    g_hash_table_insert(loader->config->provider_decls,
                        arena_copy(loader->arena, &address, sizeof address), (Decl *)decl);
}

const Decl *provider_at(const Config *config, Str address)
{
    return config->provider_decls ? g_hash_table_lookup(config->provider_decls, &address) : NULL;
}

static void check_not_repeated(Loader *loader, const Module *module, const Block *block)
{
    for (; module->parent; module = module->parent) {
        if (!module->call->count && !module->call->for_each)
            continue;
        Diag *diag =
            diag_error(loader->diags, block->header, "Provider block in a repeated module");
        diag_detail(diag, "An instance of the module could not be destroyed once it is gone, since "
                          "its provider's settings would go with it.");
        diag_related(diag, module->call->span, "count or for_each is set here");
        diag_hint(diag, "Move the block to the root module, and pass it with providers = { ... }.");
        return;
    }
}

/* An empty block, like none, may leave every setting to the environment. */
static const Body *settings_of(Loader *loader, const Block *block, const ProviderSchema *provider)
{
    Layout layout = layout_of_provider(loader->config->catalog, provider->config);
    Block read = *block;
    read.body = json_syntax_find_blocks(loader->arena, &block->body, &layout, loader->diags);
    const Body *body = body_without_meta(loader->arena, &read.body, layout.meta);
    if (body->attribute_count || body->block_count)
        layout_check_body(&layout, &read, loader->diags);
    return body;
}

/* A module's DECL_END stays its last declaration. */
static void move_before_end(Module *module, Decl *decl)
{
    Decl *end = module->decls[decl->slot - 1];
    module->decls[++end->slot] = end;
    module->decls[--decl->slot] = decl;
}

/* `block` is NULL for the default configuration that no block gives. */
static const Decl *declare_provider(Loader *loader, const Wanted *wanted, const Block *block,
                                    Span user)
{
    Arena *arena = loader->arena;
    Module *module = (Module *)wanted->module;
    Str address = address_of(arena, wanted);
    const Decl *known = provider_at(loader->config, address);
    if (known)
        return known;

    size_t errors = loader->diags->error_count;
    const Block *implied =
        block ? NULL : arena_copy(arena, &(Block){.header = user}, sizeof *block);
    Decl *decl = module_declare(loader, module, DECL_PROVIDER, STR(""), (Name){.text = address},
                                block ? block : implied);
    if (module->parent)
        move_before_end(module, decl);
    decl->address = address;
    decl->provider = (ProviderBlock){
        .installed = wanted->provider,
        .body = block ? settings_of(loader, block, wanted->provider) : &implied->body,
        .is_implied = !block,
        .awaits_caller = !block && wanted->alias.len,
    };
    if (block)
        check_not_repeated(loader, module, block);

    ProviderFinder *finder = loader->config->options.providers;
    Str source = wanted->provider->source;
    finder->find(finder, source, config_provider_constraints(arena, loader->config, source),
                 decl->span, loader->diags);
    decl->broken = loader->diags->error_count > errors;
    index_provider(loader, address, decl);
    return decl;
}

static bool has_settings(const Block *block)
{
    const Body *body = &block->body;
    size_t meta = (body_argument(body, "alias") != NULL) + (body_argument(body, "version") != NULL);
    return body->block_count || body->attribute_count > meta;
}

/* A module that takes an aliased provider can be validated by itself. */
static bool is_expected_of_caller(Arena *arena, const Wanted *wanted)
{
    const Module *module = wanted->module;
    for (size_t i = 0; !module->parent && i < module->requirement_count; i++) {
        const Expr *list =
            object_expr_member(arena, module->requirements[i]->value, STR("configuration_aliases"));
        for (size_t j = 0; list && list->kind == EXPR_TUPLE && j < list->tuple.count; j++) {
            Str alias, name = split_name(arena, list->tuple.items[j], &alias);
            if (is_named(arena, wanted, name, alias))
                return true;
        }
    }
    return false;
}

static void report_missing_alias(Loader *loader, const Wanted *wanted, Span span)
{
    const char *name = strrchr(wanted->provider->source.ptr, '/') + 1;
    Diag *diag = diag_error(loader->diags, span, "No provider block has the alias \"%.*s\"",
                            STR_ARG(wanted->alias));
    if (wanted->module->call)
        diag_hint(diag, "Pass one from the block of %s: providers = { %s.%.*s = %s }",
                  wanted->module->call->address.ptr, name, STR_ARG(wanted->alias), name);
    else
        diag_hint(diag, "Add provider \"%s\" { alias = \"%.*s\" }", name, STR_ARG(wanted->alias));
}

/* A module has its own, or the one that its caller passes, or else its caller's default. */
static const Decl *find_configuration(Loader *loader, Wanted wanted, Span span)
{
    for (;; wanted.module = wanted.module->parent) {
        const Block *block = own_block(loader, &wanted);
        const Expr *passed = passed_for(loader->arena, &wanted);
        if (block && (!passed || has_settings(block)))
            return declare_provider(loader, &wanted, block, span);
        if (passed) {
            Str name = split_name(loader->arena, passed, &wanted.alias);
            Str source = module_provider_source(loader->arena, wanted.module->parent, name);
            span = passed->span;
            if (provider_sources_match(source, wanted.provider->source))
                continue;
            diag_detail(diag_error(loader->diags, span, "The module takes another provider"),
                        "This is %.*s, and it requires %s.", STR_ARG(source),
                        wanted.provider->source.ptr);
            return NULL;
        }
        if (wanted.alias.len && !is_expected_of_caller(loader->arena, &wanted)) {
            report_missing_alias(loader, &wanted, span);
            return NULL;
        }
        if (!wanted.module->parent)
            return declare_provider(loader, &wanted, NULL, span);
    }
}

static const Value *meta_for(Loader *loader, const Module *module, const ProviderSchema *provider)
{
    Wanted wanted = {.module = module, .provider = provider};
    for (size_t i = 0; provider->meta && i < module->provider_meta_count; i++) {
        const Block *block = module->provider_metas[i];
        Evaluator ev = {.arena = loader->arena, .diags = loader->diags};
        Arguments arguments;
        if (is_named(loader->arena, &wanted, block->labels[0].text, STR("")) &&
            arguments_eval(&ev, provider->meta, &block->body, block->header, &arguments))
            return arguments.value;
    }
    return NULL;
}

static void give_provider(Loader *loader, Decl *decl)
{
    Resource *resource = decl->resource;
    Wanted wanted = {.module = decl->module, .provider = resource->descriptor->installed};
    const Expr *chosen = body_argument(&decl->block->body, "provider");
    block_provider_name(loader->arena, &decl->block->body, resource->type, &wanted.alias);
    resource->provider = find_configuration(loader, wanted, chosen ? chosen->span : decl->span);
    resource->provider_meta = meta_for(loader, decl->module, resource->descriptor->installed);
    decl->broken |= !resource->provider;
}

static const Module *module_named(const Config *config, Str address)
{
    for (size_t i = 0; i < config->module_count; i++) {
        const Decl *call = config->modules[i]->call;
        if (str_equal(call ? call->address : STR(""), address))
            return config->modules[i];
    }
    return NULL;
}

bool provider_address_parse(Str address, Str *module, Str *source, Str *alias)
{
    size_t start = str_find(address, STR("provider[\""));
    size_t end = str_find(address, STR("\"]"));
    if (start == STR_NOT_FOUND || end == STR_NOT_FOUND || end < start + strlen("provider[\""))
        return false;
    *module = str_slice(address, 0, start ? start - 1 : 0);
    *source = str_slice(address, start + strlen("provider[\""), end);
    *alias = str_from(address, MIN(address.len, end + strlen("\"].")));
    return true;
}

/* Only the very block will do: another might lead to another account or region. If it is gone, the
 * plan says so once it needs it. */
static void declare_recorded(Loader *loader, Str address)
{
    ProviderFinder *finder = loader->config->options.providers;
    Wanted wanted = {0};
    Str module, source;
    if (!finder || !provider_address_parse(address, &module, &source, &wanted.alias))
        return;
    wanted.module = module_named(loader->config, module);
    wanted.provider = finder->find(finder, source, STR(""), NO_SPAN, loader->diags);
    if (!wanted.module || !wanted.provider)
        return;
    const Block *block = own_block(loader, &wanted);
    if (block || (!wanted.module->parent && !wanted.alias.len))
        index_provider(loader, address, declare_provider(loader, &wanted, block, NO_SPAN));
}

void providers_resolve(Loader *loader)
{
    size_t count = loader->decl_count;
    for (size_t i = 0; i < count; i++) {
        Decl *decl = loader->decls[i];
        if (decl_has_type(decl) && decl->resource->descriptor &&
            decl->resource->descriptor->installed)
            give_provider(loader, decl);
    }
    const LoadOptions *options = &loader->config->options;
    for (size_t i = 0; i < options->recorded_provider_count; i++)
        declare_recorded(loader, options->recorded_providers[i]);
}
