/* A plan as JSON. */
#include "views/json/internal.h"

#include "schema/provider_schema.h"
#include "views/relevant.h"

#include <stdlib.h>

/* Whether resource_changes has it. */
static bool is_listed(const Plan *plan, const Change *change)
{
    return !plan->refresh_only &&
           (change->action != ACTION_NONE || (change->after && !change->address.is_data));
}

static int compare_texts(const void *a, const void *b)
{
    return str_compare((*(const Change *const *)a)->text, (*(const Change *const *)b)->text);
}

/* A new object has no record yet, and an old one's may be of an earlier schema. */
static const ProviderRecord *provider_of(Arena *arena, const Change *change)
{
    const ResourceType *type = change->type;
    if (!type || !type->installed)
        return change->provider;
    ProviderRecord record = change->provider ? *change->provider : (ProviderRecord){0};
    record.config = str_printf(arena, "provider[\"%.*s\"]", STR_ARG(type->installed->source));
    record.schema_version = type->schema_version;
    return arena_copy(arena, &record, sizeof record);
}

static const ProviderRecord *planned_provider(Arena *arena, const Change *change)
{
    const ProviderRecord *prior = provider_of(arena, change);
    if (!prior || !action_creates(change->action))
        return prior;
    ProviderRecord *record = arena_copy(arena, prior, sizeof *prior);
    record->identity = change->new_identity;
    record->identity_version = change->type ? change->type->identity_version : 0;
    return record;
}

static const Value *planned_outputs(Arena *arena, const Plan *plan)
{
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->output_count; i++) {
        const OutputChange *output = &plan->outputs[i];
        Entry entry = {output->name,
                       output->after ? output->after : value_null(arena, &type_dynamic)};
        if (output->action != ACTION_DELETE)
            ARENA_APPEND(arena, entries, count, entry);
    }
    return value_object(arena, entries, count);
}

static Snapshot planned_values(Arena *arena, const Plan *plan)
{
    const Change **kept = ARENA_ARRAY(arena, const Change *, plan->change_count);
    size_t count = 0;
    for (size_t i = 0; i < plan->change_count; i++) {
        if (is_listed(plan, &plan->changes[i]) && plan->changes[i].after)
            kept[count++] = &plan->changes[i];
    }
    /* Terraform orders these by their text, so [10] comes before [2]. */
    qsort(kept, count, sizeof *kept, compare_texts);

    const Object **objects = ARENA_ARRAY(arena, const Object *, count);
    for (size_t i = 0; i < count; i++) {
        Object object = {kept[i]->address, kept[i]->deposed, kept[i]->after,
                         .external = kept[i]->external,
                         .provider = planned_provider(arena, kept[i])};
        objects[i] = arena_copy(arena, &object, sizeof object);
    }
    return (Snapshot){.outputs = planned_outputs(arena, plan), objects, count};
}

/* As in Terraform, an output that the plan knows has its new value already. */
static const Value *prior_outputs(Arena *arena, const Plan *plan)
{
    const Value *recorded = plan->records.outputs;
    Entry *entries = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < recorded->length; i++)
        ARENA_APPEND(arena, entries, count, ((Entry){recorded->keys[i], recorded->items[i]}));
    for (size_t i = 0; i < plan->output_count; i++) {
        const OutputChange *output = &plan->outputs[i];
        if (output->after && value_is_wholly_known(output->after) && !value_is_null(output->after))
            ARENA_APPEND(arena, entries, count, ((Entry){output->name, output->after}));
    }
    return value_object(arena, entries, count);
}

static int compare_to_change(const Object *record, const Change *change)
{
    int order = address_compare(&record->address, &change->address);
    return order ? order : str_compare(record->deposed, change->deposed);
}

typedef struct {
    Snapshot state; /* the records, brought up to date */
    Change *drift;  /* how they differed */
    size_t drift_count;
} Prior;

