/* The small languages that functions read: formats, patterns, times, networks, CSV, YAML and JSON.
 * An input is a byte that picks the call, and then two strings with a NUL between them. */
#include "base/unicode.h"
#include "funcs/function.h"
#include "value/number.h"

#include <assert.h>

/* For each argument: 1 and 2 are the strings, n is the second as a number, l a list of both. */
static const struct {
    const char *name;
    const char *arguments;
} calls[] = {
    {"format", "1n"},       {"format", "12n"},  {"formatlist", "1l"}, {"regex", "12"},
    {"regexall", "12"},     {"replace", "212"}, {"formatdate", "12"}, {"timeadd", "12"},
    {"timecmp", "12"},      {"cidrhost", "1n"}, {"cidrnetmask", "1"}, {"cidrsubnet", "1nn"},
    {"cidrsubnets", "1nn"}, {"csvdecode", "1"}, {"yamldecode", "1"},  {"yamlencode", "l"},
    {"jsondecode", "1"},    {"parseint", "1n"}, {"uuidv5", "12"},     {"dirname", "1"},
};

static const Value *argument(Arena *arena, char kind, const Value *first, const Value *second)
{
    if (kind == 'l') {
        const Value *items[] = {first, second};
        return value_list(arena, &type_string, arena_copy(arena, items, sizeof items), 2);
    }
    const Value *number = kind == 'n' ? number_parse(arena, value_text(second)) : NULL;
    return number ? number : kind == '1' ? first : second;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    Arena *arena = arena_new();
    size_t which = data[0] % G_N_ELEMENTS(calls);
    Str rest = unicode_repair(arena, (Str){(const char *)data + 1, size - 1});
    Str text = STR("");
    str_next(&rest, '\0', &text);
    const Value *first = value_string(arena, text);
    const Value *second = value_string(arena, rest);

    const Value *given[MAX_PARAMS];
    Host host = {arena, PHASE_CONSOLE};
    Call call = {function_find(NULL, str_of(calls[which].name)), arena, &host, given};
    for (const char *kind = calls[which].arguments; *kind; kind++)
        given[call.count++] = argument(arena, *kind, first, second);

    const Value *result = function_call(&call);
    if (!result)
        assert(unicode_is_valid(str_of(call.failure.why)));
    else if (result->type == &type_string)
        assert(unicode_is_valid(value_text(result)));
    arena_free(arena);
    return 0;
}
