#include "testing/mock_objects.h"

#include "value/json.h"

struct MockObjects {
    GMutex lock;
    GHashTable *counts; /* by the digest of an object's JSON */
};

static void release(void *data)
{
    MockObjects *objects = data;
    g_hash_table_destroy(objects->counts);
    g_mutex_clear(&objects->lock);
}

MockObjects *mock_objects_new(Arena *arena)
{
    MockObjects *objects = ARENA_NEW(arena, MockObjects);
    objects->counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&objects->lock);
    arena_defer(arena, release, objects);
    return objects;
}

/* Returns the new count. */
static int add_to_count(MockObjects *objects, const Value *object, int change)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_to_json(&(JsonWriter){.out = text}, object);
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    g_mutex_lock(&objects->lock);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(objects->counts, digest)) + change;
    if (change && count >= 0)
        g_hash_table_insert(objects->counts, g_steal_pointer(&digest), GINT_TO_POINTER(count));
    g_mutex_unlock(&objects->lock);
    return count;
}

void mock_objects_add(MockObjects *objects, const Value *object)
{
    add_to_count(objects, object, 1);
}

void mock_objects_remove(MockObjects *objects, const Value *object)
{
    add_to_count(objects, object, -1);
}

bool mock_objects_have(MockObjects *objects, const Value *object)
{
    return object && value_is_wholly_known(object) && add_to_count(objects, object, 0) > 0;
}
