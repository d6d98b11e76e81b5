/* The operations that find out what an existing object is: upgrade, read, import and move. */
#include "providers/plugin/operation.h"

#include "providers/plugin/encoding.h"

#include <inttypes.h>

/* `type` guides only what has a dynamic type. */
static Str recorded_json(const Operation *operation, const Type *type)
{
    return operation->record.raw_attributes.len
               ? operation->record.raw_attributes
               : json_text_of_value(operation->caller.arena, operation->call->prior, type);
}

static bool check_not_newer(const Operation *operation, int64_t recorded, int64_t known)
{
    const Caller *caller = &operation->caller;
    if (recorded <= known)
        return true;
    Diag *diag = diag_error(caller->diags, caller->block->span, "A newer provider recorded this %s",
                            operation->type_name.ptr);
    diag_detail(diag,
                "It has version %" PRId64 " of its schema, and %s %.*s knows up to %" PRId64 ".",
                recorded, caller->plugin->schema.source.ptr,
                STR_ARG(caller->plugin->schema.version), known);
    diag_hint(diag, "Install a newer one with \"hclrun init -upgrade\".");
    return false;
}

static Pb__Upgrade upgrade_request(const Operation *operation, int64_t version, Str json)
{
    Pb__Upgrade request = PB__UPGRADE__INIT;
    MESSAGE_SET(request, type, operation->type_name);
    request.has_version = true;
    request.version = version;
    request.raw = operation_raw(operation, json);
    return request;
}

static bool upgrade_identity(Operation *operation)
{
    ProviderRecord *record = &operation->record;
    int64_t current = operation->type->identity_version;
    if (!record->identity.len || !operation->type->identity || record->identity_version == current)
        return true;
    if (!check_not_newer(operation, record->identity_version, current))
        return false;
    Pb__Upgrade request = upgrade_request(operation, record->identity_version, record->identity);
    const Pb__UpgradedIdentity *answer =
        session_call(&operation->caller, METHOD_UPGRADE_IDENTITY, &request.base,
                     &pb__upgraded_identity__descriptor);
    if (!answer || !SESSION_REPORT(&operation->caller, answer))
        return false;
    record->identity = STR("");
    operation_take_identity(operation, answer->identity);
    return true;
}

/* Null would pass for an object that is gone, which the next apply would then make again. */
static const Value *take_existing(const Operation *operation, const Pb__Value *message)
{
    const Value *object = operation_take_state(operation, message);
    if (!object || !value_is_null(object))
        return object;
    session_blame(&operation->caller, "gave no object for a recorded one");
    return NULL;
}

void plugin_upgrade(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    if (!operation_begin(&operation, call))
        return;
    int64_t version = operation.record.schema_version;
    if (!check_not_newer(&operation, version, call->type->schema_version))
        return;
    /* A provider may drop an attribute without raising the version, and then refuse it. */
    Str json = recorded_json(&operation, call->type->schema.type);
    if (version == call->type->schema_version)
        json = json_text_within(call->arena, json, call->type->schema.type);

    Pb__Upgrade request = upgrade_request(&operation, version, json);
    const Pb__UpgradedState *answer = session_call(&operation.caller, METHOD_UPGRADE_STATE,
                                                   &request.base, &pb__upgraded_state__descriptor);
    if (answer && SESSION_REPORT(&operation.caller, answer) && upgrade_identity(&operation))
        operation_finish(&operation, take_existing(&operation, answer->state));
}

static const Value *read_object(Operation *operation, const Value *object)
{
    Pb__Read request = PB__READ__INIT;
    MESSAGE_SET(request, type, operation->type_name);
    MESSAGE_SET(request, private_bytes, operation->record.private_bytes);
    request.state = operation_object(operation, object);
    request.meta = operation_meta(operation);
    request.capabilities = session_capabilities(operation->caller.arena);
    request.identity = operation_identity(operation);
    const Pb__ReadAnswer *answer =
        session_call(&operation->caller, METHOD_READ, &request.base, &pb__read_answer__descriptor);
    if (!answer || !SESSION_REPORT(&operation->caller, answer) ||
        operation_is_deferred(operation, answer->deferred))
        return NULL;
    operation->record.private_bytes = message_text(answer->private_bytes);
    operation_take_identity(operation, answer->identity);
    return operation_take_state(operation, answer->state);
}

