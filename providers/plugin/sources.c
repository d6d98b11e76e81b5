/* The operations of data sources and ephemeral resources. */
#include "providers/plugin/operation.h"

static const Value *take_result(const Operation *operation, const Pb__Value *message)
{
    const Value *object = operation_take_known(operation, message);
    if (!object || !value_is_null(object))
        return object;
    session_blame(&operation->caller, "gave neither a result nor an error");
    return NULL;
}

void plugin_read_data(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    if (!operation_begin(&operation, call) || !session_validate(&operation.caller, call->type))
        return;
    Pb__ReadData request = PB__READ_DATA__INIT;
    MESSAGE_SET(request, type, operation.type_name);
    request.config = operation_object(&operation, call->config.value);
    request.meta = operation_meta(&operation);
    request.capabilities = session_capabilities(call->arena);
    const Pb__Data *answer =
        session_call(&operation.caller, METHOD_READ_DATA, &request.base, &pb__data__descriptor);
    if (answer && SESSION_REPORT(&operation.caller, answer) &&
        !operation_is_deferred(&operation, answer->deferred))
        operation_finish(&operation, take_result(&operation, answer->state));
}

void plugin_open(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    if (!operation_begin(&operation, call) || !session_validate(&operation.caller, call->type))
        return;
    Pb__Validate request = PB__VALIDATE__INIT;
    MESSAGE_SET(request, type, operation.type_name);
    request.config = operation_object(&operation, call->config.value);
    request.capabilities = session_capabilities(call->arena);
    const Pb__Opened *answer =
        session_call(&operation.caller, METHOD_OPEN, &request.base, &pb__opened__descriptor);
    if (!answer || !SESSION_REPORT(&operation.caller, answer) ||
        operation_is_deferred(&operation, answer->deferred))
        return;
    operation.record.private_bytes = message_text(answer->private_bytes);
    call->renew_at = answer->renew_at ? answer->renew_at->seconds : 0;
    operation_finish(&operation, take_result(&operation, answer->result));
}

static void *call_with_lease(const Operation *operation, Method method,
                             const ProtobufCMessageDescriptor *answer)
{
    Pb__Lease request = PB__LEASE__INIT;
    MESSAGE_SET(request, type, operation->type_name);
    MESSAGE_SET(request, private_bytes, operation->record.private_bytes);
    return session_call(&operation->caller, method, &request.base, answer);
}

void plugin_renew(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    const Pb__Renewed *answer =
        operation_begin(&operation, call)
            ? call_with_lease(&operation, METHOD_RENEW, &pb__renewed__descriptor)
            : NULL;
    if (!answer || !SESSION_REPORT(&operation.caller, answer))
        return;
    operation.record.private_bytes = message_text(answer->private_bytes);
    call->renew_at = answer->renew_at ? answer->renew_at->seconds : 0;
    operation_finish(&operation, value_null(call->arena, &type_dynamic));
}

void plugin_close(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    const Pb__Diagnostics *answer =
        operation_begin(&operation, call)
            ? call_with_lease(&operation, METHOD_CLOSE, &pb__diagnostics__descriptor)
            : NULL;
    if (answer && SESSION_REPORT(&operation.caller, answer))
        operation_finish(&operation, value_null(call->arena, &type_dynamic));
}
