/* Memory that is handed out piece by piece and released all at once. */
#ifndef HCLRUN_BASE_ARENA_H
#define HCLRUN_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum {
    ARENA_ALIGNMENT = 8
};

/* Not thread-safe: an arena has one user at a time. The fields are private, and stand here only so
 * that the usual allocation is a few instructions in its caller. */
typedef struct Arena {
    char *next;  /* in the newest chunk, whose bytes from here on are zero */
    size_t room; /* how many of those arena_alloc may take by itself */
    size_t used;
    struct ArenaChunk *newest;
    struct ArenaDeferred *deferred;
} Arena;

Arena *arena_new(void);

/* Both wipe what was handed out, since it may hold secrets. arena_free accepts NULL. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

void *arena_alloc_slowly(Arena *arena, size_t count, size_t size);

/* Zeroed, and aligned for pointers and 64-bit numbers. Never NULL: callers whose sizes come from
 * input check them against a limit first. */
static inline void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t wanted;
    if (__builtin_mul_overflow(count, size, &wanted) || wanted == 0 || wanted > arena->room)
        return arena_alloc_slowly(arena, count, size);
    size_t taken = (wanted + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    void *memory = arena->next;
    arena->next += taken;
    arena->room -= taken;
    arena->used += taken;
    return memory;
}

static inline void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

#define ARENA_NEW(arena, T) ((T *)arena_alloc((arena), 1, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc((arena), (count), sizeof(T)))

/* Returns an array with room for item number `count`, moving `items` if need be. The array must
 * have been built by this function alone, starting from NULL. */
void *arena_grow(Arena *arena, const void *items, size_t count, size_t size);

#define ARENA_APPEND(arena, items, count, item)                                                    \
    ((items) = arena_grow((arena), (items), (count), sizeof *(items)), (items)[(count)++] = (item))

/* Calls `release(data)` when the arena is reset or freed, last registered first. */
void arena_defer(Arena *arena, void (*release)(void *), void *data);

/* Makes all that `from` has handed out `to`'s, without moving it. `from` is then empty. */
void arena_adopt(Arena *to, Arena *from);

bool arena_owns(const Arena *arena, const void *pointer);

/* Bytes handed out since the last reset. */
static inline size_t arena_used(const Arena *arena)
{
    return arena->used;
}

#endif
