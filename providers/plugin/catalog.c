/* A provider's types and functions. Its answer is cached under the hash of its package, since a
 * large provider takes seconds to give it. */
#include "providers/plugin/internal.h"

#include "base/atomic_file.h"
#include "providers/plugin/schemas.h"

#include <stdlib.h>

typedef struct {
    Pb__Entry *const *items;
    size_t count;
} Entries;

static Entries types_of(const Plugin *plugin, TypeGroup group)
{
    const Pb__Schemas *all = plugin->schemas;
    return group == TYPES_MANAGED ? (Entries){all->resources, all->n_resources}
           : group == TYPES_DATA  ? (Entries){all->data_sources, all->n_data_sources}
                                  : (Entries){all->ephemeral_resources, all->n_ephemeral_resources};
}

static const Pb__Entry *entry_named(Entries entries, Str name)
{
    for (size_t i = 0; i < entries.count; i++) {
        if (str_equal(message_text(entries.items[i]->key), name))
            return entries.items[i];
    }
    return NULL;
}

static void remember(const Plugin *plugin, GHashTable *table, Str name, const void *found)
{
    name = str_copy(plugin->arena, name);
    g_hash_table_insert(table, arena_copy(plugin->arena, &name, sizeof name), (void *)found);
}

static const ResourceType *type_new(Plugin *plugin, TypeGroup group, Str name, Str packed)
{
    PluginType *own = ARENA_NEW(plugin->arena, PluginType);
    ResourceType *type = &own->type;
    int64_t version;
    if (!schema_unpack(plugin->arena, packed, plugin->schemas->protocol,
                       str_copy(plugin->arena, name).ptr, &type->schema, &version))
        return NULL;
    type->source = plugin->schema.source.ptr;
    type->schema_version = (int)CLAMP(version, 0, INT_MAX);
    type->has_effect = group == TYPES_MANAGED;
    type->installed = &plugin->schema;
    type->provider = &plugin_provider;
    type->implementation = own;
    own->group = group;

    Entries identities = {plugin->identities->types, plugin->identities->n_types};
    const Pb__Entry *identity = group == TYPES_MANAGED ? entry_named(identities, name) : NULL;
    if (identity)
        type->identity = identity_schema_unpack(plugin->arena, message_text(identity->value),
                                                &type->identity_version);
    return type;
}

static const ResourceType *find_type(const ProviderSchema *provider, TypeGroup group, Str name)
{
    Plugin *plugin = plugin_of(provider);
    const ResourceType *type = g_hash_table_lookup(plugin->types[group], &name);
    const Pb__Entry *entry = type ? NULL : entry_named(types_of(plugin, group), name);
    if (entry && (type = type_new(plugin, group, name, message_text(entry->value))))
        remember(plugin, plugin->types[group], name, type);
    return type;
}

static const Function *find_function(const ProviderSchema *provider, Str name)
{
    Plugin *plugin = plugin_of(provider);
    const Function *function = g_hash_table_lookup(plugin->functions, &name);
    Entries all = {plugin->schemas->functions, plugin->schemas->n_functions};
    const Pb__Entry *entry = function ? NULL : entry_named(all, name);
    if (entry && (function = plugin_function_new(plugin, name, message_text(entry->value))))
        remember(plugin, plugin->functions, name, function);
    return function;
}

static const Str *type_names(const ProviderSchema *provider, TypeGroup group, size_t *count)
{
    Plugin *plugin = plugin_of(provider);
    Entries entries = types_of(plugin, group);
    Str *names = ARENA_ARRAY(plugin->arena, Str, entries.count);
    for (size_t i = 0; i < entries.count; i++)
        names[i] = str_of(message_words(plugin->arena, entries.items[i]->key));
    if (entries.count)
        qsort(names, entries.count, sizeof *names, str_order);
    *count = entries.count;
    return names;
}

static void validate(const ProviderSchema *provider, const ResourceType *type, Arena *arena,
                     const Arguments *arguments, Diags *diags)
{
    Caller caller = {
        .plugin = plugin_of(provider), .arena = arena, .diags = diags, .block = arguments};
    if (session_acquire(&caller, NULL))
        session_validate(&caller, type);
}

