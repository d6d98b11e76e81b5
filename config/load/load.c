/* The tree of modules. */
#include "base/suggest.h"
#include "config/load/loader.h"
#include "config/workspace.h"

#include <errno.h>

static void load_module(Loader *loader, Module *module, const Folder *folder);

static Span source_span(const Decl *call)
{
    return body_attribute(&call->block->body, "source")->value->span;
}

static bool calls_itself(Loader *loader, const Decl *call, Str path)
{
    const Module *outer = call->module;
    while (outer && !str_equal(outer->path, path))
        outer = outer->parent;
    if (!outer)
        return false;

    Diag *diag = diag_error(loader->diags, source_span(call), "Module calls itself");
    diag_detail(diag,
                "This block is part of \"%.*s\", so loading that folder would never end, "
                "whatever count or for_each says.",
                STR_ARG(path));
    for (const Module *inner = call->module; inner != outer; inner = inner->parent)
        diag_related(diag, inner->call->span, "reached through this call");
    return true;
}

static bool within_limits(Loader *loader, const Decl *call)
{
    Span span = source_span(call);
    if (call->module->depth >= MAX_MODULE_DEPTH)
        diag_error(loader->diags, span, "Modules nest deeper than the limit of %d",
                   MAX_MODULE_DEPTH);
    else if (loader->config->module_count > MAX_MODULE_CALLS)
        diag_error(loader->diags, span,
                   "More module blocks than the limit of %d, counting each "
                   "once for every way that leads to it",
                   MAX_MODULE_CALLS);
    else if (loader->decl_count > MAX_DECLARATIONS)
        diag_error(loader->diags, span,
                   "More declarations than the limit of %d, counting a "
                   "module's once for every call",
                   MAX_DECLARATIONS);
    else
        return true;
    loader->gave_up = true;
    return false;
}

/* NULL after an error. */
static const Folder *called_folder(Loader *loader, const Decl *call)
{
    if (loader->gave_up)
        return NULL;
    Str path = module_source_folder(loader, call->module, call);
    if (path.len == 0 || calls_itself(loader, call, path) || !within_limits(loader, call))
        return NULL;

    const Folder *folder = folder_load(loader, path);
    if (!folder) {
        const char *why = g_strerror(errno);
        diag_detail(diag_error(loader->diags, source_span(call), "Module not found"),
                    "Cannot read the folder \"%s\": %s.", path.ptr, why);
    }
    return folder;
}

/* What was probably meant is marked broken, so that its lack causes no second error. */
static void report_argument(Loader *loader, Module *caller, Module *called, Name name)
{
    Diag *diag = diag_error(loader->diags, name.span, "Unsupported argument");
    diag_detail(diag, "The module in \"%.*s\" has no variable \"%.*s\".", STR_ARG(called->path),
                STR_ARG(name.text));
    Suggestion suggestion = suggest_for(name.text);
    for (size_t i = 0; i < called->decl_count; i++) {
        if (called->decls[i]->kind == DECL_VARIABLE)
            suggest_offer(&suggestion, called->decls[i]->name);
    }
    suggest_offer(&suggestion, STR("count"));
    suggest_offer(&suggestion, STR("for_each"));
    suggest_offer(&suggestion, STR("depends_on"));
    if (!suggest_hint(&suggestion, diag, name_inner_span(name)))
        return;
    const Decl *meant = module_find(called, DECL_VARIABLE, STR(""), suggestion.best);
    Decl *spoilt = meant ? called->decls[meant->slot] : caller->decls[called->call->slot];
    spoilt->broken = true;
}

static void pass_argument(Loader *loader, Module *caller, Module *called, const Attribute *argument)
{
    const Decl *found = module_find(called, DECL_VARIABLE, STR(""), argument->name.text);
    if (!found) {
        if (!module_may_have_lost(called, argument->name.text))
            report_argument(loader, caller, called, argument->name);
        return;
    }
    called->decls[found->slot]->variable.argument = argument->value;
    ARENA_APPEND(loader->arena, caller->uses, caller->use_count,
                 ((Use){found, name_inner_span(argument->name)}));
    if (found->deprecation.len)
        diag_detail(diag_warning(loader->diags, argument->name.span, "Deprecated variable"), "%.*s",
                    STR_ARG(found->deprecation));
}

