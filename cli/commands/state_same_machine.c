#include "cli/commands/state_command.h"
#include "cli/workdir_flags.h"
#include "steps/record_edit.h"
#include "views/terminal.h"

static bool forget_host_keys(Invocation *call, State *state)
{
    size_t count = 0;
    const Object **objects =
        state_select(call->arena, state, (const char *const *)call->operands, call->operand_count,
                     SEVERITY_ERROR, &count, &call->diags);
    if (!objects)
        return false;

    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        bool had_keys = record_edit_forget_machine(call->arena, state, objects[i]);
        terminal_append(text, address_text(call->arena, &objects[i]->address));
        g_string_append(text, had_keys ? " will take the machine that answers next as its own.\n"
                                       : " has no machine on record.\n");
    }
    if (!state_commit_edit(state, &call->diags))
        return false;
    terminal_write(stdout, text);
    return true;
}

static int run_same_machine(Invocation *call)
{
    return state_command_run(call, "state same-machine", forget_host_keys);
}

const Command command_state_same_machine = {
    .name = "state same-machine",
    .operands = "ADDRESS...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Say that a host with new keys is still the machine that the steps ran on.",
    .example = "hclrun state same-machine 'task.web[\"blue\"]'",
    .options = {state_options, lock_options},
    .run = run_same_machine,
};
