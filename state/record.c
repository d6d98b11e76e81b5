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

static void encode_text(JsonWriter *json, const char *name, Str text)
{
    if (text.len)
        json_field(json, name, text);
}

static void encode_machine(JsonWriter *json, const Machine *machine)
{
    json_field_open(json, "machine", '{');
    encode_text(json, "address", machine->address);
    json_field_strings(json, "host_keys", machine->host_keys, machine->host_key_count);
    json_close(json, '}');
}

static void encode_debts(JsonWriter *json, const StepRecord *step)
{
    json_field_open(json, "debts", '[');
    for (size_t i = 0; i < step->debt_count; i++) {
        json_open(json, '{');
        json_field(json, "action", step->debts[i].action);
        json_field(json, "cause", step->debts[i].cause);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void step_record_encode(JsonWriter *json, const StepRecord *step)
{
    json_field(json, "key", step->key);
    json_field(json, "status", str_of(status_names[step->status]));
    json_field(json, "digest", step->digest);
    if (step->once != ONCE_UNKNOWN)
        json_field_bool(json, "once", step->once == ONCE_YES);
    encode_flag(json, "removed", step->removed);
    if (step->machine)
        encode_machine(json, step->machine);
    encode_text(json, "item", step->item);
    encode_text(json, "placement", step->placement);
    value_encode_field(json, "observed", step->observed);
    if (step->debt_count)
        encode_debts(json, step);
}

bool record_has_steps(const Object *object)
{
    return object->step_count || object->steps_adopted || object->destroy_values || object->facts;
}

static void encode_step_context(JsonWriter *json, const Object *object)
{
    encode_flag(json, "steps_adopted", object->steps_adopted);
    value_encode_field(json, "destroy_values", object->destroy_values);
    value_encode_field(json, "facts", object->facts);
}

static void encode_step_list(JsonWriter *json, const Object *object)
{
    if (object->step_count == 0)
        return;
    json_field_open(json, "steps", '[');
    for (size_t i = 0; i < object->step_count; i++) {
        json_open(json, '{');
        step_record_encode(json, &object->steps[i]);
        value_encode_field(json, "captured", object->steps[i].captured);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void record_encode_steps(JsonWriter *json, const Object *object)
{
    encode_step_context(json, object);
    encode_step_list(json, object);
}

void provider_record_encode(JsonWriter *json, const ProviderRecord *provider)
{
    if (!provider)
        return;
    json_field_open(json, "provider", '{');
    encode_text(json, "config", provider->config);
    json_field_int(json, "schema_version", provider->schema_version);
    bytes_encode_field(json, "private", provider->private_bytes);
    encode_text(json, "identity", provider->identity);
    json_field_int(json, "identity_version", provider->identity_version);
    encode_text(json, "raw_attributes", provider->raw_attributes);
    json_close(json, '}');
}

void record_encode_head(JsonWriter *json, const Object *object)
{
    value_encode_field(json, "value", object->value);
    encode_text(json, "deposed", object->deposed);
    encode_flag(json, "tainted", object->tainted);
    encode_flag(json, "create_before_destroy", object->create_before_destroy);
    encode_flag(json, "external", object->external);
    if (object->need_count)
        json_field_strings(json, "needs", object->needs, object->need_count);
    provider_record_encode(json, object->provider);
    encode_step_context(json, object);
}

void record_encode(JsonWriter *json, const Object *object)
{
    record_encode_head(json, object);
    encode_step_list(json, object);
}

static Str decode_text(Arena *arena, const Json *object, const char *name)
{
    Str text = json_get_text(object, name);
    return text.len ? str_copy(arena, text) : STR("");
}

/* The member may be absent, and `*value` is then NULL. */
static bool decode_value(Arena *arena, Arena *scratch, const Json *object, const char *name,
                         const Value **value)
{
    const Json *json = json_get(object, name);
    const Value *decoded = value_decode(scratch, json);
    *value = decoded ? value_keep(arena, scratch, decoded) : NULL;
    return decoded || !json;
}

static bool decode_machine(Arena *arena, const Json *json, StepRecord *step)
{
    if (!json)
        return true;
    Machine *machine = ARENA_NEW(arena, Machine);
    machine->address = decode_text(arena, json, "address");
    step->machine = machine;
    return json->kind == JSON_OBJECT &&
           strings_decode(arena, json_get(json, "host_keys"), &machine->host_keys,
                          &machine->host_key_count);
}

static bool decode_debts(Arena *arena, const Json *list, StepRecord *step)
{
    if (!list)
        return true;
    Debt *debts = ARENA_ARRAY(arena, Debt, list->count);
    for (size_t i = 0; i < list->count; i++)
        debts[i] = (Debt){decode_text(arena, list->items[i], "action"),
                          decode_text(arena, list->items[i], "cause")};
    step->debts = debts;
    step->debt_count = list->count;
    return list->kind == JSON_ARRAY;
}

bool step_record_decode(Arena *arena, Arena *scratch, const Json *json, StepRecord *step)
{
    int status =
        name_decode(status_names, G_N_ELEMENTS(status_names), json_get_text(json, "status"));
    if (status < 0)
        return false;
    *step = (StepRecord){
        .key = decode_text(arena, json, "key"),
        .status = (StepStatus)status,
        .once = json_get_as(json, "once", JSON_TRUE) ? ONCE_YES
                : json_get(json, "once")             ? ONCE_NO
                                                     : ONCE_UNKNOWN,
        .removed = json_get_as(json, "removed", JSON_TRUE),
        .digest = decode_text(arena, json, "digest"),
        .item = decode_text(arena, json, "item"),
        .placement = decode_text(arena, json, "placement"),
    };
    return str_ends_with(step->key, step->item) &&
           decode_value(arena, scratch, json, "captured", &step->captured) &&
           decode_value(arena, scratch, json, "observed", &step->observed) &&
           decode_machine(arena, json_get(json, "machine"), step) &&
           decode_debts(arena, json_get(json, "debts"), step);
}

bool record_decode_steps(Arena *arena, Arena *scratch, const Json *record, Object *object)
{
    const Json *list = json_get(record, "steps");
    object->steps_adopted = json_get_as(record, "steps_adopted", JSON_TRUE);
    if (!decode_value(arena, scratch, record, "destroy_values", &object->destroy_values) ||
        !decode_value(arena, scratch, record, "facts", &object->facts))
        return false;
    if (!list)
        return true;

    StepRecord *steps = ARENA_ARRAY(arena, StepRecord, list->count);
    for (size_t i = 0; i < list->count; i++) {
        if (!step_record_decode(arena, scratch, list->items[i], &steps[i]))
            return false;
    }
    object->steps = steps;
    object->step_count = list->count;
    return list->kind == JSON_ARRAY;
}

bool provider_record_decode(Arena *arena, const Json *object, const ProviderRecord **decoded)
{
    const Json *json = json_get(object, "provider");
    if (!json)
        return true;
    ProviderRecord *provider = ARENA_NEW(arena, ProviderRecord);
    *provider = (ProviderRecord){
        .config = decode_text(arena, json, "config"),
        .private_bytes = bytes_decode_field(arena, json, "private"),
        .identity = decode_text(arena, json, "identity"),
        .raw_attributes = decode_text(arena, json, "raw_attributes"),
    };
    *decoded = provider;
    return json_to_int(json_get(json, "schema_version"), &provider->schema_version) &&
           json_to_int(json_get(json, "identity_version"), &provider->identity_version);
}

bool record_decode(Arena *arena, Arena *scratch, const Json *record, const Value *like,
                   Object *object)
{
    const Value *value = value_decode(scratch, json_get_as(record, "value", JSON_OBJECT));
    if (!value)
        return false;
    object->value = value_keep_like(arena, scratch, value, like);
    object->deposed = decode_text(arena, record, "deposed");
    object->tainted = json_get_as(record, "tainted", JSON_TRUE);
    object->create_before_destroy = json_get_as(record, "create_before_destroy", JSON_TRUE);
    object->external = json_get_as(record, "external", JSON_TRUE);
    return strings_decode(arena, json_get(record, "needs"), &object->needs, &object->need_count) &&
           provider_record_decode(arena, record, &object->provider) &&
           record_decode_steps(arena, scratch, record, object);
}

bool record_values_equal(const Value *a, const Value *b)
{
    return a == b || (a && b && value_identical(a, b) && value_same_marks(a, b));
}

static bool strings_equal(const Str *a, size_t a_count, const Str *b, size_t b_count)
{
    for (size_t i = 0; a_count == b_count && i < a_count; i++) {
        if (!str_equal(a[i], b[i]))
            return false;
    }
    return a_count == b_count;
}

static bool machines_equal(const Machine *a, const Machine *b)
{
    return a == b ||
           (a && b && str_equal(a->address, b->address) &&
            strings_equal(a->host_keys, a->host_key_count, b->host_keys, b->host_key_count));
}

static bool debts_equal(const StepRecord *a, const StepRecord *b)
{
    for (size_t i = 0; a->debt_count == b->debt_count && i < a->debt_count; i++) {
        if (!str_equal(a->debts[i].action, b->debts[i].action) ||
            !str_equal(a->debts[i].cause, b->debts[i].cause))
            return false;
    }
    return a->debt_count == b->debt_count;
}

bool step_record_equal(const StepRecord *a, const StepRecord *b)
{
    return a->status == b->status && a->once == b->once && a->removed == b->removed &&
           str_equal(a->key, b->key) && str_equal(a->digest, b->digest) &&
           str_equal(a->placement, b->placement) && machines_equal(a->machine, b->machine) &&
           record_values_equal(a->observed, b->observed) && debts_equal(a, b);
}

bool provider_records_equal(const ProviderRecord *a, const ProviderRecord *b)
{
    return a == b ||
           (a && b && str_equal(a->config, b->config) && a->schema_version == b->schema_version &&
            str_equal(a->private_bytes, b->private_bytes) && str_equal(a->identity, b->identity) &&
            a->identity_version == b->identity_version &&
            str_equal(a->raw_attributes, b->raw_attributes));
}

bool record_heads_equal(const Object *a, const Object *b)
{
    if (a->tainted != b->tainted || a->create_before_destroy != b->create_before_destroy ||
        a->external != b->external || a->steps_adopted != b->steps_adopted ||
        a->step_count != b->step_count)
        return false;
    return strings_equal(a->needs, a->need_count, b->needs, b->need_count) &&
           record_values_equal(a->value, b->value) &&
           record_values_equal(a->destroy_values, b->destroy_values) &&
           record_values_equal(a->facts, b->facts) &&
           provider_records_equal(a->provider, b->provider);
}

bool record_equal(const Object *a, const Object *b)
{
    for (size_t i = 0; a->step_count == b->step_count && i < a->step_count; i++) {
        if (!step_record_equal(&a->steps[i], &b->steps[i]) ||
            !record_values_equal(a->steps[i].captured, b->steps[i].captured))
            return false;
    }
    return record_heads_equal(a, b);
}

int object_order(const void *a, const void *b)
{
    const Object *first = *(const Object *const *)a, *second = *(const Object *const *)b;
    int order = address_compare(&first->address, &second->address);
    return order ? order : str_compare(first->deposed, second->deposed);
}
