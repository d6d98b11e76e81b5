/* At each apply of an instance: the values that its destroy steps would use, less the secrets. */
#include "engine/destroy_values/internal.h"

enum {
    /* A collection with more parts than this is taken to describe many instances. Each then records
     * only what it takes of it, such as element(var.hosts, count.index), or N instances would store
     * N copies. */
    MAX_SMALL_PARTS = 32,
    /* A password this long is looked for within other strings. A shorter one may be a mere word,
     * so it counts only in a string that was made from it. */
    MIN_DISTINCT_BYTES = 8,
};

typedef struct {
    Operand operand;
    const Value *value;
} Evaluated;

typedef struct {
    Arena *arena;
    Str *passwords; /* the instance's own, which need not be marked as sensitive */
    size_t password_count;
    GHashTable *entries;  /* by name */
    GHashTable *followed; /* the expressions of the definitions that have been recorded */
    unsigned depth;       /* of those that are being recorded */
    Evaluated *large;     /* to be recorded, unless an expression around them is */
    size_t large_count;
} Recorder;

static void record_whole(void *context, Operand operand);

static bool is_text(const Value *value)
{
    return value && value_is_present(value) && value->type->kind == TYPE_STRING && value->length;
}

static bool is_unset(const Value *value)
{
    return value_is_null(value) ||
           (value_is_known(value) && value->type->kind == TYPE_STRING && !value->length);
}

static void note_passwords(void *context, Operand argument)
{
    Recorder *recorder = context;
    const Value *value = argument.role == ROLE_SECRET || argument.role == ROLE_DEFAULTS
                             ? site_evaluate(argument.site, argument.expr)
                             : NULL;
    if (argument.role == ROLE_SECRET && is_text(value))
        ARENA_APPEND(recorder->arena, recorder->passwords, recorder->password_count,
                     value_text(value));
    if (!value || !value_has_items(value) || !type_is_mapping(value->type))
        return;
    for (size_t i = 0; i < value->length; i++) {
        const Value *item = value->items[i];
        if (is_text(item) && attribute_role(argument.role, value->keys[i], item) == ROLE_SECRET)
            ARENA_APPEND(recorder->arena, recorder->passwords, recorder->password_count,
                         value_text(item));
    }
}

static bool holds_credential(const Recorder *recorder, Str text)
{
    for (size_t i = 0; i < recorder->password_count; i++) {
        Str password = recorder->passwords[i];
        if (password.len >= MIN_DISTINCT_BYTES ? str_find(text, password) != STR_NOT_FOUND
                                               : str_equal(text, password))
            return true;
    }
    return str_find(text, STR("PRIVATE KEY-----")) != STR_NOT_FOUND ||
           str_find(text, STR("PuTTY-User-Key-File-")) != STR_NOT_FOUND;
}

/* Whether nothing of `value` may be recorded. That a credential is not set is no secret. */
static bool is_secret(const Recorder *recorder, const Value *value, Role role)
{
    if (role_is_credential(role) && is_unset(value))
        return false;
    if (role == ROLE_SECRET || value_is_sensitive(value) || !value_is_known(value))
        return true;
    return is_text(value) && holds_credential(recorder, value_text(value));
}

typedef struct {
    const Recorder *recorder;
    unsigned depth;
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
    else if (is_text(value) && holds_credential(search->recorder, value_text(value)))
        search->found = true;
    else
        search_definition(search, operand, NULL, value);
}

static bool mentions_password(const Recorder *recorder, const Value *value)
{
    for (size_t i = 0; is_text(value) && i < recorder->password_count; i++) {
        if (str_find(value_text(value), recorder->passwords[i]) != STR_NOT_FOUND)
            return true;
    }
    return false;
}

static void search_definition(PasswordSearch *search, Operand operand, const Trail *trail,
                              const Value *value)
{
    if (search->depth == MAX_DEFINITION_DEPTH || !mentions_password(search->recorder, value))
        return;
    Definition *definition = ARENA_NEW(search->recorder->arena, Definition);
    if (!definition_find(operand, trail, definition) ||
        !definition_is_computed(definition, operand.expr))
        return;
    search->depth++;
    search_operand(search, (Operand){&definition->site, definition->expr, ROLE_PLAIN});
    search->depth--;
}

/* As local.url is, if it is "db://app:${var.password}@host". */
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
    if (is_secret(recorder, value, role) ||
        is_made_from_password(recorder, operand, trail, value)) {
        if (!role_is_credential(role))
            record_definition(recorder, operand, trail);
        return placeholder;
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
        if (value->type->kind == TYPE_SET && !value_is_wholly_known(items[i]))
            return placeholder;
    }
    return parts_replace(arena, value, items);
}

static void add_entry(Recorder *recorder, Evaluated evaluated)
{
    Operand operand = evaluated.operand;
    Entry *entry = ARENA_NEW(recorder->arena, Entry);
    entry->key = operand_name(operand);
    /* With password = "pw-${var.app}", var.app is still plain in a command. */
    if (operand.role == ROLE_SECRET && g_hash_table_contains(recorder->entries, &entry->key))
        return;
    entry->value = without_secrets(recorder, operand, NULL, evaluated.value, operand.role);
    g_hash_table_insert(recorder->entries, &entry->key, entry);
}

static void add_or_defer(Recorder *recorder, Operand operand, const Value *value)
{
    Evaluated evaluated = {operand, value};
    /* The present is asked for a key's path as a whole, not for the map that it was in. */
    uint32_t limit = operand.role == ROLE_LOGIN ? 0 : MAX_SMALL_PARTS;
    if (value_has_items(value) && value->parts > limit && !is_secret(recorder, value, operand.role))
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

    size_t first = recorder->large_count;
    operand_each_child(operand, record_operand, recorder);
    if (is_recordable && recorder->large_count > first)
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
            is_secret(recorder, value, ROLE_PLAIN))
            value = value_unknown(arena, &type_dynamic);
        arguments[i] = (Entry){str_of(names[i]), value};
    }
    if (is_unset(arguments[0].value))
        return; /* The steps name their own hosts. */

    Entry *entry = ARENA_NEW(arena, Entry);
    *entry = (Entry){STR(CONNECTION_ENTRY), value_object(arena, arguments, G_N_ELEMENTS(names))};
    g_hash_table_insert(recorder->entries, &entry->key, entry);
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

const Value *destroy_values_record(ModuleInstance *module, const Decl *decl,
                                   const ModuleScope *scope, Arena *scratch, const Value *previous)
{
    if (decl->resource->external || !resource_has_destroy_steps(decl->resource))
        return NULL;
    if (!decl->in_prov)
        return value_null(module->tree->run->arena, &type_dynamic);

    Recorder recorder = {
        .arena = scratch,
        .entries = str_table_new(scratch),
        .followed = table_new(scratch, NULL, NULL),
    };
    Site site = {
        .arena = scratch, .module = module, .scope = *scope, .block = decl, .may_cache = true};
    operands_of_steps(&site, decl->resource, false, note_passwords, &recorder);
    operands_of_connection(&site, decl->resource->connection, note_passwords, &recorder);
    const Block *connection =
        operands_of_steps(&site, decl->resource, true, record_whole, &recorder);
    operands_of_connection(&site, connection, record_whole, &recorder);
    if (connection)
        record_destination(&recorder, &site, connection);

    const Value *values = entries_as_object(&recorder);
    if (previous && value_identical(values, previous))
        return previous;
    return value_keep(module->tree->run->arena, scratch, values);
}
