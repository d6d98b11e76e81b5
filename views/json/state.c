/* States and outputs, and what a plan shares with them. */
#include "views/json/internal.h"

#include "engine/catalog.h"
#include "engine/proposal.h"
#include "state/record.h"
#include "state/tfstate/dependencies.h"
#include "value/json.h"

void show_value(JsonWriter *json, const char *name, const Value *value)
{
    json_key(json, str_of(name));
    if (value)
        value_to_json(json, value);
    else
        json_null(json);
}

void show_text(JsonWriter *json, const char *name, Str text)
{
    if (text.len)
        json_field(json, name, text);
}

void show_raw(JsonWriter *json, const char *name, Str text)
{
    Arena *scratch = arena_new();
    const Json *parsed = json_parse(scratch, text, &(JsonError){0});
    const Value *value = parsed ? value_from_json(scratch, parsed) : NULL;
    if (value)
        show_value(json, name, value);
    arena_free(scratch);
}

void show_path(JsonWriter *json, const AttributePath *path)
{
    json_open(json, '[');
    for (size_t i = 0; i < path->count; i++)
        value_to_json(json, path->steps[i]);
    json_close(json, ']');
}

static bool has_shape(const Value *value)
{
    return !value_is_null(value) && (type_is_mapping(value->type) || type_is_sequence(value->type));
}

/* A value's shape, with true wherever it has `flag`. Members that would be false are left out. */
static void write_mask(JsonWriter *json, const Value *value, unsigned flag)
{
    if (value->flags & flag || !has_shape(value)) {
        json_bool(json, value->flags & flag);
        return;
    }
    bool is_mapping = type_is_mapping(value->type);
    json_open(json, is_mapping ? '{' : '[');
    for (size_t i = 0; value_is_known(value) && i < value->length; i++) {
        const Value *item = value->items[i];
        if (is_mapping && !has_shape(item) && !(item->flags & flag))
            continue;
        if (is_mapping)
            json_key(json, value->keys[i]);
        write_mask(json, item, flag);
    }
    json_close(json, is_mapping ? '}' : ']');
}

void show_mask(JsonWriter *json, const char *name, const Value *value, unsigned flag)
{
    json_key(json, str_of(name));
    if (value)
        write_mask(json, value, flag);
    else
        json_bool(json, false);
}

void show_sensitive(JsonWriter *json, Arena *arena, const char *name, const Address *address,
                    const ProviderRecord *provider, const Value *value)
{
    const ResourceType *type = provider ? NULL : engine_type_at(address);
    if (type && value && value_is_present(value))
        value = proposal_mark(arena, &type->schema, value, value);
    show_mask(json, name, value, VALUE_SENSITIVE);
}

void show_json_outputs(JsonWriter *json, const Value *outputs)
{
    json_open(json, '{');
    for (size_t i = 0; i < outputs->length; i++) {
        const Value *value = outputs->items[i];
        json_key(json, outputs->keys[i]);
        json_open(json, '{');
        json_field_bool(json, "sensitive", value_has_sensitive(value));
        if (value_is_wholly_known(value)) {
            json_key(json, STR("type"));
            type_to_json(json, value->type);
            show_value(json, "value", value);
        }
        json_close(json, '}');
    }
    json_close(json, '}');
}

/* An external instance's is not recorded, so it is taken for HashiCorp's. */
static Str provider_name(Arena *arena, const Address *address, const ProviderRecord *provider)
{
    if (provider)
        return tfstate_provider_source(provider->config);
    const ResourceType *type = engine_type_at(address);
    Str rest = address->type, prefix = rest;
    str_next(&rest, '_', &prefix);
    return type ? str_of(type->source)
                : str_printf(arena, HASHICORP_SOURCE("%.*s"), STR_ARG(prefix));
}

void show_identity(JsonWriter *json, Arena *arena, const Address *address,
                   const ProviderRecord *provider)
{
    json_field(json, "address", address_text(arena, address));
    json_field(json, "mode", address->is_data ? STR("data") : STR("managed"));
    json_field(json, "type", address->type);
    json_field(json, "name", address->name);
    tfstate_write_key(json, "index", address->key);
    json_field(json, "provider_name", provider_name(arena, address, provider));
}

