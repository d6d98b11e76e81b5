/* JSON, addresses, recorded values and Terraform's state. Whatever is read must write and read
 * back.
 */
#include "engine/catalog.h"
#include "state/codec.h"
#include "state/tfstate/tfstate.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_address(Arena *arena, Str text, Diags *diags)
{
    Address first, second;
    if (address_parse(arena, text, &first, diags) &&
        (!address_parse(arena, address_text(arena, &first), &second, diags) ||
         address_compare(&first, &second) != 0))
        abort();
}

static void try_value(Arena *arena, Str text)
{
    const Value *value = value_decode(arena, json_parse(arena, text, &(JsonError){0}));
    if (!value)
        return;
    JsonWriter json = {.out = g_string_new(NULL)};
    value_encode(&json, value);
    if (!value_decode(arena, json_parse(arena, str_take(arena, json.out), &(JsonError){0})))
        abort();
}

static void try_state(Arena *arena, Str text, Diags *diags)
{
    const Snapshot *snapshot = tfstate_parse(arena, &engine_catalog, "input", text, diags);
    if (!snapshot)
        return;
    GString *out = g_string_new(NULL);
    tfstate_write(out, &engine_catalog, snapshot, STR(""));
    const Snapshot *again =
        tfstate_parse(arena, &engine_catalog, "output", str_take(arena, out), diags);
    if (!again || again->object_count != snapshot->object_count)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    Diags diags = {0};
    Str text = {(const char *)data, size};
    try_address(arena, text, &diags);
    try_value(arena, text);
    try_state(arena, text, &diags);
    diags_clear(&diags);
    arena_free(arena);
    return 0;
}
