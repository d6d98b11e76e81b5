/* At each apply of an instance: the values that its destroy steps would use, less the secrets. */
#include "engine/destroy_values/internal.h"

enum {
    /* A collection with more parts than this is taken to describe many instances. Each then records
     * only what it takes of it, such as element(var.hosts, count.index), or N instances would store
     * N copies. */
    MAX_SMALL_PARTS = 32,
};

typedef struct {
    Operand operand;
    const Value *value;
} Evaluated;

typedef struct {
    Arena *arena;
    Site site; /* of the instance */
    Passwords passwords;
    GHashTable *entries;  /* by name */
    GHashTable *followed; /* the expressions of the definitions that have been recorded */
    unsigned depth;       /* of those that are being recorded */
    Evaluated *large;     /* to be recorded, unless an expression around them is */
    size_t large_count;

    GHashTable *files_of_arguments; /* NULL until it is needed */
    size_t files_left;              /* how many reads of files have not been recorded */
    Str *from_other_files;          /* the entries that are not of the arguments' files */
    size_t from_other_file_count;
} Recorder;

static void record_whole(void *context, Operand operand);

static bool is_unset(const Value *value)
{
    return value_is_null(value) ||
           (value_is_known(value) && value->type->kind == TYPE_STRING && !value->length);
}

static bool holds_password(const Recorder *recorder, const Value *value)
{
    return value_is_text(value) && passwords_find(&recorder->passwords, value_text(value)).len;
}

/* Whether nothing of `value` may be recorded. That a credential is not set is no secret. */
static bool is_secret(const Value *value, Role role)
{
    if (role_is_credential(role) && is_unset(value))
        return false;
    if (role == ROLE_SECRET || value_is_sensitive(value) || !value_is_known(value))
        return true;
    return value_is_text(value) && text_has_private_key(value_text(value));
}

typedef struct {
    const Recorder *recorder;
    const Expr **searched; /* the definitions */
    size_t searched_count;
    bool found;
} PasswordSearch;

static void search_definition(PasswordSearch *search, Operand operand, const Trail *trail,
                              const Value *value);

static void search_operand(void *context, Operand operand)
{
    PasswordSearch *search = context;
    Reference input;
    if (search->found)
        return;
    const Value *value = operand_is_recordable(operand) && operand_is_input(operand, &input)
                             ? site_evaluate(operand.site, operand.expr)
                             : NULL;
    if (!value)
        operand_each_child(operand, search_operand, search);
    else if (holds_password(search->recorder, value) ||
             (operand.role == ROLE_SECRET && value_is_text(value)))
        search->found = true;
    else
        search_definition(search, operand, NULL, value);
}

static bool is_new_to(PasswordSearch *search, const Expr *definition)
{
    for (size_t i = 0; i < search->searched_count; i++) {
        if (search->searched[i] == definition)
            return false;
    }
    ARENA_APPEND(search->recorder->arena, search->searched, search->searched_count, definition);
    return true;
}

static void search_definition(PasswordSearch *search, Operand operand, const Trail *trail,
                              const Value *value)
{
    if (search->searched_count == MAX_DEFINITION_DEPTH || !value_is_text(value))
        return;
    Definition *definition = ARENA_NEW(search->recorder->arena, Definition);
    if (definition_find(operand, trail, definition) &&
        definition_is_computed(definition, operand.expr) && is_new_to(search, definition->expr))
        search_operand(search, (Operand){&definition->site, definition->expr, ROLE_PLAIN});
}

/* As local.url is, if it is "db://app:${urlencode(var.password)}@host". */
static bool is_made_from_password(const Recorder *recorder, Operand operand, const Trail *trail,
                                  const Value *value)
{
    PasswordSearch search = {.recorder = recorder};
    search_definition(&search, operand, trail, value);
    return search.found;
}

