#include "comm/local/download_claims.h"

#include <pthread.h>
#include <stdio.h>

typedef struct {
    const char *first, *second; /* two different steps; the second may be NULL */
} Claim;

struct DownloadClaims {
    pthread_mutex_t lock;
    GHashTable *by_path; /* -> Claim */
    GHashTable *reserved;
    GStringChunk *steps;
    WriteGuard *guard; /* or NULL */
};

static void claims_free(void *data)
{
    DownloadClaims *claims = data;
    pthread_mutex_destroy(&claims->lock);
    g_hash_table_destroy(claims->by_path);
    g_hash_table_destroy(claims->reserved);
    g_string_chunk_free(claims->steps);
}

DownloadClaims *download_claims_new(Arena *arena)
{
    DownloadClaims *claims = ARENA_NEW(arena, DownloadClaims);
    pthread_mutex_init(&claims->lock, NULL);
    claims->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    claims->reserved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    claims->steps = g_string_chunk_new(BUFSIZ);
    arena_defer(arena, claims_free, claims);
    return claims;
}

void download_claims_set_guard(DownloadClaims *claims, WriteGuard *guard)
{
    claims->guard = guard;
}

char *download_claims_before_write(const DownloadClaims *claims, const char *path)
{
    return claims->guard ? claims->guard->before_write(claims->guard, path) : NULL;
}

static const char *other_step(const Claim *claim, const char *step)
{
    if (!claim)
        return NULL;
    return strcmp(claim->first, step) != 0 ? claim->first : claim->second;
}

const char *download_claims_add(DownloadClaims *claims, const char *path, const char *step)
{
    g_autofree char *place = file_place(path);

    pthread_mutex_lock(&claims->lock);
    Claim *claim = g_hash_table_lookup(claims->by_path, place);
    step = g_string_chunk_insert_const(claims->steps, step);
    if (!claim) {
        claim = g_new0(Claim, 1);
        claim->first = step;
        g_hash_table_insert(claims->by_path, g_steal_pointer(&place), claim);
    }
    if (claim->first != step)
        claim->second = step;
    const char *other = other_step(claim, step);
    pthread_mutex_unlock(&claims->lock);
    return other;
}

const char *download_claims_find(DownloadClaims *claims, const char *path, const char *step)
{
    g_autofree char *place = file_place(path);

    pthread_mutex_lock(&claims->lock);
    const char *other = other_step(g_hash_table_lookup(claims->by_path, place), step);
    pthread_mutex_unlock(&claims->lock);
    return other;
}

void download_claims_reserve(DownloadClaims *claims, const char *path)
{
    g_hash_table_add(claims->reserved, file_place(path));
}

bool download_claims_is_reserved(const DownloadClaims *claims, const char *path)
{
    g_autofree char *place = file_place(path);
    return g_hash_table_contains(claims->reserved, place);
}
