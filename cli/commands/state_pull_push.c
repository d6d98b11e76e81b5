/* state pull and state push. */
#include "cli/commands/state_command.h"
#include "engine/catalog.h"
#include "state/tfstate/tfstate.h"
#include "views/terminal.h"

#include <errno.h>
#include <stdlib.h>

static bool pull(Invocation *call, Workdir *workdir)
{
    /* As in Terraform, no state at all prints nothing. */
    if (!state_lineage(workdir->state).len)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!flag_on(call, "external", true))
        tfstate_write(text, &engine_catalog, state_snapshot(workdir->state, call->arena), STR(""));
    else if (!backend_pull(&workdir->backend, workdir->options.external_state, text))
        return false;
    terminal_write(stdout, text);
    return true;
}

static int run_pull(Invocation *call)
{
    Workdir workdir;
    bool ok =
        flags_workdir(call, NULL, &workdir) && workdir_open_state(&workdir) && pull(call, &workdir);
    workdir_close(&workdir);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const Option pull_options[] = {
    {"external", NULL, "With =false, leave out the resources that Terraform manages."},
    {0},
};

const Command command_state_pull = {
    .name = "state pull",
    .summary = "Print the state as Terraform's JSON, secrets too.",
    .example = "(umask 077; hclrun state pull > snapshot.json)",
    .options = {pull_options, external_options, state_options, ignored_options},
    .run = run_pull,
};

static const Snapshot *read_operand(Invocation *call)
{
    Str text;
    if (strcmp(call->operands[0], "-") != 0)
        return state_file_read(call->arena, &engine_catalog, call->operands[0], &call->diags);
    if (stdin_read(call->arena, &text))
        return tfstate_parse(call->arena, &engine_catalog, "standard input", text, &call->diags);
    diag_error(&call->diags, NO_SPAN, "Cannot read standard input: %s", file_error(errno));
    return NULL;
}

static bool push(Invocation *call, State *state)
{
    const Snapshot *read = read_operand(call);
    if (!read)
        return false;
    if (read->lineage.len == 0) {
        diag_detail(diag_error(&call->diags, NO_SPAN, "%s holds no state", call->operands[0]),
                    "It is empty, or has no \"lineage\".");
        return false;
    }
    Snapshot given = snapshot_own_part(call->arena, read);
    const Snapshot *current = state_snapshot(state, call->arena);
    if (!flag_on(call, "force", false) &&
        !snapshot_check_push(&given, call->operands[0], current, &call->diags))
        return false;
    if (!state_command_backup(call, state))
        return false;
    state_push(state, &given);
    return state_commit_edit(state, &call->diags);
}

static int run_push(Invocation *call)
{
    return state_command_run(call, "state push", push);
}

static const Option push_options[] = {
    {"force", NULL, "Replace a newer or unrelated state too."},
    {0},
};

const Command command_state_push = {
    .name = "state push",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Replace the state with a file of Terraform's or hclrun's.\n"
               "The name - stands for standard input.",
    .example = "hclrun state push terraform.tfstate",
    .options = {push_options, backup_options, state_options, lock_options, ignored_options},
    .run = run_push,
};
