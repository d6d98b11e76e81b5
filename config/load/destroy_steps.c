/* What a destroy step may refer to. It runs when other resources may be gone already, and when its
 * own for_each no longer has its key. In a .tf file it is held to Terraform's rule. In a .prov file
 * it may also use variables, locals and each.value, since their values are recorded, and ephemeral
 * resources, which are opened anew. */
#include "config/load/loader.h"
#include "config/names.h"
#include "config/walk.h"

typedef struct {
    Loader *loader;
    const Decl *
        *resource_of; /* by a local's Decl.order: a resource or module that it is made from */
    const Module *module;
    const Decl *owner; /* NULL in a removed block */
    bool in_prov;
} Check;

static bool is_plain_value(const Decl *decl)
{
    return decl->kind == DECL_VARIABLE || decl->kind == DECL_LOCAL || decl->kind == DECL_EPHEMERAL;
}

static void find_resources_of_locals(Check *check)
{
    const Config *config = check->loader->config;
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        for (size_t j = 0; decl->kind == DECL_LOCAL && j < decl->need_count; j++) {
            const Decl *need = decl->needs[j].decl;
            if (need->module == decl->module && !check->resource_of[i])
                check->resource_of[i] =
                    is_plain_value(need) ? check->resource_of[need->order] : need;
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
    const Decl *resource = target ? check->resource_of[target->order] : NULL;
    bool is_recordable = target ? is_plain_value(target) && !resource : is_each_value;
    if ((is_recordable && check->in_prov) || (!target && !is_each_value))
        return;

    Diag *diag = diag_error(diags, reference->span, "Invalid reference in a destroy step");
    diag_detail(
        diag,
        "A destroy step and its connection may use only self, count.index, each.key%s, "
        "since anything else may be gone by the time it runs.",
        check->in_prov
            ? ", each.value, path, variables, ephemeral resources, and locals made from those"
            : " and path");
    if (resource)
        diag_related(diag, resource->span, "%s is made from %s", target->address.ptr,
                     resource->address.ptr);
    diag_hint(diag, "Keep the value in the resource, as in input = %.*s, and read self.input.%s",
              STR_ARG(span_text(reference->span)),
              is_recordable
                  ? " In a .prov file, a destroy step may also use variables and each.value."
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
    Check check = {.loader = loader,
                   .resource_of = ARENA_ARRAY(loader->arena, const Decl *, config->decl_count)};
    find_resources_of_locals(&check);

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
