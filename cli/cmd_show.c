#include "cli/plan_view.h"
#include "cli/show_json.h"
#include "cli/state_command.h"
#include "cli/state_view.h"
#include "cli/terminal.h"
#include "engine/plan_file.h"

#include <stdlib.h>

/* Shows `plan`, or if that is NULL, `snapshot`. */
static void show(Invocation *call, const Plan *plan, const Snapshot *snapshot)
{
    if (!flag_on(call, "json", false)) {
        if (plan)
            plan_view(stdout, plan, call->color);
        else
            state_view(stdout, snapshot, call->color);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    if (plan)
        show_json_plan(&json, call->arena, plan);
    else
        show_json_state(&json, call->arena, snapshot);
    terminal_write(stdout, g_string_append_c(text, '\n'));
}

static bool show_state(Invocation *call, State *state)
{
    show(call, NULL, state_snapshot(state, call->arena));
    return true;
}

static int run_show(Invocation *call)
{
    if (call->operand_count == 0)
        return state_command_run(call, NULL, show_state);

    const char *path = call->operands[0];
    SavedPlan saved;
    if (plan_file_detect(path)) {
        if (!plan_file_read(call->arena, path, &saved, &call->diags))
            return EXIT_FAILURE;
        show(call, saved.plan, NULL);
    } else {
        const Snapshot *snapshot = state_file_read(call->arena, path, &call->diags);
        if (!snapshot)
            return EXIT_FAILURE;
        show(call, NULL, snapshot);
    }
    return EXIT_SUCCESS;
}

static const Option options[] = {
    {"json", NULL, "Print JSON in Terraform's shape, sensitive values too."},
    {0},
};

const Command command_show = {
    .name = "show",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "Show the state, or a saved plan or state file.",
    .example = "hclrun show -json release.plan",
    .options = {options, state_options},
    .run = run_show,
};
