/* Instances that start from what an import block names, rather than from the state. */
#include "engine/plan/internal.h"

#include "engine/proposal.h"

static bool keep_request(Planner *planner, const ImportRequest *request)
{
    Arena *arena = planner->run->arena;
    Wish *wish = ARENA_NEW(arena, Wish);
    *wish = (Wish){address_text(arena, &request->to), str_copy(arena, request->id), request->block};
    const Wish *first = g_hash_table_lookup(planner->wishes, &wish->address);
    if (first) {
        Diag *diag = diag_error(planner->run->diags, wish->block->span, "%s is imported twice",
                                wish->address.ptr);
        if (first->block != wish->block)
            diag_related(diag, first->block->span, "also here");
        return false;
    }
    g_hash_table_insert(planner->wishes, &wish->address, wish);
    ARENA_APPEND(arena, planner->open_wishes, planner->open_wish_count, wish);
    return true;
}

bool plan_read_imports(Planner *planner, const Decl *decl)
{
    const Resource *resource = decl->resource;
    planner->open_wishes = NULL;
    planner->open_wish_count = 0;
    if (resource->import_count == 0 || planner->options->mode != PLAN_NORMAL)
        return true;
    ModuleScope scope = world_scope(planner->world->root);
    Evaluator ev = world_evaluator(planner->world->root, &scope);
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(ImportRequest));
    bool ok = true;
    for (size_t i = 0; i < resource->import_count; i++)
        ok &= import_eval(&ev, &scope, &resource->imports[i], true, requests);
    for (guint i = 0; ok && i < requests->len; i++) {
        const ImportRequest *request = &g_array_index(requests, ImportRequest, i);
        if (selection_takes(&planner->selection, decl, &request->to))
            ok = keep_request(planner, request);
    }
    arena_reset(planner->world->scratch);
    return ok;
}

bool plan_import(Candidate *candidate)
{
    const Run *run = candidate->planner->run;
    Change *change = &candidate->change;
    Wish *wish = g_hash_table_lookup(candidate->planner->wishes, &change->text);
    if (!wish)
        return true;
    wish->met = true;
    if (candidate->prior)
        return true;
    change->import_id = wish->id;
    candidate->prior =
        import_object(run->arena, &change->address, wish->id, wish->block->id->span, run->diags);
    return candidate->prior;
}

bool plan_check_imports(Planner *planner)
{
    bool ok = true;
    for (size_t i = 0; i < planner->open_wish_count; i++) {
        const Wish *wish = planner->open_wishes[i];
        if (!wish->met)
            diag_detail(
                diag_error(planner->run->diags, wish->block->to->span, "Nothing to import into"),
                "The configuration has no instance %s.", wish->address.ptr);
        ok = ok && wish->met;
    }
    return ok;
}
