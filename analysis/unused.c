/* Variables and locals that nothing uses. */
#include "analysis/analysis.h"

#include "config/layout.h"
#include "config/names.h"
#include "config/walk.h"
#include "lexer/lexer.h"

static bool is_within(Span span, Span outer)
{
    return span.source == outer.source && outer.start <= span.start && span.end <= outer.end;
}

typedef struct {
    const Module *module;
    bool *used;
} Marking;

static void mark_reference(void *context, const Reference *reference)
{
    const Marking *marking = context;
    const Decl *decl = names_find(marking->module, reference);
    if (decl)
        marking->used[decl->order] = true;
}

/* A caller's argument is no use of a variable, and nor is its own validation. */
static void mark_uses(const Module *module, bool *used)
{
    for (size_t i = 0; i < module->use_count; i++) {
        const Decl *decl = module->uses[i].decl;
        if (decl->module == module &&
            !(decl->kind == DECL_VARIABLE && is_within(module->uses[i].span, decl->block->span)))
            used[decl->order] = true;
    }
    /* Loading notes no uses in an import block that is left to Terraform. */
    for (size_t i = 0; i < module->import_count; i++)
        body_references_walk(&module->imports[i]->body, mark_reference,
                             &(Marking){.module = module, .used = used});
}

/* Every `var.NAME` and `local.NAME` in the text of the files, as "FOLDER/var.NAME". */
static GHashTable *find_mentions(Arena *arena, const Config *config)
{
    GHashTable *mentions = table_new(arena, g_str_hash, g_str_equal);
    for (size_t i = 0; i < config->file_count; i++) {
        const char *text = config->files[i]->text.ptr;
        g_autofree char *folder = g_path_get_dirname(config->files[i]->name);
        for (const char *dot = text; (dot = strchr(dot, '.')); dot++) {
            Str before = {text, (size_t)(dot - text)};
            const char *root = str_ends_with(before, STR("var"))     ? "var"
                               : str_ends_with(before, STR("local")) ? "local"
                                                                     : NULL;
            if (!root)
                continue;
            Str rest = str_from(config->files[i]->text, before.len + 1);
            g_hash_table_add(mentions, (char *)str_printf(arena, "%s/%s.%.*s", folder, root,
                                                          (int)identifier_length(rest), rest.ptr)
                                           .ptr);
        }
    }
    return mentions;
}

static bool is_mentioned(GHashTable *mentions, const Decl *decl)
{
    g_autofree char *key =
        g_strdup_printf("%.*s/%s.%.*s", STR_ARG(decl->module->path),
                        decl->kind == DECL_VARIABLE ? "var" : "local", STR_ARG(decl->name));
    return g_hash_table_contains(mentions, key);
}

void analysis_find_unused(const Analysis *analysis, bool has_errors, Diags *hints)
{
    const Config *config = analysis->config;
    bool *used = ARENA_ARRAY(analysis->arena, bool, config->decl_count);
    for (size_t i = 0; i < config->module_count; i++)
        mark_uses(config->modules[i], used);

    GHashTable *mentions = NULL;
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (used[i] || (decl->kind != DECL_VARIABLE && decl->kind != DECL_LOCAL) ||
            module_is_downloaded(decl->module))
            continue;
        /* A use may stand in text that could not be loaded. */
        if (has_errors && !mentions)
            mentions = find_mentions(analysis->arena, config);
        if (!mentions || !is_mentioned(mentions, decl))
            diag_warning(hints, name_inner_span((Name){decl->name, decl->name_span}),
                         "Unused %s \"%.*s\"", decl_kind_name(decl->kind), STR_ARG(decl->name));
    }
}
