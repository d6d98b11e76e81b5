/* A value in a provider's answer: a line with its type, and then MessagePack or JSON. Whatever is
 * read must write and read back. */
#include "providers/plugin/encoding.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_and_read(Arena *arena, const Value *value, const Type *type)
{
    if (!value)
        return;
    if (!value_of_msgpack(arena, msgpack_of_value(arena, value, type), type))
        abort();
    if (value_is_wholly_known(value))
        json_text_of_value(arena, value, type);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    Str rest = {(const char *)data, size}, line;
    const Type *type = str_next(&rest, '\n', &line) ? type_of_json_text(arena, line) : NULL;
    if (type) {
        write_and_read(arena, value_of_msgpack(arena, rest, type), type);
        write_and_read(arena, value_of_json_text(arena, rest, type), type);
        json_text_within(arena, rest, type);
    }
    arena_free(arena);
    return 0;
}
