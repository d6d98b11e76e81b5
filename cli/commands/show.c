#include "views/json/show.h"
#include "cli/commands/state_command.h"
#include "engine/catalog.h"
#include "plan/plan_file.h"
#include "state/tfstate/tfstate.h"
#include "views/terminal.h"
#include "views/text/plan.h"
#include "views/text/state.h"
#include "workdir/known_secrets.h"
#include "workdir/saved_plan.h"
#include "workdir/schema_marks.h"

#include <stdlib.h>

/* Shows `plan`, or if that is NULL, `snapshot`. */
static void show(Invocation *call, const Plan *plan, const Config *config, const Snapshot *snapshot)
{
    ProviderFinder *providers = plan ? NULL : schema_marks_finder(call->arena, snapshot);
    if (!plan) {
        snapshot = schema_marks_add(call->arena, providers, snapshot);
        known_secrets_add_snapshot(call->secrets, snapshot);
    }
    if (!flag_on(call, "json", false)) {
        if (plan)
            plan_view(stdout, plan, config, call->color);
        else
            state_view(stdout, snapshot, providers, call->color);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    JsonWriter json = {.out = text};
    if (plan)
        show_json_plan(&json, call->arena, plan, config);
    else
        show_json_state(&json, call->arena, snapshot);
    terminal_write(stdout, g_string_append_c(text, '\n'));
}

static bool show_state(Invocation *call, State *state)
{
    show(call, NULL, NULL, state_snapshot(state, call->arena));
    return true;
}

static int run_show(Invocation *call)
{
    if (call->operand_count == 0)
        return state_command_run(call, NULL, show_state);

    const char *path = call->operands[0];
    if (plan_file_detect(path)) {
        Workdir workdir;
        const Plan *plan =
            flags_workdir(call, NULL, &workdir) ? saved_plan_read(&workdir, path) : NULL;
        if (!plan)
            return EXIT_FAILURE;
        diags_clear(&call->diags); /* plan has given these warnings */
        show(call, plan, workdir.config, NULL);
    } else {
        const Snapshot *snapshot =
            state_file_read(call->arena, &engine_catalog, path, &call->diags);
        if (!snapshot)
            return EXIT_FAILURE;
        known_secrets_add_outputs(call->secrets, snapshot->outputs, NULL);
        show(call, NULL, NULL, snapshot);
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
    .options = {options, state_options, ignored_options},
    .run = run_show,
};
