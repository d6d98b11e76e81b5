#include "steps/capture.h"

#include "base/unicode.h"
#include "schema/arguments.h"
#include "steps/describe.h"

static const Value *assemble(Arena *arena, const Value *out, const Value *err, const Value *code)
{
    Entry entries[] = {{STR("stdout"), out}, {STR("stderr"), err}, {STR("exit_code"), code}};
    return value_object(arena, arena_copy(arena, entries, sizeof entries), G_N_ELEMENTS(entries));
}

static const Value *stream_value(Arena *arena, const Step *step, Str bytes)
{
    const Value *text = value_string(arena, unicode_repair(arena, str_copy(arena, bytes)));
    return step_may_reveal(step, bytes) ? value_mark(arena, text) : text;
}

const Value *capture_new(Arena *arena, const Step *step, Str out, Str err, int exit_code)
{
    const Value *captured =
        assemble(arena, stream_value(arena, step, out), stream_value(arena, step, err),
                 exit_code < 0 ? value_null(arena, &type_number) : value_int(arena, exit_code));
    return arguments_bool(&step->arguments, "sensitive", false) ? capture_mark(arena, captured)
                                                                : captured;
}

const Value *capture_current(Arena *arena, const StepRecord *record, const PlannedStep *planned)
{
    if (!planned && record && record->captured)
        return record->captured;
    const Value *(*make)(Arena *, const Type *) = planned ? value_unknown : value_null;
    const Value *text = make(arena, &type_string);
    const Value *captured = assemble(arena, text, text, make(arena, &type_number));
    return planned && planned->sensitive ? capture_mark(arena, captured) : captured;
}

const Value *capture_mark(Arena *arena, const Value *captured)
{
    for (size_t i = 0; i < captured->length; i++) {
        if (!value_is_sensitive(captured->items[i]))
            captured = value_with(arena, captured, captured->keys[i],
                                  value_mark(arena, captured->items[i]));
    }
    return captured;
}
