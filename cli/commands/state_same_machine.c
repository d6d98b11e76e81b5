#include "cli/commands/state_command.h"
#include "cli/workdir_flags.h"
#include "views/terminal.h"

/* Without keys, the records learn those of whichever machine answers next. */
static bool forget_host_keys(Invocation *call, State *state)
{
    size_t count = 0;
    const Object **objects = state_command_select(call, state, (const char *const *)call->operands,
                                                  call->operand_count, SEVERITY_ERROR, &count);
    if (!objects)
        return false;

    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        Object object = *objects[i];
        StepRecord *steps = ARENA_ARRAY(call->arena, StepRecord, object.step_count);
        bool had_keys = false;
        for (size_t j = 0; j < object.step_count; j++) {
            steps[j] = object.steps[j];
            had_keys |= steps[j].machine != NULL;
            steps[j].machine = NULL;
        }
        object.steps = steps;
        state_put(state, &object);
        terminal_append(text, address_text(call->arena, &object.address));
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