/* If local.command is "wipe ${var.app} ${var.token}", var.app is recorded in its place. */
static void record_definition(Recorder *recorder, Operand operand, const Trail *trail)
{
    Definition *definition = ARENA_NEW(recorder->arena, Definition);
    if (recorder->depth == MAX_DEFINITION_DEPTH || !definition_find(operand, trail, definition) ||
        !definition_is_computed(definition, operand.expr) ||
        !g_hash_table_add(recorder->followed, (void *)definition->expr))
        return;
    recorder->depth++;
    record_whole(recorder, (Operand){&definition->site, definition->expr, ROLE_PLAIN});
    recorder->depth--;
}

/* `value` is the part of `operand` at `trail`. */
static const Value *without_secrets(Recorder *recorder, Operand operand, const Trail *trail,
                                    const Value *value, Role role)
{
    Arena *arena = recorder->arena;
    const Value *placeholder =
        value_unknown(arena, type_is_primitive(value->type) ? value->type : &type_dynamic);
    if (is_secret(value, role) || is_made_from_password(recorder, operand, trail, value)) {
        if (!role_is_credential(role))
            record_definition(recorder, operand, trail);
        return placeholder;
    }
    if (holds_password(recorder, value)) {
        const Value *cut = passwords_cut(&recorder->passwords, value_text(value));
        return cut ? cut : placeholder;
    }
    if (!value_has_items(value))
        return value_unmark(arena, value);

    const Value **items = ARENA_ARRAY(arena, const Value *, value->length);
    for (size_t i = 0; i < value->length; i++) {
        const Value *item = value->items[i];
        Role own = type_is_mapping(value->type) ? attribute_role(role, value->keys[i], item) : role;
        items[i] = without_secrets(recorder, operand, &(Trail){trail, part_key(arena, value, i)},
                                   item, own);
        /* An item of a set has no key by which the present could be asked for it. */
        if (value->type->kind == TYPE_SET && !value_is_wholly_known(items[i]) &&
            !passwords_is_cut(items[i]))
            return placeholder;
    }
    return parts_replace(arena, value, items);
}

static void put_entry(Recorder *recorder, Str name, const Value *value)
{
    Entry *entry = ARENA_NEW(recorder->arena, Entry);
    *entry = (Entry){name, value};
    g_hash_table_insert(recorder->entries, &entry->key, entry);
}

static void add_entry(Recorder *recorder, Evaluated evaluated)
{
    Operand operand = evaluated.operand;
    Str name = operand_name(operand);
    /* With password = "pw-${var.app}", var.app is still plain in a command. */
    if (operand.role != ROLE_SECRET || !g_hash_table_contains(recorder->entries, &name))
        put_entry(recorder, name,
                  without_secrets(recorder, operand, NULL, evaluated.value, operand.role));
}

static void add_or_defer(Recorder *recorder, Operand operand, const Value *value)
{
    Evaluated evaluated = {operand, value};
    /* The present is asked for a key's path as a whole, not for the map that it was in. */
    uint32_t limit = operand.role == ROLE_LOGIN ? 0 : MAX_SMALL_PARTS;
    if (value_has_items(value) && value->parts > limit && !is_secret(value, operand.role))
        ARENA_APPEND(recorder->arena, recorder->large, recorder->large_count, evaluated);
    else
        add_entry(recorder, evaluated);
}

/* Whether `value` may be recorded in the place of the large values from number `first` on, which it
 * was made from. Not if that only hides plain ones behind a secret. */
static bool may_stand_in(const Recorder *recorder, const Value *value, size_t first)
{
    size_t parts = 0;
    bool had_secrets = false;
    for (size_t i = first; i < recorder->large_count; i++) {
        parts += recorder->large[i].value->parts;
        had_secrets |= value_has_sensitive(recorder->large[i].value);
    }
    return value->parts < parts && (had_secrets || !value_has_sensitive(value));
}

static GHashTable *files_of_arguments(Recorder *recorder)
{
    if (!recorder->files_of_arguments) {
        Origins origins = origins_new(recorder->arena);
        origins_add_arguments(&origins, &recorder->site);
        recorder->files_of_arguments = file_reads_of_origins(&origins);
    }
    return recorder->files_of_arguments;
}

