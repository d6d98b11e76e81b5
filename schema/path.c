#include "schema/path.h"

#include "value/number.h"

#include <stdlib.h>

AttributePath attribute_path_of(Arena *arena, Str name)
{
    const Value *step = value_string(arena, name);
    return (AttributePath){.steps = arena_copy(arena, &step, sizeof(const Value *)), .count = 1};
}

int64_t attribute_step_number(const Value *value, const Value *step)
{
    if (!value || !value_has_items(value) || !value->length)
        return -1;
    int64_t number = -1;
    if (step->type->kind == TYPE_NUMBER && type_is_sequence(value->type))
        return number_to_int(step, &number) && number >= 0 && number < value->length ? number : -1;
    if (step->type->kind != TYPE_STRING || !type_is_mapping(value->type))
        return -1;
    Str key = value_text(step);
    const Str *found = bsearch(&key, value->keys, value->length, sizeof key, str_order);
    return found ? found - value->keys : -1;
}

const Value *attribute_path_get(const Value *value, const AttributePath *path)
{
    for (size_t i = 0; i < path->count && value && value_is_known(value); i++) {
        int64_t number = attribute_step_number(value, path->steps[i]);
        value = number < 0 ? NULL : value->items[number];
    }
    return value;
}

Str attribute_path_text(Arena *arena, const AttributePath *path)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < path->count; i++) {
        const Value *step = path->steps[i];
        if (step->type->kind == TYPE_NUMBER)
            g_string_append_printf(out, "[%.*s]", STR_ARG(number_text(arena, step)));
        else
            g_string_append_printf(out, "%s%.*s", i ? "." : "", STR_ARG(value_text(step)));
    }
    return str_take(arena, out);
}

AttributePath attribute_path_keep(Arena *to, const Arena *from, const AttributePath *path)
{
    const Value **steps = ARENA_ARRAY(to, const Value *, path->count);
    for (size_t i = 0; i < path->count; i++)
        steps[i] = value_keep(to, from, path->steps[i]);
    return (AttributePath){.steps = steps, .count = path->count};
}