static void pass_arguments(Loader *loader, Module *caller, const Decl *call, Module *called)
{
    Layout file = layout_of_file(loader->config->catalog);
    Layout layout = layout_of_block(&file, call->block);
    const Body *body = &call->block->body;
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (!layout_field(&layout, body->attributes[i].name.text))
            pass_argument(loader, caller, called, &body->attributes[i]);
    }

    for (size_t i = 0; i < called->decl_count; i++) {
        Decl *decl = called->decls[i];
        if (decl->kind != DECL_VARIABLE || decl->variable.argument || decl->variable.fallback)
            continue;
        if (!decl->broken && !call->broken) {
            Diag *diag = diag_error(loader->diags, call->span, "Missing required argument \"%.*s\"",
                                    STR_ARG(decl->name));
            diag_related(diag, decl->span, "declared with no default");
        }
        decl->broken = true;
    }
}

/* A module that cannot be loaded stands as an empty, damaged one. */
static void call_module(Loader *loader, Module *caller, Decl *call)
{
    static const Folder missing = {STR_INIT("."), .damaged = true};
    const Folder *folder = called_folder(loader, call);
    if (!folder)
        folder = &missing;

    Module *called = module_new(loader, caller, call, folder->path);
    called->workspace = caller->workspace;
    call->called = called;
    load_module(loader, called, folder);
    module_declare(loader, called, DECL_END, STR(""), (Name){STR(""), call->span}, NULL);
}

static void load_module(Loader *loader, Module *module, const Folder *folder)
{
    decode_folder(loader, module, folder);
    if (module->parent)
        pass_arguments(loader, (Module *)module->parent, module->call, module);
    for (size_t i = 0; i < module->decl_count; i++) {
        if (module->decls[i]->kind == DECL_CALL)
            call_module(loader, module, module->decls[i]);
    }
}

static bool is_same_provider(const Block *a, const Block *b)
{
    Str aliases[2] = {0};
    const Block *blocks[] = {a, b};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        const Expr *alias = body_argument(&blocks[i]->body, "alias");
        if (!str_is(blocks[i]->type.text, "provider") || blocks[i]->label_count != 1)
            return false;
        if (alias)
            expr_is_string(alias, &aliases[i]);
    }
    return str_equal(a->labels[0].text, b->labels[0].text) && str_equal(aliases[0], aliases[1]);
}

static Folder with_provider_blocks(Arena *arena, const Folder *folder, const LoadOptions *options)
{
    Folder result = *folder;
    size_t count = options->provider_block_count;
    result.blocks = ARENA_ARRAY(arena, const Block *, folder->block_count + count);
    result.block_count = 0;
    for (size_t i = 0; i < folder->block_count; i++) {
        bool is_replaced = false;
        for (size_t j = 0; j < count; j++)
            is_replaced |= is_same_provider(folder->blocks[i], options->provider_blocks[j]);
        if (!is_replaced)
            result.blocks[result.block_count++] = folder->blocks[i];
    }
    for (size_t j = 0; j < count; j++)
        result.blocks[result.block_count++] = options->provider_blocks[j];
    return result;
}

Config *config_load(Arena *arena, const LoadOptions *options, Diags *diags)
{
    Config *config = ARENA_NEW(arena, Config);
    config->catalog = options->catalog;
    config->options = *options;
    Loader loader = {arena, diags, config, str_table_new(arena), str_table_new(arena)};

    Module *root =
        module_new(&loader, NULL, NULL, str_of(options->root_path ? options->root_path : "."));
    root->workspace = options->workspace ? options->workspace : workspace_selected(arena, options);
    config->root = root;
    const Folder *folder = folder_load(&loader, root->path);
    if (folder) {
        Folder own = with_provider_blocks(arena, folder, options);
        load_module(&loader, root, &own);
    } else {
        const char *why = g_strerror(errno);
        diag_error(diags, NO_SPAN, "Cannot read the folder \"%s\": %s",
                   options->folder ? options->folder : ".", why);
    }

    imports_resolve(&loader);
    providers_resolve(&loader);
    references_resolve(&loader);
    order_declarations(&loader);
    destroy_steps_check(&loader);
    return config;
}
