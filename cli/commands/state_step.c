#include "base/suggest.h"
#include "cli/commands/state_command.h"
#include "cli/workdir.h"
#include "state/record.h"
#include "steps/steps.h"
#include "views/terminal.h"

#include <stdlib.h>

static bool list_steps(Invocation *call, State *state)
{
    const Object *object = state_command_find(call, state, call->operands[0], true);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; object && i < object->step_count; i++) {
        g_string_append_printf(text, "%-8s ", step_status_name(object->steps[i].status));
        terminal_append(text, object->steps[i].key);
        g_string_append_c(text, '\n');
    }
    terminal_write(stdout, text);
    return object;
}

static StepRecord *find_step(Invocation *call, StepRecord *steps, size_t count)
{
    const char *address = call->operands[0], *name = call->operands[1];
    /* An unnamed step's key is its number after a #, which a shell would take for a comment. */
    const char *const prefixes[] = {"", "#", DESTROY_KEY_PREFIX};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        Str key = str_printf(call->arena, "%s%s", prefixes[i], name);
        for (size_t j = 0; j < count; j++) {
            if (str_equal(steps[j].key, key))
                return &steps[j];
        }
    }

    Suggestion suggestion = suggest_for(str_of(name));
    for (size_t i = 0; i < count; i++)
        suggest_offer(&suggestion, steps[i].key);
    Diag *diag =
        diag_error(&call->diags, NO_SPAN, "%s has no step \"%s\" on record", address, name);
    if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "With only the address, this command lists the steps.");
    return NULL;
}

static bool settle_step(Invocation *call, State *state)
{
    const Object *found = state_command_find(call, state, call->operands[0], true);
    if (!found)
        return false;
    StepRecord *steps = arena_copy(call->arena, found->steps, found->step_count * sizeof *steps);
    StepRecord *step = find_step(call, steps, found->step_count);
    if (!step)
        return false;

    Object object = *found;
    object.steps = steps;
    step->status = strcmp(call->operands[2], "done") == 0 ? STEP_DONE : STEP_DUE;
    state_put(state, &object);
    if (!state_commit_edit(state, &call->diags))
        return false;
    printf("Step \"%s\" of %s is now %s.\n", call->operands[1],
           address_text(call->arena, &object.address).ptr, call->operands[2]);
    if (object.tainted)
        diag_hint(diag_warning(&call->diags, NO_SPAN,
                               "The instance is tainted, so the next apply replaces it anyway"),
                  "\"hclrun untaint\" keeps it.");
    return true;
}

static int run_step(Invocation *call)
{
    if (call->operand_count == 1)
        return state_command_run(call, NULL, list_steps);
    const char *status = call->operand_count == 3 ? call->operands[2] : "";
    if (strcmp(status, "done") == 0 || strcmp(status, "due") == 0)
        return state_command_run(call, "state step", settle_step);
    diag_detail(
        diag_error(&call->diags, NO_SPAN, "The step's name must be followed by done or due"),
        "\"done\" says that it has run; \"due\" has the next apply run it.");
    return EXIT_FAILURE;
}

const Command command_state_step = {
    .name = "state step",
    .operands = "ADDRESS [NAME done|due]",
    .min_operands = 1,
    .max_operands = 3,
    .summary = "List an instance's steps, or say whether one has run.",
    .example = "hclrun state step task.disk format done",
    .options = {state_options, lock_options},
    .run = run_step,
};
