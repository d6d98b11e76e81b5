#include "schema/resource_type.h"

static const char *original_name(const ResourceType *type)
{
    return type->alias_of ? type->alias_of : type->schema.name;
}

bool resource_types_are_same(const ResourceType *a, const ResourceType *b)
{
    return a && b && strcmp(original_name(a), original_name(b)) == 0;
}

static bool holds_secret(const Value *object, const char *const *names)
{
    for (; *names; names++) {
        const Value *argument = value_get(object, str_of(*names));
        if (argument && !value_is_null(argument) && value_has_sensitive(argument))
            return true;
    }
    return false;
}

/* NULL if there are none. */
static const char *const *secret_results(const ResourceType *type, const Value *object)
{
    bool has_any = type && type->derived_from && object && holds_secret(object, type->derived_from);
    return has_any ? type->derived_results : NULL;
}

bool derived_is_secret(const ResourceType *type, const Value *object, const char *result)
{
    const char *const *results = secret_results(type, object);
    return results && g_strv_contains(results, result);
}

const Value *derived_secrets_mark(Arena *arena, const ResourceType *type, const Value *object)
{
    for (const char *const *name = secret_results(type, object); name && *name; name++) {
        const Value *result = value_get(object, str_of(*name));
        if (result && value_is_present(result))
            object = value_with(arena, object, str_of(*name), value_mark(arena, result));
    }
    return object;
}
