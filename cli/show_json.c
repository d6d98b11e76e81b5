#include "cli/show_json.h"

#include "engine/resources/resource.h"
#include "engine/state/record.h"
#include "value/json.h"

static void write_value(JsonWriter *json, const char *name, const Value *value)
{
    json_key(json, str_of(name));
    if (value)
        value_to_json(json, value);
    else
        json_null(json);
}

static bool has_shape(const Value *value)
{
    return !value_is_null(value) && (type_is_mapping(value->type) || type_is_sequence(value->type));
}

/* A value's shape, with true wherever it has `flag`. Members that would be false are left out. */
static void write_mask(JsonWriter *json, const Value *value, unsigned flag)
{
    if (value->flags & flag || !has_shape(value)) {
        json_bool(json, value->flags & flag);
        return;
    }
    bool is_mapping = type_is_mapping(value->type);
    json_open(json, is_mapping ? '{' : '[');
    for (size_t i = 0; value_is_known(value) && i < value->length; i++) {
        const Value *item = value->items[i];
        if (is_mapping && !has_shape(item) && !(item->flags & flag))
            continue;
        if (is_mapping)
            json_key(json, value->keys[i]);
        write_mask(json, item, flag);
    }
    json_close(json, is_mapping ? '}' : ']');
}

static void write_mask_field(JsonWriter *json, const char *name, const Value *value, unsigned flag)
{
    json_key(json, str_of(name));
    if (value)
        write_mask(json, value, flag);
    else
        json_bool(json, false);
}

