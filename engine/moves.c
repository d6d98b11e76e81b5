#include "engine/moves.h"

#include "engine/catalog.h"
#include "engine/module_tree.h"
#include "providers/provider.h"
#include "state/move.h"

#include <stdlib.h>

typedef struct {
    const Moved *moved;
    const Module *module;
    Move move;
    size_t used_by; /* the last object that it moved, plus one */
} Statement;

/* Moved blocks by the last name in `from`, so that each object is tested against only a few. */
typedef GHashTable Statements;

static void release_list(void *list)
{
    g_ptr_array_unref(list);
}

static Move move_of(const Moved *moved, const Module *module)
{
    return (Move){.from = moved->from, .to = moved->to, .base = module->depth};
}

static Statements *index_statements(const Run *run)
{
    Statements *statements = str_table_new(run->arena);
    for (size_t i = 0; i < run->config->module_count; i++) {
        const Module *module = run->config->modules[i];
        for (size_t j = 0; j < module->moved_count; j++) {
            const Address *from = &module->moved[j].from;
            const Str *name = from->type.len ? &from->name : &from->modules[from->depth - 1].name;
            GPtrArray *list = g_hash_table_lookup(statements, name);
            if (!list) {
                list = g_ptr_array_new();
                arena_defer(run->arena, release_list, list);
                g_hash_table_insert(statements, (Str *)name, list);
            }
            Statement statement = {.moved = &module->moved[j],
                                   .module = module,
                                   .move = move_of(&module->moved[j], module)};
            g_ptr_array_add(list, arena_copy(run->arena, &statement, sizeof statement));
        }
    }
    return statements;
}

static bool is_source(const Statement *statement, const Address *address)
{
    if (!move_applies(&statement->move, address))
        return false;
    for (const Module *module = statement->module; module->parent; module = module->parent) {
        if (!str_equal(module->call->name, address->modules[module->depth - 1].name))
            return false;
    }
    return true;
}

/* The statement that moves `address`, innermost first. One that has already moved the object with
 * the number `user` is passed over. */
static Statement *find_statement(Statements *statements, const Address *address, size_t user)
{
    for (uint32_t i = address->depth + 1; i-- > 0;) {
        const Str *name = i == address->depth ? &address->name : &address->modules[i].name;
        const GPtrArray *list = g_hash_table_lookup(statements, name);
        for (guint j = 0; list && j < list->len; j++) {
            Statement *statement = list->pdata[j];
            if (statement->used_by != user + 1 && is_source(statement, address))
                return statement;
        }
    }
    return NULL;
}

/* `descriptor` is that of `to`, or NULL. */
static void report_wrong_type(const Run *run, Str from, Str to, const ResourceType *descriptor,
                              Span why)
{
    Diag *diag =
        diag_error(run->diags, why, "A %.*s cannot become a %.*s", STR_ARG(from), STR_ARG(to));
    if (!descriptor || !descriptor->moves_from) {
        diag_detail(diag, "No object of another type can be moved to that one.");
        return;
    }
    g_autofree char *list = g_strjoinv(", ", (char **)descriptor->moves_from);
    diag_detail(diag, "That type takes over objects only of these: %s.", list);
}

/* Has the installed provider of `to` make `moved` one of that type. After an error it has no
 * value. */
static void move_by_provider(const Run *run, const Object *object, const Resource *to, Span why,
                             Object *moved)
{
    const ResourceType *built_in = catalog_find(run->config->catalog, object->address.type, false);
    ProviderRecord record = object->provider ? *object->provider : (ProviderRecord){0};
    ProviderCall call = {
        .operation = PROVIDER_MOVE,
        .type = to->descriptor,
        .prior = object->value,
        .prior_type = object->address.type,
        .record = &record,
        .arena = run->arena,
        .diags = run->diags,
        .config.span = why,
    };
    if (object->provider) {
        provider_address_parse(record.config, &(Str){0}, &call.prior_source, &(Str){0});
    } else if (built_in) {
        call.prior_source = str_of(built_in->source);
        record.schema_version = built_in->schema_version;
    }
    record.config = to->provider->address;
    provider_perform(&call, -1);
    moved->value = call.result ? value_mark_like(run->arena, call.result, object->value) : NULL;
    moved->provider = call.result_record;
}

