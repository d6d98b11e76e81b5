#include "state/tfstate/tfstate.h"

#include "base/atomic_file.h"
#include "engine/catalog.h"
#include "state/record.h"

#include <errno.h>

/* One step from an object down to a sensitive value, and the steps before it. */
typedef struct Path {
    const struct Path *parent;
    const Value *collection;
    size_t index;
} Path;

static void write_path(JsonWriter *json, const Path *path)
{
    if (!path)
        return;
    write_path(json, path->parent);

    TypeKind kind = path->collection->type->kind;
    json_open(json, '{');
    json_field(json, "type", kind == TYPE_OBJECT ? STR("get_attr") : STR("index"));
    if (kind == TYPE_OBJECT) {
        json_field(json, "value", path->collection->keys[path->index]);
    } else {
        json_field_open(json, "value", '{');
        if (kind == TYPE_MAP)
            json_field(json, "value", path->collection->keys[path->index]);
        else
            json_field_int(json, "value", (int64_t)path->index);
        json_field(json, "type", kind == TYPE_MAP ? STR("string") : STR("number"));
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_sensitive_paths(JsonWriter *json, const Value *value, const Path *path)
{
    if (value_is_sensitive(value)) {
        json_open(json, '[');
        write_path(json, path);
        json_close(json, ']');
    }
    if (value->flags & VALUE_HOLDS_SENSITIVE) {
        for (size_t i = 0; i < value->length; i++)
            write_sensitive_paths(json, value->items[i], &(Path){path, value, i});
    }
}

static void write_value_and_type(JsonWriter *json, const Value *value)
{
    json_key(json, STR("value"));
    value_to_json(json, value);
    json_key(json, STR("type"));
    type_to_json(json, value->type);
}

/* An attribute that may hold any type says which it has. */
static void write_attributes(JsonWriter *json, const Schema *schema, const Value *object)
{
    json_field_open(json, "attributes", '{');
    for (size_t i = 0; i < object->length; i++) {
        const Field *field = schema_field(schema, object->keys[i]);
        const Value *value = object->items[i];
        json_key(json, object->keys[i]);
        if (field && field->type && field->type->kind == TYPE_DYNAMIC &&
            value->type->kind != TYPE_DYNAMIC) {
            json_open(json, '{');
            write_value_and_type(json, value);
            json_close(json, '}');
        } else {
            value_to_json(json, value);
        }
    }
    json_close(json, '}');
}

void tfstate_write_key(JsonWriter *json, const char *name, InstanceKey key)
{
    if (key.kind == KEY_INDEX)
        json_field_int(json, name, key.index);
    else if (key.kind == KEY_NAME)
        json_field(json, name, key.name);
}

static void write_instance(JsonWriter *json, const ResourceType *type, const Object *object)
{
    json_open(json, '{');
    tfstate_write_key(json, "index_key", object->address.key);
    if (object->tainted)
        json_field(json, "status", STR("tainted"));
    if (object->deposed.len)
        json_field(json, "deposed", object->deposed);
    json_field_int(json, "schema_version", type->schema_version);
    write_attributes(json, &type->schema, object->value);
    json_field_open(json, "sensitive_attributes", '[');
    write_sensitive_paths(json, object->value, NULL);
    json_close(json, ']');
    if (object->need_count)
        json_field_strings(json, "dependencies", object->needs, object->need_count);
    if (object->create_before_destroy)
        json_field_bool(json, "create_before_destroy", true);
    if (record_has_steps(object)) {
        json_field_open(json, "hclrun", '{');
        record_encode_steps(json, object);
        json_close(json, '}');
    }
    json_close(json, '}');
}

Str tfstate_provider(Arena *arena, const Address *address)
{
    const ResourceType *type = engine_type_at(address);
    Str rest = address->type, prefix = rest;
    if (type)
        return str_of(type->source);
    str_next(&rest, '_', &prefix);
    return str_printf(arena, "registry.terraform.io/hashicorp/%.*s", STR_ARG(prefix));
}

static void write_resource(JsonWriter *json, Arena *arena, const ResourceType *type,
                           const Object *const *instances, size_t count)
{
    const Address *address = &instances[0]->address;
    json_open(json, '{');
    if (address->depth)
        json_field(json, "module", address_module(arena, address));
    json_field(json, "mode", address->is_data ? STR("data") : STR("managed"));
    json_field(json, "type", address->type);
    json_field(json, "name", address->name);
    json_field(json, "provider", str_printf(arena, "provider[\"%s\"]", type->source));
    json_field_open(json, "instances", '[');
    for (size_t i = 0; i < count; i++)
        write_instance(json, type, instances[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static const ResourceType *type_of(const Object *object)
{
    return engine_type_at(&object->address);
}

static void write_resources(JsonWriter *json, Arena *arena, const Snapshot *snapshot)
{
    const Object *const *objects = snapshot->objects;
    json_field_open(json, "resources", '[');
    for (size_t first = 0, end = 0; first < snapshot->object_count; first = end) {
        while (end < snapshot->object_count &&
               address_compare_resources(&objects[first]->address, &objects[end]->address) == 0)
            end++;
        const ResourceType *type = type_of(objects[first]);
        if (type)
            write_resource(json, arena, type, objects + first, end - first);
    }
    json_close(json, ']');
}

static void write_outputs(JsonWriter *json, const Value *outputs)
{
    json_field_open(json, "outputs", '{');
    for (size_t i = 0; i < outputs->length; i++) {
        json_key(json, outputs->keys[i]);
        json_open(json, '{');
        write_value_and_type(json, outputs->items[i]);
        if (value_has_sensitive(outputs->items[i]))
            json_field_bool(json, "sensitive", true);
        json_close(json, '}');
    }
    json_close(json, '}');
}

/* Terraform would take an external instance that has nothing but an id for a resource of its own.
 */
static void write_extension(JsonWriter *json, Arena *arena, const Snapshot *snapshot)
{
    json_field_open(json, "hclrun", '{');
    json_field_int(json, "format", STATE_FORMAT);
    json_field_open(json, "external", '[');
    for (size_t i = 0; i < snapshot->object_count; i++) {
        const Object *object = snapshot->objects[i];
        if (type_of(object))
            continue;
        json_open(json, '{');
        json_field(json, "address", address_text(arena, &object->address));
        record_encode(json, object);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void tfstate_write(GString *out, const Snapshot *snapshot)
{
    Arena *arena = arena_new();
    JsonWriter json = {.out = out, .pretty = true};
    json_open(&json, '{');
    json_field_int(&json, "version", 4);
    json_field(&json, "terraform_version", STR(TERRAFORM_VERSION));
    json_field_int(&json, "serial", snapshot->serial);
    json_field(&json, "lineage", snapshot->lineage);
    write_outputs(&json, snapshot->outputs);
    write_resources(&json, arena, snapshot);
    write_extension(&json, arena, snapshot);
    json_close(&json, '}');
    g_string_append_c(out, '\n');
    arena_free(arena);
}

bool tfstate_save(const char *path, const Snapshot *snapshot, Diags *diags)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tfstate_write(text, snapshot);
    if (private_file_write(path, (Str){text->str, text->len}))
        return true;
    diag_error(diags, NO_SPAN, "Cannot write %s: %s", path, g_strerror(errno));
    return false;
}
