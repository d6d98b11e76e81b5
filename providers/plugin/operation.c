#include "providers/plugin/operation.h"

#include "providers/plugin/encoding.h"
#include "schema/objects.h"

bool operation_begin(Operation *operation, ProviderCall *call)
{
    *operation = (Operation){
        .caller = {.plugin = plugin_of(call->type->installed),
                   .arena = call->arena,
                   .diags = call->diags,
                   .block = &call->config},
        .call = call,
        .type = call->type,
        .type_name = str_of(call->type->schema.name),
        .record = call->record ? *call->record : (ProviderRecord){.config = STR_INIT("")},
    };
    return session_acquire(&operation->caller, call->settings);
}

Pb__Value *operation_object(const Operation *operation, const Value *object)
{
    return message_of_value(operation->caller.arena, object, operation->type->schema.type);
}

Pb__Value *operation_meta(const Operation *operation)
{
    const Schema *schema = operation->caller.plugin->schema.meta;
    return schema ? message_of_value(operation->caller.arena, operation->call->meta, schema->type)
                  : NULL;
}

Pb__Identity *operation_identity(const Operation *operation)
{
    Arena *arena = operation->caller.arena;
    const Schema *schema = operation->type->identity;
    Str json = operation->record.identity;
    const Value *value = schema && json.len ? value_of_json_text(arena, json, schema->type) : NULL;
    if (!value)
        return NULL;
    Pb__Identity identity = PB__IDENTITY__INIT;
    identity.data = message_of_value(arena, value, schema->type);
    return arena_copy(arena, &identity, sizeof identity);
}

Pb__RawState *operation_raw(const Operation *operation, Str json)
{
    Pb__RawState raw = PB__RAW_STATE__INIT;
    MESSAGE_SET(raw, json, json);
    return arena_copy(operation->caller.arena, &raw, sizeof raw);
}

const Value *operation_take_object(const Operation *operation, const Pb__Value *message)
{
    Arena *arena = operation->caller.arena;
    const Schema *schema = &operation->type->schema;
    const Value *object = message_value(arena, message, schema->type);
    if (object && value_is_known(object))
        return object_without_write_only(arena, schema, object);
    session_blame(&operation->caller, "gave an object that does not fit its schema");
    return NULL;
}

const Value *operation_take_known(const Operation *operation, const Pb__Value *message)
{
    const Value *object = operation_take_object(operation, message);
    if (object && !value_is_wholly_known(object)) {
        session_blame(&operation->caller, "left a value unknown");
        return NULL;
    }
    return object;
}

const Value *operation_take_state(const Operation *operation, const Pb__Value *message)
{
    const Value *object = operation_take_known(operation, message);
    return object
               ? object_with_empty_blocks(operation->caller.arena, &operation->type->schema, object)
               : NULL;
}

void operation_take_identity(Operation *operation, const Pb__Identity *message)
{
    Arena *arena = operation->caller.arena;
    const Schema *schema = operation->type->identity;
    const Value *value =
        schema && message ? message_value(arena, message->data, schema->type) : NULL;
    if (!value || !value_is_present(value))
        return;
    operation->record.identity = json_text_of_value(arena, value, schema->type);
    operation->record.identity_version = operation->type->identity_version;
}

bool operation_is_deferred(const Operation *operation, const Pb__Deferred *deferred)
{
    if (deferred)
        session_blame(&operation->caller, "put off a request, though it was not allowed to");
    return deferred;
}

void operation_finish(const Operation *operation, const Value *result)
{
    ProviderCall *call = operation->call;
    if (!result)
        return;
    const Type *type = operation->type->schema.type;
    ProviderRecord record = operation->record;
    if (call->settings)
        record.config = call->settings->address;
    /* The plan of a destroy leaves the object as it is. */
    if (!value_is_null(result)) {
        record.schema_version = operation->type->schema_version;
        /* With a dynamic type, the value alone does not say how the provider spells it. */
        record.raw_attributes = type_has_dynamic(type) && value_is_wholly_known(result)
                                    ? json_text_of_value(call->arena, result, type)
                                    : STR("");
    }
    call->result = result;
    call->result_record = arena_copy(call->arena, &record, sizeof record);
}

static bool is_slow(G_GNUC_UNUSED const ProviderCall *call)
{
    return true;
}

/* None needs its `cancel_fd`, since each process watches for an interrupt by itself. */
const Provider plugin_provider = {
    .is_slow = is_slow,
    .upgrade = plugin_upgrade,
    .read = plugin_read,
    .plan = plugin_plan,
    .apply = plugin_apply,
    .read_data = plugin_read_data,
    .import = plugin_import,
    .move = plugin_move,
    .open = plugin_open,
    .renew = plugin_renew,
    .close = plugin_close,
};
