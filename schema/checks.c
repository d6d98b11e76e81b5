#include "schema/checks.h"

#include "base/suggest.h"
#include "value/number.h"

#include <inttypes.h>

bool check_whole_number(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                        Diags *diags)
{
    const Value *value = arguments_get(arguments, name);
    int64_t number = 0;
    if (!value_is_present(value) ||
        (number_to_int(value, &number) && number >= least && number <= most))
        return true;
    diag_detail(arguments_error(arguments, name, diags),
                "It must be a whole number from %" PRId64 " to %" PRId64 ".", least, most);
    return false;
}

void check_duration(const Arguments *arguments, const char *name, Severity severity, Diags *diags)
{
    const Value *value = arguments_present(arguments, name);
    if (!value || !value->length || arguments_milliseconds(arguments, name, -1) >= 0)
        return;
    Span span = arguments_span(arguments, name);
    Diag *diag = severity == SEVERITY_ERROR ? diag_error(diags, span, "Invalid %s", name)
                                            : diag_warning(diags, span, "Ignored %s", name);
    diag_detail(diag, "A duration is a number with a unit, such as \"30s\", \"5m\" or \"1h30m\", "
                      "and is not negative.");
}

void check_not_empty(const Arguments *arguments, const char *name, Diags *diags)
{
    const Value *value = arguments_present(arguments, name);
    if (value && !value->length)
        diag_detail(arguments_error(arguments, name, diags), "It must not be empty.");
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
    Diag *diag = arguments_error(arguments, name, diags);
    diag_detail(diag, "The choices are: %s.", list);
    g_free(list);
    if (!value_has_sensitive(arguments_get(arguments, name)))
        suggest_hint(&suggestion, diag, NO_SPAN);
    return false;
}

static bool holds_nul(const Value *value)
{
    if (!value_is_present(value))
        return false;
    if (type_is_primitive(value->type))
        return value->type->kind == TYPE_STRING && str_has_nul(value_text(value));
    for (size_t i = 0; i < value->length; i++) {
        if (holds_nul(value->items[i]))
            return true;
    }
    return false;
}

static void check_no_null_item(const Arguments *arguments, const char *name, Diags *diags)
{
    const Value *list = arguments_present(arguments, name);
    for (size_t i = 0; list && i < list->length; i++) {
        if (value_is_null(list->items[i])) {
            Diag *diag =
                diag_error(diags, arguments_item_span(arguments, name, i), "Null in %s", name);
            diag_detail(diag, "Entry %zu is null.", i + 1);
            diag_hint(diag, "compact([...]) leaves out the entries that are null or empty.");
            return;
        }
    }
}

void check_plain_text(const Arguments *arguments, Diags *diags)
{
    for (const Field *field = arguments->schema->fields; field->name; field++) {
        if (field->type->kind == TYPE_DYNAMIC || strcmp(field->name, "content") == 0)
            continue;
        if (field->type->kind == TYPE_LIST)
            check_no_null_item(arguments, field->name, diags);
        if (holds_nul(arguments_get(arguments, field->name)))
            diag_detail(arguments_error(arguments, field->name, diags),
                        "It holds a NUL character, which a command, path or name cannot.");
    }
}
