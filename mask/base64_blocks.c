#include "mask/base64_blocks.h"

#include <stdint.h>

enum {
    BLOCK_BYTES = 12,
    BLOCK_BITS = 8 * BLOCK_BYTES,
    DIGIT_BITS = 6,
};

struct Base64Blocks {
    GHashTable *hashes;
};

/* The last 128 bits that were read. */
typedef struct {
    uint64_t high, low;
} Window;

static Window window_push(Window window, unsigned bits, unsigned count)
{
    return (Window){window.high << count | window.low >> (64 - count), window.low << count | bits};
}

/* Of the block that ends `spare` bits before the window does. */
static gpointer block_hash(Window window, unsigned spare)
{
    uint64_t low = spare ? window.low >> spare | window.high << (64 - spare) : window.low;
    uint64_t high = (uint32_t)(window.high >> spare);
    uint64_t hash = (low ^ high * UINT64_C(0xc2b2ae3d27d4eb4f)) * UINT64_C(0x9e3779b97f4a7c15);
    return GSIZE_TO_POINTER(hash ^ hash >> 32);
}

Base64Blocks *base64_blocks_new(Arena *arena)
{
    Base64Blocks *blocks = ARENA_NEW(arena, Base64Blocks);
    blocks->hashes = table_new(arena, NULL, NULL);
    return blocks;
}

void base64_blocks_add(Base64Blocks *blocks, Str text)
{
    Window window = {0};
    for (size_t i = 0; i < text.len; i++) {
        window = window_push(window, (unsigned char)text.ptr[i], 8);
        if ((i + 1) % BLOCK_BYTES == 0)
            g_hash_table_add(blocks->hashes, block_hash(window, 0));
    }
}

/* -1 for none. */
static int digit_value(char c)
{
    if (g_ascii_isupper(c))
        return c - 'A';
    if (g_ascii_islower(c))
        return c - 'a' + 26;
    if (g_ascii_isdigit(c))
        return c - '0' + 52;
    return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

void base64_blocks_find(const Base64Blocks *blocks, Str text, Ranges *found)
{
    Window window = {0};
    size_t bits = 0; /* in this run of base64 */
    for (size_t i = 0; i < text.len; i++) {
        int digit = digit_value(text.ptr[i]);
        bits = digit < 0 ? 0 : bits + DIGIT_BITS;
        window = window_push(window, (unsigned)MAX(digit, 0), DIGIT_BITS);
        /* A line may have been cut anywhere, so a byte can end at any even bit. */
        for (unsigned spare = 0; spare < DIGIT_BITS && BLOCK_BITS + spare <= bits; spare += 2) {
            if (g_hash_table_contains(blocks->hashes, block_hash(window, spare)))
                ranges_add(found, (ByteRange){i + 1 - BLOCK_BITS / DIGIT_BITS, i + 1});
        }
    }
}
