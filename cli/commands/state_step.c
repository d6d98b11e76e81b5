#include "cli/commands/state_command.h"
#include "cli/workdir_flags.h"
#include "state/record.h"
#include "steps/record_edit.h"
#include "views/terminal.h"

#include <stdlib.h>

static bool list_steps(Invocation *call, State *state)
{
    const Object *object =
        state_select_one(call->arena, state, call->operands[0], true, &call->diags);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; object && i < object->step_count; i++) {
        g_string_append_printf(text, "%-8s ", step_status_name(object->steps[i].status));
        terminal_append(text, object->steps[i].key);
        g_string_append(text,
                        object->steps[i].removed ? " (removed from the configuration)\n" : "\n");
    }
    terminal_write(stdout, text);
    return object;
}

static RecordEdit edit_of(Invocation *call, State *state)
{
    return (RecordEdit){.arena = call->arena,
                        .diags = &call->diags,
                        .state = state,
                        .address = call->operands[0],
                        .step = call->operands[1]};
}

/* `object` is NULL if the edit has failed. */
static bool commit(Invocation *call, State *state, const Object *object, const char *result)
{
    if (!object || !state_commit_edit(state, &call->diags))
        return false;
    printf("Step \"%s\" of %s is now %s.\n", call->operands[1],
           address_text(call->arena, &object->address).ptr, result);
    if (object->tainted && !object->deposed.len)
        diag_hint(diag_warning(&call->diags, NO_SPAN,
                               "The instance is tainted, so the next apply replaces it anyway"),
                  "\"hclrun untaint\" keeps it.");
    return true;
}

static bool set_status(Invocation *call, State *state)
{
    RecordEdit edit = edit_of(call, state);
    StepStatus status = strcmp(call->operands[2], "done") == 0 ? STEP_DONE : STEP_DUE;
    return commit(call, state, record_edit_status(&edit, status), call->operands[2]);
}

static bool add_step(Invocation *call, State *state)
{
    RecordEdit edit = edit_of(call, state);
    return commit(call, state, record_edit_add(&edit), "due");
}

static bool rename_step(Invocation *call, State *state)
{
    RecordEdit edit = edit_of(call, state);
    const char *name = call->operands[3];
    return commit(call, state, record_edit_rename(&edit, name),
                  str_printf(call->arena, "\"%s\"", name).ptr);
}

static int run_step(Invocation *call)
{
    static const struct {
        const char *word;
        size_t operand_count;
        StateAction *action;
    } edits[] = {
        {"done", 3, set_status},
        {"due", 3, set_status},
        {"new", 3, add_step},
        {"rename", 4, rename_step},
    };

    if (call->operand_count == 1)
        return state_command_run(call, NULL, list_steps);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        if (call->operand_count == edits[i].operand_count &&
            strcmp(call->operands[2], edits[i].word) == 0)
            return state_command_run(call, "state step", edits[i].action);
    }
    diag_detail(
        diag_error(&call->diags, NO_SPAN,
                   "The step's name must be followed by done or due, or by new or rename NAME"),
        "\"done\" says that it has run, and \"due\" has the next apply run it. \"new\" says that "
        "it is no renamed step, and \"rename\" gives its record another name.");
    return EXIT_FAILURE;
}

const Command command_state_step = {
    .name = "state step",
    .operands = "ADDRESS [NAME done|due|new|rename NAME]",
    .min_operands = 1,
    .max_operands = 4,
    .summary = "List an instance's steps, or say whether one has run.",
    .example = "hclrun state step task.disk format done",
    .options = {state_options, lock_options},
    .run = run_step,
};
