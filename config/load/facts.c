/* Finds the resources whose `facts` something refers to. No other's host is asked for them.
 *
 * task.web["a"].facts names its resource. In [for host in local.hosts : host.facts], they may be
 * those of any resource that the declaration takes whole, itself or through the values it uses. */
#include "schema/facts.h"
#include "config/load/loader.h"
#include "config/names.h"

typedef struct {
    const Decl *decl;
    const Module *module; /* whose names its expressions see */
    size_t mentions;      /* of the attribute */
    size_t resolved;      /* those that name their resource */
    GPtrArray *sources;   /* the declarations whose values may hold the others' resources */
} Search;

typedef void ExprAction(Search *search, const Expr *expr);

static void each_in_body(Search *search, const Body *body, ExprAction *act)
{
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (!str_is(body->attributes[i].name.text, "depends_on"))
            act(search, body->attributes[i].value);
    }
    for (size_t i = 0; i < body->block_count; i++)
        each_in_body(search, &body->blocks[i].body, act);
}

static void each_expression(Search *search, const Decl *decl, ExprAction *act)
{
    search->decl = decl;
    search->module = decl->module;
    if (decl->kind == DECL_LOCAL) {
        act(search, decl->local);
    } else if (decl->kind == DECL_VARIABLE && decl->variable.argument) {
        const Expr *for_each = decl->module->call->for_each;
        search->module = decl->module->parent;
        act(search, decl->variable.argument);
        if (for_each)
            act(search, for_each);
    } else if (decl->block) {
        each_in_body(search, &decl->block->body, act);
    }
}

static void mark(const Decl *decl)
{
    Resource *resource = decl->resource;
    resource->uses_facts = resource->connection &&
                           !(resource->schema && schema_field(resource->schema, STR(FACTS_NAME)));
}

static const Decl *target_of(const Search *search, const Reference *reference)
{
    return reference->kind == REFERENCE_SELF ? search->decl : names_find(search->module, reference);
}

static void mark_named(void *context, const Reference *reference)
{
    Search *search = context;
    const Decl *target = target_of(search, reference);
    if (target && target->kind == DECL_RESOURCE && str_is(reference->attribute, FACTS_NAME)) {
        mark(target);
        search->resolved++;
    }
}

static void count_mentions(void *context, const Expr *expr)
{
    Search *search = context;
    Reference reference;
    Str name = expr->kind == EXPR_ATTRIBUTE ? expr->attribute.name.text : STR("");

    if (expr->kind == EXPR_INDEX)
        expr_is_string(expr->index.key, &name);
    /* local.facts is no attribute of anything. */
    search->mentions += str_is(name, FACTS_NAME) && !(reference_of(expr, NULL, &reference) &&
                                                      names_find(search->module, &reference));
    expr_each_child(expr, count_mentions, search);
}

static void find_mentions(Search *search, const Expr *expr)
{
    references_walk(expr, NULL, mark_named, search);
    count_mentions(search, expr);
}

static void add_outputs(Search *search, const Module *called, Str name)
{
    for (size_t i = 0; i < called->decl_count; i++) {
        Decl *decl = called->decls[i];
        if (decl->kind == DECL_OUTPUT && (!name.len || str_equal(decl->name, name)))
            g_ptr_array_add(search->sources, decl);
    }
}

static void mark_whole(void *context, const Reference *reference)
{
    Search *search = context;
    const Decl *target = target_of(search, reference);
    if (!target)
        return;
    if (target->kind == DECL_RESOURCE && !reference->attribute.len)
        mark(target);
    else if (target->kind == DECL_CALL)
        add_outputs(search, target->called, reference->attribute);
    else if (target->kind == DECL_LOCAL || target->kind == DECL_VARIABLE)
        g_ptr_array_add(search->sources, (Decl *)target);
}

static void find_whole(Search *search, const Expr *expr)
{
    references_walk(expr, NULL, mark_whole, search);
}

static bool text_has_word(const Config *config)
{
    for (size_t i = 0; i < config->file_count; i++) {
        if (str_find(config->files[i]->text, STR(FACTS_NAME)) != STR_NOT_FOUND)
            return true;
    }
    return false;
}

void facts_find_uses(Loader *loader)
{
    if (!text_has_word(loader->config))
        return;
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_autoptr(GHashTable) searched = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < loader->decl_count; i++) {
        Search search = {0};
        each_expression(&search, loader->decls[i], find_mentions);
        if (search.mentions > search.resolved)
            g_ptr_array_add(sources, loader->decls[i]);
    }
    for (guint i = 0; i < sources->len; i++) {
        if (g_hash_table_add(searched, sources->pdata[i]))
            each_expression(&(Search){.sources = sources}, sources->pdata[i], find_whole);
    }
}
