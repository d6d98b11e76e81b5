/* state rm. */
#include "cli/commands/state_command.h"

#include <stdio.h>

static bool forget(Invocation *call, State *state)
{
    bool dry_run = flag_on(call, "dry-run", false);
    size_t count, instances = 0;
    const Object **objects = state_select(call->arena, state, call->operands, call->operand_count,
                                          SEVERITY_WARNING, &count, &call->diags);
    if (objects && count == 0 && !dry_run) {
        diag_error(&call->diags, NO_SPAN, "There is nothing to remove");
        return false;
    }
    if (!objects || (!dry_run && !state_command_backup(call, state)))
        return false;

    for (size_t i = 0; i < count; i++)
        state_remove(state, objects[i]);
    if (!dry_run && !state_commit_edit(state, &call->diags))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (!state_command_starts_instance(objects, i))
            continue;
        printf("%s %s\n", dry_run ? "Would remove" : "Removed",
               address_text(call->arena, &objects[i]->address).ptr);
        instances++;
    }
    if (!dry_run)
        printf("Successfully removed %zu resource instance(s).\n", instances);
    return true;
}

static int run_rm(Invocation *call)
{
    return state_command_run(call, "state rm", forget);
}

static const Option rm_options[] = {
    {"dry-run", NULL, "Only list what would be forgotten."},
    {0},
};

const Command command_state_rm = {
    .name = "state rm",
    .operands = "ADDRESS...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Forget instances without destroying them.",
    .example = "hclrun state rm 'task.web[2]'",
    .options = {rm_options, backup_options, state_options, lock_options, ignored_options},
    .run = run_rm,
};