/* Records what `operand` has of a file through `call`, unless the present is to give that. */
static void record_file(Recorder *recorder, Operand operand, const Expr *call)
{
    FileValue file = file_value_judge(operand, call, files_of_arguments(recorder));
    const Value *plain = file.value && !is_secret(file.value, operand.role)
                             ? without_secrets(recorder, operand, NULL, file.value, operand.role)
                             : NULL;
    if (!plain || !file_value_may_be_kept(&file, plain, recorder->site.scope.self)) {
        recorder->files_left += !file.is_template;
        return;
    }
    if (file.is_of_arguments) {
        add_or_defer(recorder, operand, file.value);
        return;
    }
    add_entry(recorder, (Evaluated){operand, file.value});
    ARENA_APPEND(recorder->arena, recorder->from_other_files, recorder->from_other_file_count,
                 operand_name(operand));
}

static void record_operand(void *context, Operand operand)
{
    Recorder *recorder = context;
    Reference input;
    bool is_recordable = operand_is_recordable(operand);
    const Value *value = is_recordable && operand_is_input(operand, &input)
                             ? site_evaluate(operand.site, operand.expr)
                             : NULL;
    if (value) {
        operand_each_key(operand, record_whole, recorder);
        add_or_defer(recorder, operand, value);
        return;
    }

    size_t first = recorder->large_count, files_left = recorder->files_left;
    const Expr *call = operand_file_call(operand);
    if (call) {
        operand_each_file_argument(operand, record_operand, recorder);
        record_file(recorder, operand, call);
    } else {
        recorder->files_left += site_file_function(operand.site, operand.expr) != NULL;
        operand_each_child(operand, record_operand, recorder);
    }
    if (is_recordable && recorder->large_count > first && recorder->files_left == files_left)
        value = site_evaluate(operand.site, operand.expr);
    if (value && may_stand_in(recorder, value, first)) {
        recorder->large_count = first;
        add_or_defer(recorder, operand, value);
    }
}

static void record_whole(void *context, Operand operand)
{
    Recorder *recorder = context;
    size_t first = recorder->large_count;
    record_operand(recorder, operand);
    while (recorder->large_count > first)
        add_entry(recorder, recorder->large[--recorder->large_count]);
}

/* An argument of a connection block, or else of its `defaults`. Unknown if it cannot be evaluated.
 */
static const Value *connection_argument(const Site *site, const Block *connection,
                                        const Value *defaults, const char *name)
{
    const Expr *written = body_argument(&connection->body, name);
    const Value *value = written ? site_evaluate(site, written) : NULL;
    if ((written && !value) || (value && !is_unset(value)))
        return value ? value : value_unknown(site->arena, &type_dynamic);
    if (!defaults || !value_is_known(defaults) || value_is_sensitive(defaults))
        return value_unknown(site->arena, &type_dynamic);
    value = part_at(site->arena, defaults, value_string(site->arena, str_of(name)));
    return value ? value : value_null(site->arena, &type_dynamic);
}

/* A host or a user that merely holds the same word gives nothing away. */
static bool is_password(const Recorder *recorder, const Value *value)
{
    return value_is_text(value) &&
           str_equal(passwords_find(&recorder->passwords, value_text(value)), value_text(value));
}

/* The creation steps share the resource's connection, so an edit to it, even of a literal, is meant
 * for the new object. Where it leads is therefore recorded by argument, whatever its text. */
static void record_destination(Recorder *recorder, const Site *site, const Block *connection)
{
    static const char *const names[] = {
        "host",         "port",         "user",         "host_key",         "jump",
        "bastion_host", "bastion_port", "bastion_user", "bastion_host_key", "target_platform",
    };
    Arena *arena = recorder->arena;
    const Expr *written = body_argument(&connection->body, "defaults");
    const Value *defaults =
        written ? site_evaluate(site, written) : value_null(arena, &type_dynamic);
    Entry arguments[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const Value *value = connection_argument(site, connection, defaults, names[i]);
        if (value_has_sensitive(value) || !value_is_wholly_known(value) ||
            is_password(recorder, value))
            value = value_unknown(arena, &type_dynamic);
        arguments[i] = (Entry){str_of(names[i]), value};
    }
    if (is_unset(arguments[0].value))
        return; /* The steps name their own hosts. */

    put_entry(recorder, STR(CONNECTION_ENTRY), value_object(arena, arguments, G_N_ELEMENTS(names)));
}

