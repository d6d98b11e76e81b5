#include "engine/dependencies.h"

#include "engine/targeting.h"

static void find_needs(Arena *arena, const Decl *decl, Dependencies *all, GArray *found)
{
    Dependencies *own = &all[decl->order];
    g_array_set_size(found, 0);
    for (size_t i = 0; i < decl->need_count; i++) {
        const Decl *need = decl->needs[i].decl;
        if (decl_is_resource(need))
            g_array_append_val(found, need->address);
        else
            g_array_append_vals(found, all[need->order].needs, (guint)all[need->order].need_count);
    }
    g_array_sort(found, str_order);

    Str *needs = (Str *)(void *)found->data;
    for (guint i = 0; i < found->len; i++) {
        if (i == 0 || !str_equal(needs[i], needs[i - 1]))
            needs[own->need_count++] = needs[i];
    }
    own->needs = arena_copy(arena, needs, own->need_count * sizeof(Str));
}

const Dependencies *dependencies_of(const Run *run, const Plan *plan)
{
    const Config *config = run->config;
    Dependencies *all = ARENA_ARRAY(run->arena, Dependencies, config->decl_count);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Str));
    for (size_t i = 0; i < config->decl_count; i++)
        find_needs(run->arena, config->decls[i], all, found);

    /* As in Terraform, it does not spread from a block that -target leaves out. */
    const bool *selected = targeting_new(run, plan).selected;
    for (size_t i = config->decl_count; i-- > 0;) {
        const Decl *decl = config->decls[i];
        if (decl->kind == DECL_RESOURCE && decl->resource->lifecycle.create_before_destroy &&
            (selected[i] || plan->destroy))
            all[i].create_before_destroy = true;
        for (size_t j = 0; all[i].create_before_destroy && j < decl->need_count; j++)
            all[decl->needs[j].decl->order].create_before_destroy = true;
    }
    return all;
}

bool module_is_within(const Module *module, const Module *ancestor)
{
    while (module->depth > ancestor->depth)
        module = module->parent;
    return module == ancestor;
}

ModuleInstance *need_source(ModuleInstance *instance, const Decl *decl, const Decl *need)
{
    /* A variable's argument is written in the calling module, and sees every instance. */
    if (decl->kind == DECL_VARIABLE && instance->parent && need->kind == DECL_OUTPUT)
        instance = instance->parent;
    while (instance->parent && !module_is_within(need->module, instance->module))
        instance = instance->parent;
    return instance;
}

bool object_same_needs(const Object *a, const Object *b)
{
    for (size_t i = 0; a->need_count == b->need_count && i < a->need_count; i++) {
        if (!str_equal(a->needs[i], b->needs[i]))
            return false;
    }
    return a->need_count == b->need_count;
}
