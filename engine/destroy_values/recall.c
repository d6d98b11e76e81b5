/* At a destroy: has each recorded expression yield its recorded value, with the present's secrets
 * and credentials put in. */
#include "engine/destroy_values/internal.h"

static void recall_operand(void *context, Operand operand);

/* A secret that was made of others and of plain values is made again, of the old plain values. */
static const Value *compute_again(Recall *recall, Definition *definition)
{
    definition->site.scope.base.substitutes = recall->substitutes;
    if (recall->depth < MAX_DEFINITION_DEPTH &&
        g_hash_table_add(recall->followed, (void *)definition->expr)) {
        const Site *site = arena_copy(recall->arena, &definition->site, sizeof *site);
        Operand operand = {site, definition->expr, ROLE_PLAIN};
        ARENA_APPEND(recall->arena, recall->recomputed, recall->recomputed_count, operand);
        recall->depth++;
        recall_operand(recall, operand);
        recall->depth--;
    }
    return definition_value(definition);
}

/* The part of `operand` at `trail` as it is now; or NULL. `present` is NULL if its entry is gone.
 */
static const Value *present_part(Recall *recall, Operand operand, const Trail *trail,
                                 const Value *present, Role role)
{
    Definition definition;
    bool is_defined = definition_find(operand, trail, &definition);
    const Value *computed = NULL;
    if (is_defined && !role_is_credential(role) &&
        definition_is_computed(&definition, operand.expr))
        computed = compute_again(recall, &definition);
    if (computed)
        return computed;
    if (present && value_is_wholly_known(present))
        return present;
    /* A wrong password only fails to log in, where any other wrong value might do harm. */
    return is_defined && (!definition.is_guess || role == ROLE_SECRET)
               ? definition_value(&definition)
               : NULL;
}

static bool is_credential(Entry entry)
{
    return role_is_credential(attribute_role(ROLE_DEFAULTS, entry.key, entry.value));
}

/* The way to log in may have changed, say from a key to a password. So `defaults` gains the
 * credentials that only `present` has, and loses those that it lacks. */
static const Value *with_present_credentials(Arena *arena, const Value *defaults,
                                             const Value *present)
{
    if (!as_mapping(present))
        return defaults;
    Entry *entries = ARENA_ARRAY(arena, Entry, defaults->length + present->length);
    size_t count = 0;
    for (size_t i = 0; i < present->length; i++) {
        Entry entry = {present->keys[i], part_at(arena, present, part_key(arena, present, i))};
        if (is_credential(entry) && value_is_known(entry.value))
            entries[count++] = entry;
    }
    for (size_t i = 0; i < defaults->length; i++) {
        Entry entry = {defaults->keys[i], defaults->items[i]};
        if (!is_credential(entry) || value_get(present, entry.key))
            entries[count++] = entry;
    }
    return value_object(arena, entries, count);
}

/* `recorded` and `present` are the part of `operand` at `trail`, then and now. */
static const Value *with_secrets(Recall *recall, Operand operand, const Trail *trail,
                                 const Value *recorded, const Value *present, Role role)
{
    Arena *arena = recall->arena;
    if (passwords_is_cut(recorded)) {
        recall->needs_passwords = true;
        /* As a credential, it is taken as it stands and not computed again. */
        recorded = passwords_fill(&recall->passwords, recorded,
                                  present_part(recall, operand, trail, present, ROLE_LOGIN));
        if (!role_is_credential(role))
            return recorded;
    }
    if (role_is_credential(role) || !value_is_known(recorded)) {
        if (role == ROLE_LOGIN && !value_is_known(recorded))
            role = ROLE_SECRET; /* such as a key's path that is marked sensitive */
        const Value *part = present_part(recall, operand, trail, present, role);
        return part ? part : recorded;
    }
    if (!value_has_items(recorded) || (role == ROLE_PLAIN && value_is_wholly_known(recorded)))
        return recorded;

    bool is_mapping = type_is_mapping(recorded->type);
    const Value **items = ARENA_ARRAY(arena, const Value *, recorded->length);
    for (size_t i = 0; i < recorded->length; i++) {
        const Value *item = recorded->items[i];
        Trail below = {trail, part_key(arena, recorded, i)};
        items[i] = with_secrets(recall, operand, &below, item, part_at(arena, present, below.key),
                                is_mapping ? attribute_role(role, recorded->keys[i], item) : role);
    }
    const Value *filled = parts_replace(arena, recorded, items);
    return is_mapping && role == ROLE_DEFAULTS ? with_present_credentials(arena, filled, present)
                                               : filled;
}

