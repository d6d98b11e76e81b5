#include "engine/plan/destroy_targets.h"

/* The instances of a block that lie within one module instance. Dependencies are between blocks,
 * but one that stays inside a module does not reach into the module's other instances. */
typedef struct {
    Str block;
    Address within;
} Reach;

struct Fallout {
    Arena *arena;
    GHashTable *dependents; /* by block: a list of the blocks that need it */
    GHashTable *found;      /* of reach_key */
    Reach *queue;
    size_t queued;
};

static Str reach_key(Arena *arena, const Reach *reach)
{
    return str_printf(arena, "%.*s %s", STR_ARG(reach->block),
                      address_module(arena, &reach->within).ptr);
}

static void add_dependent(Fallout *fallout, Str block, const Str *needs, size_t count)
{
    Str *kept = arena_copy(fallout->arena, &block, sizeof block);
    for (size_t i = 0; i < count; i++) {
        GSList *link = ARENA_NEW(fallout->arena, GSList);
        *link = (GSList){kept, g_hash_table_lookup(fallout->dependents, &needs[i])};
        g_hash_table_insert(fallout->dependents, (Str *)&needs[i], link);
    }
}

/* Takes in `block`, within as much of the module instance `from` as it lies in too. */
static void spread(Fallout *fallout, Str block, Address from)
{
    Arena *arena = fallout->arena;
    Reach reach = {block, {from.modules, from.depth}};
    while (
        reach.within.depth &&
        !str_starts_with(block, str_printf(arena, "%s.", address_block(arena, &reach.within).ptr)))
        reach.within.depth--;

    Str key = reach_key(arena, &reach);
    if (g_hash_table_add(fallout->found, arena_copy(arena, &key, sizeof key)))
        ARENA_APPEND(arena, fallout->queue, fallout->queued, reach);
}

/* The instances of one block mostly have the same needs, which are then added only once.
 * Returns the blocks that have records. */
static GHashTable *add_records(Fallout *fallout, const Selection *selection,
                               const Snapshot *records)
{
    Arena *arena = fallout->arena;
    GHashTable *latest = str_table_new(arena);
    for (size_t i = 0; i < records->object_count; i++) {
        const Object *object = records->objects[i];
        Reach reach = {address_block(arena, &object->address), object->address};
        const Object *peer = g_hash_table_lookup(latest, &reach.block);

        if (!peer || !object_same_needs(peer, object)) {
            add_dependent(fallout, reach.block, object->needs, object->need_count);
            g_hash_table_insert(latest, arena_copy(arena, &reach.block, sizeof(Str)),
                                (Object *)object);
        }
        if (selection_names(selection, &object->address))
            ARENA_APPEND(arena, fallout->queue, fallout->queued, reach);
    }
    return latest;
}

const Fallout *fallout_of(const Run *run, const Selection *selection, const Ancestry *ancestry,
                          const Snapshot *records)
{
    Fallout *fallout = ARENA_NEW(run->arena, Fallout);
    *fallout = (Fallout){run->arena, str_table_new(run->arena), str_table_new(run->arena)};
    GHashTable *recorded = add_records(fallout, selection, records);
    /* A record has only its direct needs, so a block with no instance must not break the chain. */
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        if (decl_is_resource(decl) && !g_hash_table_contains(recorded, &decl->address))
            add_dependent(fallout, decl->address, ancestry[i].needs, ancestry[i].need_count);
    }

    for (size_t i = 0; i < fallout->queued; i++) {
        Reach reach = fallout->queue[i];
        for (const GSList *link = g_hash_table_lookup(fallout->dependents, &reach.block); link;
             link = link->next)
            spread(fallout, *(const Str *)link->data, reach.within);
    }
    return fallout;
}

bool fallout_contains(const Fallout *fallout, Arena *scratch, const Address *address)
{
    Str block = address_block(scratch, address);
    for (uint32_t depth = 0; depth <= address->depth; depth++) {
        Str key = reach_key(scratch, &(Reach){block, {address->modules, depth}});
        if (g_hash_table_contains(fallout->found, &key))
            return true;
    }
    return false;
}
