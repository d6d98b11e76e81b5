#include "state/select.h"

#include "base/suggest.h"

static void report_missing(Arena *arena, const State *state, const Address *wanted,
                           Severity severity, Diags *diags)
{
    Str text = address_text(arena, wanted);
    Diag *diag = (severity == SEVERITY_ERROR ? diag_error : diag_warning)(
        diags, NO_SPAN, "The state has no instance %s", text.ptr);
    Suggestion suggestion = suggest_for(text);
    size_t count;
    const Object **objects = state_objects(state, arena, &count);

    for (size_t i = 0; i < count; i++) {
        Str name = address_text(arena, &objects[i]->address);
        if (address_contains(wanted, &objects[i]->address) && !str_equal(name, text)) {
            diag_hint(diag, "Name a single instance, such as %s.", name.ptr);
            return;
        }
        suggest_offer(&suggestion, name);
    }
    if (count == 0)
        diag_detail(diag, "The state is empty.");
    else if (!suggest_hint(&suggestion, diag, NO_SPAN))
        diag_hint(diag, "\"hclrun state list\" shows what it has.");
}

const Object **state_select(Arena *arena, const State *state, const char *const *patterns,
                            size_t pattern_count, Severity severity, size_t *count, Diags *diags)
{
    size_t total;
    const Object **objects = state_objects(state, arena, &total);
    bool *chosen = ARENA_ARRAY(arena, bool, total);

    for (size_t i = 0; i < pattern_count; i++) {
        Address pattern;
        bool found = false;
        if (!address_parse(arena, str_of(patterns[i]), &pattern, diags))
            return NULL;
        for (size_t j = 0; j < total; j++) {
            if (address_contains(&pattern, &objects[j]->address))
                found = chosen[j] = true;
        }
        if (!found)
            report_missing(arena, state, &pattern, severity, diags);
        if (!found && severity == SEVERITY_ERROR)
            return NULL;
    }
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        if (chosen[i] || pattern_count == 0)
            objects[(*count)++] = objects[i];
    }
    return objects;
}

const Object *state_select_one(Arena *arena, const State *state, const char *address, bool required,
                               Diags *diags)
{
    Address wanted;
    if (!address_parse(arena, str_of(address), &wanted, diags))
        return NULL;
    const Object *object = state_find(state, address_text(arena, &wanted), STR(""));
    if (!object && required)
        report_missing(arena, state, &wanted, SEVERITY_ERROR, diags);
    return object;
}