/* The value of `object` as one of `type`. NULL after an error, which is reported at `why`. */
static const Value *retyped(const Run *run, const Object *object, Str type, Span why)
{
    if (object->external || str_equal(object->address.type, type))
        return object->value;
    const Catalog *catalog = run->config->catalog;
    const ResourceType *from =
        object->provider ? NULL
                         : catalog_find(catalog, object->address.type, object->address.is_data);
    const ResourceType *to = catalog_find(catalog, type, object->address.is_data);
    if (resource_types_are_same(from, to))
        return object->value;
    if (!from || !to || !to->moves_from || !g_strv_contains(to->moves_from, from->schema.name)) {
        report_wrong_type(run, object->address.type, type, to, why);
        return NULL;
    }
    ProviderCall call = {
        .operation = PROVIDER_MOVE,
        .type = to,
        .prior = object->value,
        .arena = run->arena,
        .diags = run->diags,
        .config.span = why,
    };
    provider_perform(&call, -1);
    return call.result;
}

/* Adding count keeps the object as number 0, and dropping count keeps number 0. */
static InstanceKey implied_key(const Config *config, const Address *address)
{
    const Decl *decl = decl_at(config, address);
    InstanceKey key = address->key;
    if (decl && decl->count && key.kind == KEY_NONE)
        return (InstanceKey){KEY_INDEX};
    if (decl && !decl->count && !decl->for_each && key.kind == KEY_INDEX && key.index == 0)
        return (InstanceKey){KEY_NONE};
    return key;
}

typedef struct {
    const Object *object; /* as it would be after the move */
    Str text;
    Span why; /* NO_SPAN for an implied move */
} Arrival;

/* Follows the chain of statements. The object is NULL if it stays where it is. */
static Arrival follow(const Run *run, Statements *statements, const Object *object, size_t number)
{
    Object moved = *object;
    Span why = NO_SPAN;
    for (Statement *statement; (statement = find_statement(statements, &moved.address, number));) {
        statement->used_by = number + 1;
        why = statement->moved->span;
        moved.address = move_destination(run->arena, &statement->move, &moved.address);
        if (address_compare(&moved.address, &object->address) == 0) {
            diag_detail(diag_error(run->diags, why, "The moved blocks form a cycle"),
                        "They lead %s back to itself.",
                        address_text(run->arena, &object->address).ptr);
            return (Arrival){0};
        }
    }
    moved.address.key = implied_key(run->config, &moved.address);
    if (address_compare(&moved.address, &object->address) == 0)
        return (Arrival){0};

    bool changes_type = !object->external && !str_equal(object->address.type, moved.address.type);
    const Decl *decl = changes_type ? decl_at(run->config, &moved.address) : NULL;
    if (decl && decl->kind == DECL_RESOURCE && decl->resource->provider)
        move_by_provider(run, object, decl->resource, why, &moved);
    else
        moved.value = retyped(run, object, moved.address.type, why);
    if (!moved.value)
        return (Arrival){0};
    return (Arrival){arena_copy(run->arena, &moved, sizeof moved),
                     address_text(run->arena, &moved.address), why};
}

static void accept_move(const Run *run, Priors *priors, Prior *prior, const Arrival *move)
{
    bool is_current = prior->object->deposed.len == 0;
    if (is_current && g_hash_table_contains(priors->current, &move->text)) {
        if (move->why.source)
            diag_detail(
                diag_warning(run->diags, move->why, "%.*s was not moved", STR_ARG(prior->text)),
                "The state already has an object at %.*s.", STR_ARG(move->text));
        return;
    }
    if (is_current)
        g_hash_table_remove(priors->current, &prior->text);
    *prior =
        (Prior){.object = move->object, .text = move->text, .moved_from = &prior->object->address};
    if (is_current)
        g_hash_table_insert(priors->current, &prior->text, prior);
}

static void index_current(Priors *priors)
{
    g_hash_table_remove_all(priors->current);
    for (size_t i = 0; i < priors->count; i++) {
        if (priors->items[i].object->deposed.len == 0)
            g_hash_table_insert(priors->current, &priors->items[i].text, &priors->items[i]);
    }
}

static int compare_priors(const void *left, const void *right)
{
    const Object *a = ((const Prior *)left)->object;
    const Object *b = ((const Prior *)right)->object;
    int order = address_compare(&a->address, &b->address);
    return order ? order : str_compare(a->deposed, b->deposed);
}

