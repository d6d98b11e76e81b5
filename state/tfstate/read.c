#include "state/tfstate/tfstate.h"

#include "base/unicode.h"
#include "config/config.h"
#include "config/version.h"
#include "state/record.h"
#include "state/tfstate/value.h"
#include "value/limits.h"

#include <stdlib.h>

/* Terraform has recorded the marks of a provider's schema since 1.8, and OpenTofu all of them only
 * since 1.11. A state does not say which of the two wrote it. */
#define VERSIONS_WITHOUT_MARKS "< 1.11.0"

typedef struct {
    Arena *arena;
    Arena *tree;    /* the JSON */
    Arena *scratch; /* one instance's values */
    const Catalog *catalog;
    const char *name;
    Str text;
    Diags *diags;
    bool is_ours; /* `state pull` wrote it, so an instance with no step records has run none */
    bool adopts;
    Snapshot *snapshot;
    size_t sorted_count; /* how many of its objects, from the first, are in order */
} Reader;

static bool fail_at(Reader *reader, uint32_t offset, const char *problem)
{
    Position place = source_position(source_new(reader->tree, reader->name, reader->text), offset);
    Diag *diag = diag_error(reader->diags, NO_SPAN, "%s is not a usable state", reader->name);
    diag_detail(diag, "%s:%u:%u: %s.", reader->name, place.line, place.column, problem);
    return false;
}

static bool fail(Reader *reader, const Json *where, const char *problem)
{
    return fail_at(reader, where->start, problem);
}

/* A value made from the JSON points into it. Parsing its text again puts all of it in scratch. */
static const Json *in_scratch(Reader *reader, const Json *json)
{
    arena_reset(reader->scratch);
    return json_parse(reader->scratch, str_slice(reader->text, json->start, json->end),
                      &(JsonError){0});
}

static bool add_object(Reader *reader, const Json *where, const Object *object)
{
    Snapshot *snapshot = reader->snapshot;
    const char *limit = limit_value(object->value);
    if (limit)
        return fail(reader, where, limit);
    ARENA_APPEND(reader->arena, snapshot->objects, snapshot->object_count,
                 arena_copy(reader->arena, object, sizeof *object));
    return true;
}

static const Value *previous_value(const Reader *reader)
{
    const Snapshot *snapshot = reader->snapshot;
    return snapshot->object_count ? snapshot->objects[snapshot->object_count - 1]->value : NULL;
}

static bool read_key(Reader *reader, const Json *json, InstanceKey *key)
{
    if (!json || json->kind == JSON_NULL)
        return true;
    key->kind = json->kind == JSON_STRING ? KEY_NAME : KEY_INDEX;
    if (key->kind == KEY_NAME)
        key->name = unicode_nfc(reader->arena, str_copy(reader->arena, json->text));
    return key->kind == KEY_NAME ||
           (json_to_int(json, &key->index) && key->index >= 0 && key->index <= INT32_MAX);
}

/* Returns what is wrong, or NULL. */
static const char *read_value(Reader *reader, const ResourceType *type, const Json *instance,
                              Object *object)
{
    const Json *attributes = json_get_as(instance, "attributes", JSON_OBJECT), *culprit = NULL;
    int64_t version = 0;
    if (!attributes)
        return "this instance has no \"attributes\"; if it has \"attributes_flat\", run "
               "\"terraform apply -refresh-only\" first";
    if (type && json_to_int(json_get(instance, "schema_version"), &version) &&
        version > type->schema_version)
        return "this instance is from a newer provider than hclrun knows";

    const Value *value =
        type ? tfstate_attributes(reader->scratch, &type->schema, attributes, &culprit)
             : value_from_json(reader->scratch, attributes);
    if (!value && culprit)
        return str_printf(reader->tree, "this instance's \"%.*s\" has the wrong type",
                          STR_ARG(culprit->key->text))
            .ptr;
    if (!value)
        return "this instance holds a number that is out of range";
    value = tfstate_mark(reader->scratch, value, json_get(instance, "sensitive_attributes"));
    object->value = value_keep_like(reader->arena, reader->scratch, value, previous_value(reader));
    return NULL;
}

static Str copy_json(const Reader *reader, const Json *json)
{
    return json ? str_copy(reader->arena, str_slice(reader->text, json->start, json->end))
                : STR("");
}

static const ProviderRecord *read_provider(const Reader *reader, Str config, const Json *instance)
{
    ProviderRecord *provider = ARENA_NEW(reader->arena, ProviderRecord);
    *provider = (ProviderRecord){
        .config = str_copy(reader->arena, config),
        .private_bytes = bytes_decode_field(reader->arena, instance, "private"),
        .identity = copy_json(reader, json_get_as(instance, "identity", JSON_OBJECT)),
        .raw_attributes = copy_json(reader, json_get(instance, "attributes")),
    };
    json_to_int(json_get(instance, "schema_version"), &provider->schema_version);
    json_to_int(json_get(instance, "identity_schema_version"), &provider->identity_version);
    return provider;
}

Str tfstate_provider_source(Str provider)
{
    Str module, source, alias;
    return provider_address_parse(provider, &module, &source, &alias) ? source : STR("");
}

