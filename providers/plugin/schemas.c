#include "providers/plugin/schemas.h"

#include "base/unicode.h"
#include "providers/plugin/encoding.h"
#include "providers/plugin/messages.h"

#include <stdlib.h>

enum {
    /* Several times the deepest real schema. */
    MAX_SCHEMA_DEPTH = 100
};

typedef struct {
    Arena *arena;
    int protocol;
    int depth;
} Reader;

/* NULL unless it could be written in a configuration. */
static const char *name_of(Arena *arena, Str name)
{
    bool is_valid = name.len && unicode_is_valid(name) && !str_has_nul(name);
    return is_valid ? str_copy(arena, unicode_nfc(arena, name)).ptr : NULL;
}

static const char *summary_of(Arena *arena, ProtobufCBinaryData description)
{
    Str rest = str_of(message_words(arena, description)), line = rest;
    str_next(&rest, '\n', &line);
    return line.len ? str_copy(arena, line).ptr : NULL;
}

static int compare_fields(const void *a, const void *b)
{
    return strcmp(((const Field *)a)->name, ((const Field *)b)->name);
}

/* `fields` has room for the terminator. */
static Schema *schema_of(Arena *arena, const char *name, Field *fields, size_t count)
{
    qsort(fields, count, sizeof *fields, compare_fields);
    for (size_t i = 1; i < count; i++) {
        if (compare_fields(&fields[i - 1], &fields[i]) == 0)
            return NULL;
    }
    Schema *schema = ARENA_NEW(arena, Schema);
    *schema = (Schema){.name = name, .fields = fields, .is_provided = true};
    schema->type = schema_type(arena, schema);
    return schema;
}

static bool read_nesting(int32_t number, Nesting *nesting)
{
    static const Nesting nestings[] = {NESTING_SINGLE, NESTING_LIST, NESTING_SET, NESTING_MAP,
                                       NESTING_GROUP};
    if (number < 1 || number > (int32_t)G_N_ELEMENTS(nestings))
        return false;
    *nesting = nestings[number - 1];
    return true;
}

/* Older providers declare some blocks as attributes, so that null can differ from none. */
static void allow_as_blocks(Arena *arena, Field *field)
{
    const Type *type = field->type;
    if ((type->kind != TYPE_LIST && type->kind != TYPE_SET) || type->element->kind != TYPE_OBJECT ||
        type_has_dynamic(type))
        return;
    size_t count = type->element->count;
    Field *fields = ARENA_ARRAY(arena, Field, count + 1);
    for (size_t i = 0; i < count; i++) {
        const TypeMember *member = &type->element->members[i];
        fields[i] = (Field){
            .name = name_of(arena, member->name), .type = member->type, .flags = FIELD_OPTIONAL};
        if (!fields[i].name)
            return;
        allow_as_blocks(arena, &fields[i]);
    }
    field->nested = schema_of(arena, field->name, fields, count);
    field->nesting = type->kind == TYPE_SET ? NESTING_SET : NESTING_LIST;
    field->flags |= field->nested ? FIELD_AS_BLOCKS : 0;
}

static bool read_attribute(Reader reader, Str packed, Field *field);

static bool read_nested_type(Reader reader, const Pb__NestedType *nested, Field *field)
{
    Field *fields = ARENA_ARRAY(reader.arena, Field, nested->n_attributes + 1);
    if (++reader.depth > MAX_SCHEMA_DEPTH || !read_nesting(nested->nesting, &field->nesting))
        return false;
    for (size_t i = 0; i < nested->n_attributes; i++) {
        if (!read_attribute(reader, message_text(nested->attributes[i]), &fields[i]))
            return false;
    }
    field->nested = schema_of(reader.arena, field->name, fields, nested->n_attributes);
    if (field->nested)
        field->type = nesting_type(reader.arena, field->nesting, field->nested->type);
    return field->nested;
}

static bool read_attribute(Reader reader, Str packed, Field *field)
{
    Arena *arena = reader.arena;
    bool is_old = reader.protocol == 5;
    const Pb__Attribute *attribute = message_unpack(arena, &pb__attribute__descriptor, packed);
    const Pb__AttributeV5 *old =
        is_old ? message_unpack(arena, &pb__attribute_v5__descriptor, packed) : NULL;
    const Pb__AttributeV6 *new =
        is_old ? NULL : message_unpack(arena, &pb__attribute_v6__descriptor, packed);
    if (!attribute || (!old && !new))
        return false;

    *field = (Field){
        .name = name_of(arena, message_text(attribute->name)),
        .summary = summary_of(arena, attribute->description),
        .flags = (attribute->required ? FIELD_REQUIRED : 0) |
                 (attribute->optional ? FIELD_OPTIONAL : 0) |
                 (attribute->computed ? FIELD_COMPUTED : 0) |
                 (attribute->sensitive ? FIELD_SENSITIVE : 0) |
                 (attribute->deprecated ? FIELD_DEPRECATED : 0) |
                 ((old ? old->write_only : new->write_only) ? FIELD_WRITE_ONLY : 0),
    };
    if (!field->name)
        return false;
    if (new &&new->nested_type)
        return read_nested_type(reader, new->nested_type, field);
    field->type = type_of_json_text(arena, message_text(attribute->type));
    if (field->type && (attribute->required || attribute->optional))
        allow_as_blocks(arena, field);
    return field->type;
}

