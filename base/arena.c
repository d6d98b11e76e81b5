#include "base/arena.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__SANITIZE_ADDRESS__)
#define WITH_ASAN 1
#elif defined(__has_feature)
#define WITH_ASAN __has_feature(address_sanitizer)
#endif

#if WITH_ASAN
#include <sanitizer/asan_interface.h>
#define RED_ZONE 8
#define MAPS_CHUNKS false /* LeakSanitizer does not look for pointers in a mapping */
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define RED_ZONE 0
#define MAPS_CHUNKS true
#endif

enum {
    FIRST_CHUNK = 1 << 10,
    /* From here up a chunk is a mapping of huge pages, which saves 511 page faults in 512. */
    HUGE_PAGE = 2 << 20,
    /* Chunks grow up to here, which keeps both the chunk list and the unused tail small. */
    LARGEST_CHUNK = 32 << 20,
};

typedef struct ArenaChunk {
    struct ArenaChunk *older;
    size_t size;
    size_t used; /* of the newest chunk, only as of the last call of settle */
    _Alignas(ARENA_ALIGNMENT) char bytes[];
} Chunk;

typedef struct ArenaDeferred {
    struct ArenaDeferred *older;
    void (*release)(void *);
    void *data;
} Deferred;

Arena *arena_new(void)
{
    return g_new0(Arena, 1);
}

static void settle(Arena *arena)
{
    if (arena->newest)
        arena->newest->used = (size_t)(arena->next - arena->newest->bytes);
}

/* Under ASan no room is offered, so that each piece gets its red zone. */
static void resume(Arena *arena)
{
    Chunk *chunk = arena->newest;
    arena->next = chunk->bytes + chunk->used;
    arena->room = RED_ZONE ? 0 : chunk->size - chunk->used;
}

static void wipe(Chunk *chunk)
{
    ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk->used);
    explicit_bzero(chunk->bytes, chunk->used);
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->used);
    chunk->used = 0;
}

static bool is_mapped(size_t size)
{
    return MAPS_CHUNKS && sizeof(Chunk) + size >= HUGE_PAGE;
}

/* Unmapped pages are out of reach, and the kernel clears them before any reuse. */
static void free_chunks(Chunk *chunk)
{
    for (Chunk *older; chunk; chunk = older) {
        older = chunk->older;
        if (is_mapped(chunk->size)) {
            munmap(chunk, sizeof(Chunk) + chunk->size);
        } else {
            wipe(chunk);
            g_free(chunk);
        }
    }
}

static void run_deferred(Arena *arena)
{
    for (; arena->deferred; arena->deferred = arena->deferred->older)
        arena->deferred->release(arena->deferred->data);
}

void arena_reset(Arena *arena)
{
    run_deferred(arena);
    settle(arena);
    arena->used = 0;
    Chunk *kept = arena->newest;
    if (!kept)
        return;
    free_chunks(kept->older);
    kept->older = NULL;
    wipe(kept);
    resume(arena);
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    run_deferred(arena);
    settle(arena);
    free_chunks(arena->newest);
    g_free(arena);
}

static void *map_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        g_error("out of memory: %zu bytes", size);
#ifdef MADV_HUGEPAGE
    madvise(pages, size, MADV_HUGEPAGE);
#endif
    return pages;
}

static Chunk *add_chunk(Arena *arena, size_t needed)
{
    size_t whole = arena->newest ? MIN(sizeof(Chunk) + arena->newest->size, LARGEST_CHUNK / 2) * 2
                                 : FIRST_CHUNK;
    /* An arena that has come this far is one of the few large ones. */
    if (whole >= HUGE_PAGE / 4)
        whole = MAX(whole, HUGE_PAGE);
    size_t size = MAX(whole - sizeof(Chunk), needed);

    Chunk *chunk = (is_mapped(size) ? map_pages : g_malloc0)(sizeof(Chunk) + size);
    chunk->older = arena->newest;
    chunk->size = size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    arena->newest = chunk;
    return chunk;
}

void *arena_alloc_slowly(Arena *arena, size_t count, size_t size)
{
    size_t wanted;
    if (!g_size_checked_mul(&wanted, count, size) || wanted > SIZE_MAX / 2)
        g_error("arena_alloc: %zu items of %zu bytes", count, size);
    size_t taken =
        (MAX(wanted, 1) + RED_ZONE + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);

    settle(arena);
    Chunk *chunk = arena->newest;
    if (!chunk || chunk->size - chunk->used < taken)
        chunk = add_chunk(arena, taken);
    void *memory = chunk->bytes + chunk->used;
    chunk->used += taken;
    arena->used += taken;
    resume(arena);
    ASAN_UNPOISON_MEMORY_REGION(memory, wanted);
    return memory;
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

void arena_adopt(Arena *to, Arena *from)
{
    if (!from->newest)
        return;
    settle(to);
    Chunk **oldest = &from->newest;
    while (*oldest)
        oldest = &(*oldest)->older;
    *oldest = to->newest;
    Deferred **first = &from->deferred;
    while (*first)
        first = &(*first)->older;
    *first = to->deferred;

    from->used += to->used;
    *to = *from;
    *from = (Arena){0};
}

bool arena_owns(const Arena *arena, const void *pointer)
{
    for (const Chunk *chunk = arena->newest; chunk; chunk = chunk->older) {
        if ((uintptr_t)pointer - (uintptr_t)chunk->bytes < chunk->size)
            return chunk != arena->newest || (const char *)pointer < arena->next;
    }
    return false;
}
