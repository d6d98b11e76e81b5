/* A provider's schemas as `terraform providers schema -json` has them. They are taken from its own
 * answer, since a Schema keeps only the first line of a description. */
#include "providers/plugin/encoding.h"
#include "providers/plugin/internal.h"
#include "providers/plugin/plugin.h"
#include "providers/plugin/schemas.h"
#include "value/json.h"

enum {
    MARKDOWN = 1 /* as the kind of a description */
};

typedef struct {
    JsonWriter *json;
    Arena *arena;
    int protocol;
} Writer;

static void write_text(Writer *writer, const char *name, ProtobufCBinaryData text)
{
    if (text.len)
        json_field(writer->json, name, message_text(text));
}

static void write_flag(Writer *writer, const char *name, bool is_set)
{
    if (is_set)
        json_field_bool(writer->json, name, true);
}

static void write_type(Writer *writer, const char *name, ProtobufCBinaryData text)
{
    const Type *type = type_of_json_text(writer->arena, message_text(text));
    if (type) {
        json_key(writer->json, str_of(name));
        type_to_json(writer->json, type);
    }
}

static void write_description(Writer *writer, ProtobufCBinaryData text, int32_t kind)
{
    write_text(writer, "description", text);
    json_field(writer->json, "description_kind", kind == MARKDOWN ? STR("markdown") : STR("plain"));
}

/* What follows reads only schemas that schema_unpack has accepted, so all is there, in range, and
 * not too deep. */

static void write_nesting(Writer *writer, int32_t nesting)
{
    static const char *const names[] = {"single", "list", "set", "map", "group"};
    json_field(writer->json, "nesting_mode", str_of(names[nesting - 1]));
}

static void *unpack(Writer *writer, const ProtobufCMessageDescriptor *descriptor,
                    ProtobufCBinaryData packed)
{
    return message_unpack(writer->arena, descriptor, message_text(packed));
}

static void write_attributes(Writer *writer, const ProtobufCBinaryData *packed, size_t count);

static void write_attribute(Writer *writer, ProtobufCBinaryData packed)
{
    const Pb__Attribute *attribute = unpack(writer, &pb__attribute__descriptor, packed);
    const Pb__AttributeV5 *old =
        writer->protocol == 5 ? unpack(writer, &pb__attribute_v5__descriptor, packed) : NULL;
    const Pb__AttributeV6 *new = old ? NULL : unpack(writer, &pb__attribute_v6__descriptor, packed);
    const Pb__NestedType *nested = old ? NULL : new->nested_type;
    json_key(writer->json, message_text(attribute->name));
    json_open(writer->json, '{');
    if (nested) {
        json_field_open(writer->json, "nested_type", '{');
        write_attributes(writer, nested->attributes, nested->n_attributes);
        write_nesting(writer, nested->nesting);
        json_close(writer->json, '}');
    } else {
        write_type(writer, "type", attribute->type);
    }
    write_description(writer, attribute->description, attribute->description_kind);
    write_flag(writer, "deprecated", attribute->deprecated);
    write_flag(writer, "required", attribute->required);
    write_flag(writer, "optional", attribute->optional);
    write_flag(writer, "computed", attribute->computed);
    write_flag(writer, "sensitive", attribute->sensitive);
    write_flag(writer, "write_only", old ? old->write_only : new->write_only);
    json_close(writer->json, '}');
}

static void write_attributes(Writer *writer, const ProtobufCBinaryData *packed, size_t count)
{
    if (count == 0)
        return;
    json_field_open(writer->json, "attributes", '{');
    for (size_t i = 0; i < count; i++)
        write_attribute(writer, packed[i]);
    json_close(writer->json, '}');
}

