/* Reading, checking and setting an object's attributes. */
#include "providers/builtin/types.h"

#include "base/suggest.h"
#include "value/number.h"
#include "value/print.h"

#include <inttypes.h>

enum {
    SHOWN_WIDTH = 200
};

const Value *attribute(const ResourceCall *call, const char *name)
{
    const Value *value = value_get(call->arguments.value, str_of(name));
    /* An object that an older provider recorded may lack an attribute. */
    return value ? value : value_null(call->arena, &type_dynamic);
}

Str attribute_text(const ResourceCall *call, const char *name)
{
    const Value *value = attribute(call, name);
    return value_is_present(value) && value->type->kind == TYPE_STRING ? value_text(value)
                                                                       : STR("");
}

int64_t attribute_int(const ResourceCall *call, const char *name)
{
    const Value *value = attribute(call, name);
    int64_t integer = 0;
    if (value_is_present(value) && value->type->kind == TYPE_NUMBER)
        number_to_int(value, &integer);
    return integer;
}

bool attribute_bool(const ResourceCall *call, const char *name)
{
    const Value *value = attribute(call, name);
    return value_is_present(value) && value->type->kind == TYPE_BOOL && value->boolean;
}

const char *attribute_path(ResourceCall *call, const char *name)
{
    Str text = attribute_text(call, name);
    if (!str_has_nul(text))
        return str_copy(call->arena, text).ptr;
    diag_detail(argument_error(&call->arguments, name, call->diags),
                "A path cannot hold a NUL character.");
    return NULL;
}

const char *attribute_shown(const ResourceCall *call, const char *name)
{
    return str_copy(call->arena, value_brief(call->arena, attribute(call, name), SHOWN_WIDTH)).ptr;
}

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

Diag *argument_error(const Arguments *arguments, const char *name, Diags *diags)
{
    Span span = arguments->body ? arguments_span(arguments, name) : arguments->span;
    return diag_error(diags, span, "Invalid %s", name);
}

bool check_whole_number(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                        Diags *diags)
{
    const Value *value = arguments_get(arguments, name);
    int64_t number = 0;
    if (!value_is_present(value) ||
        (number_to_int(value, &number) && number >= least && number <= most))
        return true;
    diag_detail(argument_error(arguments, name, diags),
                "It must be a whole number from %" PRId64 " to %" PRId64 ".", least, most);
    return false;
}

bool check_exactly_one(const Arguments *arguments, const char *const *names, Diags *diags)
{
    const char *first = NULL;
    const char *second = NULL;
    bool any_unknown = false;
    for (const char *const *name = names; *name; name++) {
        const Value *value = arguments_get(arguments, *name);
        any_unknown |= !value_is_known(value);
        if (value_is_present(value))
            *(first ? &second : &first) = *name;
    }
    if (!second && (first || any_unknown))
        return true;

    char *list = g_strjoinv(", ", (char **)names);
    Diag *diag = second ? diag_error(diags, arguments_span(arguments, second),
                                     "Both %s and %s are set", first, second)
                        : diag_error(diags, arguments->span, "Missing argument");
    diag_detail(diag, "A %s takes exactly one of these: %s.", arguments->schema->name, list);
    g_free(list);
    return false;
}

bool check_choice(const Arguments *arguments, const char *name, const Value *value,
                  const char *const *choices, Diags *diags)
{
    if (!value_is_present(value))
        return true;
    Suggestion suggestion = suggest_for(value_text(value));
    for (const char *const *choice = choices; *choice; choice++) {
        if (str_is(value_text(value), *choice))
            return true;
        suggest_offer(&suggestion, str_of(*choice));
    }

    char *list = g_strjoinv(", ", (char **)choices);
    Diag *diag = argument_error(arguments, name, diags);
    diag_detail(diag, "The choices are: %s.", list);
    g_free(list);
    if (!value_has_sensitive(arguments_get(arguments, name)))
        suggest_hint(&suggestion, diag, NO_SPAN);
    return false;
}
