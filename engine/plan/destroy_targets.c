#include "engine/plan/destroy_targets.h"

/* The instances of a block that lie within one module instance. Dependencies are between blocks,
 * but one that stays inside a module does not reach into the module's other instances. */
typedef struct {
    Str block;
    Address within;
} Reach;

struct DestroyTargets {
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

static void add_dependent(DestroyTargets *destroy_targets, Str block, const Str *needs,
                          size_t count)
{
    Str *kept = arena_copy(destroy_targets->arena, &block, sizeof block);
    for (size_t i = 0; i < count; i++) {
        GSList *link = ARENA_NEW(destroy_targets->arena, GSList);
        *link = (GSList){kept, g_hash_table_lookup(destroy_targets->dependents, &needs[i])};
        g_hash_table_insert(destroy_targets->dependents, (Str *)&needs[i], link);
    }
}

/* Takes in `block`, within as much of the module instance `from` as it lies in too. */
static void spread(DestroyTargets *destroy_targets, Str block, Address from)
{
    Arena *arena = destroy_targets->arena;
    Reach reach = {block, {from.modules, from.depth}};
    while (
        reach.within.depth &&
        !str_starts_with(block, str_printf(arena, "%s.", address_block(arena, &reach.within).ptr)))
        reach.within.depth--;

    Str key = reach_key(arena, &reach);
    if (g_hash_table_add(destroy_targets->found, arena_copy(arena, &key, sizeof key)))
        ARENA_APPEND(arena, destroy_targets->queue, destroy_targets->queued, reach);
}

/* The instances of one block mostly have the same needs, which are then added only once.
 * Returns the blocks that have records. */
static GHashTable *add_records(DestroyTargets *destroy_targets, const Targeting *targeting,
                               const Snapshot *records)
{
    Arena *arena = destroy_targets->arena;
    GHashTable *latest = str_table_new(arena);
    for (size_t i = 0; i < records->object_count; i++) {
        const Object *object = records->objects[i];
        Reach reach = {address_block(arena, &object->address), object->address};
        const Object *peer = g_hash_table_lookup(latest, &reach.block);

        if (!peer || !object_same_needs(peer, object)) {
            add_dependent(destroy_targets, reach.block, object->needs, object->need_count);
            g_hash_table_insert(latest, arena_copy(arena, &reach.block, sizeof(Str)),
                                (Object *)object);
        }
        if (targeting_names(targeting, &object->address))
            ARENA_APPEND(arena, destroy_targets->queue, destroy_targets->queued, reach);
    }
    return latest;
}

const DestroyTargets *destroy_targets_of(const Run *run, const Targeting *targeting,
                                         const Dependencies *dependencies, const Snapshot *records)
{
    DestroyTargets *destroy_targets = ARENA_NEW(run->arena, DestroyTargets);
    *destroy_targets =
        (DestroyTargets){run->arena, str_table_new(run->arena), str_table_new(run->arena)};
    GHashTable *recorded = add_records(destroy_targets, targeting, records);
    /* A record has only its direct needs, so a block with no instance must not break the chain. */
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        if (decl_is_resource(decl) && !g_hash_table_contains(recorded, &decl->address))
            add_dependent(destroy_targets, decl->address, dependencies[i].needs,
                          dependencies[i].need_count);
    }

    for (size_t i = 0; i < destroy_targets->queued; i++) {
        Reach reach = destroy_targets->queue[i];
        for (const GSList *link = g_hash_table_lookup(destroy_targets->dependents, &reach.block);
             link; link = link->next)
            spread(destroy_targets, *(const Str *)link->data, reach.within);
    }
    return destroy_targets;
}

bool destroy_targets_contain(const DestroyTargets *destroy_targets, Arena *scratch,
                             const Address *address)
{
    Str block = address_block(scratch, address);
    for (uint32_t depth = 0; depth <= address->depth; depth++) {
        Str key = reach_key(scratch, &(Reach){block, {address->modules, depth}});
        if (g_hash_table_contains(destroy_targets->found, &key))
            return true;
    }
    return false;
}
