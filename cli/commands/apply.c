/* apply; destroy, which is apply -destroy; and refresh, which is apply -refresh-only. */
#include "cli/commands/state_command.h"
#include "cli/interrupt.h"
#include "cli/run_view.h"
#include "cli/workdir_flags.h"
#include "views/progress/progress.h"
#include "views/terminal.h"
#include "workdir/known_secrets.h"
#include "workdir/recorder.h"
#include "workdir/saved_plan.h"

#include <stdlib.h>

static bool refuse_planning_flags(Invocation *call)
{
    static const char *const settled[] = {"destroy", "target",       "exclude",        "limit",
                                          "replace", "refresh-only", "external-state", NULL};
    for (size_t i = 0; i < call->flag_count; i++) {
        const char *name = call->flags[i].option->name;
        if (g_strv_contains(settled, name)) {
            diag_hint(diag_error(&call->diags, NO_SPAN, "-%s cannot go with a saved plan", name),
                      "Give it to hclrun plan instead.");
            return false;
        }
    }
    return true;
}

static const Plan *open_saved_plan(Invocation *call, Workdir *workdir)
{
    const Plan *plan =
        refuse_planning_flags(call) ? saved_plan_open(workdir, call->operands[0]) : NULL;
    if (plan)
        run_view_saved_plan(call, plan);
    return plan;
}

static bool is_approved(Invocation *call, const Plan *plan)
{
    if (flag_on(call, "auto-approve", false) || plan_is_empty(plan))
        return true;
    if (!flags_may_ask(call)) {
        diag_hint(diag_error(&call->diags, NO_SPAN,
                             "The plan needs approval, and hclrun may not ask for it"),
                  "Add -auto-approve, or apply a saved plan.");
        return false;
    }
    Str question =
        str_printf(call->arena, "\n%s%s%s\n  Only \"yes\" goes ahead.\n\n  Enter a value: ",
                   styled(call->color, STYLE_BOLD),
                   plan->destroy ? "Destroy all of this?" : "Carry out this plan?",
                   styled(call->color, STYLE_RESET));
    Str answer;
    if (terminal_ask(call->arena, question.ptr, false, &answer) && str_is(str_trim(answer), "yes"))
        return true;
    printf("\n%s cancelled.\n", plan->destroy ? "Destroy" : "Apply");
    return false;
}

static const Plan *make_approved_plan(Invocation *call, Workdir *workdir, PlanMode mode)
{
    workdir->options.plan_waits = !flag_on(call, "auto-approve", false);
    const Plan *plan = flags_plan(call, workdir, mode);
    if (!plan)
        return NULL;
    run_view_plan(call, plan, workdir->config);
    run_view_diagnostics(call);
    return mode == PLAN_REFRESH_ONLY || is_approved(call, plan) ? plan : NULL;
}

static bool is_plan_option(const Option *wanted)
{
    const Option *option = plan_options;
    while (option->name && option != wanted)
        option++;
    return option->name;
}

/* For the log. Variables are left out, since they may be secret. */
static Str describe_command(const Invocation *call, const Workdir *workdir)
{
    GString *text = g_string_new(workdir->options.state.operation);
    for (size_t i = 0; i < call->flag_count; i++) {
        const Flag *flag = &call->flags[i];
        if (!is_plan_option(flag->option))
            continue;
        g_string_append_printf(text, " -%s", flag->option->name);
        if (flag->option->value || strcmp(flag->value, "true") != 0)
            g_string_append_printf(text, "=%s", flag->value);
    }
    if (call->operand_count)
        g_string_append_printf(text, " %s", call->operands[0]);
    return str_take(call->arena, text);
}

static bool carry_out(Invocation *call, Workdir *workdir, PlanMode mode, const Plan *plan)
{
    if (flag_text(call, "backup", NULL) && !state_command_backup(call, workdir->state))
        return false;
    interrupt_watch_apply();
    bool json = flag_on(call, "json", false);
    Reporter *reporter = progress_new(
        plan, &(ProgressOptions){call->color, json, !json && terminal_is_capable(stdout)});

    Tally done;
    bool succeeded =
        recorder_apply(workdir, plan, describe_command(call, workdir), reporter, &done);
    known_secrets_add_state(call->secrets, workdir->state);
    progress_stop(reporter);
    run_view_diagnostics(call);
    progress_end(reporter);
    if (succeeded)
        run_view_result(call, mode == PLAN_DESTROY, done, state_outputs(workdir->state));
    return succeeded;
}

static int apply_in(Invocation *call, const char *operation, PlanMode mode)
{
    Workdir workdir;
    run_view_begin(call);
    const Plan *plan = NULL;
    if (flags_workdir(call, operation, &workdir))
        plan = call->operand_count ? open_saved_plan(call, &workdir)
                                   : make_approved_plan(call, &workdir, mode);
    bool succeeded = plan && carry_out(call, &workdir, mode, plan);
    workdir_close(&workdir);
    return run_view_diagnostics(call) && succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_apply(Invocation *call)
{
    return apply_in(call, "apply", PLAN_NORMAL);
}

static int run_destroy(Invocation *call)
{
    return apply_in(call, "destroy", PLAN_DESTROY);
}

static int run_refresh(Invocation *call)
{
    return apply_in(call, "refresh", PLAN_REFRESH_ONLY);
}

static const Option own_options[] = {
    {"auto-approve", NULL, "Do not ask before going ahead."},
    {"backup", "FILE", "Save the state here first, as state pull prints it."},
    {0},
};

const Command command_apply = {
    .name = "apply",
    .operands = "[PLAN]",
    .max_operands = 1,
    .summary = "Make a plan and, once it is approved, carry it out; or carry out a saved one.",
    .example = "hclrun apply -var 'hosts=[\"web1\", \"web2\"]'",
    .options = {own_options, plan_options, variable_options, run_options, external_options,
                state_options, state_out_options, lock_options},
    .run = run_apply,
};

const Command command_destroy = {
    .name = "destroy",
    .summary = "Run the destroy steps of what is recorded, and destroy it.",
    .example = "hclrun destroy -target='task.worker[\"b\"]'",
    .options = {own_options, plan_options, variable_options, run_options, external_options,
                state_options, state_out_options, lock_options},
    .run = run_destroy,
};

const Command command_refresh = {
    .name = "refresh",
    .summary = "Bring the state and the outputs up to date, without asking. No step runs.",
    .example = "hclrun refresh",
    .options = {own_options, plan_options, variable_options, run_options, external_options,
                state_options, state_out_options, lock_options},
    .run = run_refresh,
};
