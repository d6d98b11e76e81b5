#include "engine/plan/reach.h"

/* The instances of a block that lie within one module instance. */
typedef struct {
    Str block;
    Address within;
} Part;

struct Reach {
    Arena *arena;
    ReachDirection direction;
    GHashTable *links;    /* by block: a list of the blocks that it leads to */
    GHashTable *found;    /* of part_key */
    GHashTable *followed; /* likewise: those whose links have been taken */
};

static Str part_key(Arena *arena, const Part *part)
{
    return str_printf(arena, "%.*s %s", STR_ARG(part->block),
                      address_module(arena, &part->within).ptr);
}

/* Returns whether it is new. */
static bool add_part(Reach *reach, GHashTable *set, const Part *part)
{
    Str key = part_key(reach->arena, part);
    return g_hash_table_add(set, arena_copy(reach->arena, &key, sizeof key));
}

static void add_links(Reach *reach, Str block, const Str *needs, size_t count)
{
    Str *kept = arena_copy(reach->arena, &block, sizeof block);
    for (size_t i = 0; i < count; i++) {
        Str *need = (Str *)&needs[i];
        Str *from = reach->direction == REACH_NEEDS ? kept : need;
        GSList *link = ARENA_NEW(reach->arena, GSList);
        *link = (GSList){from == kept ? need : kept, g_hash_table_lookup(reach->links, from)};
        g_hash_table_insert(reach->links, from, link);
    }
}

/* The instances of one block mostly have the same needs, which are then added only once.
 * Returns the blocks that have records. */
static GHashTable *add_records(Reach *reach, const Snapshot *records)
{
    Arena *arena = reach->arena;
    GHashTable *latest = str_table_new(arena);
    for (size_t i = 0; records && i < records->object_count; i++) {
        const Object *object = records->objects[i];
        Str block = address_block(arena, &object->address);
        const Object *peer = g_hash_table_lookup(latest, &block);
        if (!peer || !object_same_needs(peer, object)) {
            add_links(reach, block, object->needs, object->need_count);
            g_hash_table_insert(latest, arena_copy(arena, &block, sizeof block), (Object *)object);
        }
    }
    return latest;
}

Reach *reach_new(const Run *run, ReachDirection direction, const Dependencies *dependencies,
                 const Snapshot *records)
{
    Reach *reach = ARENA_NEW(run->arena, Reach);
    *reach = (Reach){
        .arena = run->arena,
        .direction = direction,
        .links = str_table_new(run->arena),
        .found = str_table_new(run->arena),
        .followed = str_table_new(run->arena),
    };
    GHashTable *recorded = add_records(reach, records);
    /* A record has only its direct needs, so a block with no instance must not break the chain. */
    for (size_t i = 0; i < run->config->decl_count; i++) {
        const Decl *decl = run->config->decls[i];
        if (decl_is_resource(decl) && !g_hash_table_contains(recorded, &decl->address))
            add_links(reach, decl->address, dependencies[i].needs, dependencies[i].need_count);
    }
    return reach;
}

/* `block`, within as much of the module instance `from` as it lies in too. */
static Part part_near(Arena *arena, Str block, const Address *from)
{
    Part part = {.block = block, .within = {.modules = from->modules, .depth = from->depth}};
    while (
        part.within.depth &&
        !str_starts_with(block, str_printf(arena, "%s.", address_block(arena, &part.within).ptr)))
        part.within.depth--;
    return part;
}

void reach_from(Reach *reach, Str block, const Address *within)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Part));
    Part first = {.block = block, .within = *within};
    g_array_append_val(pending, first);
    for (guint i = 0; i < pending->len; i++) {
        Part from = g_array_index(pending, Part, i);
        if (!add_part(reach, reach->followed, &from))
            continue;
        for (const GSList *link = g_hash_table_lookup(reach->links, &from.block); link;
             link = link->next) {
            Part next = part_near(reach->arena, *(const Str *)link->data, &from.within);
            if (add_part(reach, reach->found, &next))
                g_array_append_val(pending, next);
        }
    }
}

void reach_from_object(Reach *reach, const Object *object)
{
    reach_from(reach, address_block(reach->arena, &object->address), &object->address);
}

static bool has_part(const Reach *reach, Arena *scratch, Part part)
{
    Str key = part_key(scratch, &part);
    return g_hash_table_contains(reach->found, &key);
}

bool reach_contains(const Reach *reach, Arena *scratch, const Address *address)
{
    Part part = {.block = address_block(scratch, address), .within.modules = address->modules};
    for (; part.within.depth <= address->depth; part.within.depth++) {
        if (has_part(reach, scratch, part))
            return true;
    }
    return false;
}

bool reach_contains_block(const Reach *reach, Arena *scratch, Str block)
{
    return has_part(reach, scratch, (Part){.block = block});
}
