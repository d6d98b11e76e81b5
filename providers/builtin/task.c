/* task, terraform_data and null_resource: types that make nothing, and exist to carry steps. */
#include "base/random.h"
#include "providers/builtin/types.h"

#include <inttypes.h>

static const Value *plan_task(ResourceCall *call)
{
    /* As in Terraform, `id != null` is known before the id is, and so can decide a count. */
    if (!value_is_known(arguments_get(&call->arguments, "id")))
        attribute_set(call, "id", value_unknown_not_null(call->arena, &type_string));

    const Value *input = arguments_get(&call->arguments, "input");
    if (!call->prior && value_is_null(input))
        return attribute_set(call, "output", value_unmark(call->arena, input));

    const Value *before = call->prior ? value_get(call->prior, STR("input")) : NULL;
    if (before && value_is_wholly_known(input) && value_identical(before, input))
        return call->arguments.value;
    const Value *output = value_unknown(call->arena, input->type);
    if (call->arguments.schema == &resource_task.schema && value_has_sensitive(input))
        output = value_mark(call->arena, output);
    return attribute_set(call, "output", output);
}

static const Value *update_task(ResourceCall *call)
{
    return attribute_set(call, "output", arguments_get(&call->arguments, "input"));
}

/* Terraform drops the sensitive marks here, and files written for it may count on that. */
static const Value *update_terraform_data(ResourceCall *call)
{
    return attribute_set(call, "output",
                         value_unmark_deep(call->arena, arguments_get(&call->arguments, "input")));
}

static const Value *create_task(ResourceCall *call)
{
    attribute_set_text(call, "id", random_uuid(call->arena));
    return update_task(call);
}

static const Value *create_terraform_data(ResourceCall *call)
{
    attribute_set_text(call, "id", random_uuid(call->arena));
    return update_terraform_data(call);
}

static const Value *import_task(ResourceCall *call, Str id)
{
    return attribute_set_text(call, "id", id);
}

/* The map of triggers becomes an object, as triggers_replace = { ... } evaluates to one. */
static const Value *move_from_null_resource(ResourceCall *call, const Value *source)
{
    const Value *triggers = value_get(source, STR("triggers"));
    if (!value_is_null(triggers)) {
        Entry *entries = ARENA_ARRAY(call->arena, Entry, triggers->length);
        for (uint32_t i = 0; i < triggers->length; i++)
            entries[i] = (Entry){triggers->keys[i], triggers->items[i]};
        const Value *object = value_object(call->arena, entries, triggers->length);
        attribute_set(call, "triggers_replace", value_mark_like(call->arena, object, triggers));
    }
    return attribute_set(call, "id", value_get(source, STR("id")));
}

static const Field task_fields[] = {
    {"input", &type_dynamic, FIELD_OPTIONAL, "Any value, to keep in the state."},
    {"triggers_replace", &type_dynamic, FIXED_OPTIONAL,
     "Any value; the instance is replaced when it changes."},
    {"output", &type_dynamic, FIELD_COMPUTED, "The input, once it has been applied."},
    {"id", &type_string, FIELD_COMPUTED, "A random UUID."},
    {0},
};

static const BuiltinActions task_actions = {
    .plan = plan_task,
    .create = create_task,
    .update = update_task,
    .import = import_task,
    .import_form = "any text",
    .move = move_from_null_resource,
};

const ResourceType resource_task = {
    .schema = {"task", "Carries steps, and keeps a value.", task_fields},
    .source = TERRAFORM_SOURCE,
    .alias_of = "terraform_data",
    .moves_from = NAME_LIST("null_resource"),
    .provider = &builtin_provider,
    .implementation = &task_actions,
};

static const BuiltinActions terraform_data_actions = {
    .plan = plan_task,
    .create = create_terraform_data,
    .update = update_terraform_data,
    .import = import_task,
    .import_form = "any text",
    .move = move_from_null_resource,
};

const ResourceType resource_terraform_data = {
    .schema = {"terraform_data", "Terraform's name for a task.", task_fields},
    .source = TERRAFORM_SOURCE,
    .derived_results = NAME_LIST("output"),
    .derived_from = NAME_LIST("input"),
    .moves_from = NAME_LIST("null_resource"),
    .provider = &builtin_provider,
    .implementation = &terraform_data_actions,
};

static const Value *create_null(ResourceCall *call)
{
    uint64_t id = random_up_to(INT64_MAX);
    return attribute_set_text(call, "id", str_printf(call->arena, "%" PRIu64, id));
}

static const Field null_fields[] = {
    {"triggers", &type_string_map, FIXED_OPTIONAL, "The instance is replaced when these change."},
    {"id", &type_string, FIELD_COMPUTED, "A random number."},
    {0},
};

const ResourceType resource_null = {
    .schema = {"null_resource", "Carries steps; the forerunner of terraform_data.", null_fields},
    .source = HASHICORP_SOURCE("null"),
    .provider = &builtin_provider,
    .implementation = &(const BuiltinActions){.create = create_null},
};
