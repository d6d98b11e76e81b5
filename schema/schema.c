#include "schema/schema.h"

const Schema *schema_find(const Schema *const *schemas, Str name)
{
    for (; *schemas; schemas++) {
        if (str_is(name, (*schemas)->name))
            return *schemas;
    }
    return NULL;
}

const Field *schema_field(const Schema *schema, Str name)
{
    for (const Field *field = schema->fields; field->name; field++) {
        if (name.len && field->name[0] == name.ptr[0] && str_is(name, field->name))
            return field;
    }
    return NULL;
}

size_t schema_field_count(const Schema *schema)
{
    size_t count = 0;
    while (schema->fields[count].name)
        count++;
    return count;
}

const Type *nesting_type(Arena *arena, Nesting nesting, const Type *object)
{
    static const TypeKind kinds[] = {
        [NESTING_LIST] = TYPE_LIST, [NESTING_SET] = TYPE_SET, [NESTING_MAP] = TYPE_MAP};
    return nesting_is_collection(nesting) ? type_collection(arena, kinds[nesting], object) : object;
}

const Type *field_type(Arena *arena, const Field *field)
{
    if (!field->block)
        return field->type;
    /* Blocks with an argument of any type may differ in type, and make a tuple or an object. */
    const Type *object = schema_type(arena, field->block);
    if ((field->nesting == NESTING_LIST || field->nesting == NESTING_MAP) &&
        type_has_dynamic(object))
        return &type_dynamic;
    return nesting_type(arena, field->nesting, object);
}

const Type *schema_type(Arena *arena, const Schema *schema)
{
    if (schema->type)
        return schema->type;
    size_t count = schema_field_count(schema);
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, count);
    for (size_t i = 0; i < count; i++) {
        const Field *field = &schema->fields[i];
        members[i] = (TypeMember){str_of(field->name), field_type(arena, field)};
    }
    return type_object(arena, members, count);
}