bool moves_resolve(const Run *run, Priors *priors)
{
    size_t errors = run->diags->error_count;
    const Object **objects = state_objects(run->state, run->arena, &priors->count);
    priors->items = ARENA_ARRAY(run->arena, Prior, priors->count);
    priors->current = str_table_new(run->arena);
    for (size_t i = 0; i < priors->count; i++) {
        objects[i] = engine_mark_recorded(run->arena, run->config, objects[i]);
        priors->items[i] = (Prior){objects[i], address_text(run->arena, &objects[i]->address)};
    }
    index_current(priors);

    Statements *statements = index_statements(run);
    bool any_moved = false;
    for (size_t i = 0; i < priors->count; i++) {
        Arrival move = follow(run, statements, objects[i], i);
        if (move.object)
            accept_move(run, priors, &priors->items[i], &move);
        any_moved = any_moved || move.object;
    }
    if (any_moved) {
        qsort(priors->items, priors->count, sizeof(Prior), compare_priors);
        index_current(priors);
    }
    for (size_t i = 0; i < priors->count; i++)
        objects[i] = priors->items[i].object;
    priors->snapshot = (Snapshot){.objects = objects, .object_count = priors->count};
    return run->diags->error_count == errors;
}

static void check_removed(const Run *run, const Module *module, const Removed *removed)
{
    const Address *from = &removed->from;
    const Decl *decl = NULL;
    for (uint32_t i = 0; module && i < from->depth; i++) {
        decl = module_find(module, DECL_CALL, STR(""), from->modules[i].name);
        module = decl ? decl->called : NULL;
    }
    if (module && from->type.len)
        decl = module_find(module, DECL_RESOURCE, from->type, from->name);
    if (!decl)
        return;
    Diag *diag = diag_error(run->diags, removed->span, "%.*s is removed, but still declared",
                            STR_ARG(decl->address));
    diag_related(diag, decl->span, "its block is here");
    diag_hint(diag, "Delete that block, or this one.");
}

/* Moved blocks with the same `from` must have the same `to`, and the reverse. `seen` holds the
 * first block for each address. */
static void check_unambiguous(const Run *run, GHashTable *seen, const Moved *moved, bool is_source)
{
    Str end = address_text(run->arena, is_source ? &moved->from : &moved->to);
    Str key =
        str_printf(run->arena, "%d %d %s", is_source,
                   move_is_of_whole_block(&(Move){.from = moved->from, .to = moved->to}), end.ptr);
    const Moved *first = g_hash_table_lookup(seen, &key);
    if (!first) {
        g_hash_table_insert(seen, arena_copy(run->arena, &key, sizeof key), (Moved *)moved);
    } else if (address_compare(&first->from, &moved->from) != 0 ||
               address_compare(&first->to, &moved->to) != 0) {
        Diag *diag = diag_error(run->diags, moved->span, "Ambiguous moved blocks");
        diag_detail(diag,
                    is_source ? "%s cannot move to two places." : "Only one thing can move to %s.",
                    end.ptr);
        diag_related(diag, first->span, "the other block is here");
        diag_hint(diag, "Write a series of renames as a chain: from a to b, and from b to c.");
    }
}

void moves_check_blocks(const Run *run, const Plan *plan)
{
    for (size_t i = 0; i < run->config->module_count; i++) {
        const Module *module = run->config->modules[i];
        for (size_t j = 0; j < module->removed_count; j++)
            check_removed(run, module, &module->removed[j]);
        GHashTable *seen = str_table_new(run->arena);
        for (size_t j = 0; j < module->moved_count; j++) {
            check_unambiguous(run, seen, &module->moved[j], true);
            check_unambiguous(run, seen, &module->moved[j], false);
        }
    }

    Statements *statements = index_statements(run);
    for (size_t i = 0; g_hash_table_size(statements) && i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        const Statement *statement =
            change->after ? find_statement(statements, &change->address, i) : NULL;
        if (!statement)
            continue;
        Diag *diag = diag_error(run->diags, statement->moved->span,
                                "The source of a move is still declared");
        diag_detail(diag, "The configuration still asks for %.*s.", STR_ARG(change->text));
        diag_hint(diag, "Rename or remove its block, or remove this moved block.");
    }
}
