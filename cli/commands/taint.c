/* taint and untaint. */
#include "cli/commands/state_command.h"

#include <stdio.h>

/* Returns why it cannot be done, or NULL. */
static const char *check(const Object *object, bool tainted)
{
    if (object->address.is_data)
        return "It is a data source, which every plan reads again.";
    if (object->external)
        return "Terraform manages it, and hclrun never replaces it.";
    return tainted || object->tainted ? NULL : "It is not tainted.";
}

static bool set_tainted(Invocation *call, State *state, bool tainted)
{
    const char *name = call->operands[0];
    size_t errors = call->diags.error_count;
    const Object *found = state_select_one(call->arena, state, name,
                                           !flag_on(call, "allow-missing", false), &call->diags);
    if (!found && call->diags.error_count == errors)
        diag_warning(&call->diags, NO_SPAN, "The state has no instance %s", name);
    if (!found)
        return call->diags.error_count == errors;

    const char *problem = check(found, tainted);
    if (problem) {
        diag_detail(
            diag_error(&call->diags, NO_SPAN, "Cannot %s %s", tainted ? "taint" : "untaint", name),
            "%s", problem);
        return false;
    }
    Object object = *found;
    object.tainted = tainted;
    state_put(state, &object);
    if (!state_commit_edit(state, &call->diags))
        return false;
    printf("%s is %s.\n", address_text(call->arena, &object.address).ptr,
           tainted ? "now tainted, so the next apply replaces it" : "no longer tainted");
    return true;
}

static bool taint(Invocation *call, State *state)
{
    return set_tainted(call, state, true);
}

static bool untaint(Invocation *call, State *state)
{
    return set_tainted(call, state, false);
}

static int run_taint(Invocation *call)
{
    return state_command_run(call, "taint", taint);
}

static int run_untaint(Invocation *call)
{
    return state_command_run(call, "untaint", untaint);
}

static const Option options[] = {
    {"allow-missing", NULL, "Succeed even if the state has no such instance."},
    {0},
};

const Command command_taint = {
    .name = "taint",
    .operands = "ADDRESS",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Have the next apply replace an instance.",
    .example = "hclrun taint 'task.web[0]'",
    .options = {options, state_options, state_out_options, lock_options, ignored_options},
    .run = run_taint,
};

const Command command_untaint = {
    .name = "untaint",
    .operands = "ADDRESS",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Keep a tainted instance as it is.",
    .example = "hclrun untaint 'task.web[0]'",
    .options = {options, state_options, state_out_options, lock_options, ignored_options},
    .run = run_untaint,
};
