/* Setting an object's attributes. */
#include "providers/builtin/types.h"

const Value *attribute_set(ResourceCall *call, const char *name, const Value *value)
{
    call->arguments.value = value_with(call->arena, call->arguments.value, str_of(name), value);
    return call->arguments.value;
}

const Value *attribute_set_text(ResourceCall *call, const char *name, Str text)
{
    return attribute_set(call, name, value_string(call->arena, text));
}

const Value *attribute_set_time(ResourceCall *call, const char *name, int64_t unix_seconds)
{
    GDateTime *moment = g_date_time_new_from_unix_utc(unix_seconds);
    char *text = g_date_time_format_iso8601(moment);
    Str copy = str_copy(call->arena, str_of(text));
    g_free(text);
    g_date_time_unref(moment);
    return attribute_set_text(call, name, copy);
}
