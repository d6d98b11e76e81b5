/* The rest of what a provider says: its handshake, schemas, functions and diagnostics. */
#include "providers/plugin/encoding.h"
#include "providers/plugin/launch.h"
#include "providers/plugin/messages.h"
#include "providers/plugin/schemas.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A schema that is taken must describe an object that can be sent and received. */
static void try_schema(Arena *arena, Str bytes, int protocol)
{
    Schema schema;
    if (!schema_unpack(arena, bytes, protocol, "thing", &schema, &(int64_t){0}))
        return;
    const Type *type = schema_type(arena, &schema);
    const Value *object = value_of_json_text(arena, STR("{}"), type);
    if (object && !value_of_msgpack(arena, msgpack_of_value(arena, object, type), type))
        abort();
}

static void try_diagnostics(Arena *arena, Str bytes)
{
    const Pb__Diagnostics *answer = message_unpack(arena, &pb__diagnostics__descriptor, bytes);
    Diags diags = {0};
    if (answer)
        message_report(arena, answer->diagnostics, answer->n_diagnostics, &(Arguments){0}, &diags);
    diags_clear(&diags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    Str bytes = {(const char *)data, size};
    handshake_parse(bytes, &(int){0}, &(Str){0});
    try_schema(arena, bytes, 5);
    try_schema(arena, bytes, 6);
    identity_schema_unpack(arena, bytes, &(int64_t){0});
    function_unpack(arena, bytes, &(Function){0});
    try_diagnostics(arena, bytes);
    arena_free(arena);
    return 0;
}