static void write_recorded_steps(JsonWriter *json, const Object *object)
{
    json_field_open(json, "steps", '[');
    for (size_t i = 0; i < object->step_count; i++) {
        const StepRecord *step = &object->steps[i];
        json_open(json, '{');
        json_field(json, "key", step->key);
        json_field(json, "status", str_of(step_status_name(step->status)));
        if (step->captured) {
            show_value(json, "captured", step->captured);
            json_field_bool(json, "sensitive", value_has_sensitive(step->captured));
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

static bool has_known_member(const Value *object)
{
    for (size_t i = 0; value_is_present(object) && i < object->length; i++) {
        if (value_is_known(object->items[i]))
            return true;
    }
    return false;
}

static void write_object(JsonWriter *json, Arena *arena, GHashTable *needs, const Object *object)
{
    const ResourceType *type = engine_type_at(&object->address);
    const ProviderRecord *provider = object->provider;
    json_open(json, '{');
    show_identity(json, arena, &object->address, provider);
    json_field_int(json, "schema_version",
                   provider ? provider->schema_version
                   : type   ? type->schema_version
                            : 0);
    if (has_known_member(object->value) || value_is_wholly_known(object->value))
        show_value(json, "values", object->value);
    show_sensitive(json, arena, "sensitive_values", &object->address, provider, object->value);
    if (provider && provider->identity.len) {
        json_field_int(json, "identity_schema_version", provider->identity_version);
        show_raw(json, "identity", provider->identity);
    }
    if (!object->address.is_data)
        tfstate_write_dependencies(json, "depends_on", needs, object);
    if (object->tainted)
        json_field_bool(json, "tainted", true);
    if (object->deposed.len)
        json_field(json, "deposed_key", object->deposed);
    if (object->external)
        json_field_bool(json, "external", true);
    if (object->step_count)
        write_recorded_steps(json, object);
    json_close(json, '}');
}

/* A module instance that has objects, or has one below it that does. */
typedef struct ModuleNode ModuleNode;
struct ModuleNode {
    Str address;
    const Object **objects;
    size_t object_count;
    ModuleNode **children;
    size_t child_count;
};

static ModuleNode *module_node(Arena *arena, GHashTable *nodes, Address module)
{
    Str text = address_module(arena, &module);
    ModuleNode *node = g_hash_table_lookup(nodes, &text);
    if (node)
        return node;
    node = ARENA_NEW(arena, ModuleNode);
    node->address = text;
    g_hash_table_insert(nodes, &node->address, node);
    if (module.depth > 0) {
        module.depth--;
        ModuleNode *parent = module_node(arena, nodes, module);
        ARENA_APPEND(arena, parent->children, parent->child_count, node);
    }
    return node;
}

static void write_module(JsonWriter *json, Arena *arena, GHashTable *needs, const ModuleNode *node)
{
    json_open(json, '{');
    if (node->address.len)
        json_field(json, "address", node->address);
    if (node->object_count) {
        json_field_open(json, "resources", '[');
        for (size_t i = 0; i < node->object_count; i++)
            write_object(json, arena, needs, node->objects[i]);
        json_close(json, ']');
    }
    if (node->child_count) {
        json_field_open(json, "child_modules", '[');
        for (size_t i = 0; i < node->child_count; i++)
            write_module(json, arena, needs, node->children[i]);
        json_close(json, ']');
    }
    json_close(json, '}');
}

void show_snapshot(JsonWriter *json, Arena *arena, const char *name, const Snapshot *snapshot)
{
    GHashTable *nodes = str_table_new(arena);
    for (size_t i = 0; i < snapshot->object_count; i++) {
        ModuleNode *node = module_node(arena, nodes, snapshot->objects[i]->address);
        ARENA_APPEND(arena, node->objects, node->object_count, snapshot->objects[i]);
    }
    json_field_open(json, name, '{');
    if (snapshot->outputs->length) {
        json_key(json, STR("outputs"));
        show_json_outputs(json, snapshot->outputs);
    }
    json_key(json, STR("root_module"));
    write_module(json, arena, needs_by_block(arena, snapshot),
                 module_node(arena, nodes, (Address){0}));
    json_close(json, '}');
}

static bool is_empty(const Snapshot *snapshot)
{
    return snapshot->object_count == 0 && snapshot->outputs->length == 0;
}

void show_json_state(JsonWriter *json, Arena *arena, const Snapshot *snapshot)
{
    json_open(json, '{');
    json_field(json, "format_version", STR("1.0"));
    if (!is_empty(snapshot)) {
        json_field(json, "terraform_version", STR(TERRAFORM_VERSION));
        show_snapshot(json, arena, "values", snapshot);
    }
    json_close(json, '}');
}
