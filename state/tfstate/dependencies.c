#include "state/tfstate/dependencies.h"

GHashTable *needs_by_block(Arena *arena, const Snapshot *snapshot)
{
    GHashTable *index = str_table_new(arena);
    bool is_used = false;
    for (size_t i = 0; i < snapshot->object_count; i++)
        is_used |= snapshot->objects[i]->provider != NULL;
    for (size_t i = 0; is_used && i < snapshot->object_count; i++) {
        const Object *object = snapshot->objects[i];
        if (!object->need_count)
            continue;
        Str block = address_block(arena, &object->address);
        GHashTable *needs = g_hash_table_lookup(index, &block);
        if (!needs) {
            needs = str_table_new(arena);
            g_hash_table_insert(index, arena_copy(arena, &block, sizeof block), needs);
        }
        for (size_t n = 0; n < object->need_count; n++)
            g_hash_table_add(needs, (Str *)&object->needs[n]);
    }
    return index;
}

static GArray *all_dependencies(GHashTable *index, const Object *object)
{
    Arena *scratch = arena_new();
    GHashTable *seen = str_table_new(scratch);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Str));
    for (size_t i = 0; i < object->need_count; i++) {
        if (g_hash_table_add(seen, (Str *)&object->needs[i]))
            g_array_append_val(found, object->needs[i]);
    }
    for (guint i = 0; i < found->len; i++) {
        GHashTable *needs = g_hash_table_lookup(index, &g_array_index(found, Str, i));
        if (!needs)
            continue;
        GHashTableIter each;
        g_hash_table_iter_init(&each, needs);
        for (gpointer need; g_hash_table_iter_next(&each, &need, NULL);) {
            if (g_hash_table_add(seen, need))
                g_array_append_vals(found, need, 1);
        }
    }
    arena_free(scratch);
    g_array_sort(found, str_order);
    return found;
}

/* Only a provider's objects get the whole list, which for a chain grows with its length squared. */
void tfstate_write_dependencies(JsonWriter *json, const char *name, GHashTable *index,
                                const Object *object)
{
    if (object->need_count == 0)
        return;
    if (!object->provider) {
        json_field_strings(json, name, object->needs, object->need_count);
    } else if (!object->address.is_data) {
        g_autoptr(GArray) all = all_dependencies(index, object);
        json_field_strings(json, name, &g_array_index(all, Str, 0), all->len);
    }
}
