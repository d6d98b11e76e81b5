/* The operations that plan and apply a change, and hold the provider to its word. One that declares
 * the legacy type system, as most do, cannot keep its word exactly, and is let off. */
#include "providers/plugin/operation.h"

#include "providers/consistency.h"

static const Pb__Planned *ask_for_plan(Operation *operation)
{
    const ProviderCall *call = operation->call;
    Pb__Plan request = PB__PLAN__INIT;
    MESSAGE_SET(request, type, operation->type_name);
    MESSAGE_SET(request, private_bytes, operation->record.private_bytes);
    request.prior = operation_object(operation, call->prior);
    request.proposed = operation_object(operation, call->proposed);
    request.config = operation_object(operation, call->effective_config);
    request.meta = operation_meta(operation);
    request.capabilities = session_capabilities(call->arena);
    request.identity = operation_identity(operation);
    const Pb__Planned *answer =
        session_call(&operation->caller, METHOD_PLAN, &request.base, &pb__planned__descriptor);
    if (!answer || !SESSION_REPORT(&operation->caller, answer) ||
        operation_is_deferred(operation, answer->deferred))
        return NULL;
    operation->record.private_bytes = message_text(answer->private_bytes);
    operation_take_identity(operation, answer->identity);
    return answer;
}

static void plan_destroy(Operation *operation)
{
    const Pb__ServerCapabilities *capabilities = operation->caller.plugin->schemas->capabilities;
    if (!capabilities || !capabilities->plan_destroy || ask_for_plan(operation))
        operation_finish(operation, value_null(operation->caller.arena, &type_dynamic));
}

void plugin_plan(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    if (!operation_begin(&operation, call))
        return;
    if (!call->proposed) {
        plan_destroy(&operation);
        return;
    }
    const Pb__Planned *answer =
        session_validate(&operation.caller, call->type) ? ask_for_plan(&operation) : NULL;
    const Value *planned = answer ? operation_take_object(&operation, answer->state) : NULL;
    if (!planned)
        return;
    const char *fault = answer->legacy_type_system && !value_is_null(planned)
                            ? NULL
                            : plan_breaks_config(call->arena, &call->type->schema, planned,
                                                 call->effective_config, call->prior);
    if (fault) {
        diag_detail(session_blame(&operation.caller, "made an invalid plan"), "%s", fault);
        return;
    }

    for (size_t i = 0; i < answer->n_requires_replace; i++) {
        AttributePath path = message_path(call->arena, answer->requires_replace[i]);
        if (path.count)
            ARENA_APPEND(call->arena, call->requires_replace, call->requires_replace_count, path);
    }
    call->is_loose = answer->legacy_type_system;
    operation_finish(&operation, planned);
}

/* NULL if the result is as it should be. */
static const char *fault_in_result(const ProviderCall *call, const Value *result, bool is_legacy)
{
    if (!call->proposed)
        return value_is_null(result) ? NULL : "The object is still there.";
    if (value_is_null(result))
        return "It gave no object.";
    if (!value_is_wholly_known(result))
        return "It left a value unknown.";
    return is_legacy ? NULL : value_breaks_plan(call->arena, call->proposed, result);
}

void plugin_apply(ProviderCall *call, G_GNUC_UNUSED int cancel_fd)
{
    Operation operation;
    if (!operation_begin(&operation, call))
        return;
    Pb__Apply request = PB__APPLY__INIT;
    MESSAGE_SET(request, type, operation.type_name);
    MESSAGE_SET(request, private_bytes, operation.record.private_bytes);
    request.prior = operation_object(&operation, call->prior);
    request.planned = operation_object(&operation, call->proposed);
    request.config = operation_object(&operation, call->config.value);
    request.meta = operation_meta(&operation);
    request.identity = operation_identity(&operation);
    const Pb__Applied *answer =
        session_call(&operation.caller, METHOD_APPLY, &request.base, &pb__applied__descriptor);
    if (!answer)
        return;

    bool ok = SESSION_REPORT(&operation.caller, answer);
    const Value *result = operation_take_object(&operation, answer->state);
    const char *fault =
        ok && result ? fault_in_result(call, result, answer->legacy_type_system) : NULL;
    if (fault)
        diag_detail(session_blame(&operation.caller, "gave an inconsistent result"), "%s", fault);
    /* An error with no object leaves the state as it is. */
    if (!result || (value_is_null(result) && (!ok || fault)))
        return;
    operation.record.private_bytes = message_text(answer->private_bytes);
    operation_take_identity(&operation, answer->identity);
    operation_finish(&operation, value_without_unknowns(call->arena, result));
}
