#include "base/suggest.h"
#include "cli/commands/state_command.h"
#include "cli/workdir_flags.h"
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
        g_string_append(text,
                        object->steps[i].removed ? " (removed from the configuration)\n" : "\n");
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

static const Object *find_instance(Invocation *call, const State *state)
{
    return state_command_find(call, state, call->operands[0], true);
}

/* A deposed object has no address of its own. It is meant if it has a destroy step of that name
 * whose outcome is unknown. NULL if there is none. */
static const Object *find_unsettled_deposed(Invocation *call, const State *state)
{
    Address address;
    Diags ignored = {0}; /* find_instance reports them */
    bool is_valid = address_parse(call->arena, str_of(call->operands[0]), &address, &ignored);
    diags_clear(&ignored);

    const char *name = call->operands[1];
    Str key =
        str_printf(call->arena, "%s%s",
                   g_str_has_prefix(name, DESTROY_KEY_PREFIX) ? "" : DESTROY_KEY_PREFIX, name);
    size_t count;
    const Object **objects = state_objects(state, call->arena, &count);
    for (size_t i = 0; is_valid && i < count; i++) {
        const Object *object = objects[i];
        if (!object->deposed.len || address_compare(&object->address, &address) != 0)
            continue;
        for (size_t j = 0; j < object->step_count; j++) {
            if (object->steps[j].status == STEP_STARTED && str_equal(object->steps[j].key, key))
                return object;
        }
    }
    return NULL;
}

/* Copies `found`, which may be NULL, and its steps, with room for one more. */
static StepRecord *open_steps(Invocation *call, const Object *found, Object *object)
{
    if (!found)
        return NULL;
    StepRecord *steps = ARENA_ARRAY(call->arena, StepRecord, found->step_count + 1);
    for (size_t i = 0; i < found->step_count; i++)
        steps[i] = found->steps[i];
    *object = *found;
    object->steps = steps;
    return steps;
}

static bool save_steps(Invocation *call, State *state, const Object *object, const char *result)
{
    state_put(state, object);
    if (!state_commit_edit(state, &call->diags))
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
    const Object *deposed = find_unsettled_deposed(call, state);
    Object object;
    StepRecord *steps = open_steps(call, deposed ? deposed : find_instance(call, state), &object);
    StepRecord *step = steps ? find_step(call, steps, object.step_count) : NULL;
    if (!step)
        return false;

    bool done = strcmp(call->operands[2], "done") == 0;
    /* With ONCE_YES a plan would take the taint for the user's wish to repeat the step. */
    if (done && step->status != STEP_DONE && object.tainted)
        step->once = ONCE_UNKNOWN;
    step->status = done ? STEP_DONE : STEP_DUE;
    return save_steps(call, state, &object, call->operands[2]);
}

static bool check_free_name(Invocation *call, const Object *object, const char *name)
{
    if (!name[0] || name[0] == '#' || !g_utf8_validate(name, -1, NULL)) {
        diag_error(&call->diags, NO_SPAN, "\"%s\" cannot name a step", name);
        return false;
    }
    for (size_t i = 0; i < object->step_count; i++) {
        if (str_is(object->steps[i].key, name)) {
            diag_error(&call->diags, NO_SPAN, "%s has a step \"%s\" on record already",
                       call->operands[0], name);
            return false;
        }
    }
    return true;
}

static bool add_step(Invocation *call, State *state)
{
    Object object;
    StepRecord *steps = open_steps(call, find_instance(call, state), &object);
    if (!steps || !check_free_name(call, &object, call->operands[1]))
        return false;
    steps[object.step_count++] =
        (StepRecord){.key = str_of(call->operands[1]), .status = STEP_DUE, .digest = STR("")};
    return save_steps(call, state, &object, "due");
}

static bool rename_step(Invocation *call, State *state)
{
    const char *name = call->operands[3];
    Object object;
    StepRecord *steps = open_steps(call, find_instance(call, state), &object);
    StepRecord *step = steps ? find_step(call, steps, object.step_count) : NULL;
    if (!step || !check_free_name(call, &object, name))
        return false;
    step->key = str_of(name);
    return save_steps(call, state, &object, str_printf(call->arena, "\"%s\"", name).ptr);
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