const ResourceType *tfstate_built_in_type(const Catalog *catalog, Str name, bool is_data,
                                          Str provider)
{
    const ResourceType *type = catalog_find(catalog, name, is_data);
    Str source = tfstate_provider_source(provider);
    return type && (!source.len || provider_sources_match(source, str_of(type->source))) ? type
                                                                                         : NULL;
}

static void note_external_source(Reader *reader, Str source)
{
    Snapshot *snapshot = reader->snapshot;
    for (size_t i = 0; i < snapshot->external_source_count; i++) {
        if (str_equal(snapshot->external_sources[i], source))
            return;
    }
    ARENA_APPEND(reader->arena, snapshot->external_sources, snapshot->external_source_count,
                 str_copy(reader->arena, source));
}

static bool read_instance(Reader *reader, const Address *resource, Str provider, const Json *where)
{
    const ResourceType *type =
        tfstate_built_in_type(reader->catalog, resource->type, resource->is_data, provider);
    bool has_program =
        (reader->adopts && !type) ||
        (reader->is_ours && json_get_as(json_get(where, "hclrun"), "managed", JSON_TRUE));
    if (has_program && !tfstate_provider_source(provider).len)
        return fail(reader, where,
                    "this resource's \"provider\" names no source; if Terraform 0.12 wrote it, run "
                    "\"terraform apply -refresh-only\" with 0.13 first");
    const Json *json = in_scratch(reader, where);
    Object object = {
        .address = *resource,
        .deposed = str_copy(reader->arena, json_get_text(json, "deposed")),
        .tainted = str_is(json_get_text(json, "status"), "tainted"),
        .create_before_destroy = json_get_as(json, "create_before_destroy", JSON_TRUE),
        .external = !type && !has_program,
        .provider = has_program ? read_provider(reader, provider, where) : NULL,
    };
    if (object.external)
        note_external_source(reader, tfstate_provider_source(provider));

    const char *problem = read_value(reader, type, json, &object);
    if (problem)
        return fail(reader, where, problem);
    if (!read_key(reader, json_get(json, "index_key"), &object.address.key))
        return fail(reader, where, "\"index_key\" must be a string or a whole number");
    const Json *direct = json_get(json_get(json, "hclrun"), "needs");
    if (!strings_decode(reader->arena, direct ? direct : json_get(json, "dependencies"),
                        &object.needs, &object.need_count))
        return fail(reader, where, "\"dependencies\" must be a list of strings");
    if (!record_decode_steps(reader->arena, reader->scratch, json_get(json, "hclrun"), &object))
        return fail(reader, where, "this instance's step records are malformed");
    if (!reader->is_ours && !resource->is_data)
        object.steps_adopted = !object.tainted;
    return add_object(reader, where, &object);
}

static bool read_address(Reader *reader, const Json *where, Str text, Address *address)
{
    Diags ignored = {0};
    bool ok = address_parse(reader->arena, text, address, &ignored) && address->type.len;
    diags_clear(&ignored);
    return ok || fail(reader, where, "this resource's address is not valid");
}

static bool read_resource(Reader *reader, const Json *json)
{
    Str module = json_get_text(json, "module"), mode = json_get_text(json, "mode");
    const Json *instances = json_get_as(json, "instances", JSON_ARRAY);
    if (!instances || (!str_is(mode, "managed") && !str_is(mode, "data")))
        return fail(reader, json,
                    "a resource needs \"mode\", \"type\", \"name\" and \"instances\"");

    Address address;
    Str text = str_printf(reader->tree, "%.*s%s%s%s.%s", STR_ARG(module), module.len ? "." : "",
                          str_is(mode, "data") ? "data." : "", json_get_text(json, "type").ptr,
                          json_get_text(json, "name").ptr);
    bool ok = read_address(reader, json, text, &address);
    for (size_t i = 0; ok && i < instances->count; i++)
        ok = read_instance(reader, &address, json_get_text(json, "provider"), instances->items[i]);
    return ok;
}

/* The record of an external instance's steps. The instance itself may be among the resources. */
static bool read_external(Reader *reader, const Json *where)
{
    const Json *json = in_scratch(reader, where);
    Object *record = &(Object){0};
    if (!record_decode(reader->arena, reader->scratch, json, NULL, record) || !record->external)
        return fail(reader, where, "this record is malformed");
    if (!read_address(reader, where, json_get_text(json, "address"), &record->address))
        return false;

    const Object **found = reader->sorted_count
                               ? bsearch(&record, reader->snapshot->objects, reader->sorted_count,
                                         sizeof *found, object_order)
                               : NULL;
    if (reader->adopts && !(found && (*found)->provider))
        return fail(reader, where,
                    "this is the record of an instance that is not among the resources, so it "
                    "cannot be adopted; if it is gone, remove it with \"hclrun state rm\"");
    if (!found || !((*found)->external || reader->adopts))
        return add_object(reader, where, record);
    /* A machine that Terraform has replaced has had none of the steps. */
    const Value *id = value_get(record->value, STR("id"));
    const Value *present_id = value_get((*found)->value, STR("id"));
    if (id && present_id ? value_identical(id, present_id) : id == present_id) {
        Object *merged =
            arena_copy(reader->arena, reader->adopts ? *found : record, sizeof *record);
        merged->value = (*found)->value;
        merged->steps = record->steps;
        merged->step_count = record->step_count;
        merged->steps_adopted = record->steps_adopted;
        merged->destroy_values = record->destroy_values;
        merged->facts = record->facts;
        *found = merged;
    }
    return true;
}

