#include "base/arena.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__)
#define WITH_ASAN 1
#elif defined(__has_feature)
#define WITH_ASAN __has_feature(address_sanitizer)
#endif

#if WITH_ASAN
#include <sanitizer/asan_interface.h>
#define RED_ZONE 8
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define RED_ZONE 0
#endif

enum {
    ALIGNMENT = 8,
    FIRST_CHUNK = 1 << 10,
    /* Chunks double up to here, which keeps both the chunk list and the unused tail small. */
    LARGEST_CHUNK = 32 << 20,
};

/* The bytes from `used` on are always zero. */
typedef struct Chunk {
    struct Chunk *older;
    size_t size;
    size_t used;
    _Alignas(ALIGNMENT) char bytes[];
} Chunk;

typedef struct Deferred {
    struct Deferred *older;
    void (*release)(void *);
    void *data;
} Deferred;

struct Arena {
    Chunk *newest;
    Deferred *deferred;
    size_t used;
};

Arena *arena_new(void)
{
    return g_new0(Arena, 1);
}

static void wipe(Chunk *chunk)
{
    ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk->used);
    explicit_bzero(chunk->bytes, chunk->used);
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->used);
    chunk->used = 0;
}

void arena_reset(Arena *arena)
{
    for (; arena->deferred; arena->deferred = arena->deferred->older)
        arena->deferred->release(arena->deferred->data);
    arena->used = 0;

    Chunk *kept = arena->newest;
    if (!kept)
        return;
    wipe(kept);
    while (kept->older) {
        Chunk *chunk = kept->older;
        kept->older = chunk->older;
        wipe(chunk);
        g_free(chunk);
    }
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    arena_reset(arena);
    g_free(arena->newest);
    g_free(arena);
}

static Chunk *add_chunk(Arena *arena, size_t needed)
{
    size_t size = arena->newest ? MIN(arena->newest->size * 2, LARGEST_CHUNK) : FIRST_CHUNK;
    size = MAX(size, needed);

    Chunk *chunk = g_malloc0(sizeof(Chunk) + size);
    chunk->older = arena->newest;
    chunk->size = size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    arena->newest = chunk;
    return chunk;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t wanted;
    if (!g_size_checked_mul(&wanted, count, size) || wanted > SIZE_MAX / 2)
        g_error("arena_alloc: %zu items of %zu bytes", count, size);
    size_t taken = (MAX(wanted, 1) + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);

    Chunk *chunk = arena->newest;
    if (!chunk || chunk->size - chunk->used < taken)
        chunk = add_chunk(arena, taken);
    void *memory = chunk->bytes + chunk->used;
    chunk->used += taken;
    arena->used += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, wanted);
    return memory;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *arena_grow(Arena *arena, const void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return (void *)items;
    void *grown = arena_alloc(arena, count ? count * 2 : 1, size);
    return count ? memcpy(grown, items, count * size) : grown;
}

void arena_defer(Arena *arena, void (*release)(void *), void *data)
{
    Deferred *deferred = ARENA_NEW(arena, Deferred);
    *deferred = (Deferred){arena->deferred, release, data};
    arena->deferred = deferred;
}

bool arena_owns(const Arena *arena, const void *pointer)
{
    for (const Chunk *chunk = arena->newest; chunk; chunk = chunk->older) {
        if ((uintptr_t)pointer - (uintptr_t)chunk->bytes < chunk->used)
            return true;
    }
    return false;
}

size_t arena_used(const Arena *arena)
{
    return arena->used;
}
