/* A provider's functions, as provider::NAME::FUNCTION calls them. */
#include "providers/plugin/internal.h"

#include "providers/plugin/schemas.h"

typedef struct {
    Function function; /* first, so that a call leads here */
    Plugin *plugin;
} ProvidedFunction;

static Pb__Value **pack_arguments(const Call *call)
{
    Pb__Value **arguments = ARENA_ARRAY(call->arena, Pb__Value *, call->count);
    for (size_t i = 0; i < call->count; i++)
        arguments[i] =
            message_of_value(call->arena, call->args[i], function_param(call->function, i)->type);
    return arguments;
}

static bool must_wait(const Call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        if (!value_is_wholly_known(call->args[i]) &&
            !(function_param(call->function, i)->takes & TAKES_UNKNOWN))
            return true;
    }
    return false;
}

static const Value *take_answer(Call *call, const Pb__Returned *answer)
{
    const Pb__FunctionError *error = answer->error;
    if (!error) {
        const Value *result = message_value(call->arena, answer->result, call->function->result);
        return result ? result : call_fail_limit(call, "its result is not of the declared type");
    }
    const char *why = call->marks ? "the provider's reason is hidden, as an argument is sensitive"
                                  : message_words(call->arena, error->text);
    if (error->has_argument && error->argument >= 0 && (size_t)error->argument < call->count)
        return arg_fail(call, (size_t)error->argument, "%s", why);
    return call_fail(call, "%s", why);
}

static const Value *call_provider(Call *call)
{
    Plugin *plugin = ((const ProvidedFunction *)call->function)->plugin;
    if (!plugin->program || must_wait(call))
        return value_unknown(call->arena, call->function->result);

    Diags found = {0};
    Caller caller = {
        .plugin = plugin, .arena = call->arena, .diags = &found, .block = &(Arguments){0}};
    Pb__CallFunction request = PB__CALL_FUNCTION__INIT;
    MESSAGE_SET(request, name, str_of(call->function->name));
    request.arguments = pack_arguments(call);
    request.n_arguments = call->count;
    const Pb__Returned *answer =
        session_acquire(&caller, NULL)
            ? session_call(&caller, METHOD_CALL_FUNCTION, &request.base, &pb__returned__descriptor)
            : NULL;

    /* Neither try nor can should hide that the provider is gone. */
    const Diag *failure = answer ? NULL : found.items[0];
    const Value *result = answer ? take_answer(call, answer)
                                 : call_fail_limit(call, "%s. %s", failure->summary,
                                                   failure->detail ? failure->detail : "");
    diags_clear(&found);
    return result;
}

const Function *plugin_function_new(Plugin *plugin, Str name, Str packed)
{
    ProvidedFunction *provided = ARENA_NEW(plugin->arena, ProvidedFunction);
    if (!function_unpack(plugin->arena, packed, &provided->function))
        return NULL;
    provided->function.name = str_copy(plugin->arena, name).ptr;
    provided->function.body = call_provider;
    provided->plugin = plugin;
    return &provided->function;
}