void show_json_outputs(JsonWriter *json, const Value *outputs)
{
    json_open(json, '{');
    for (size_t i = 0; i < outputs->length; i++) {
        const Value *value = outputs->items[i];
        json_key(json, outputs->keys[i]);
        json_open(json, '{');
        json_field_bool(json, "sensitive", value_has_sensitive(value));
        if (value_is_wholly_known(value)) {
            json_key(json, STR("type"));
            type_to_json(json, value->type);
            write_value(json, "value", value);
        }
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_identity(JsonWriter *json, Arena *arena, const Address *address)
{
    json_field(json, "address", address_text(arena, address));
    json_field(json, "mode", address->is_data ? STR("data") : STR("managed"));
    json_field(json, "type", address->type);
    json_field(json, "name", address->name);
    tfstate_write_key(json, "index", address->key);
    json_field(json, "provider_name", tfstate_provider(arena, address));
}

static void write_recorded_steps(JsonWriter *json, const Object *object)
{
    json_field_open(json, "steps", '[');
    for (size_t i = 0; i < object->step_count; i++) {
        const StepRecord *step = &object->steps[i];
        json_open(json, '{');
        json_field(json, "key", step->key);
        json_field(json, "status", str_of(step_status_name(step->status)));
        if (step->captured) {
            write_value(json, "captured", step->captured);
            json_field_bool(json, "sensitive", value_has_sensitive(step->captured));
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_object(JsonWriter *json, Arena *arena, const Object *object)
{
    const ResourceType *type = resource_type_find(object->address.type, object->address.is_data);
    json_open(json, '{');
    write_identity(json, arena, &object->address);
    json_field_int(json, "schema_version", type ? type->schema_version : 0);
    write_value(json, "values", object->value);
    write_mask_field(json, "sensitive_values", object->value, VALUE_SENSITIVE);
    if (object->need_count)
        json_field_strings(json, "depends_on", object->needs, object->need_count);
    if (object->tainted)
        json_field_bool(json, "tainted", true);
    if (object->deposed.len)
        json_field(json, "deposed_key", object->deposed);
    if (object->external)
        json_field_bool(json, "external", true);
    if (object->step_count)
        write_recorded_steps(json, object);
    json_close(json, '}');
}

/* A module instance that has objects, or has one below it that does. */
typedef struct ModuleNode ModuleNode;
struct ModuleNode {
    Str address;
    const Object **objects;
    size_t object_count;
    ModuleNode **children;
    size_t child_count;
};

static ModuleNode *module_node(Arena *arena, GHashTable *nodes, Address module)
{
    Str text = address_module(arena, &module);
    ModuleNode *node = g_hash_table_lookup(nodes, &text);
    if (node)
        return node;
    node = ARENA_NEW(arena, ModuleNode);
    node->address = text;
    g_hash_table_insert(nodes, &node->address, node);
    if (module.depth > 0) {
        module.depth--;
        ModuleNode *parent = module_node(arena, nodes, module);
        ARENA_APPEND(arena, parent->children, parent->child_count, node);
    }
    return node;
}

static void write_module(JsonWriter *json, Arena *arena, const ModuleNode *node)
{
    json_open(json, '{');
    if (node->address.len)
        json_field(json, "address", node->address);
    if (node->object_count) {
        json_field_open(json, "resources", '[');
        for (size_t i = 0; i < node->object_count; i++)
            write_object(json, arena, node->objects[i]);
        json_close(json, ']');
    }
    if (node->child_count) {
        json_field_open(json, "child_modules", '[');
        for (size_t i = 0; i < node->child_count; i++)
            write_module(json, arena, node->children[i]);
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void write_snapshot(JsonWriter *json, Arena *arena, const char *name,
                           const Snapshot *snapshot)
{
    GHashTable *nodes = str_table_new(arena);
    for (size_t i = 0; i < snapshot->object_count; i++) {
        ModuleNode *node = module_node(arena, nodes, snapshot->objects[i]->address);
        ARENA_APPEND(arena, node->objects, node->object_count, snapshot->objects[i]);
    }
    json_field_open(json, name, '{');
    if (snapshot->outputs->length) {
        json_key(json, STR("outputs"));
        show_json_outputs(json, snapshot->outputs);
    }
    json_key(json, STR("root_module"));
    write_module(json, arena, module_node(arena, nodes, (Address){0}));
    json_close(json, '}');
}

static bool is_empty(const Snapshot *snapshot)
{
    return snapshot->object_count == 0 && snapshot->outputs->length == 0;
}

void show_json_state(JsonWriter *json, Arena *arena, const Snapshot *snapshot)
{
    json_open(json, '{');
    json_field(json, "format_version", STR("1.0"));
    if (!is_empty(snapshot)) {
        json_field(json, "terraform_version", STR(TERRAFORM_VERSION));
        write_snapshot(json, arena, "values", snapshot);
    }
    json_close(json, '}');
}

/* The state as the plan found it, or as it will leave it. */
static Snapshot side_of(Arena *arena, const Plan *plan, bool after)
{
    Snapshot side = {.objects = ARENA_ARRAY(arena, const Object *, plan->change_count)};
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        Object object = {change->address, change->deposed, after ? change->after : change->before,
                         .tainted = !after && change->reason == REASON_TAINTED,
                         .external = change->external};
        if (change->address.is_data && change->action == ACTION_NONE)
            object.value = after ? NULL : change->after;
        if (object.value)
            side.objects[side.object_count++] = arena_copy(arena, &object, sizeof object);
    }

    Entry *entries = ARENA_ARRAY(arena, Entry, plan->output_count);
    size_t count = 0;
    for (size_t i = 0; i < plan->output_count; i++) {
        const OutputChange *output = &plan->outputs[i];
        const Value *value = after ? output->after : output->before;
        if (value && !value_is_null(value))
            entries[count++] = (Entry){output->name, value};
    }
    side.outputs = value_object(arena, entries, count);
    return side;
}

static void write_actions(JsonWriter *json, Action action)
{
    static const Str names[][2] = {
        [ACTION_NONE] = {STR_INIT("no-op")},
        [ACTION_CREATE] = {STR_INIT("create")},
        [ACTION_READ] = {STR_INIT("read")},
        [ACTION_UPDATE] = {STR_INIT("update")},
        [ACTION_DELETE] = {STR_INIT("delete")},
        [ACTION_DELETE_THEN_CREATE] = {STR_INIT("delete"), STR_INIT("create")},
        [ACTION_CREATE_THEN_DELETE] = {STR_INIT("create"), STR_INIT("delete")},
        [ACTION_FORGET] = {STR_INIT("forget")},
    };
    json_field_strings(json, "actions", names[action], action_replaces(action) ? 2 : 1);
}

static const char *reason_name(Reason reason)
{
    switch (reason) {
    case REASON_NONE:
    case REASON_VANISHED:
        break;
    case REASON_TAINTED:
        return "replace_because_tainted";
    case REASON_REQUESTED:
        return "replace_by_request";
    case REASON_TRIGGERED:
        return "replace_by_triggers";
    case REASON_CANNOT_UPDATE:
        return "replace_because_cannot_update";
    case REASON_STEPS:
        return "update_because_steps_due";
    case REASON_NO_BLOCK:
        return "delete_because_no_resource_config";
    case REASON_NO_MODULE:
        return "delete_because_no_module";
    case REASON_COUNT_INDEX:
        return "delete_because_count_index";
    case REASON_EACH_KEY:
        return "delete_because_each_key";
    case REASON_WRONG_REPETITION:
        return "delete_because_wrong_repetition";
    case REASON_CONFIG_UNKNOWN:
        return "read_because_config_unknown";
    case REASON_DEPENDENCY_PENDING:
        return "read_because_dependency_pending";
    }
    return NULL;
}

static void write_text(JsonWriter *json, const char *name, Str text)
{
    if (text.len)
        json_field(json, name, text);
}

static void write_planned_steps(JsonWriter *json, const Change *change)
{
    json_field_open(json, "steps", '[');
    for (size_t i = 0; i < change->step_count; i++) {
        const PlannedStep *step = &change->steps[i];
        json_open(json, '{');
        json_field_int(json, "index", step->number);
        json_field(json, "provisioner", step->type);
        json_field(json, "when", step->on_destroy ? STR("destroy") : STR("create"));
        write_text(json, "name", step->name);
        write_text(json, "host", step->host);
        write_text(json, "reason", step->why);
        json_field_strings(json, "lines", step->lines, step->line_count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_transition(JsonWriter *json, const Change *change)
{
    const Value *before = change->action == ACTION_CREATE ? NULL : change->before;
    json_field_open(json, "change", '{');
    write_actions(json, change->action);
    write_value(json, "before", before);
    write_value(json, "after", change->after);
    json_key(json, STR("after_unknown"));
    if (change->after && !value_is_wholly_known(change->after))
        write_mask(json, change->after, VALUE_UNKNOWN);
    else
        json_raw(json, STR("{}"));
    write_mask_field(json, "before_sensitive", before, VALUE_SENSITIVE);
    write_mask_field(json, "after_sensitive", change->after, VALUE_SENSITIVE);
    if (change->forcing_count) {
        json_field_open(json, "replace_paths", '[');
        for (size_t i = 0; i < change->forcing_count; i++) {
            json_open(json, '[');
            json_string(json, change->forcing[i]);
            json_close(json, ']');
        }
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void write_change(JsonWriter *json, Arena *arena, const Change *change)
{
    json_open(json, '{');
    write_identity(json, arena, &change->address);
    write_text(json, "module_address", address_module(arena, &change->address));
    if (change->moved_from)
        json_field(json, "previous_address", address_text(arena, change->moved_from));
    write_text(json, "deposed", change->deposed);
    write_transition(json, change);
    const char *reason = reason_name(change->reason);
    if (reason)
        json_field(json, "action_reason", str_of(reason));
    if (change->external)
        json_field_bool(json, "external", true);
    if (change->step_count)
        write_planned_steps(json, change);
    json_close(json, '}');
}

static void write_output_change(JsonWriter *json, const OutputChange *output)
{
    const Value *before = output->before, *after = output->after;
    bool sensitive =
        (before && value_has_sensitive(before)) || (after && value_has_sensitive(after));
    json_key(json, output->name);
    json_open(json, '{');
    write_actions(json, output->action);
    write_value(json, "before", before);
    if (!after || value_is_known(after))
        write_value(json, "after", after);
    write_mask_field(json, "after_unknown", after && value_is_wholly_known(after) ? NULL : after,
                     VALUE_UNKNOWN);
    json_field_bool(json, "before_sensitive", sensitive);
    json_field_bool(json, "after_sensitive", sensitive);
    json_close(json, '}');
}

static void write_variables(JsonWriter *json, const Value *inputs)
{
    json_field_open(json, "variables", '{');
    for (size_t i = 0; i < inputs->length; i++) {
        json_key(json, inputs->keys[i]);
        json_open(json, '{');
        write_value(json, "value", inputs->items[i]);
        json_close(json, '}');
    }
    json_close(json, '}');
}

void show_json_plan(JsonWriter *json, Arena *arena, const Plan *plan)
{
    Snapshot prior = side_of(arena, plan, false), planned = side_of(arena, plan, true);
    json_open(json, '{');
    json_field(json, "format_version", STR("1.2"));
    json_field(json, "terraform_version", STR(TERRAFORM_VERSION));
    write_variables(json, plan->inputs);
    write_snapshot(json, arena, "planned_values", &planned);

    json_field_open(json, "resource_changes", '[');
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        if (change->action != ACTION_NONE || (change->after && !change->address.is_data))
            write_change(json, arena, change);
    }
    json_close(json, ']');
    json_field_open(json, "output_changes", '{');
    for (size_t i = 0; i < plan->output_count; i++)
        write_output_change(json, &plan->outputs[i]);
    json_close(json, '}');

    if (!is_empty(&prior)) {
        json_key(json, STR("prior_state"));
        show_json_state(json, arena, &prior);
    }
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(plan->time);
    g_autofree char *timestamp = time ? g_date_time_format_iso8601(time) : NULL;
    write_text(json, "timestamp", str_of(timestamp ? timestamp : ""));
    json_field_bool(json, "applyable", !plan_is_empty(plan));
    json_field_bool(json, "complete", plan->target_count == 0);
    json_field_bool(json, "errored", false);
    json_close(json, '}');
}
