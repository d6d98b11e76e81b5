/* SSH's data types (RFC 4251, section 5), of which keys and SFTP packets are made. */
#ifndef HCLRUN_KEYS_WIRE_H
#define HCLRUN_KEYS_WIRE_H

#include "base/str.h"

#include <stdint.h>

/* Start with `rest` set. A read past the end sets `failed` and yields zero or nothing, as does
 * every later one, so one check after a run of reads is enough. */
typedef struct {
    Str rest;
    bool failed;
} Wire;

Str wire_bytes(Wire *wire, size_t count);
uint8_t wire_u8(Wire *wire);
uint32_t wire_u32(Wire *wire);
uint64_t wire_u64(Wire *wire);
Str wire_string(Wire *wire);

/* Everything was read, and no more. */
static inline bool wire_is_done(const Wire *wire)
{
    return !wire->failed && wire->rest.len == 0;
}

void wire_put_u8(GString *out, uint8_t number);
void wire_put_u32(GString *out, uint32_t number);
void wire_put_u64(GString *out, uint64_t number);
void wire_put_string(GString *out, Str bytes);

/* A buffer for the wire_put functions that is wiped and freed with `arena`. */
GString *wire_buffer(Arena *arena);

static inline Str wire_written(const GString *out)
{
    return (Str){out->str, out->len};
}

static inline const unsigned char *bytes_of(Str text)
{
    return (const unsigned char *)text.ptr;
}

#endif
