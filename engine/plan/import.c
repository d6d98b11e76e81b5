/* Instances that start from what an import block names, rather than from the state. */
#include "engine/plan/internal.h"

#include "engine/import.h"

static bool keep_request(Planner *planner, const ImportRequest *request)
{
    Arena *arena = planner->run->arena;
    PendingImport *pending = ARENA_NEW(arena, PendingImport);
    *pending = (PendingImport){address_text(arena, &request->to), str_copy(arena, request->id),
                               request->block};
    const PendingImport *first = g_hash_table_lookup(planner->imports, &pending->address);
    if (first) {
        Diag *diag = diag_error(planner->run->diags, pending->block->span, "%s is imported twice",
                                pending->address.ptr);
        if (first->block != pending->block)
            diag_related(diag, first->block->span, "also here");
        return false;
    }
    g_hash_table_insert(planner->imports, &pending->address, pending);
    ARENA_APPEND(arena, planner->block_imports, planner->block_import_count, pending);
    return true;
}

bool plan_read_imports(Planner *planner, const Decl *decl)
{
    const Resource *resource = decl->resource;
    planner->block_imports = NULL;
    planner->block_import_count = 0;
    if (resource->import_count == 0 || planner->options->mode != PLAN_NORMAL)
        return true;
    ModuleScope scope = module_tree_scope(planner->tree->root);
    Evaluator ev = module_tree_evaluator(planner->tree->root, &scope);
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(ImportRequest));
    bool ok = true;
    for (size_t i = 0; i < resource->import_count; i++)
        ok &= import_eval(&ev, &scope, &resource->imports[i], true, requests);
    for (guint i = 0; ok && i < requests->len; i++) {
        const ImportRequest *request = &g_array_index(requests, ImportRequest, i);
        if (targeting_takes(&planner->targeting, decl, &request->to))
            ok = keep_request(planner, request);
    }
    arena_reset(planner->tree->scratch);
    return ok;
}

bool plan_import(Candidate *candidate)
{
    const Run *run = candidate->planner->run;
    Change *change = &candidate->change;
    PendingImport *pending = g_hash_table_lookup(candidate->planner->imports, &change->text);
    if (!pending)
        return true;
    pending->met = true;
    if (candidate->prior)
        return true;
    change->import_id = pending->id;
    ProviderCall call = {.operation = PROVIDER_IMPORT,
                         .type = candidate->decl->resource->descriptor,
                         .id = pending->id,
                         .arena = run->arena,
                         .diags = run->diags,
                         .config.span = pending->block->id->span};
    provider_perform(&call, -1);
    candidate->prior = call.result ? import_record(run->arena, &change->address, &call) : NULL;
    return candidate->prior;
}

bool plan_check_imports(Planner *planner)
{
    bool ok = true;
    for (size_t i = 0; i < planner->block_import_count; i++) {
        const PendingImport *pending = planner->block_imports[i];
        if (!pending->met)
            diag_detail(
                diag_error(planner->run->diags, pending->block->to->span, "Nothing to import into"),
                "The configuration has no instance %s.", pending->address.ptr);
        ok = ok && pending->met;
    }
    return ok;
}