/* False if `packed` is not a whole answer, as the cache has it. */
static bool take_schemas(Plugin *plugin, Str packed)
{
    Arena *arena = plugin->arena;
    const Pb__Schemas *schemas = message_unpack(arena, &pb__schemas__descriptor, packed);
    if (!schemas || !schemas->has_protocol || !schemas->has_identities)
        return false;
    Schema *config = ARENA_NEW(arena, Schema);
    plugin->identities =
        message_unpack(arena, &pb__identity_schemas__descriptor, message_text(schemas->identities));
    if (!plugin->identities || !schema_unpack(arena, message_text(schemas->provider),
                                              schemas->protocol, "provider", config, &(int64_t){0}))
        return false;
    Schema *meta = ARENA_NEW(arena, Schema);
    if (schemas->has_provider_meta &&
        schema_unpack(arena, message_text(schemas->provider_meta), schemas->protocol,
                      "provider_meta", meta, &(int64_t){0}))
        plugin->schema.meta = meta;
    plugin->schemas = schemas;
    plugin->schema.config = config;
    return true;
}

/* The answer with what the cache adds to it, or empty text after an error. Two packed messages in
 * a row are one, with the fields of both. */
static Str ask_for_schemas(Caller *caller)
{
    if (!session_acquire(caller, NULL))
        return STR("");
    Reply reply = session_exchange(caller, METHOD_GET_SCHEMAS, NULL);
    const Pb__Schemas *answer = session_answer(caller, reply, &pb__schemas__descriptor);
    if (!answer || !SESSION_REPORT(caller, answer))
        return STR("");
    Reply identities = session_exchange(caller, METHOD_GET_IDENTITY_SCHEMAS, NULL);
    if (identities.kind == REPLY_UNIMPLEMENTED)
        identities.text = STR("");
    else if (!session_answer(caller, identities, &pb__identity_schemas__descriptor))
        return STR("");

    Pb__Schemas added = PB__SCHEMAS__INIT;
    added.has_protocol = true;
    added.protocol = reply.protocol;
    MESSAGE_SET(added, identities, identities.text);
    return str_concat(caller->arena, (Str[]){reply.text, message_pack(caller->arena, &added.base)},
                      2);
}

static Str mapped_text(GMappedFile *file)
{
    return file ? (Str){g_mapped_file_get_contents(file), g_mapped_file_get_length(file)} : STR("");
}

/* Without the cache a run is only slower, so a failure is passed over. */
static void write_cache(const char *path, Str packed)
{
    g_autofree char *folder = g_path_get_dirname(path);
    AtomicOptions options = {.mode = {.kind = MODE_EXACT, .mode = 0600}, .keeps_nothing = true};
    if (g_mkdir_with_parents(folder, 0700) == 0)
        atomic_file_write(path, packed, &options);
}

static bool describe_anew(Plugin *plugin, const char *cache, Str cached, Span span, Diags *diags)
{
    plugin->schemas = NULL;
    Caller caller = {.plugin = plugin,
                     .arena = arena_new(),
                     .diags = diags,
                     .block = &(Arguments){.span = span}};
    Str packed = ask_for_schemas(&caller);
    bool ok = packed.len && take_schemas(plugin, packed);
    if (ok && !str_equal(packed, cached))
        write_cache(cache, packed);
    if (!ok && packed.len)
        session_blame(&caller, "has a schema that is not valid");
    arena_free(caller.arena);
    return ok;
}

bool plugin_describe(Plugin *plugin, Span span, Diags *diags)
{
    for (size_t i = 0; i < G_N_ELEMENTS(plugin->types); i++)
        plugin->types[i] = str_table_new(plugin->arena);
    plugin->functions = str_table_new(plugin->arena);
    plugin->schema.find_type = find_type;
    plugin->schema.find_function = find_function;
    plugin->schema.type_names = type_names;
    plugin->schema.validate = plugin->program ? validate : NULL;

    g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "hclrun", "schemas",
                                              plugin->schema.hash.ptr, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(cache, FALSE, NULL);
    bool is_cached = file && take_schemas(plugin, mapped_text(file));
    if (!plugin->program || (is_cached && !plugin_must_be_described(plugin)))
        return is_cached;
    return describe_anew(plugin, cache, mapped_text(file), span, diags);
}
