#include "base/random.h"

#include "base/base64.h"

#include <sys/random.h>
#include <unistd.h>

void random_fill(void *buffer, size_t count)
{
    enum {
        MOST_AT_ONCE = 256
    };
    for (size_t at = 0; at < count; at += MOST_AT_ONCE)
        if (getentropy((char *)buffer + at, MIN(count - at, MOST_AT_ONCE)) != 0)
            g_error("the system has no source of randomness");
}

Str random_bytes(Arena *arena, size_t count)
{
    char *bytes = arena_alloc(arena, count + 1, 1);
    random_fill(bytes, count);
    return (Str){bytes, count};
}

uint64_t random_up_to(uint64_t most)
{
    uint64_t mask = most;
    for (int shift = 1; shift < 64; shift *= 2)
        mask |= mask >> shift;
    uint64_t number = 0;
    do
        random_fill(&number, sizeof number);
    while ((number & mask) > most);
    return number & mask;
}

Str random_uuid(Arena *arena)
{
    unsigned char bytes[16];
    random_fill(bytes, sizeof bytes);
    bytes[6] = (bytes[6] & 0x0f) | 0x40; /* the version */
    bytes[8] = (bytes[8] & 0x3f) | 0x80; /* the variant */
    const char *hex = hex_encode(arena, (Str){(const char *)bytes, sizeof bytes}).ptr;
    return str_printf(arena, "%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16, hex + 20);
}
