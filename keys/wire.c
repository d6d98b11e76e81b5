#include "keys/wire.h"

#include <openssl/crypto.h>

Str wire_bytes(Wire *wire, size_t count)
{
    if (wire->failed || count > wire->rest.len) {
        wire->failed = true;
        return STR("");
    }
    Str bytes = str_slice(wire->rest, 0, count);
    wire->rest = str_from(wire->rest, count);
    return bytes;
}

static uint64_t read_number(Wire *wire, size_t size)
{
    Str bytes = wire_bytes(wire, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.len; i++)
        number = number << 8 | bytes_of(bytes)[i];
    return number;
}

uint8_t wire_u8(Wire *wire)
{
    return (uint8_t)read_number(wire, 1);
}

uint32_t wire_u32(Wire *wire)
{
    return (uint32_t)read_number(wire, 4);
}

uint64_t wire_u64(Wire *wire)
{
    return read_number(wire, 8);
}

Str wire_string(Wire *wire)
{
    return wire_bytes(wire, wire_u32(wire));
}

void wire_put_u8(GString *out, uint8_t number)
{
    g_string_append_c(out, (char)number);
}

void wire_put_u32(GString *out, uint32_t number)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        wire_put_u8(out, (uint8_t)(number >> shift));
}

void wire_put_u64(GString *out, uint64_t number)
{
    wire_put_u32(out, (uint32_t)(number >> 32));
    wire_put_u32(out, (uint32_t)number);
}

void wire_put_string(GString *out, Str bytes)
{
    wire_put_u32(out, (uint32_t)bytes.len);
    str_append(out, bytes);
}

static void wipe_buffer(void *data)
{
    GString *buffer = data;
    OPENSSL_cleanse(buffer->str, buffer->len);
    g_string_free(buffer, TRUE);
}

GString *wire_buffer(Arena *arena)
{
    /* Room for an 8192-bit RSA key, since growing would leave a copy behind. */
    GString *buffer = g_string_sized_new(8000);
    arena_defer(arena, wipe_buffer, buffer);
    return buffer;
}