static const Value *entries_as_object(const Recorder *recorder)
{
    Entry *entries = ARENA_ARRAY(recorder->arena, Entry, g_hash_table_size(recorder->entries));
    size_t count = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, recorder->entries);
    for (void *entry; g_hash_table_iter_next(&iterator, NULL, &entry);)
        entries[count++] = *(Entry *)entry;
    return value_object(recorder->arena, entries, count);
}

static void record_values(Recorder *recorder, ModuleInstance *module, const Decl *decl,
                          const ModuleScope *scope, Arena *arena)
{
    *recorder = (Recorder){
        .arena = arena,
        .site =
            {.arena = arena, .module = module, .scope = *scope, .block = decl, .may_cache = true},
        .entries = str_table_new(arena),
        .followed = table_new(arena, NULL, NULL),
    };
    const Site *site = &recorder->site;
    recorder->passwords = passwords_of(site, decl->resource);
    const Block *connection = operands_of_steps(site, decl->resource, true, record_whole, recorder);
    operands_of_connection(site, connection, record_whole, recorder);
    if (connection)
        record_destination(recorder, site, connection);
}

static bool destroy_steps_have_sources(const Resource *resource)
{
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        for (size_t j = 0; step->on_destroy && j < step->block->body.attribute_count; j++) {
            const Field *field =
                schema_field(step->schema, step->block->body.attributes[j].name.text);
            if (field && (field->flags & FIELD_LOCAL_PATH))
                return true;
        }
    }
    return false;
}

/* Finds what a destroy would read from the disk in spite of the values, by trying it. */
static void record_other_reads(Recorder *recorder)
{
    const Resource *resource = recorder->site.block->resource;
    if (!(recorder->files_left || recorder->files_of_arguments ||
          destroy_steps_have_sources(resource)) ||
        !g_hash_table_size(files_of_arguments(recorder)))
        return;
    FileReads reads = file_reads_at_destroy(
        recall_values(&recorder->site, resource, entries_as_object(recorder)));
    const Value *files =
        old_files_record(&reads, files_of_arguments(recorder), &recorder->passwords);
    if (files)
        put_entry(recorder, STR(FILES_ENTRY), files);
}

static const Value *keep(const Recorder *recorder, const Value *values, const Value *previous)
{
    if (previous && value_identical(values, previous))
        return previous;
    return value_keep(recorder->site.module->tree->run->arena, recorder->arena, values);
}

const Value *destroy_values_record(ModuleInstance *module, const Decl *decl,
                                   const ModuleScope *scope, Arena *scratch, const Value *previous)
{
    if (decl->resource->external || !resource_has_destroy_steps(decl->resource))
        return NULL;
    if (!decl->in_prov)
        return value_null(module->tree->run->arena, &type_dynamic);

    Recorder recorder;
    record_values(&recorder, module, decl, scope, scratch);
    record_other_reads(&recorder);
    return keep(&recorder, entries_as_object(&recorder), previous);
}

static void look_for_file_call(void *context, Operand operand)
{
    *(bool *)context |= site_calls_file_function(operand.site, operand.expr);
}

/* The arguments' files stay as they were, since the object was made from that. */
const Value *destroy_values_reread(ModuleInstance *module, const Decl *decl,
                                   const ModuleScope *scope, Arena *scratch, const Value *recorded)
{
    Site site = {.arena = scratch, .module = module};
    bool reads_files = false;
    const Block *connection =
        operands_of_steps(&site, decl->resource, true, look_for_file_call, &reads_files);
    operands_of_connection(&site, connection, look_for_file_call, &reads_files);
    if (!reads_files)
        return recorded;

    Recorder recorder;
    record_values(&recorder, module, decl, scope, scratch);
    const Value *values = recorded;
    for (size_t i = 0; i < recorder.from_other_file_count; i++) {
        const Entry *entry = g_hash_table_lookup(recorder.entries, &recorder.from_other_files[i]);
        values = value_with(scratch, values, entry->key, entry->value);
    }
    return keep(&recorder, values, recorded);
}