static Schema *read_block(Reader reader, Str packed, const char *name, unsigned *flags);

static bool read_nested_block(Reader reader, const Pb__NestedBlock *nested, Field *field)
{
    *field = (Field){
        .name = name_of(reader.arena, message_text(nested->name)),
        .flags = nested->min_items > 0 ? FIELD_REQUIRED : FIELD_OPTIONAL,
        .min_items = (uint16_t)CLAMP(nested->min_items, 0, UINT16_MAX),
        .max_items = nested->max_items > UINT16_MAX ? 0 : (uint16_t)MAX(nested->max_items, 0),
    };
    Schema *block =
        field->name && read_nesting(nested->nesting, &field->nesting)
            ? read_block(reader, message_text(nested->block), field->name, &field->flags)
            : NULL;
    if (!block)
        return false;
    if (!nesting_is_collection(field->nesting))
        field->max_items = 1;
    block->labels[0] = field->nesting == NESTING_MAP ? "key" : NULL;
    field->summary = block->summary;
    field->block = block;
    return true;
}

static Schema *read_block(Reader reader, Str packed, const char *name, unsigned *flags)
{
    const Pb__Block *block = message_unpack(reader.arena, &pb__block__descriptor, packed);
    if (!block || ++reader.depth > MAX_SCHEMA_DEPTH)
        return NULL;
    size_t count = block->n_attributes + block->n_blocks;
    Field *fields = ARENA_ARRAY(reader.arena, Field, count + 1), *field = fields;
    for (size_t i = 0; i < block->n_attributes; i++) {
        if (!read_attribute(reader, message_text(block->attributes[i]), field++))
            return NULL;
    }
    for (size_t i = 0; i < block->n_blocks; i++) {
        if (!read_nested_block(reader, block->blocks[i], field++))
            return NULL;
    }
    Schema *schema = schema_of(reader.arena, name, fields, count);
    if (schema)
        schema->summary = summary_of(reader.arena, block->description);
    *flags |= block->deprecated ? FIELD_DEPRECATED : 0;
    return schema;
}

bool schema_unpack(Arena *arena, Str packed, int protocol, const char *name, Schema *schema,
                   int64_t *version)
{
    const Pb__Schema *message = message_unpack(arena, &pb__schema__descriptor, packed);
    const Schema *block = message ? read_block((Reader){.arena = arena, .protocol = protocol},
                                               message_text(message->block), name, &(unsigned){0})
                                  : NULL;
    if (!block)
        return false;
    *schema = *block;
    *version = message->version;
    return true;
}

const Schema *identity_schema_unpack(Arena *arena, Str packed, int64_t *version)
{
    const Pb__IdentitySchema *message =
        message_unpack(arena, &pb__identity_schema__descriptor, packed);
    if (!message)
        return NULL;
    Field *fields = ARENA_ARRAY(arena, Field, message->n_attributes + 1);
    for (size_t i = 0; i < message->n_attributes; i++) {
        const Pb__IdentityAttribute *attribute = message->attributes[i];
        fields[i] = (Field){
            .name = name_of(arena, message_text(attribute->name)),
            .type = type_of_json_text(arena, message_text(attribute->type)),
            .flags = attribute->required ? FIELD_REQUIRED : FIELD_OPTIONAL,
        };
        if (!fields[i].name || !fields[i].type)
            return NULL;
    }
    *version = message->version;
    return schema_of(arena, "identity", fields, message->n_attributes);
}

static bool read_parameter(Arena *arena, const Pb__Parameter *parameter, Param *param)
{
    *param = (Param){
        .name = message_words(arena, parameter->name),
        .type = type_of_json_text(arena, message_text(parameter->type)),
        .takes = TAKES_DYNAMIC | (parameter->takes_null ? TAKES_NULL : 0) |
                 (parameter->takes_unknown ? TAKES_UNKNOWN : 0),
    };
    return param->type;
}

bool function_unpack(Arena *arena, Str packed, Function *function)
{
    const Pb__Function *message = message_unpack(arena, &pb__function__descriptor, packed);
    if (!message || !message->result)
        return false;
    Param *params = ARENA_ARRAY(arena, Param, message->n_parameters);
    *function = (Function){
        .provided_params = params,
        .provided_param_count = message->n_parameters,
        .result = type_of_json_text(arena, message_text(message->result->type)),
        .summary = message_words(arena, message->summary),
        .nullable = true,
    };
    for (size_t i = 0; i < message->n_parameters; i++) {
        if (!read_parameter(arena, message->parameters[i], &params[i]))
            return false;
    }
    return function->result &&
           (!message->variadic || read_parameter(arena, message->variadic, &function->rest));
}
