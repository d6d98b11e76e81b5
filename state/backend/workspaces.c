#include "state/backend/workspaces.h"

#include "base/atomic_file.h"
#include "base/suggest.h"
#include "config/workspace.h"
#include "state/tfstate/tfstate.h"

#include <errno.h>

bool workspaces_has(const Backend *backend)
{
    return workspace_is_default(backend->options.workspace) || state_lineage(backend->state).len;
}

static bool check_exists(Backend *backend)
{
    if (workspaces_has(backend))
        return true;
    const char *name = backend->options.workspace;
    const char **others = state_workspaces(backend->state, backend->diags);
    Suggestion suggestion = suggest_for(str_of(name));
    for (size_t i = 0; others && others[i]; i++)
        suggest_offer(&suggestion, str_of(others[i]));
    Diag *diag = diag_error(backend->diags, NO_SPAN, "There is no workspace \"%s\"", name);
    if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "\"hclrun workspace new %s\" makes it.", name);
    return false;
}

static bool refuse_override(Backend *backend)
{
    diag_hint(diag_error(backend->diags, NO_SPAN, "TF_WORKSPACE selects \"%s\"",
                         workspace_selected(backend->arena, &(LoadOptions){0})),
              "Unset it to choose a workspace with this command.");
    return false;
}

static bool write_selection(Backend *backend)
{
    const char *file = workspace_file(backend->arena);
    g_autofree char *folder = g_path_get_dirname(file);
    if (g_mkdir_with_parents(folder, 0777) == 0 &&
        private_file_write(file, str_of(backend->options.workspace)))
        return true;
    diag_error(backend->diags, NO_SPAN, "Cannot write %s: %s", file, g_strerror(errno));
    return false;
}

bool workspaces_create(Backend *backend, const char *seed)
{
    const char *name = backend->options.workspace;
    if (workspace_override() && strcmp(name, workspace_override()) != 0)
        return refuse_override(backend);
    if (workspaces_has(backend)) {
        diag_error(backend->diags, NO_SPAN, "The workspace \"%s\" already exists", name);
        return false;
    }
    if (seed) {
        const Snapshot *given =
            state_file_read(backend->arena, backend->config->catalog, seed, backend->diags);
        if (!given)
            return false;
        Snapshot own = snapshot_own_part(backend->arena, given);
        state_replace(backend->state, &own);
    }
    state_establish(backend->state);
    return state_commit_edit(backend->state, backend->diags) && write_selection(backend);
}

bool workspaces_select(Backend *backend)
{
    if (workspace_override())
        return refuse_override(backend);
    return check_exists(backend) && write_selection(backend);
}

static bool check_empty(Backend *backend)
{
    size_t count;
    const Object **objects = state_objects(backend->state, backend->arena, &count);
    for (size_t i = 0; i < count; i++) {
        if (objects[i]->address.is_data)
            continue;
        Diag *diag = diag_error(backend->diags, NO_SPAN, "The workspace is not empty");
        diag_detail(diag, "It records %s, and would be forgotten with no destroy step run.",
                    address_text(backend->arena, &objects[i]->address).ptr);
        diag_hint(diag, "Select it and run \"hclrun destroy\" first, or add -force.");
        return false;
    }
    return true;
}

bool workspaces_delete(Backend *backend, bool force)
{
    return check_exists(backend) && (force || check_empty(backend)) &&
           state_erase(backend->state, backend->diags);
}

bool workspaces_may_delete(Arena *arena, const char *name, Diags *diags)
{
    if (workspace_is_default(name))
        diag_error(diags, NO_SPAN, "The default workspace cannot be deleted");
    else if (strcmp(name, workspace_selected(arena, &(LoadOptions){0})) == 0)
        diag_hint(diag_error(diags, NO_SPAN, "The workspace \"%s\" is in use", name),
                  "Select another first.");
    else
        return true;
    return false;
}
