/* Memory that is handed out piece by piece and released all at once. */
#ifndef HCLRUN_BASE_ARENA_H
#define HCLRUN_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Not thread-safe: an arena has one user at a time. */
typedef struct Arena Arena;

Arena *arena_new(void);

/* Both wipe what was handed out, since it may hold secrets. arena_free accepts NULL. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* Zeroed, and aligned for pointers and 64-bit numbers. Never NULL: callers whose sizes come from
 * input check them against a limit first. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);

#define ARENA_NEW(arena, T) ((T *)arena_alloc((arena), 1, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc((arena), (count), sizeof(T)))

/* Returns an array with room for item number `count`, moving `items` if need be. The array must
 * have been built by this function alone, starting from NULL. */
void *arena_grow(Arena *arena, const void *items, size_t count, size_t size);

#define ARENA_APPEND(arena, items, count, item)                                                    \
    ((items) = arena_grow((arena), (items), (count), sizeof *(items)), (items)[(count)++] = (item))

/* Calls `release(data)` when the arena is reset or freed, last registered first. */
void arena_defer(Arena *arena, void (*release)(void *), void *data);

bool arena_owns(const Arena *arena, const void *pointer);

/* Bytes handed out since the last reset. */
size_t arena_used(const Arena *arena);

#endif
