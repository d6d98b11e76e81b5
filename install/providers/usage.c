#include "install/providers/usage.h"

#include "config/import.h"
#include "config/version.h"

#define FUNCTION_PREFIX "provider::"

typedef struct {
    Arena *arena;
    const Config *config;
    const RecordedUsage *recorded;
    ProviderUsage usage;
    const Module *module;
    size_t first; /* of the mentions, the first that is that module's */
} MentionFinder;

static ProviderMention *mention(MentionFinder *finder, Str source, ProviderUse use, Span span)
{
    ProviderUsage *usage = &finder->usage;
    size_t i = finder->first;
    while (i < usage->mention_count && !provider_sources_match(usage->mentions[i].source, source))
        i++;
    if (i == usage->mention_count)
        ARENA_APPEND(finder->arena, usage->mentions, usage->mention_count,
                     ((ProviderMention){.module = finder->module, .source = source, .span = span}));
    if (str_is(source, TERRAFORM_SOURCE))
        use = MIN(use, USE_BUILT_IN);
    usage->mentions[i].use = MAX(usage->mentions[i].use, use);
    return &usage->mentions[i];
}

static ProviderMention *mention_name(MentionFinder *finder, Str name, ProviderUse use, Span span)
{
    return mention(finder, module_provider_source(finder->arena, finder->module, name), use, span);
}

static void find_in_expr(void *context, const Expr *expr)
{
    if (expr->kind == EXPR_CALL && str_starts_with(expr->call.name.text, STR(FUNCTION_PREFIX))) {
        Str rest = str_from(expr->call.name.text, strlen(FUNCTION_PREFIX)), name = rest;
        str_next(&rest, ':', &name);
        mention_name(context, name, USE_PROGRAM, expr->call.name.span);
    }
    expr_each_child(expr, find_in_expr, context);
}

static void find_in_body(MentionFinder *finder, const Body *body)
{
    for (size_t i = 0; i < body->attribute_count; i++)
        find_in_expr(finder, body->attributes[i].value);
    for (size_t i = 0; i < body->block_count; i++)
        find_in_body(finder, &body->blocks[i].body);
}

static void find_in_decl(MentionFinder *finder, const Decl *decl)
{
    if (decl->kind == DECL_LOCAL)
        find_in_expr(finder, decl->local);
    else if (decl->block)
        find_in_body(finder, &decl->block->body);
    if (!decl_has_type(decl))
        return;

    const Resource *resource = decl->resource;
    bool is_external = finder->recorded->leaves_to_terraform && decl->kind != DECL_EPHEMERAL;
    if (resource->provider_source.len)
        mention(finder, resource->provider_source, is_external ? USE_TERRAFORMS : USE_PROGRAM,
                decl->span);
    else if (resource->descriptor)
        mention(finder, str_of(resource->descriptor->source), USE_BUILT_IN, decl->span);
}

static void find_in_import(MentionFinder *finder, const Block *block)
{
    find_in_body(finder, &block->body);
    const Config *config = finder->config;
    Address to;
    if (finder->recorded->leaves_to_terraform || finder->module != config->root ||
        !import_is_bare(finder->arena, config, block, &to))
        return;
    Diags unshown = {0};
    FoundType found = module_find_type(finder->arena, config->root, TYPES_MANAGED,
                                       (Name){to.type, block->header}, &block->body, &unshown);
    diags_clear(&unshown);
    if (found.source.len)
        mention(finder, found.source, USE_PROGRAM, block->header);
}

static void find_in_module(MentionFinder *finder, const Module *module)
{
    finder->module = module;
    finder->first = finder->usage.mention_count;
    for (size_t i = 0; i < module->requirement_count; i++) {
        const Attribute *entry = module->requirements[i];
        const Expr *version = object_expr_member(finder->arena, entry->value, STR("version"));
        expr_is_string(version ? version : entry->value,
                       &mention_name(finder, entry->name.text, USE_NONE, entry->span)->constraints);
    }
    for (size_t i = 0; i < module->decl_count; i++)
        find_in_decl(finder, module->decls[i]);
    for (size_t i = 0; i < module->import_count; i++)
        find_in_import(finder, module->imports[i]);
    for (size_t i = 0; i < module->provider_count; i++) {
        const Block *block = module->providers[i];
        mention_name(finder, block->labels[0].text, USE_NONE, block->header);
        find_in_body(finder, &block->body);
    }
}

/* A state has each source in full, whether or not its host was chosen. */
static void find_in_state(MentionFinder *finder)
{
    finder->module = NULL;
    finder->first = finder->usage.mention_count;
    for (size_t i = 0; i < finder->recorded->provider_count; i++) {
        Str module, source, alias;
        ProviderSource parts;
        if (!provider_address_parse(finder->recorded->providers[i], &module, &source, &alias))
            continue;
        if (provider_source_parse(finder->arena, source, &parts) && registry_is_public(parts.host))
            source = str_from(source, parts.host.len ? parts.host.len + 1 : 0);
        mention(finder, source, USE_PROGRAM, NO_SPAN);
    }
}

/* The longest spelling of the source is the one that names a host, if any does. */
static ProviderNeed need_of(const MentionFinder *finder, const Config *config, Str source,
                            Diags *diags)
{
    ProviderNeed need = {.source = source};
    for (size_t i = 0; i < finder->usage.mention_count; i++) {
        const ProviderMention *each = &finder->usage.mentions[i];
        if (!provider_sources_match(each->source, source))
            continue;
        need.source = each->source.len > need.source.len ? each->source : need.source;
        need.span = need.span.source ? need.span : each->span;
        if (!version_constraints_valid(each->constraints))
            diag_hint(diag_error(diags, each->span, "Invalid version constraint"),
                      "Write one such as \"~> 6.2\" or \">= 1.0, < 3.0\".");
    }
    Str all = config_provider_constraints(finder->arena, config, source);
    need.constraints = version_constraints_text(finder->arena, &all, 1);
    return need;
}

static bool is_needed(const ProviderUsage *usage, Str source)
{
    for (size_t i = 0; i < usage->need_count; i++) {
        if (provider_sources_match(usage->needs[i].source, source))
            return true;
    }
    return false;
}

ProviderUsage provider_usage(Arena *arena, const Config *config, const RecordedUsage *recorded,
                             Diags *diags)
{
    MentionFinder finder = {.arena = arena, .config = config, .recorded = recorded};
    ProviderUsage *usage = &finder.usage;
    for (size_t i = 0; i < config->module_count; i++)
        find_in_module(&finder, config->modules[i]);
    find_in_state(&finder);

    for (size_t i = 0; i < usage->mention_count; i++) {
        const ProviderMention *each = &usage->mentions[i];
        if (each->use != USE_PROGRAM || is_needed(usage, each->source))
            continue;
        ProviderNeed need = need_of(&finder, config, each->source, diags);
        ARENA_APPEND(arena, usage->needs, usage->need_count, need);
    }
    usage->is_complete = recorded->was_read && !recorded->leaves_to_terraform;
    return *usage;
}
