#include "views/text/providers.h"

#include "config/version.h"
#include "views/terminal.h"

typedef struct {
    GString *out;
    const ProviderUsage *usage;
    const DependencyLock *lock;
    size_t next; /* of the mentions, which are in the order in which the modules are shown */
} Tree;

static const char *status_of(const Tree *tree, ProviderUse use, const LockedProvider *locked)
{
    Arena *arena = tree->lock->arena;
    switch (use) {
    case USE_NONE:
        return "not used";
    case USE_BUILT_IN:
        return "built in";
    case USE_TERRAFORMS:
        return "left to Terraform";
    case USE_PROGRAM:
        break;
    }
    if (!locked ||
        !installed_program(arena, installed_folder(tree->lock, &locked->source, locked->version),
                           locked->source.type))
        return "not installed";
    return str_printf(arena, "%s installed", locked->version.ptr).ptr;
}

/* A module that only passes a provider on still has a use for it. */
static ProviderUse use_of(const ProviderUsage *usage, const ProviderMention *mention)
{
    ProviderUse use = mention->use;
    for (size_t i = 0; use == USE_NONE && i < usage->mention_count; i++) {
        if (provider_sources_match(usage->mentions[i].source, mention->source))
            use = usage->mentions[i].use;
    }
    return use;
}

static void put_mention(Tree *tree, const ProviderMention *mention)
{
    Arena *arena = tree->lock->arena;
    ProviderUse use = use_of(tree->usage, mention);
    ProviderSource source;
    const LockedProvider *locked = NULL;
    Str address = mention->source;
    if (provider_source_parse(arena, mention->source, &source)) {
        locked = dependency_lock_find(tree->lock, &source);
        if (use == USE_BUILT_IN && !source.host.len)
            source.host = STR(TERRAFORM_REGISTRY);
        address = provider_source_text(arena, locked ? &locked->source : &source);
    }
    Str constraints = version_constraints_text(arena, &mention->constraints, 1);
    terminal_append_unmasked(tree->out, str_printf(arena, "provider[%.*s]%s%s (%s)\n",
                                                   STR_ARG(address), constraints.len ? " " : "",
                                                   constraints.ptr, status_of(tree, use, locked)));
}

static bool has_more_of(const Tree *tree, const Module *module)
{
    return tree->next < tree->usage->mention_count &&
           tree->usage->mentions[tree->next].module == module;
}

static void put_module(Tree *tree, const Module *module, const char *margin)
{
    size_t calls = 0;
    for (size_t i = 0; i < module->decl_count; i++)
        calls += module->decls[i]->kind == DECL_CALL;

    while (has_more_of(tree, module)) {
        const ProviderMention *mention = &tree->usage->mentions[tree->next++];
        g_string_append_printf(tree->out, "%s%s", margin,
                               calls || has_more_of(tree, module) ? "├── " : "└── ");
        put_mention(tree, mention);
    }
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *call = module->decls[i];
        if (call->kind != DECL_CALL)
            continue;
        calls--;
        g_string_append_printf(tree->out, "%s%smodule.%.*s\n", margin, calls ? "├── " : "└── ",
                               STR_ARG(call->name));
        g_autofree char *inner = g_strconcat(margin, calls ? "│   " : "    ", NULL);
        put_module(tree, call->called, inner);
    }
}

void providers_view(FILE *out, const Config *config, const ProviderUsage *usage,
                    const DependencyLock *lock)
{
    g_autoptr(GString) text = g_string_new("Providers required by configuration:\n.\n");
    Tree tree = {text, usage, lock};
    put_module(&tree, config->root, "");
    if (has_more_of(&tree, NULL))
        g_string_append(text, "\nProviders required by state:\n\n");
    while (has_more_of(&tree, NULL)) {
        g_string_append(text, "    ");
        put_mention(&tree, &usage->mentions[tree.next++]);
    }
    terminal_write(out, text);
}
