/* workspace list, show, new, select and delete. */
#include "config/workspace.h"
#include "cli/workdir_flags.h"
#include "state/backend/workspaces.h"

#include <stdio.h>
#include <stdlib.h>

static const char *selected(Invocation *call)
{
    return workspace_selected(call->arena, &(LoadOptions){0});
}

/* Opens the state of the workspace `name`, locked if there is an `operation`, for `action`. */
static int run_in(Invocation *call, const char *name, const char *operation,
                  bool (*action)(Invocation *call, Backend *backend))
{
    Workdir workdir;
    bool ok = flags_workdir(call, operation, &workdir);
    workdir.options.state.workspace = name;
    workdir.options.state.path = NULL; /* -state has another meaning here */
    ok = ok && workdir_open_state(&workdir) && action(call, &workdir.backend);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool list(Invocation *call, Backend *backend)
{
    const char *current = selected(call);
    const char **names = state_workspaces(backend->state, &call->diags);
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

static bool create(Invocation *call, Backend *backend)
{
    if (!workspaces_create(backend, flag_text(call, "state", NULL)))
        return false;
    printf("Created and switched to workspace \"%s\".\n", call->operands[0]);
    return true;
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
static bool choose(Invocation *call, Backend *backend)
{
    if (flag_on(call, "or-create", false) && !workspace_override() && !workspaces_has(backend))
        return run_new(call) == EXIT_SUCCESS;
    if (!workspaces_select(backend))
        return false;
    printf("Switched to workspace \"%s\".\n", call->operands[0]);
    return true;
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

static bool erase(Invocation *call, Backend *backend)
{
    if (!workspaces_delete(backend, flag_on(call, "force", false)))
        return false;
    printf("Deleted workspace \"%s\".\n", call->operands[0]);
    return true;
}

static int run_delete(Invocation *call)
{
    if (!workspaces_may_delete(call->arena, call->operands[0], &call->diags))
        return EXIT_FAILURE;
    return run_in(call, call->operands[0], "workspace delete", erase);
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