/* Either `record` or `change` may be NULL. */
static void add_found(Arena *arena, Prior *prior, const Plan *plan, const Object *record,
                      const Change *change)
{
    Object object = record ? *record : (Object){0};
    if (change) {
        object.address = change->address;
        object.external = change->external;
        object.value = change_found(plan, change);
        object.provider = provider_of(arena, change);
    }
    if (object.value)
        ARENA_APPEND(arena, prior->state.objects, prior->state.object_count,
                     arena_copy(arena, &object, sizeof object));
    if (!record || record->address.is_data || record->external)
        return;
    /* A provider's record may differ only by its schema's version. */
    const Value *recorded = !record->provider ? record->value
                            : change          ? change->drifted_from
                                              : NULL;
    if (!recorded || (object.value && value_identical(object.value, recorded)))
        return;
    Change drift = {record->address,
                    .deposed = record->deposed,
                    .action = object.value ? ACTION_UPDATE : ACTION_DELETE,
                    .before = recorded,
                    .after = object.value,
                    .provider = object.provider};
    ARENA_APPEND(arena, prior->drift, prior->drift_count, drift);
}

/* Merges the records and the changes, which are in the same order. */
static Prior prior_of(Arena *arena, const Plan *plan)
{
    Prior prior = {.state.outputs = prior_outputs(arena, plan)};
    const Snapshot *records = &plan->records;
    for (size_t i = 0, j = 0; i < records->object_count || j < plan->change_count;) {
        int order = i == records->object_count ? 1
                    : j == plan->change_count
                        ? -1
                        : compare_to_change(records->objects[i], &plan->changes[j]);
        const Object *record = order <= 0 ? records->objects[i++] : NULL;
        add_found(arena, &prior, plan, record, order >= 0 ? &plan->changes[j++] : NULL);
    }
    return prior;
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

const char *show_json_reason(Reason reason)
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
    case REASON_IN_CHECK:
        return "read_because_check_nested";
    }
    return NULL;
}

