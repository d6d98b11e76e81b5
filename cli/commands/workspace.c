/* workspace list, show, new, select and delete. */
#include "config/workspace.h"
#include "base/atomic_file.h"
#include "base/suggest.h"
#include "cli/backend.h"
#include "cli/commands/state_command.h"
#include "cli/workdir.h"
#include "state/tfstate/tfstate.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const char *selected(Invocation *call)
{
    return workspace_selected(call->arena, &(LoadOptions){0});
}

/* Opens the state of the workspace `name`, locked if there is an `operation`, for `action`. */
static int run_in(Invocation *call, const char *name, const char *operation, StateAction *action)
{
    StateOptions options = {.workspace = name, .writing = operation, .operation = operation};
    const Config *config = backend_load(call);
    State *state = config && backend_choose(call, config, &options)
                       ? state_open(call->arena, &options, &call->diags)
                       : NULL;
    bool ok = state && action(call, state);
    state_close(state);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool list(Invocation *call, State *state)
{
    const char *current = selected(call);
    const char **names = state_workspaces(state, &call->diags);
    for (size_t i = 0; names && names[i]; i++)
        printf("%c %s\n", strcmp(names[i], current) == 0 ? '*' : ' ', names[i]);
    if (names)
        putchar('\n');
    return names;
}

static int run_list(Invocation *call)
{
    return run_in(call, DEFAULT_WORKSPACE, NULL, list);
}

const Command command_workspace_list = {
    .name = "workspace list",
    .summary = "List the workspaces, with a * before the selected one.",
    .example = "hclrun workspace list",
    .run = run_list,
};

static int run_show(Invocation *call)
{
    if (!workspace_check_name(selected(call), &call->diags))
        return EXIT_FAILURE;
    puts(selected(call));
    return EXIT_SUCCESS;
}

const Command command_workspace_show = {
    .name = "workspace show",
    .summary = "Print the selected workspace's name.",
    .example = "hclrun workspace show",
    .run = run_show,
};

static bool exists(Invocation *call, const State *state)
{
    return workspace_is_default(call->operands[0]) || state_lineage(state).len;
}

static bool report_missing(Invocation *call, State *state)
{
    const char *name = call->operands[0];
    Suggestion suggestion = suggest_for(str_of(name));
    for (const char **other = state_workspaces(state, &call->diags); other && *other; other++)
        suggest_offer(&suggestion, str_of(*other));
    Diag *diag = diag_error(&call->diags, NO_SPAN, "There is no workspace \"%s\"", name);
    if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "\"hclrun workspace new %s\" makes it.", name);
    return false;
}

static bool refuse_override(Invocation *call)
{
    diag_hint(diag_error(&call->diags, NO_SPAN, "TF_WORKSPACE selects \"%s\"", selected(call)),
              "Unset it to choose a workspace with this command.");
    return false;
}

static bool switch_to(Invocation *call, const char *what_happened)
{
    const char *name = call->operands[0], *file = workspace_file(call->arena);
    g_autofree char *folder = g_path_get_dirname(file);
    if (g_mkdir_with_parents(folder, 0777) != 0 || !private_file_write(file, str_of(name))) {
        diag_error(&call->diags, NO_SPAN, "Cannot write %s: %s", file, g_strerror(errno));
        return false;
    }
    printf("%s to workspace \"%s\".\n", what_happened, name);
    return true;
}

static bool create(Invocation *call, State *state)
{
    const char *name = call->operands[0], *seed = flag_text(call, "state", NULL);
    if (workspace_override() && strcmp(name, workspace_override()) != 0)
        return refuse_override(call);
    if (exists(call, state)) {
        diag_error(&call->diags, NO_SPAN, "The workspace \"%s\" already exists", name);
        return false;
    }
    if (seed) {
        const Snapshot *given = state_file_read(call->arena, seed, &call->diags);
        if (!given)
            return false;
        Snapshot own = snapshot_own_part(call->arena, given);
        state_replace(state, &own);
    }
    state_establish(state);
    return state_commit_edit(state, &call->diags) && switch_to(call, "Created and switched");
}

static int run_new(Invocation *call)
{
    return run_in(call, call->operands[0], "workspace new", create);
}

static const Option new_options[] = {
    {"state", "FILE", "Start from a copy of this state, hclrun's or Terraform's."},
    {0},
};

const Command command_workspace_new = {
    .name = "workspace new",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Make a workspace, which has a state of its own, and select it.",
    .example = "hclrun workspace new staging",
    .options = {new_options, lock_options},
    .run = run_new,
};

/* It looks without the lock, so that a workspace can be selected while it is being applied. */
static bool choose(Invocation *call, State *state)
{
    if (workspace_override())
        return refuse_override(call);
    if (exists(call, state))
        return switch_to(call, "Switched");
    return flag_on(call, "or-create", false) ? run_new(call) == EXIT_SUCCESS
                                             : report_missing(call, state);
}

static int run_select(Invocation *call)
{
    return run_in(call, call->operands[0], NULL, choose);
}

static const Option select_options[] = {
    {"or-create", NULL, "Make it if it does not exist."},
    {0},
};

const Command command_workspace_select = {
    .name = "workspace select",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Use this workspace from now on.",
    .example = "hclrun workspace select -or-create staging",
    .options = {select_options},
    .run = run_select,
};

static bool check_empty(Invocation *call, const State *state)
{
    size_t count;
    const Object **objects = state_objects(state, call->arena, &count);
    for (size_t i = 0; i < count && !flag_on(call, "force", false); i++) {
        if (objects[i]->address.is_data)
            continue;
        Diag *diag = diag_error(&call->diags, NO_SPAN, "The workspace is not empty");
        diag_detail(diag, "It records %s, and would be forgotten with no destroy step run.",
                    address_text(call->arena, &objects[i]->address).ptr);
        diag_hint(diag, "Select it and run \"hclrun destroy\" first, or add -force.");
        return false;
    }
    return true;
}

static bool erase(Invocation *call, State *state)
{
    if (!exists(call, state))
        return report_missing(call, state);
    if (!check_empty(call, state) || !state_erase(state, &call->diags))
        return false;
    printf("Deleted workspace \"%s\".\n", call->operands[0]);
    return true;
}

static int run_delete(Invocation *call)
{
    const char *name = call->operands[0];
    if (workspace_is_default(name))
        diag_error(&call->diags, NO_SPAN, "The default workspace cannot be deleted");
    else if (strcmp(name, selected(call)) == 0)
        diag_hint(diag_error(&call->diags, NO_SPAN, "The workspace \"%s\" is in use", name),
                  "Select another first.");
    else
        return run_in(call, name, "workspace delete", erase);
    return EXIT_FAILURE;
}

static const Option delete_options[] = {
    {"force", NULL, "Delete it even if it records resources, which are then forgotten."},
    {0},
};

const Command command_workspace_delete = {
    .name = "workspace delete",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Delete a workspace and its state.",
    .example = "hclrun workspace delete staging",
    .options = {delete_options, lock_options},
    .run = run_delete,
};
