#include "comm/local/download_claims.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *first, *second; /* two different steps; the second may be NULL */
} Claim;

struct DownloadClaims {
    GMutex lock;
    GHashTable *by_path; /* -> Claim */
    GStringChunk *steps;
};

static void claims_free(void *data)
{
    DownloadClaims *claims = data;
    g_mutex_clear(&claims->lock);
    g_hash_table_destroy(claims->by_path);
    g_string_chunk_free(claims->steps);
}

DownloadClaims *download_claims_new(Arena *arena)
{
    DownloadClaims *claims = ARENA_NEW(arena, DownloadClaims);
    g_mutex_init(&claims->lock);
    claims->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    claims->steps = g_string_chunk_new(BUFSIZ);
    arena_defer(arena, claims_free, claims);
    return claims;
}

/* Follows the links among those of its folders that exist. */
static char *resolve(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);

    for (size_t end = strlen(absolute); end-- > 1;) {
        if (absolute[end] != '/')
            continue;
        g_autofree char *folder = g_strndup(absolute, end);
        g_autofree char *real = realpath(folder, NULL);
        if (real)
            return g_build_filename(real, absolute + end, NULL);
    }
    return g_steal_pointer(&absolute);
}

static const char *other_step(const Claim *claim, const char *step)
{
    if (!claim)
        return NULL;
    return strcmp(claim->first, step) != 0 ? claim->first : claim->second;
}

const char *download_claims_add(DownloadClaims *claims, const char *path, const char *step)
{
    g_autofree char *place = resolve(path);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&claims->lock);
    Claim *claim = g_hash_table_lookup(claims->by_path, place);

    step = g_string_chunk_insert_const(claims->steps, step);
    if (!claim) {
        claim = g_new0(Claim, 1);
        claim->first = step;
        g_hash_table_insert(claims->by_path, g_steal_pointer(&place), claim);
    }
    if (claim->first != step)
        claim->second = step;
    return other_step(claim, step);
}

const char *download_claims_find(DownloadClaims *claims, const char *path, const char *step)
{
    g_autofree char *place = resolve(path);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&claims->lock);

    return other_step(g_hash_table_lookup(claims->by_path, place), step);
}