static void write_planned_steps(JsonWriter *json, const Change *change)
{
    json_field_open(json, "steps", '[');
    for (size_t i = 0; i < change->step_count; i++) {
        const PlannedStep *step = &change->steps[i];
        json_open(json, '{');
        json_field_int(json, "index", step->number);
        json_field(json, step->ensures ? "ensure" : "provisioner", step->type);
        json_field(json, "when", step->on_destroy ? STR("destroy") : STR("create"));
        show_text(json, "name", step->name);
        show_text(json, "item", step->item);
        show_text(json, "host", step->host);
        show_text(json, "reason", step->why);
        json_field_strings(json, "lines", step->lines, step->line_count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_identities(JsonWriter *json, const Change *change)
{
    Str identity = change->provider ? change->provider->identity : STR("");
    if (change->import_id.len) {
        json_field_open(json, "importing", '{');
        if (change->imports_by_identity)
            show_raw(json, "identity", change->import_id);
        else
            json_field(json, "id", change->import_id);
        json_close(json, '}');
    }
    if (change->before && change->action != ACTION_CREATE)
        show_raw(json, "before_identity", identity);
    if (change->after)
        show_raw(json, "after_identity",
                 action_creates(change->action) ? change->new_identity : identity);
}

static void write_transition(JsonWriter *json, Arena *arena, const Change *change,
                             const ProviderRecord *provider)
{
    const Value *before = change->action == ACTION_CREATE ? NULL : change->before;
    json_field_open(json, "change", '{');
    write_actions(json, change->action);
    show_value(json, "before", before);
    show_value(json, "after", change->after);
    if (change->after && !value_is_wholly_known(change->after)) {
        show_mask(json, "after_unknown", change->after, VALUE_UNKNOWN);
    } else {
        json_field_open(json, "after_unknown", '{');
        json_close(json, '}');
    }
    show_sensitive(json, arena, "before_sensitive", &change->address, provider, before);
    show_sensitive(json, arena, "after_sensitive", &change->address, provider, change->after);
    if (change->forcing_count) {
        json_field_open(json, "replace_paths", '[');
        for (size_t i = 0; i < change->forcing_count; i++)
            show_path(json, &change->forcing[i]);
        json_close(json, ']');
    }
    write_identities(json, change);
    json_close(json, '}');
}

static void write_change(JsonWriter *json, Arena *arena, const Change *change)
{
    const ProviderRecord *provider = provider_of(arena, change);
    json_open(json, '{');
    show_identity(json, arena, &change->address, provider);
    show_text(json, "module_address", address_module(arena, &change->address));
    if (change->moved_from)
        json_field(json, "previous_address", address_text(arena, change->moved_from));
    show_text(json, "deposed", change->deposed);
    write_transition(json, arena, change, provider);
    const char *reason = show_json_reason(change->reason);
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
    bool sensitive = output_change_is_sensitive(output);
    json_key(json, output->name);
    json_open(json, '{');
    write_actions(json, output->action);
    show_value(json, "before", before);
    if (!after || value_is_known(after))
        show_value(json, "after", after);
    show_mask(json, "after_unknown", after && value_is_wholly_known(after) ? NULL : after,
              VALUE_UNKNOWN);
    json_field_bool(json, "before_sensitive", sensitive);
    json_field_bool(json, "after_sensitive", sensitive);
    json_close(json, '}');
}

static void write_variables(JsonWriter *json, const Plan *plan)
{
    const Value *inputs = plan->inputs;
    json_field_open(json, "variables", '{');
    for (size_t i = 0; i < inputs->length; i++) {
        if (!value_is_known(inputs->items[i]))
            continue;
        json_key(json, inputs->keys[i]);
        json_open(json, '{');
        const Value *given =
            plan->unconverted ? value_get(plan->unconverted, inputs->keys[i]) : NULL;
        show_value(json, "value", given ? given : inputs->items[i]);
        json_close(json, '}');
    }
    json_close(json, '}');
}

/* As in Terraform, a member that would be empty is left out. */
static void write_changes(JsonWriter *json, Arena *arena, const Plan *plan, const Prior *prior)
{
    if (prior->drift_count) {
        json_field_open(json, "resource_drift", '[');
        for (size_t i = 0; i < prior->drift_count; i++)
            write_change(json, arena, &prior->drift[i]);
        json_close(json, ']');
    }
    size_t listed = 0;
    for (size_t i = 0; i < plan->change_count; i++) {
        if (!is_listed(plan, &plan->changes[i]))
            continue;
        if (listed++ == 0)
            json_field_open(json, "resource_changes", '[');
        write_change(json, arena, &plan->changes[i]);
    }
    if (listed)
        json_close(json, ']');
    if (plan->output_count) {
        json_field_open(json, "output_changes", '{');
        for (size_t i = 0; i < plan->output_count; i++)
            write_output_change(json, &plan->outputs[i]);
        json_close(json, '}');
    }
}

static void write_relevant_attributes(JsonWriter *json, Arena *arena, const Plan *plan,
                                      const Config *config)
{
    size_t count;
    const RelevantAttribute *all = relevant_attributes(arena, plan, config, &count);
    if (count == 0)
        return;
    json_field_open(json, "relevant_attributes", '[');
    for (size_t i = 0; i < count; i++) {
        json_open(json, '{');
        json_field(json, "resource", all[i].resource);
        json_key(json, STR("attribute"));
        show_path(json, &all[i].path);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void show_json_plan(JsonWriter *json, Arena *arena, const Plan *plan, const Config *config)
{
    Prior prior = prior_of(arena, plan);
    Snapshot planned = planned_values(arena, plan);
    json_open(json, '{');
    json_field(json, "format_version", STR("1.2"));
    json_field(json, "terraform_version", STR(TERRAFORM_VERSION));
    if (plan->inputs->length)
        write_variables(json, plan);
    show_snapshot(json, arena, "planned_values", &planned);
    write_changes(json, arena, plan, &prior);
    if (prior.state.object_count || prior.state.outputs->length) {
        json_key(json, STR("prior_state"));
        show_json_state(json, arena, &prior.state);
    }
    show_configuration(json, arena, config);
    write_relevant_attributes(json, arena, plan, config);
    show_checks(json, arena, plan, config);

    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(plan->time);
    g_autofree char *timestamp = time ? g_date_time_format_iso8601(time) : NULL;
    show_text(json, "timestamp", str_of(timestamp ? timestamp : ""));
    json_field_bool(json, "applyable", !plan_is_empty(plan));
    json_field_bool(json, "complete", !plan_is_partial(plan));
    json_field_bool(json, "errored", false);
    json_close(json, '}');
}
