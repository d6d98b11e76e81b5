/* state show. */
#include "cli/commands/state_command.h"
#include "providers/plugin/plugin.h"
#include "views/text/state.h"

static bool show(Invocation *call, State *state)
{
    const Object *object =
        state_select_one(call->arena, state, call->operands[0], true, &call->diags);
    if (object)
        object_view(stdout, object, plugins_new(call->arena, NULL, false), call->color);
    return object;
}

static int run_show(Invocation *call)
{
    return state_command_run(call, NULL, show);
}

const Command command_state_show = {
    .name = "state show",
    .operands = "ADDRESS",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show one recorded instance.",
    .example = "hclrun state show 'task.web[\"blue\"]'",
    .options = {state_options},
    .run = run_show,
};
