#include "state/tfstate/tfstate.h"

#include "state/record.h"
#include "state/tfstate/dependencies.h"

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
        const Field *field = schema ? schema_field(schema, object->keys[i]) : NULL;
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

static void write_raw(JsonWriter *json, const char *name, Str text)
{
    json_key(json, str_of(name));
    json_raw(json, text);
}

static void write_provider_data(JsonWriter *json, const ProviderRecord *provider)
{
    bytes_encode_field(json, "private", provider->private_bytes);
    json_field_int(json, "identity_schema_version", provider->identity_version);
    if (provider->identity.len)
        write_raw(json, "identity", provider->identity);
}

/* `type` is NULL for an object that has a ProviderRecord. */
static void write_instance(JsonWriter *json, const ResourceType *type, GHashTable *dependencies,
                           const Object *object)
{
    json_open(json, '{');
    tfstate_write_key(json, "index_key", object->address.key);
    if (object->tainted)
        json_field(json, "status", STR("tainted"));
    if (object->deposed.len)
        json_field(json, "deposed", object->deposed);
    const ProviderRecord *provider = object->provider;
    json_field_int(json, "schema_version",
                   provider ? provider->schema_version : type->schema_version);
    if (provider && provider->raw_attributes.len)
        write_raw(json, "attributes", provider->raw_attributes);
    else
        write_attributes(json, type ? &type->schema : NULL, object->value);
    if (provider)
        write_provider_data(json, provider);
    json_field_open(json, "sensitive_attributes", '[');
    write_sensitive_paths(json, object->value, NULL);
    json_close(json, ']');
    tfstate_write_dependencies(json, "dependencies", dependencies, object);
    if (object->create_before_destroy)
        json_field_bool(json, "create_before_destroy", true);
    if (record_has_steps(object) || provider) {
        json_field_open(json, "hclrun", '{');
        if (provider)
            json_field_bool(json, "managed", true);
        if (provider && object->need_count)
            json_field_strings(json, "needs", object->needs, object->need_count);
        record_encode_steps(json, object);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_resource(JsonWriter *json, Arena *arena, const Catalog *catalog,
                           GHashTable *dependencies, const Object *const *instances, size_t count)
{
    const Address *address = &instances[0]->address;
    const ResourceType *type = catalog_find(catalog, address->type, address->is_data);
    json_open(json, '{');
    if (address->depth)
        json_field(json, "module", address_module(arena, address));
    json_field(json, "mode", address->is_data ? STR("data") : STR("managed"));
    json_field(json, "type", address->type);
    json_field(json, "name", address->name);
    const ProviderRecord *provider = instances[0]->provider;
    json_field(json, "provider",
               provider ? provider->config : str_printf(arena, "provider[\"%s\"]", type->source));
    json_field_open(json, "instances", '[');
    for (size_t i = 0; i < count; i++)
        write_instance(json, instances[i]->provider ? NULL : type, dependencies, instances[i]);
    json_close(json, ']');
    json_close(json, '}');
}

/* Terraform would take an external instance, of which only the id is recorded, for one of its own
 * that has lost its attributes. So that goes among hclrun's members instead. */
static bool is_resource(const Catalog *catalog, const Object *object)
{
    return object->provider || (!object->external && catalog_find(catalog, object->address.type,
                                                                  object->address.is_data));
}

static void write_own_resources(JsonWriter *json, Arena *arena, const Catalog *catalog,
                                const Snapshot *snapshot)
{
    const Object **objects = ARENA_ARRAY(arena, const Object *, snapshot->object_count);
    GHashTable *dependencies = needs_by_block(arena, snapshot);
    size_t count = 0;
    for (size_t i = 0; i < snapshot->object_count; i++) {
        if (is_resource(catalog, snapshot->objects[i]))
            objects[count++] = snapshot->objects[i];
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        const Address *address = &objects[first]->address;
        while (end < count && address_compare_resources(address, &objects[end]->address) == 0)
            end++;
        write_resource(json, arena, catalog, dependencies, objects + first, end - first);
    }
}

static void copy_external_resources(JsonWriter *json, Arena *arena, const Catalog *catalog,
                                    Str text)
{
    const Json *list = json_get(json_parse_file(arena, text, &(JsonError){0}), "resources");
    for (size_t i = 0; list && i < list->count; i++) {
        const Json *resource = list->items[i];
        bool is_data = str_is(json_get_text(resource, "mode"), "data");
        if (!tfstate_built_in_type(catalog, json_get_text(resource, "type"), is_data,
                                   json_get_text(resource, "provider")))
            json_raw(json, str_slice(text, resource->start, resource->end));
    }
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

static void write_extension(JsonWriter *json, Arena *arena, const Catalog *catalog,
                            const Snapshot *snapshot)
{
    json_field_open(json, "hclrun", '{');
    json_field_int(json, "format", STATE_FORMAT);
    json_field_open(json, "external", '[');
    for (size_t i = 0; i < snapshot->object_count; i++) {
        const Object *object = snapshot->objects[i];
        if (is_resource(catalog, object))
            continue;
        json_open(json, '{');
        json_field(json, "address", address_text(arena, &object->address));
        record_encode(json, object);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void tfstate_write(GString *out, const Catalog *catalog, const Snapshot *snapshot, Str terraforms)
{
    Arena *arena = arena_new();
    JsonWriter json = {.out = out, .pretty = true};
    json_open(&json, '{');
    json_field_int(&json, "version", 4);
    json_field(&json, "terraform_version", STR(TERRAFORM_VERSION));
    json_field_int(&json, "serial", snapshot->serial);
    json_field(&json, "lineage", snapshot->lineage);
    write_outputs(&json, snapshot->outputs);
    json_field_open(&json, "resources", '[');
    write_own_resources(&json, arena, catalog, snapshot);
    if (terraforms.len)
        copy_external_resources(&json, arena, catalog, terraforms);
    json_close(&json, ']');
    write_extension(&json, arena, catalog, snapshot);
    json_close(&json, '}');
    g_string_append_c(out, '\n');
    arena_free(arena);
}
