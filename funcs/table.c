#include "funcs/builtin.h"

const FunctionTopic function_topics[] = {
    {"Strings", string_functions,
     "A character is what a reader sees as one: a letter with its accents, or a flag.\n"},
    {"Formatting and templates", format_functions,
     "A verb is `%`, flags (`-`, `+`, `0`, `#`, space), a width, a `.precision`, an argument's\n"
     "number in brackets, and a letter; only the letter is needed. `%%` is a percent sign.\n"},
    {"Matching and replacing", replace_functions,
     "Patterns have [RE2's syntax](https://github.com/google/re2/wiki/Syntax), so there are no\n"
     "back-references or look-around. In a quoted string, double each backslash: `\"\\\\d+\"`.\n"},
    {"Numbers", number_functions},
    {"Lists", list_functions},
    {"Searching", search_functions},
    {"Maps", map_functions},
    {"Sets", set_functions},
    {"Types, errors and secrets", conversion_functions},
    {"Encodings", encoding_functions},
    {"JSON, YAML and CSV", data_functions},
    {"Files", file_functions,
     "A relative path starts from the working folder, and `~/` from the home folder. Files are "
     "read\n"
     "while planning, so they must exist by then. A pipe, such as `/dev/stdin`, is read once, and\n"
     "not by `validate` or the language server.\n"},
    {"Paths", path_functions},
    {"Hashes and keys", crypto_functions},
    {"Time", time_functions,
     "Timestamps are written as in RFC 3339: `\"2030-01-31T18:30:00Z\"`.\n"},
    {"Networks", network_functions},
    {0},
};

/* Open addressing. Every call looks its function up, for which GLib's table is too slow. */
enum {
    INDEX_SIZE = 512
};

typedef struct FunctionSlot {
    Str name;
    const Function *function;
} FunctionSlot;

static FunctionSlot *slot_for(FunctionSlot *index, Str name)
{
    size_t at =
        name.len ? name.len + 7U * (uint8_t)name.ptr[0] + 61U * (uint8_t)name.ptr[name.len - 1] : 0;
    while (index[at % INDEX_SIZE].function && !str_equal_short(index[at % INDEX_SIZE].name, name))
        at++;
    return &index[at % INDEX_SIZE];
}

static FunctionSlot *index_functions(Arena *arena)
{
    FunctionSlot *index = ARENA_ARRAY(arena, FunctionSlot, INDEX_SIZE);
    for (const FunctionTopic *topic = function_topics; topic->title; topic++)
        for (const Function *function = topic->functions; function->name; function++)
            *slot_for(index, str_of(function->name)) =
                (FunctionSlot){str_of(function->name), function};
    return index;
}

const Function *function_find(Host *host, Str name)
{
    Str prefix = STR("core::");
    if (str_equal_short(str_slice(name, 0, MIN(name.len, prefix.len)), prefix))
        name = str_from(name, prefix.len);
    if (host) {
        if (!host->functions)
            host->functions = index_functions(host->arena);
        return slot_for(host->functions, name)->function;
    }
    for (const FunctionTopic *topic = function_topics; topic->title; topic++)
        for (const Function *function = topic->functions; function->name; function++)
            if (str_is(name, function->name))
                return function;
    return NULL;
}

Str function_signature(Arena *arena, const Function *function)
{
    GString *out = g_string_new(function->name);
    g_string_append_c(out, '(');
    size_t count = function_param_count(function);
    for (size_t i = 0; i < count + (function->rest.name != NULL); i++) {
        const Param *param = function_param(function, i);
        g_string_append_printf(out, "%s%s%s %.*s", i ? ", " : "", i == count ? "..." : "",
                               param->name, STR_ARG(type_syntax(arena, param->type)));
    }
    g_string_append(out, ") ");
    str_append(out, type_syntax(arena, function->result));
    return str_take(arena, out);
}
