/* A destroy step runs when other resources may be gone already, and when its own for_each no longer
 * has its key. So it may use only what is certain to be there. */
#include "config/load/loader.h"
#include "config/names.h"
#include "config/walk.h"

typedef struct {
    Loader *loader;
    const Decl **behind; /* by Decl.order: a resource or module that a local is made from */
    const Module *module;
    const Decl *owner; /* NULL in a removed block */
    bool in_prov;
} Check;

static bool is_plain_value(const Decl *decl)
{
    return decl->kind == DECL_VARIABLE || decl->kind == DECL_LOCAL;
}

static void trace_locals(Check *check)
{
    const Config *config = check->loader->config;
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        for (size_t j = 0; decl->kind == DECL_LOCAL && j < decl->need_count; j++) {
            const Decl *need = decl->needs[j].decl;
            if (need->module == decl->module && !check->behind[i])
                check->behind[i] = is_plain_value(need) ? check->behind[need->order] : need;
        }
    }
}

static void check_reference(void *context, const Reference *reference)
{
    Check *check = context;
    Diags *diags = check->loader->diags;
    const Decl *target = names_find(check->module, reference);

    if (!target && !check->owner)
        names_check(check->module, reference, (Surroundings){true, true, true}, diags);
    bool is_each_value = reference->kind == REFERENCE_EACH && str_is(reference->name, "value") &&
                         (!check->owner || check->owner->for_each);
    const Decl *behind = target ? check->behind[target->order] : NULL;
    if (target ? check->in_prov && is_plain_value(target) && !behind : !is_each_value)
        return;

    Diag *diag = diag_error(diags, reference->span, "Invalid reference in a destroy step");
    diag_detail(diag,
                "A destroy step and its connection may use only self, count.index, each.key%s, "
                "since anything else may be gone by the time it runs.",
                check->in_prov ? ", path, variables, and locals made from those" : " and path");
    if (behind)
        diag_related(diag, behind->span, "%s is made from %s", target->address.ptr,
                     behind->address.ptr);
    diag_hint(diag, "Keep the value in the resource, as in input = %.*s, and read self.input.%s",
              STR_ARG(span_text(reference->span)),
              !check->in_prov && target && is_plain_value(target)
                  ? " In a .prov file, a destroy step may also use variables."
                  : "");
}

static void check_steps(Check *check, const Resource *resource)
{
    bool any = false;
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        if (!step->on_destroy)
            continue;
        any = true;
        check->in_prov = step->block->body.in_prov;
        step_references_walk(step, check_reference, check);
    }
    if (any && resource->connection)
        body_references_walk(&resource->connection->body, check_reference, check);
}

void destroy_steps_check(Loader *loader)
{
    const Config *config = loader->config;
    Check check = {loader, ARENA_ARRAY(loader->arena, const Decl *, config->decl_count)};
    trace_locals(&check);

    for (size_t i = 0; i < config->module_count; i++) {
        const Module *module = check.module = config->modules[i];
        for (size_t j = 0; j < module->decl_count; j++) {
            check.owner = module->decls[j];
            if (check.owner->kind == DECL_RESOURCE)
                check_steps(&check, check.owner->resource);
        }
        check.owner = NULL;
        for (size_t j = 0; j < module->removed_count; j++)
            check_steps(&check, &module->removed[j].steps);
    }
}