void plugin_read(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    if (operation_begin(&operation, call))
        operation_finish(&operation, read_object(&operation, call->prior));
}

/* Some providers add objects of other types that belong with the one asked for. */
static const Pb__ImportedObject *own_object(const Operation *operation, const Pb__Imported *answer)
{
    for (size_t i = 0; i < answer->n_objects; i++) {
        if (str_equal(message_text(answer->objects[i]->type), operation->type_name))
            return answer->objects[i];
    }
    return NULL;
}

static const Value *import_stub(Operation *operation)
{
    const ProviderCall *call = operation->call;
    Pb__Import request = PB__IMPORT__INIT;
    Pb__Identity identity = PB__IDENTITY__INIT;
    MESSAGE_SET(request, type, operation->type_name);
    request.capabilities = session_capabilities(call->arena);
    if (call->identity) {
        identity.data = message_of_value(call->arena, call->identity, call->type->identity->type);
        request.identity = &identity;
    } else {
        MESSAGE_SET(request, id, call->id);
    }
    const Pb__Imported *answer =
        session_call(&operation->caller, METHOD_IMPORT, &request.base, &pb__imported__descriptor);
    if (!answer || !SESSION_REPORT(&operation->caller, answer) ||
        operation_is_deferred(operation, answer->deferred))
        return NULL;
    const Pb__ImportedObject *object = own_object(operation, answer);
    if (!object)
        return value_null(call->arena, &type_dynamic);
    operation->record.private_bytes = message_text(object->private_bytes);
    operation_take_identity(operation, object->identity);
    return operation_take_state(operation, object->state);
}

void plugin_import(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    const Value *object = operation_begin(&operation, call) ? import_stub(&operation) : NULL;
    if (object && !value_is_null(object))
        object = read_object(&operation, object);
    if (object && value_is_null(object))
        diag_detail(diag_error(call->diags, call->config.span, "There is nothing to import"),
                    "The provider finds no %s with that %s.", operation.type_name.ptr,
                    call->identity ? "identity" : "id");
    else
        operation_finish(&operation, object);
}

void plugin_move(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    if (!operation_begin(&operation, call))
        return;
    const Pb__ServerCapabilities *capabilities = operation.caller.plugin->schemas->capabilities;
    if (!capabilities || !capabilities->move) {
        diag_detail(diag_error(call->diags, call->config.span, "A %.*s cannot become a %s",
                               STR_ARG(call->prior_type), operation.type_name.ptr),
                    "Its provider moves no object from one type to another.");
        return;
    }

    const ProviderRecord *record = &operation.record;
    Pb__Move request = PB__MOVE__INIT;
    MESSAGE_SET(request, source_provider, call->prior_source);
    MESSAGE_SET(request, source_type, call->prior_type);
    MESSAGE_SET(request, type, operation.type_name);
    MESSAGE_SET(request, private_bytes, record->private_bytes);
    request.has_source_version = request.has_source_identity_version = true;
    request.source_version = record->schema_version;
    request.source_identity_version = record->identity_version;
    request.source_state = operation_raw(&operation, recorded_json(&operation, NULL));
    request.source_identity =
        record->identity.len ? operation_raw(&operation, record->identity) : NULL;
    const Pb__Moved *answer =
        session_call(&operation.caller, METHOD_MOVE, &request.base, &pb__moved__descriptor);
    if (!answer || !SESSION_REPORT(&operation.caller, answer))
        return;
    operation.record = (ProviderRecord){.config = record->config,
                                        .private_bytes = message_text(answer->private_bytes)};
    operation_take_identity(&operation, answer->identity);
    operation_finish(&operation, take_existing(&operation, answer->state));
}
