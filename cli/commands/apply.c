/* apply; destroy, which is apply -destroy; and refresh, which is apply -refresh-only. */
#include "engine/apply/apply.h"
#include "cli/commands/state_command.h"
#include "cli/interrupt.h"
#include "cli/run_view.h"
#include "cli/workdir.h"
#include "views/progress/progress.h"
#include "views/terminal.h"

#include <errno.h>
#include <stdlib.h>

static bool read_parallelism(Invocation *call, size_t *parallelism)
{
    const char *text = flag_text(call, "parallelism", "10");
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT32, &number, NULL)) {
        diag_error(&call->diags, NO_SPAN, "-parallelism=%s is not a whole number from 1 up", text);
        return false;
    }
    *parallelism = (size_t)number;
    return true;
}

static bool refuse_planning_flags(Invocation *call)
{
    static const char *const settled[] = {"destroy",      "target",         "replace",
                                          "refresh-only", "external-state", NULL};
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

/* As in Terraform, a flag may repeat what the plan holds but not change it, and an ephemeral
 * variable must be set just if it was. `here` has what is set now. */
static void take_variable(const Workdir *here, Plan *plan, const Decl *decl)
{
    Invocation *call = here->call;
    InputOrigin origin = here->origins[decl->slot];
    const Value *given = value_get(here->inputs, decl->name);
    const Value *planned = value_get(plan->inputs, decl->name);
    if (!planned)
        return;
    if (decl->ephemeral) /* a saved plan holds no such mark */
        plan->inputs = value_with(call->arena, plan->inputs, decl->name,
                                  value_set_marks(call->arena, planned, decl_marks(decl)));
    if (!value_is_known(planned) && origin == INPUT_UNSET)
        diag_detail(
            diag_error(&call->diags, decl->span, "%s must be set again", decl->address.ptr),
            "It is ephemeral, so the saved plan does not hold the value that it was given.");
    else if (!value_is_known(planned))
        plan->inputs = value_with(call->arena, plan->inputs, decl->name, given);
    else if ((origin == INPUT_TYPED || (origin == INPUT_AMBIENT && decl->ephemeral)) &&
             !value_identical(given, planned))
        diag_hint(
            diag_error(&call->diags, NO_SPAN, "%s differs from the saved plan's",
                       decl->address.ptr),
            "%s",
            decl->ephemeral
                ? "It was not set when the plan was made. Make a new one with it set."
                : "A saved plan is applied with the values that it was made with. Make a new one.");
}

static bool has_ephemeral_variable(const Module *root)
{
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->ephemeral)
            return true;
    }
    return false;
}

static bool take_variables(const Workdir *workdir, Plan *plan)
{
    const Module *root = workdir->config->root;
    if (!has_ephemeral_variable(root) && workdir->config->options.flag_count == 0)
        return true;
    /* Variable files are not among those that the plan holds. */
    Config with_files = *workdir->config;
    with_files.options.overlay_only = false;
    Workdir here = {workdir->call, .config = &with_files};
    if (!workdir_inputs(&here, false))
        return false;
    for (size_t i = 0; i < root->decl_count; i++) {
        if (root->decls[i]->kind == DECL_VARIABLE)
            take_variable(&here, plan, root->decls[i]);
    }
    return workdir->call->diags.error_count == 0;
}

static bool check_workspace(const Workdir *workdir, const Plan *plan)
{
    const char *selected = workdir->config->root->workspace;
    if (str_is(plan->workspace, selected))
        return true;
    Diag *diag = diag_error(&workdir->call->diags, NO_SPAN, "The plan is for another workspace");
    diag_detail(diag, "It was made in \"%.*s\", and \"%s\" is selected.", STR_ARG(plan->workspace),
                selected);
    return false;
}

static const Plan *load_saved_plan(Workdir *workdir, const char *path)
{
    Invocation *call = workdir->call;
    Plan *plan = refuse_planning_flags(call) ? workdir_load_plan(workdir, path) : NULL;
    if (!plan || !check_workspace(workdir, plan) || !take_variables(workdir, plan) ||
        !workdir_open_state(workdir, workdir->operation))
        return NULL;

    if (str_equal(plan->lineage, state_lineage(workdir->state)) &&
        plan->serial == state_serial(workdir->state)) {
        run_view_saved_plan(call, plan);
        return plan;
    }
    Diag *diag = diag_error(&call->diags, NO_SPAN, "The saved plan is stale");
    diag_detail(diag, "The state has changed since %s was made.", path);
    diag_hint(diag, "Make a new plan.");
    return NULL;
}

static bool is_approved(const Workdir *workdir, const Plan *plan)
{
    Invocation *call = workdir->call;
    if (workdir->refreshing || flag_on(call, "auto-approve", false) || plan_is_empty(plan))
        return true;
    if (!workdir_may_ask(workdir)) {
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

static const Plan *make_approved_plan(Workdir *workdir)
{
    const Plan *plan = workdir_plan(workdir);
    if (!plan)
        return NULL;
    run_view_plan(workdir->call, plan);
    run_view_diagnostics(workdir->call);
    return is_approved(workdir, plan) ? plan : NULL;
}

static bool carry_out(Workdir *workdir, const Plan *plan, ApplyOptions *options)
{
    Invocation *call = workdir->call;
    if (flag_text(call, "backup", NULL) && !state_command_backup(call, workdir->state))
        return false;
    options->interrupt_fd = interrupt_watch();
    if (options->interrupt_fd < 0) {
        diag_error(&call->diags, NO_SPAN, "Cannot start the run: %s", g_strerror(errno));
        return false;
    }
    bool json = flag_on(call, "json", false);
    options->reporter = progress_new(
        plan, &(ProgressOptions){call->color, json, !json && terminal_is_capable(stdout)});

    Tally done;
    bool succeeded = apply_plan(workdir_run(workdir), plan, options, &done);
    progress_stop(options->reporter);
    run_view_diagnostics(call);
    progress_end(options->reporter);
    if (succeeded)
        run_view_result(call, workdir->destroying, done, state_outputs(workdir->state));
    return succeeded;
}

static int apply_in(Workdir *workdir)
{
    Invocation *call = workdir->call;
    run_view_begin(call);
    ApplyOptions options = {0};
    const Plan *plan = NULL;
    if (read_parallelism(call, &options.parallelism))
        plan = call->operand_count ? load_saved_plan(workdir, call->operands[0])
                                   : make_approved_plan(workdir);
    bool succeeded = plan && carry_out(workdir, plan, &options);
    workdir_close(workdir);
    return run_view_diagnostics(call) && succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_apply(Invocation *call)
{
    return apply_in(&(Workdir){call, "apply"});
}

static int run_destroy(Invocation *call)
{
    return apply_in(&(Workdir){call, "destroy", .destroying = true});
}

static int run_refresh(Invocation *call)
{
    return apply_in(&(Workdir){call, "refresh", .refreshing = true});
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
