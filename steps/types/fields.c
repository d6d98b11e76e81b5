#include "steps/types/fields.h"

#include "base/duration.h"
#include "providers/builtin/types.h"
#include "value/number.h"

enum {
    NANOSECONDS_PER_MS = 1000000
};

const Value *field_value(const Arguments *arguments, const char *name)
{
    const Value *value = value_get(arguments->value, str_of(name));
    return value && value_is_present(value) ? value : NULL;
}

const char *field_text(Arena *arena, const Arguments *arguments, const char *name)
{
    const Value *value = field_value(arguments, name);
    return value && value->length ? str_copy(arena, value_text(value)).ptr : NULL;
}

bool field_bool(const Arguments *arguments, const char *name, bool fallback)
{
    const Value *value = field_value(arguments, name);
    return value ? value->boolean : fallback;
}

int64_t field_int(const Arguments *arguments, const char *name, int64_t fallback)
{
    const Value *value = field_value(arguments, name);
    int64_t number = 0;
    return value && number_to_int(value, &number) ? number : fallback;
}

int64_t field_milliseconds(const Arguments *arguments, const char *name, int64_t fallback)
{
    const Value *value = field_value(arguments, name);
    int64_t nanoseconds = 0;
    if (!value || !duration_parse(value_text(value), &nanoseconds) || nanoseconds < 0)
        return fallback;
    return nanoseconds / NANOSECONDS_PER_MS + (nanoseconds % NANOSECONDS_PER_MS != 0);
}

Span field_item_span(const Arguments *arguments, const char *name, size_t index)
{
    const Attribute *written = body_attribute(arguments->body, name);
    if (written && written->value->kind == EXPR_TUPLE && index < written->value->tuple.count)
        return written->value->tuple.items[index]->span;
    return arguments_span(arguments, name);
}

const char *local_path(Arena *arena, Str path)
{
    if (!str_is(path, "~") && !str_starts_with(path, STR("~/")))
        return str_copy(arena, path).ptr;
    return str_printf(arena, "%s%.*s", g_get_home_dir(), STR_ARG(str_from(path, 1))).ptr;
}

void check_duration(const Arguments *arguments, const char *name, Severity severity, Diags *diags)
{
    const Value *value = field_value(arguments, name);
    if (!value || !value->length || field_milliseconds(arguments, name, -1) >= 0)
        return;
    Span span = arguments_span(arguments, name);
    Diag *diag = severity == SEVERITY_ERROR ? diag_error(diags, span, "Invalid %s", name)
                                            : diag_warning(diags, span, "Ignored %s", name);
    diag_detail(diag, "A duration is a number with a unit, such as \"30s\", \"5m\" or \"1h30m\", "
                      "and is not negative.");
}

void check_not_empty(const Arguments *arguments, const char *name, Diags *diags)
{
    const Value *value = field_value(arguments, name);
    if (value && !value->length)
        diag_detail(argument_error(arguments, name, diags), "It must not be empty.");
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
    const Value *list = field_value(arguments, name);
    for (size_t i = 0; list && i < list->length; i++) {
        if (value_is_null(list->items[i])) {
            Diag *diag = diag_error(diags, field_item_span(arguments, name, i), "Null in %s", name);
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
            diag_detail(argument_error(arguments, field->name, diags),
                        "It holds a NUL character, which a command, path or name cannot.");
    }
}
