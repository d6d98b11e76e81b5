/* Instances that start from what an import block names, rather than from the state. */
#include "engine/plan/internal.h"

#include "engine/import.h"

static bool keep_request(Planner *planner, DeclProgress *progress, const ImportRequest *request)
{
    Arena *arena = planner->run->arena;
    PendingImport *pending = ARENA_NEW(arena, PendingImport);
    *pending = (PendingImport){
        .address = address_text(arena, &request->to),
        .id = str_copy(arena, request->id),
        .identity = request->identity ? module_tree_keep(planner->tree, request->identity) : NULL,
        .block = request->block,
    };
    const PendingImport *first = g_hash_table_lookup(planner->imports, &pending->address);
    if (first) {
        Diag *diag = diag_error(&progress->queue.diags, pending->block->span,
                                "%s is imported twice", pending->address.ptr);
        if (first->block != pending->block)
            diag_related(diag, first->block->span, "also here");
        return false;
    }
    g_hash_table_insert(planner->imports, &pending->address, pending);
    ARENA_APPEND(arena, progress->imports, progress->import_count, pending);
    return true;
}

bool plan_read_imports(Planner *planner, const Decl *decl)
{
    const Resource *resource = decl->resource;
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
            ok = keep_request(planner, &planner->progress[decl->order], request);
    }
    arena_reset(planner->tree->scratch);
    return ok;
}

static bool take_imported(Candidate *candidate)
{
    if (!candidate->call.result)
        return false;
    candidate->prior =
        import_record(candidate->planner->run->arena, &candidate->change.address, &candidate->call);
    return plan_action(candidate);
}

bool plan_import(Candidate *candidate)
{
    PendingImport *pending =
        g_hash_table_lookup(candidate->planner->imports, &candidate->change.text);
    if (pending)
        pending->met = true;
    if (candidate->is_left_out)
        return true;
    if (!pending || candidate->prior)
        return plan_action(candidate);
    candidate->change.import_id = pending->id;
    candidate->change.imports_by_identity = pending->identity;
    candidate->call = (ProviderCall){
        .operation = PROVIDER_IMPORT,
        .type = candidate->decl->resource->descriptor,
        .settings = candidate->settings,
        .config.span = import_subject(pending->block)->span,
        .identity = pending->identity,
        .id = pending->id,
    };
    return candidate_call(candidate, take_imported);
}

bool plan_check_imports(Planner *planner, const Decl *decl)
{
    DeclProgress *progress = &planner->progress[decl->order];
    bool ok = true;
    for (size_t i = 0; i < progress->import_count; i++) {
        const PendingImport *pending = progress->imports[i];
        if (!pending->met)
            diag_detail(diag_error(&progress->queue.diags, pending->block->to->span,
                                   "Nothing to import into"),
                        "The configuration has no instance %s.", pending->address.ptr);
        ok = ok && pending->met;
    }
    return ok;
}
