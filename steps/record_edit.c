#include "steps/record_edit.h"

#include "base/suggest.h"
#include "state/select.h"
#include "steps/records.h"

static StepRecord *find_step(const RecordEdit *edit, StepRecord *steps, size_t count)
{
    const char *address = edit->address, *name = edit->step;
    /* An unnamed step's key is its number after a #, which a shell would take for a comment. */
    const char *const prefixes[] = {"", "#", DESTROY_KEY_PREFIX};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        Str key = str_printf(edit->arena, "%s%s", prefixes[i], name);
        for (size_t j = 0; j < count; j++) {
            if (str_equal(steps[j].key, key))
                return &steps[j];
        }
    }

    Suggestion suggestion = suggest_for(str_of(name));
    for (size_t i = 0; i < count; i++)
        suggest_offer(&suggestion, steps[i].key);
    Diag *diag = diag_error(edit->diags, NO_SPAN, "%s has no step \"%s\" on record", address, name);
    if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "With only the address, this command lists the steps.");
    return NULL;
}

static const Object *find_instance(const RecordEdit *edit)
{
    return state_select_one(edit->arena, edit->state, edit->address, true, edit->diags);
}

/* A deposed object has no address of its own. It is meant if it has a destroy step of that name
 * whose outcome is unknown. NULL if there is none. */
static const Object *find_unsettled_deposed(const RecordEdit *edit)
{
    Address address;
    Diags ignored = {0}; /* find_instance reports them */
    bool is_valid = address_parse(edit->arena, str_of(edit->address), &address, &ignored);
    diags_clear(&ignored);

    const char *name = edit->step;
    Str key =
        str_printf(edit->arena, "%s%s",
                   g_str_has_prefix(name, DESTROY_KEY_PREFIX) ? "" : DESTROY_KEY_PREFIX, name);
    size_t count;
    const Object **objects = state_objects(edit->state, edit->arena, &count);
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
static StepRecord *open_steps(const RecordEdit *edit, const Object *found, Object *object)
{
    if (!found)
        return NULL;
    StepRecord *steps = ARENA_ARRAY(edit->arena, StepRecord, found->step_count + 1);
    for (size_t i = 0; i < found->step_count; i++)
        steps[i] = found->steps[i];
    *object = *found;
    object->steps = steps;
    return steps;
}

const Object *record_edit_status(const RecordEdit *edit, StepStatus status)
{
    const Object *deposed = find_unsettled_deposed(edit);
    Object object;
    StepRecord *steps = open_steps(edit, deposed ? deposed : find_instance(edit), &object);
    StepRecord *step = steps ? find_step(edit, steps, object.step_count) : NULL;
    if (!step)
        return NULL;

    /* With ONCE_YES a plan would take the taint for the user's wish to repeat the step. */
    if (status == STEP_DONE && step->status != STEP_DONE && object.tainted)
        step->once = ONCE_UNKNOWN;
    step->status = status;
    for (size_t i = 0; i < object.step_count; i++) {
        if (record_is_item_of(&steps[i], step->key))
            steps[i].status = status;
    }
    return state_put(edit->state, &object);
}

static bool check_free_name(const RecordEdit *edit, const Object *object, const char *name)
{
    if (!name[0] || name[0] == '#' || !g_utf8_validate(name, -1, NULL)) {
        diag_error(edit->diags, NO_SPAN, "\"%s\" cannot name a step", name);
        return false;
    }
    for (size_t i = 0; i < object->step_count; i++) {
        if (str_is(object->steps[i].key, name)) {
            diag_error(edit->diags, NO_SPAN, "%s has a step \"%s\" on record already",
                       edit->address, name);
            return false;
        }
    }
    return true;
}

/* The end of `key` that names an item of one of the object's steps; or empty. */
static Str item_in(const Object *object, Str key)
{
    for (size_t i = 0; i < object->step_count && str_ends_with(key, STR("]")); i++) {
        const StepRecord *record = &object->steps[i];
        Str block = str_slice(record->key, 0, record->key.len - record->item.len);
        if (str_starts_with(key, block) && str_starts_with(str_from(key, block.len), STR("[")))
            return str_from(key, block.len);
    }
    return STR("");
}

const Object *record_edit_add(const RecordEdit *edit)
{
    Object object;
    StepRecord *steps = open_steps(edit, find_instance(edit), &object);
    if (!steps || !check_free_name(edit, &object, edit->step))
        return NULL;
    Str key = str_of(edit->step), item = item_in(&object, key);
    steps[object.step_count++] =
        (StepRecord){.key = key, .item = item, .status = STEP_DUE, .digest = STR("")};
    return state_put(edit->state, &object);
}

const Object *record_edit_rename(const RecordEdit *edit, const char *name)
{
    Object object;
    StepRecord *steps = open_steps(edit, find_instance(edit), &object);
    StepRecord *step = steps ? find_step(edit, steps, object.step_count) : NULL;
    if (!step || !check_free_name(edit, &object, name))
        return NULL;
    step->item = item_in(&object, str_of(name));
    for (size_t i = 0; !step->item.len && i < object.step_count; i++) {
        if (record_is_item_of(&steps[i], step->key))
            steps[i].key = str_printf(edit->arena, "%s%.*s", name, STR_ARG(steps[i].item));
    }
    step->key = str_of(name);
    return state_put(edit->state, &object);
}

bool record_edit_forget_machine(Arena *arena, State *state, const Object *object)
{
    StepRecord *steps = ARENA_ARRAY(arena, StepRecord, object->step_count);
    bool had_keys = false;
    for (size_t i = 0; i < object->step_count; i++) {
        steps[i] = object->steps[i];
        had_keys |= steps[i].machine != NULL;
        steps[i].machine = NULL;
    }
    Object edited = *object;
    edited.steps = steps;
    state_put(state, &edited);
    return had_keys;
}