static void substitute(Recall *recall, Operand operand, const Value *recorded)
{
    bool was_covered = recall->is_covered;
    recall->is_covered = true;
    Reference input;
    if (operand_is_input(operand, &input))
        operand_each_key(operand, recall_operand, recall);
    else
        operand_each_child(operand, recall_operand, recall);
    const Value *present = site_evaluate(operand.site, operand.expr);
    const Value *value = with_secrets(recall, operand, NULL, recorded, present, operand.role);
    recall->is_covered = was_covered;

    /* What has been declared sensitive since it was recorded is not shown. */
    if (present)
        value = value_mark_like(recall->arena, value, present);
    g_hash_table_insert(recall->substitutes, (void *)operand.expr, (void *)value);
}

/* Only a plain value is missed: any other would have come from the present anyway. */
static void note_unrecorded(Recall *recall, Operand operand)
{
    Reference input;
    if (recall->is_covered || role_is_credential(operand.role) ||
        !reference_of(operand.expr, operand.site->bindings, &input) ||
        !operand_is_input(operand, &input))
        return;
    const Value *present = site_evaluate(operand.site, operand.expr);
    if (!present || !value_is_sensitive(present))
        ARENA_APPEND(recall->arena, recall->unrecorded, recall->unrecorded_count, operand);
}

static void note_secret_read(Recall *recall, Operand operand)
{
    const Function *function = site_file_function(operand.site, operand.expr);
    if (!function)
        return;
    const Value *path = operand.expr->call.count && operand_is_recordable(operand)
                            ? site_evaluate(operand.site, operand.expr->call.arguments[0])
                            : NULL;
    if (role_is_credential(operand.role) || (path && value_is_sensitive(path)))
        ARENA_APPEND(recall->arena, recall->secret_reads, recall->secret_read_count, operand.expr);
}

static void recall_operand(void *context, Operand operand)
{
    Recall *recall = context;
    const Value *recorded = recall->recorded && operand_is_recordable(operand)
                                ? value_get(recall->recorded, operand_name(operand))
                                : NULL;
    if (recorded) {
        substitute(recall, operand, recorded);
        return;
    }
    note_unrecorded(recall, operand);
    operand_each_child(operand, recall_operand, recall);
    note_secret_read(recall, operand);
}

static Recall *recall_with(const Site *site, const Resource *resource, const Value *recorded,
                           Passwords passwords)
{
    Arena *arena = site->arena;
    Recall *recall = ARENA_NEW(arena, Recall);
    *recall = (Recall){
        .arena = arena,
        .site = *site,
        .resource = resource,
        .recorded = recorded,
        .substitutes = table_new(arena, NULL, NULL),
        .passwords = passwords,
        .followed = table_new(arena, NULL, NULL),
    };
    recall->site.scope.base.substitutes = recall->substitutes;
    recall->site.may_cache = false;
    recall->connection = operands_of_steps(&recall->site, resource, true, recall_operand, recall);

    /* A removed block's connection is written for the old object, so it stands as it is. */
    if (site->block && recorded)
        recall->old_connection = as_mapping(value_get(recorded, STR(CONNECTION_ENTRY)));
    recall->is_covered = recall->old_connection;
    operands_of_connection(&recall->site, recall->connection, recall_operand, recall);
    return recall;
}

/* Which passwords are the instance's may itself depend on its old values. */
const Recall *recall_values(const Site *site, const Resource *resource, const Value *recorded)
{
    Recall *recall = recall_with(site, resource, recorded, (Passwords){.arena = site->arena});
    return recall->needs_passwords
               ? recall_with(site, resource, recorded, passwords_of(&recall->site, resource))
               : recall;
}

const Recall *recall_object(RecordedScope *present, const Object *object, Arena *arena,
                            StepOwner *owner)
{
    ModuleInstance *module = recorded_scope_owner(present, &object->address, arena, owner);
    if (!owner->in_prov)
        return NULL;

    Site site = {.arena = arena, .module = module, .scope = owner->scope, .block = owner->decl};
    site.scope.self = object->value;
    const Recall *recall =
        recall_values(&site, owner->resource, as_mapping(object->destroy_values));
    owner->scope.base.substitutes = recall->substitutes;
    owner->old_connection = recall->old_connection;
    owner->old_sources = old_files_restore(recall);
    return recall;
}

void destroy_values_recall(RecordedScope *present, const Object *object, Arena *arena,
                           StepOwner *owner)
{
    recall_object(present, object, arena, owner);
}