static bool read_each(Reader *reader, const Json *list, bool (*read)(Reader *, const Json *))
{
    if (list && list->kind != JSON_ARRAY && list->kind != JSON_NULL)
        return fail(reader, list, "this must be a list");
    for (size_t i = 0; list && i < list->count; i++) {
        if (!read(reader, list->items[i]))
            return false;
    }
    return true;
}

static bool read_outputs(Reader *reader, const Json *where)
{
    const Json *outputs = where ? in_scratch(reader, where) : NULL;
    size_t count = outputs ? outputs->count : 0;
    Entry *entries = ARENA_ARRAY(reader->scratch, Entry, count);

    for (size_t i = 0; i < count; i++) {
        const Json *output = outputs->items[i];
        const Value *value = tfstate_typed_value(reader->scratch, output);
        if (!value || limit_value(value))
            return fail(reader, where->items[i],
                        value ? limit_value(value) : "an output needs a \"value\" of its \"type\"");
        bool sensitive = json_get_as(output, "sensitive", JSON_TRUE);
        entries[i] = (Entry){unicode_nfc(reader->scratch, output->key->text),
                             value_mark_if(reader->scratch, value, sensitive)};
    }
    reader->snapshot->outputs =
        value_keep(reader->arena, reader->scratch, value_object(reader->scratch, entries, count));
    return true;
}

static bool read_header(Reader *reader, const Json *root)
{
    const Json *version = json_get(root, "version"), *serial = json_get(root, "serial");
    int64_t number;

    if (!json_to_int(version, &number))
        return fail(reader, root,
                    json_get(root, "format_version")
                        ? "this is the output of \"show -json\"; use that of \"state pull\""
                        : "there is no \"version\"");
    if (number != 4)
        return fail(reader, version,
                    "only version 4 can be read, which Terraform 0.12 and later write");
    reader->is_ours = json_to_int(json_get(json_get(root, "hclrun"), "format"), &number);
    if (reader->is_ours && number > STATE_FORMAT) {
        state_report_newer(reader->name, number, reader->diags);
        return false;
    }
    if (serial && (!json_to_int(serial, &number) || number < 0 || number > INT64_MAX / 2))
        return fail(reader, serial, "\"serial\" must be a whole number");
    reader->snapshot->serial = serial ? number : 0;
    reader->snapshot->lineage = str_copy(reader->arena, json_get_text(root, "lineage"));
    reader->snapshot->may_lack_marks =
        version_meets(json_get_text(root, "terraform_version"), STR(VERSIONS_WITHOUT_MARKS));
    return true;
}

static bool sort_objects(Reader *reader, const Json *root)
{
    const Object **objects = reader->snapshot->objects;
    size_t count = reader->snapshot->object_count;
    if (count)
        qsort(objects, count, sizeof *objects, object_order);
    reader->sorted_count = count;
    for (size_t i = 1; i < count; i++) {
        if (object_order(&objects[i - 1], &objects[i]) == 0)
            return fail(reader, root,
                        str_printf(reader->tree, "%s is recorded twice",
                                   address_text(reader->tree, &objects[i]->address).ptr)
                            .ptr);
    }
    return true;
}

static bool read_all(Reader *reader)
{
    JsonError error;
    const Json *root = json_parse_file(reader->tree, reader->text, &error);
    if (!root)
        return fail_at(reader, error.offset, error.message);
    return read_header(reader, root) &&
           read_outputs(reader, json_get_as(root, "outputs", JSON_OBJECT)) &&
           read_each(reader, json_get(root, "resources"), read_resource) &&
           sort_objects(reader, root) &&
           read_each(reader, json_get(json_get(root, "hclrun"), "external"), read_external) &&
           sort_objects(reader, root);
}

static const Snapshot *parse(Arena *arena, const Catalog *catalog, const char *name, Str text,
                             bool adopts, Diags *diags)
{
    Reader reader = {
        .arena = arena,
        .tree = arena_new(),
        .scratch = arena_new(),
        .catalog = catalog,
        .name = name,
        .text = text,
        .diags = diags,
        .adopts = adopts,
        .snapshot = ARENA_NEW(arena, Snapshot),
    };
    bool ok = read_all(&reader);
    arena_free(reader.scratch);
    arena_free(reader.tree);
    return ok ? reader.snapshot : NULL;
}

const Snapshot *tfstate_parse(Arena *arena, const Catalog *catalog, const char *name, Str text,
                              Diags *diags)
{
    return parse(arena, catalog, name, text, false, diags);
}

const Snapshot *tfstate_adopt(Arena *arena, const Catalog *catalog, const char *name, Str text,
                              Diags *diags)
{
    return parse(arena, catalog, name, text, true, diags);
}
