#include "keys/bcrypt_pbkdf.h"

#include "keys/wire.h"

#include <mpfr.h>
#include <openssl/sha.h>

enum {
    SUBKEYS = 18,
    BOX_SIZE = 256,
    STATE_WORDS = SUBKEYS + 4 * BOX_SIZE,
    DIGEST_WORDS = SHA512_DIGEST_LENGTH / 4,
    HASH_SIZE = 32,
    COST = 64, /* rounds of key schedule, and of encryption, in one hash */
};

/* Blowfish's subkeys, then its four S-boxes. */
typedef struct {
    uint32_t words[STATE_WORDS];
} Blowfish;

typedef struct {
    uint32_t words[DIGEST_WORDS];
} Digest;

/* Blowfish starts from the binary digits of pi after the point. */
static void fill_with_pi(Blowfish *state)
{
    mpfr_t pi;
    mpfr_init2(pi, 32 * (STATE_WORDS + 2));
    mpfr_const_pi(pi, MPFR_RNDZ);
    for (int i = 0; i < STATE_WORDS; i++) {
        mpfr_frac(pi, pi, MPFR_RNDZ);
        mpfr_mul_2ui(pi, pi, 32, MPFR_RNDZ);
        state->words[i] = (uint32_t)mpfr_get_ui(pi, MPFR_RNDZ);
    }
    mpfr_clear(pi);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}

static inline uint32_t mix(const Blowfish *state, uint32_t half)
{
    const uint32_t *box = state->words + SUBKEYS;
    uint32_t sum = box[half >> 24] + box[BOX_SIZE + (half >> 16 & 255)];
    return (sum ^ box[2 * BOX_SIZE + (half >> 8 & 255)]) + box[3 * BOX_SIZE + (half & 255)];
}

static inline void encrypt_block(const Blowfish *state, uint32_t block[2])
{
    uint32_t left = block[0] ^ state->words[0];
    uint32_t right = block[1];
    for (int i = 1; i < SUBKEYS - 1; i += 2) {
        right ^= mix(state, left) ^ state->words[i];
        left ^= mix(state, right) ^ state->words[i + 1];
    }
    block[0] = right ^ state->words[SUBKEYS - 1];
    block[1] = left;
}

/* Blowfish's key schedule, with bcrypt's addition of a salt, which may be NULL. */
static void schedule(Blowfish *state, const Digest *key, const Digest *salt)
{
    for (int i = 0; i < SUBKEYS; i++)
        state->words[i] ^= key->words[i % DIGEST_WORDS];

    uint32_t block[2] = {0, 0};
    for (int i = 0; i < STATE_WORDS; i += 2) {
        if (salt) {
            block[0] ^= salt->words[i % DIGEST_WORDS];
            block[1] ^= salt->words[(i + 1) % DIGEST_WORDS];
        }
        encrypt_block(state, block);
        state->words[i] = block[0];
        state->words[i + 1] = block[1];
    }
}

static void digest_bytes(Str bytes, Digest *digest)
{
    SHA512(bytes_of(bytes), bytes.len, (unsigned char *)digest->words);
    for (int i = 0; i < DIGEST_WORDS; i++)
        digest->words[i] = GUINT32_FROM_BE(digest->words[i]);
}

/* It lives in the arena, which wipes it. */
typedef struct {
    Blowfish initial;
    Blowfish state;
    Digest passphrase;
    Digest salt;
    unsigned char hash[HASH_SIZE];
} Work;

static void hash_with_salt(Work *work, Str salt)
{
    digest_bytes(salt, &work->salt);
    work->state = work->initial;
    schedule(&work->state, &work->passphrase, &work->salt);
    for (int i = 0; i < COST; i++) {
        schedule(&work->state, &work->salt, NULL);
        schedule(&work->state, &work->passphrase, NULL);
    }

    Wire plaintext = {STR("OxychromaticBlowfishSwatDynamite")};
    for (int at = 0; at < HASH_SIZE; at += 8) {
        uint32_t block[2];
        block[0] = wire_u32(&plaintext);
        block[1] = wire_u32(&plaintext);
        for (int i = 0; i < COST; i++)
            encrypt_block(&work->state, block);
        for (int i = 0; i < 8; i++)
            work->hash[at + i] = (unsigned char)(block[i / 4] >> (i % 4 * 8));
    }
}

/* PBKDF2, except that the blocks of output are interleaved byte by byte. */
const unsigned char *bcrypt_pbkdf(Arena *arena, Str passphrase, Str salt, uint32_t rounds,
                                  size_t size)
{
    size_t block_count = (size + HASH_SIZE - 1) / HASH_SIZE;
    unsigned char *key = arena_alloc(arena, block_count, HASH_SIZE);
    Work *work = ARENA_NEW(arena, Work);
    fill_with_pi(&work->initial);
    digest_bytes(passphrase, &work->passphrase);

    for (size_t block = 0; block < block_count; block++) {
        GString *numbered = wire_buffer(arena);
        str_append(numbered, salt);
        wire_put_u32(numbered, (uint32_t)block + 1);
        for (uint32_t round = 0; round < rounds; round++) {
            hash_with_salt(work, round ? (Str){(const char *)work->hash, HASH_SIZE}
                                       : wire_written(numbered));
            for (size_t i = 0; i < HASH_SIZE; i++)
                key[i * block_count + block] ^= work->hash[i];
        }
    }
    return key;
}
