#include "views/masking.h"

#include "engine/catalog.h"
#include "mask/values.h"
#include "value/print.h"

enum {
    /* A brief shows little of a value, and may be made of the same one many times. That of a larger
     * value is only masked as text. */
    MAX_BRIEFED_SIZE = 4096,
};

static Secrets *known_secrets;

void masking_start(Secrets *secrets)
{
    known_secrets = secrets;
}

bool text_has_secret(Str text)
{
    return secrets_would_mask(known_secrets, text);
}

Str masked_text(Arena *arena, Str text)
{
    return secrets_mask(known_secrets, arena, text);
}

void masked_json_field(JsonWriter *json, const char *name, Str text)
{
    Arena *scratch = arena_new();
    json_field(json, name, masked_text(scratch, text));
    arena_free(scratch);
}

Str masked_value_text(Arena *arena, const Value *value)
{
    GString *text = g_string_new(NULL);
    value_print(text, mask_value(known_secrets, arena, value), 0);
    return str_take(arena, text);
}

Str masked_value_brief(Arena *arena, const Value *value, size_t width)
{
    if (value->parts > MAX_BRIEFED_SIZE || value->bytes > MAX_BRIEFED_SIZE)
        return masked_text(arena, value_brief(arena, value, width));
    return value_brief(arena, mask_value(known_secrets, arena, value), width);
}

const Value *masked_value_marks(Arena *arena, const Value *value)
{
    return mask_value_by_marks(known_secrets, arena, value);
}

void mask_change(Arena *arena, const Value **before, const Value **after)
{
    const Value *(*mask)(Secrets *, Arena *, const Value *) =
        *before && *after && *before != *after ? mask_value_by_marks : mask_value;
    if (*before)
        *before = mask(known_secrets, arena, *before);
    if (*after)
        *after = mask(known_secrets, arena, *after);
}

/* Attribute by attribute, since the name of one is no secret even if a password equals it. */
static const Value *mask_instance(Arena *arena, const Address *address, const Value *instance,
                                  bool is_compared)
{
    if (!instance || !value_has_items(instance))
        return instance;
    if (value_has_sensitive(instance))
        instance = derived_secrets_mark(arena, engine_type_at(address), instance);
    for (size_t i = 0; i < instance->length; i++) {
        const Value *masked = (is_compared ? mask_value_by_marks : mask_value)(known_secrets, arena,
                                                                               instance->items[i]);
        if (masked != instance->items[i])
            instance = value_with(arena, instance, instance->keys[i], masked);
    }
    return instance;
}

void mask_instance_change(Arena *arena, const Address *address, const Value **before,
                          const Value **after)
{
    bool is_compared = *before && *after && *before != *after;
    *before = mask_instance(arena, address, *before, is_compared);
    *after = mask_instance(arena, address, *after, is_compared);
}

Str masked_instance_id(const Address *address, const Value *instance)
{
    if (!instance || !value_is_present(instance) || value_is_sensitive(instance) ||
        !type_is_mapping(instance->type))
        return STR("");
    const Value *id = value_get(instance, STR("id"));
    if (!id || !value_is_present(id) || value_is_sensitive(id) || id->type->kind != TYPE_STRING ||
        (value_has_sensitive(instance) &&
         derived_is_secret(engine_type_at(address), instance, "id")))
        return STR("");
    return text_has_secret(value_text(id)) ? STR("") : value_text(id);
}
