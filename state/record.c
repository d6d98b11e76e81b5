#include "state/record.h"

static const char *const status_names[] = {
    [STEP_DUE] = "due",
    [STEP_STARTED] = "started",
    [STEP_FAILED] = "failed",
    [STEP_DONE] = "done",
};

const char *step_status_name(StepStatus status)
{
    return status_names[status];
}

static void encode_flag(JsonWriter *json, const char *name, bool set)
{
    if (set)
        json_field_bool(json, name, true);
}

void record_encode_steps(JsonWriter *json, const Object *object)
{
    encode_flag(json, "steps_adopted", object->steps_adopted);
    if (object->step_count == 0)
        return;
    json_field_open(json, "steps", '[');
    for (size_t i = 0; i < object->step_count; i++) {
        const StepRecord *step = &object->steps[i];
        json_open(json, '{');
        json_field(json, "key", step->key);
        json_field(json, "status", str_of(status_names[step->status]));
        json_field(json, "digest", step->digest);
        value_encode_field(json, "captured", step->captured);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void record_encode(JsonWriter *json, const Object *object)
{
    value_encode_field(json, "value", object->value);
    if (object->deposed.len)
        json_field(json, "deposed", object->deposed);
    encode_flag(json, "tainted", object->tainted);
    encode_flag(json, "create_before_destroy", object->create_before_destroy);
    encode_flag(json, "external", object->external);
    if (object->need_count)
        json_field_strings(json, "needs", object->needs, object->need_count);
    record_encode_steps(json, object);
}

static bool decode_step(Arena *arena, Arena *scratch, const Json *json, StepRecord *step)
{
    int status =
        name_decode(status_names, G_N_ELEMENTS(status_names), json_get_text(json, "status"));
    const Json *captured = json_get(json, "captured");
    const Value *value = value_decode(scratch, captured);
    if (status < 0 || (captured && !value))
        return false;
    *step = (StepRecord){
        .key = str_copy(arena, json_get_text(json, "key")),
        .status = (StepStatus)status,
        .digest = str_copy(arena, json_get_text(json, "digest")),
        .captured = value ? value_keep(arena, scratch, value) : NULL,
    };
    return true;
}

bool record_decode_steps(Arena *arena, Arena *scratch, const Json *record, Object *object)
{
    const Json *list = json_get(record, "steps");
    object->steps_adopted = json_get_as(record, "steps_adopted", JSON_TRUE);
    if (!list)
        return true;

    StepRecord *steps = ARENA_ARRAY(arena, StepRecord, list->count);
    for (size_t i = 0; i < list->count; i++) {
        if (!decode_step(arena, scratch, list->items[i], &steps[i]))
            return false;
    }
    object->steps = steps;
    object->step_count = list->count;
    return list->kind == JSON_ARRAY;
}

bool record_decode(Arena *arena, Arena *scratch, const Json *record, const Value *like,
                   Object *object)
{
    const Value *value = value_decode(scratch, json_get_as(record, "value", JSON_OBJECT));
    Str deposed = json_get_text(record, "deposed");
    if (!value)
        return false;
    object->value = value_keep_like(arena, scratch, value, like);
    object->deposed = deposed.len ? str_copy(arena, deposed) : STR("");
    object->tainted = json_get_as(record, "tainted", JSON_TRUE);
    object->create_before_destroy = json_get_as(record, "create_before_destroy", JSON_TRUE);
    object->external = json_get_as(record, "external", JSON_TRUE);
    return strings_decode(arena, json_get(record, "needs"), &object->needs, &object->need_count) &&
           record_decode_steps(arena, scratch, record, object);
}

static bool values_equal(const Value *a, const Value *b)
{
    return a == b || (a && b && value_identical(a, b) && value_same_marks(a, b));
}

static bool steps_equal(const StepRecord *a, const StepRecord *b)
{
    return a->status == b->status && str_equal(a->key, b->key) && str_equal(a->digest, b->digest) &&
           values_equal(a->captured, b->captured);
}

bool record_equal(const Object *a, const Object *b)
{
    if (a->tainted != b->tainted || a->create_before_destroy != b->create_before_destroy ||
        a->external != b->external || a->steps_adopted != b->steps_adopted ||
        a->need_count != b->need_count || a->step_count != b->step_count)
        return false;
    for (size_t i = 0; i < a->need_count; i++) {
        if (!str_equal(a->needs[i], b->needs[i]))
            return false;
    }
    for (size_t i = 0; i < a->step_count; i++) {
        if (!steps_equal(&a->steps[i], &b->steps[i]))
            return false;
    }
    return values_equal(a->value, b->value);
}

int object_order(const void *a, const void *b)
{
    const Object *first = *(const Object *const *)a, *second = *(const Object *const *)b;
    int order = address_compare(&first->address, &second->address);
    return order ? order : str_compare(first->deposed, second->deposed);
}