static void write_block(Writer *writer, ProtobufCBinaryData packed)
{
    JsonWriter *json = writer->json;
    const Pb__Block *block = unpack(writer, &pb__block__descriptor, packed);
    json_field_open(json, "block", '{');
    write_attributes(writer, block->attributes, block->n_attributes);
    if (block->n_blocks)
        json_field_open(json, "block_types", '{');
    for (size_t i = 0; i < block->n_blocks; i++) {
        const Pb__NestedBlock *nested = block->blocks[i];
        json_key(json, message_text(nested->name));
        json_open(json, '{');
        write_nesting(writer, nested->nesting);
        write_block(writer, nested->block);
        if (nested->min_items)
            json_field_int(json, "min_items", nested->min_items);
        if (nested->max_items)
            json_field_int(json, "max_items", nested->max_items);
        json_close(json, '}');
    }
    if (block->n_blocks)
        json_close(json, '}');
    write_description(writer, block->description, block->description_kind);
    write_flag(writer, "deprecated", block->deprecated);
    json_close(json, '}');
}

/* One that is not valid is left out, as a configuration cannot use it either. */
static void write_schema(Writer *writer, Str name, ProtobufCBinaryData packed)
{
    int64_t version;
    if (!schema_unpack(writer->arena, message_text(packed), writer->protocol, "", &(Schema){0},
                       &version))
        return;
    const Pb__Schema *schema = unpack(writer, &pb__schema__descriptor, packed);
    json_key(writer->json, name);
    json_open(writer->json, '{');
    json_field_int(writer->json, "version", version);
    write_block(writer, schema->block);
    json_close(writer->json, '}');
}

static void write_parameter(Writer *writer, const Pb__Parameter *parameter)
{
    json_open(writer->json, '{');
    write_text(writer, "name", parameter->name);
    write_text(writer, "description", parameter->description);
    write_flag(writer, "is_nullable", parameter->takes_null);
    write_type(writer, "type", parameter->type);
    json_close(writer->json, '}');
}

static void write_function(Writer *writer, Str name, ProtobufCBinaryData packed)
{
    JsonWriter *json = writer->json;
    const Pb__Function *function = unpack(writer, &pb__function__descriptor, packed);
    if (!function || !function->result)
        return;
    json_key(json, name);
    json_open(json, '{');
    write_text(writer, "description", function->description);
    write_text(writer, "summary", function->summary);
    write_type(writer, "return_type", function->result->type);
    if (function->n_parameters) {
        json_field_open(json, "parameters", '[');
        for (size_t i = 0; i < function->n_parameters; i++)
            write_parameter(writer, function->parameters[i]);
        json_close(json, ']');
    }
    if (function->variadic) {
        json_key(json, STR("variadic_parameter"));
        write_parameter(writer, function->variadic);
    }
    json_close(json, '}');
}

static void write_entries(Writer *writer, const char *name, Pb__Entry *const *entries, size_t count,
                          void (*write)(Writer *, Str, ProtobufCBinaryData))
{
    if (count == 0)
        return;
    json_field_open(writer->json, name, '{');
    for (size_t i = 0; i < count; i++) {
        write(writer, message_text(entries[i]->key), entries[i]->value);
        arena_reset(writer->arena);
    }
    json_close(writer->json, '}');
}

void plugin_write_schemas(JsonWriter *json, const ProviderSchema *provider)
{
    const Pb__Schemas *all = plugin_of(provider)->schemas;
    Writer writer = {.json = json, .arena = arena_new(), .protocol = all->protocol};
    json_open(json, '{');
    write_schema(&writer, STR("provider"), all->provider);
    write_entries(&writer, "resource_schemas", all->resources, all->n_resources, write_schema);
    write_entries(&writer, "data_source_schemas", all->data_sources, all->n_data_sources,
                  write_schema);
    write_entries(&writer, "ephemeral_resource_schemas", all->ephemeral_resources,
                  all->n_ephemeral_resources, write_schema);
    write_entries(&writer, "functions", all->functions, all->n_functions, write_function);
    json_close(json, '}');
    arena_free(writer.arena);
}
