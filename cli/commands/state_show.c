/* state show. */
#include "cli/commands/state_command.h"
#include "views/text/state.h"
#include "workdir/known_secrets.h"
#include "workdir/schema_marks.h"

static bool show(Invocation *call, State *state)
{
    const Object *object =
        state_select_one(call->arena, state, call->operands[0], true, &call->diags);
    if (!object)
        return false;
    /* It may hold a copy of another's secret. */
    const Snapshot *all = state_snapshot(state, call->arena);
    ProviderFinder *providers = schema_marks_finder(call->arena, all);
    known_secrets_add_snapshot(call->secrets, schema_marks_add(call->arena, providers, all));
    const Snapshot *one = schema_marks_add(call->arena, providers,
                                           &(Snapshot){.objects = &object, .object_count = 1});
    object_view(stdout, one->objects[0], providers, call->color);
    return true;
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
