#include "state/move.h"

static bool has_key(const Address *address)
{
    return address_last_key(address).kind != KEY_NONE;
}

bool move_is_of_whole_block(const Move *move)
{
    return !has_key(&move->from) && !has_key(&move->to);
}

/* Whether `address` is the instance that `end` names, or with `any_key` any of its block. */
static bool is_within(const Address *end, uint32_t base, bool any_key, const Address *address)
{
    bool is_module = end->type.len == 0;
    if (is_module ? address->depth < base + end->depth : address->depth != base + end->depth)
        return false;
    for (uint32_t i = 0; i < end->depth; i++) {
        const ModuleStep *step = &address->modules[base + i];
        bool key_is_free = any_key && is_module && i + 1 == end->depth;
        if (!str_equal(end->modules[i].name, step->name) ||
            (!key_is_free && key_compare(end->modules[i].key, step->key) != 0))
            return false;
    }
    return is_module || (end->is_data == address->is_data && str_equal(end->type, address->type) &&
                         str_equal(end->name, address->name) &&
                         (any_key || key_compare(end->key, address->key) == 0));
}

bool move_applies(const Move *move, const Address *address)
{
    return is_within(&move->from, move->base, move_is_of_whole_block(move), address);
}

Address move_destination(Arena *arena, const Move *move, const Address *address)
{
    const Address *to = &move->to;
    uint32_t old_end = move->base + move->from.depth, new_end = move->base + to->depth;
    uint32_t depth = new_end + (address->depth - old_end);

    ModuleStep *modules = ARENA_ARRAY(arena, ModuleStep, depth);
    for (uint32_t i = 0; i < depth; i++)
        modules[i] = i < move->base ? address->modules[i]
                     : i < new_end  ? to->modules[i - move->base]
                                    : address->modules[i - new_end + old_end];
    Address result = to->type.len ? *to : *address;
    result.modules = modules;
    result.depth = depth;
    if (move_is_of_whole_block(move) && to->type.len)
        result.key = address->key;
    else if (move_is_of_whole_block(move))
        modules[new_end - 1].key = address->modules[old_end - 1].key;
    return result;
}

/* task and terraform_data are one type under two names. */
static bool same_type(const Catalog *catalog, const Address *a, const Address *b)
{
    return a->is_data == b->is_data &&
           (str_equal(a->type, b->type) ||
            resource_types_are_same(catalog_find(catalog, a->type, a->is_data),
                                    catalog_find(catalog, b->type, b->is_data)));
}

const char *move_check(Arena *arena, const Catalog *catalog, const Move *move, const State *source,
                       const State *target)
{
    if (!move->from.type.len && move->to.type.len)
        return "A module can move only to another module's address.";
    if (!same_type(catalog, &move->from, &move->to))
        return "A resource cannot change its type.";

    size_t count;
    const Object **objects = state_objects(source, arena, &count);
    for (size_t i = 0; i < count; i++) {
        const Address *address = &objects[i]->address;
        if (address_contains(&move->from, address) && !move_applies(move, address))
            return "It has instances with keys. Name the one that is to move.";
    }
    /* One instance may take the keyless place in a block that has others. */
    objects = state_objects(target, arena, &count);
    for (size_t i = 0; i < count; i++) {
        const Address *address = &objects[i]->address;
        if (is_within(&move->to, 0, move_is_of_whole_block(move), address))
            return str_printf(arena, "The state already has %s.", address_text(arena, address).ptr)
                .ptr;
    }
    return NULL;
}

/* Whatever needed a block that has moved now needs the new one too, so that it is still destroyed
 * first. The next apply drops the old name. */
static void rename_needs(Arena *arena, State *state, GHashTable *new_blocks)
{
    size_t count;
    const Object **objects = state_objects(state, arena, &count);
    for (size_t i = 0; i < count; i++) {
        Object object = *objects[i];
        Str own = address_block(arena, &object.address), *needs = NULL;
        object.need_count = 0;
        for (size_t j = 0; j < objects[i]->need_count; j++) {
            const Str *renamed = g_hash_table_lookup(new_blocks, &objects[i]->needs[j]);
            if (!str_equal(objects[i]->needs[j], own))
                ARENA_APPEND(arena, needs, object.need_count, objects[i]->needs[j]);
            if (renamed && !str_equal(*renamed, own))
                ARENA_APPEND(arena, needs, object.need_count, *renamed);
        }
        object.needs = needs;
        state_put(state, &object);
    }
}

void move_objects(Arena *arena, const Move *move, State *source, State *target)
{
    size_t total, count = 0;
    const Object **objects = state_objects(source, arena, &total);
    for (size_t i = 0; i < total; i++) {
        if (move_applies(move, &objects[i]->address)) {
            state_remove(source, objects[i]);
            objects[count++] = objects[i];
        }
    }

    GHashTable *new_blocks = str_table_new(arena);
    for (size_t i = 0; i < count; i++) {
        Object object = *objects[i];
        object.address = move_destination(arena, move, &objects[i]->address);
        Str *names = ARENA_ARRAY(arena, Str, 2);
        names[0] = address_block(arena, &objects[i]->address);
        names[1] = address_block(arena, &object.address);
        if (!str_equal(names[0], names[1]))
            g_hash_table_insert(new_blocks, &names[0], &names[1]);
        state_put(target, &object);
    }
    rename_needs(arena, target, new_blocks);
}
