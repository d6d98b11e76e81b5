#include "providers/builtin/random.h"

/* A seed must give what it gave in Terraform, so this is Go's math/rand: the sequence
 * x[n] = x[n - 607] + x[n - 273], mod 2^64. A Window holds 607 terms, the oldest first. */
enum {
    LONG_LAG = 607,
    SHORT_LAG = 273,
    SEED_MODULUS = 2147483647,
};

typedef struct {
    uint64_t terms[LONG_LAG];
} Window;

/* Before use, Go mixes in the terms that seed 1 reaches after this many steps. */
static const uint64_t warm_up_steps = 7800000000000;

static uint64_t advance(Window *window)
{
    uint64_t next = window->terms[0] + window->terms[LONG_LAG - SHORT_LAG];
    memmove(window->terms, window->terms + 1, sizeof window->terms - sizeof next);
    window->terms[LONG_LAG - 1] = next;
    return next;
}

/* Go keeps the terms in a ring that it walks backwards. This is the age rank of a slot. */
static size_t rank_of_slot(size_t slot, uint64_t steps)
{
    return (3 * LONG_LAG - SHORT_LAG - 1 - slot - steps % LONG_LAG) % LONG_LAG;
}

static void seed_window(Window *window, uint64_t seed, int shift)
{
    enum {
        MULTIPLIER = 48271,
        DISCARDED = 20,
    };
    for (int i = 0; i < DISCARDED; i++)
        seed = seed * MULTIPLIER % SEED_MODULUS;
    for (size_t slot = 0; slot < LONG_LAG; slot++) {
        uint64_t term = 0;
        for (int i = 0; i < 3; i++) {
            seed = seed * MULTIPLIER % SEED_MODULUS;
            term = term << shift ^ seed;
        }
        window->terms[rank_of_slot(slot, 0)] = term;
    }
}

/* `weights` give x[n] as a sum of x[0] to x[606]. This makes them give x[2n + odd]. */
static void double_weights(Window *weights, bool odd)
{
    uint64_t wide[2 * LONG_LAG] = {0};
    for (size_t i = 0; i < LONG_LAG; i++)
        for (size_t j = 0; weights->terms[i] && j < LONG_LAG; j++)
            wide[i + j + odd] += weights->terms[i] * weights->terms[j];
    for (size_t n = 2 * LONG_LAG - 1; n >= LONG_LAG; n--) {
        wide[n - LONG_LAG] += wide[n];
        wide[n - SHORT_LAG] += wide[n];
    }
    memcpy(weights->terms, wide, sizeof weights->terms);
}

/* The recurrence is linear, so the warm-up takes 43 doublings and no table. */
static void mix_in_warm_up(Window *window)
{
    Window weights = {{1}};
    for (int bit = (int)g_bit_storage(warm_up_steps >> 32) + 31; bit >= 0; bit--)
        double_weights(&weights, warm_up_steps >> bit & 1);

    Window start;
    Window warm = {{0}};
    seed_window(&start, 1, 10);
    for (size_t rank = 0; rank < LONG_LAG; rank++, advance(&start))
        for (size_t i = 0; i < LONG_LAG; i++)
            warm.terms[rank] += weights.terms[i] * start.terms[i];
    for (size_t slot = 0; slot < LONG_LAG; slot++)
        window->terms[rank_of_slot(slot, 0)] ^= warm.terms[rank_of_slot(slot, warm_up_steps)];
}

/* The CRC-64 of ISO 3309, taken as signed and brought into the generator's range. */
static uint64_t seed_number(Str seed)
{
    enum {
        INSTEAD_OF_ZERO = 89482311
    };
    uint64_t crc = UINT64_MAX;
    for (size_t i = 0; i < seed.len; i++) {
        crc ^= (unsigned char)seed.ptr[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? UINT64_C(0xd800000000000000) : 0);
    }
    int64_t number = ((int64_t)~crc % SEED_MODULUS + SEED_MODULUS) % SEED_MODULUS;
    return number ? (uint64_t)number : INSTEAD_OF_ZERO;
}

uint64_t random_seeded(Arena *arena, Str seed, uint64_t most)
{
    Window *window = ARENA_NEW(arena, Window);
    seed_window(window, seed_number(seed), 20);
    mix_in_warm_up(window);

    /* A small range is drawn from the top 31 of a term's low 63 bits. */
    uint64_t choices = most + 1;
    int shift = choices <= INT32_MAX ? 32 : 0;
    uint64_t range = UINT64_C(1) << (63 - shift);
    uint64_t number = 0;
    do
        number = (advance(window) & INT64_MAX) >> shift;
    while (number >= range - range % choices);
    return number % choices;
}
