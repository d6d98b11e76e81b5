#include "schema/arguments.h"

#include "base/duration.h"
#include "value/number.h"
#include "value/print.h"

enum {
    NANOSECONDS_PER_MS = 1000000,
    SHOWN_WIDTH = 200,
};

const Value *arguments_get(const Arguments *arguments, const char *name)
{
    static const Value absent = {.type = &type_dynamic, .flags = VALUE_NULL};
    const Value *value = value_get(arguments->value, str_of(name));
    return value ? value : &absent;
}

const Value *arguments_present(const Arguments *arguments, const char *name)
{
    const Value *value = arguments_get(arguments, name);
    return value_is_present(value) ? value : NULL;
}

static const Value *present_as(const Arguments *arguments, const char *name, TypeKind kind)
{
    const Value *value = arguments_present(arguments, name);
    return value && value->type->kind == kind ? value : NULL;
}

bool arguments_took_default(const Arguments *arguments, const char *name)
{
    const Field *field = schema_field(arguments->schema, str_of(name));
    return field && (arguments->defaulted & field_bit(arguments->schema, field));
}

Str arguments_text(const Arguments *arguments, const char *name)
{
    const Value *value = present_as(arguments, name, TYPE_STRING);
    return value ? value_text(value) : STR("");
}

bool arguments_bool(const Arguments *arguments, const char *name, bool fallback)
{
    const Value *value = present_as(arguments, name, TYPE_BOOL);
    return value ? value->boolean : fallback;
}

int64_t arguments_int(const Arguments *arguments, const char *name, int64_t fallback)
{
    const Value *value = present_as(arguments, name, TYPE_NUMBER);
    int64_t number = 0;
    return value && number_to_int(value, &number) ? number : fallback;
}

int64_t arguments_milliseconds(const Arguments *arguments, const char *name, int64_t fallback)
{
    const Value *value = present_as(arguments, name, TYPE_STRING);
    int64_t nanoseconds = 0;
    if (!value || !duration_parse(value_text(value), &nanoseconds) || nanoseconds < 0)
        return fallback;
    return nanoseconds / NANOSECONDS_PER_MS + (nanoseconds % NANOSECONDS_PER_MS != 0);
}

const char *arguments_c_string(Arena *arena, const Arguments *arguments, const char *name)
{
    Str text = arguments_text(arguments, name);
    return text.len ? str_copy(arena, text).ptr : NULL;
}

const char *arguments_path(Arena *arena, const Arguments *arguments, const char *name, Diags *diags)
{
    Str text = arguments_text(arguments, name);
    if (!str_has_nul(text))
        return str_copy(arena, text).ptr;
    diag_detail(arguments_error(arguments, name, diags), "A path cannot hold a NUL character.");
    return NULL;
}

const char *arguments_shown(Arena *arena, const Arguments *arguments, const char *name)
{
    return str_copy(arena, value_brief(arena, arguments_get(arguments, name), SHOWN_WIDTH)).ptr;
}

Span arguments_span(const Arguments *arguments, const char *name)
{
    if (!arguments->body)
        return arguments->span;
    const Attribute *attribute = body_attribute(arguments->body, name);
    if (attribute)
        return attribute->value->span;
    const Block *block = body_block(arguments->body, name);
    return block ? block->header : arguments->span;
}

Span arguments_item_span(const Arguments *arguments, const char *name, size_t index)
{
    const Attribute *written = body_attribute(arguments->body, name);
    if (written && written->value->kind == EXPR_TUPLE && index < written->value->tuple.count)
        return written->value->tuple.items[index]->span;
    return arguments_span(arguments, name);
}

Diag *arguments_error(const Arguments *arguments, const char *name, Diags *diags)
{
    return diag_error(diags, arguments_span(arguments, name), "Invalid %s", name);
}
