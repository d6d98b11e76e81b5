/* Finding and replacing, by text or by regular expression. */
#include "funcs/builtin.h"
#include "funcs/matcher.h"
#include "funcs/scan.h"

static const Value *group_value(Arena *arena, const Search *search, size_t group)
{
    Str text;
    if (!search || !search_group(search, group, &text))
        return value_null(arena, &type_string);
    return value_string(arena, text);
}

/* All of the match, a tuple of its groups or an object of its named ones. With no `search`, nulls
 * of that shape. */
static const Value *match_value(Arena *arena, const Matcher *matcher, const Search *search)
{
    size_t count = matcher_group_count(matcher);
    if (count == 0)
        return group_value(arena, search, 0);

    if (matcher_group_name(matcher, 1).len) {
        Entry *entries = ARENA_ARRAY(arena, Entry, count);
        for (size_t i = 0; i < count; i++)
            entries[i] = (Entry){str_copy(arena, matcher_group_name(matcher, i + 1)),
                                 group_value(arena, search, i + 1)};
        return value_object(arena, entries, count);
    }
    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    for (size_t i = 0; i < count; i++)
        items[i] = group_value(arena, search, i + 1);
    return value_tuple(arena, items, count);
}

static const Type *regex_type(Call *call)
{
    if (!value_is_known(call->args[0]))
        return &type_dynamic;
    const Matcher *matcher = matcher_compile(call, 0, arg_string(call, 0));
    if (!matcher)
        return NULL;
    for (size_t group = 2; group <= matcher_group_count(matcher); group++)
        if (!matcher_group_name(matcher, group).len != !matcher_group_name(matcher, 1).len) {
            arg_fail(call, 0, "either all groups must have names, or none");
            call->failure.hint = "(?:...) groups without capturing.";
            return NULL;
        }
    return match_value(call->arena, matcher, NULL)->type;
}

static const Value *fn_regex(Call *call)
{
    Search search = {matcher_compile(call, 0, arg_string(call, 0)), arg_string(call, 1)};
    if (search_next(call, &search))
        return match_value(call->arena, search.matcher, &search);
    if (!search.failed) {
        arg_fail(call, 1, "the pattern matches no part of it");
        call->failure.hint = "To test for a match, write can(regex(...)).";
    }
    return NULL;
}

static const Type *regexall_type(Call *call)
{
    const Type *match = regex_type(call);
    return match ? type_collection(call->arena, TYPE_LIST, match) : NULL;
}

static const Value *fn_regexall(Call *call)
{
    Search search = {matcher_compile(call, 0, arg_string(call, 0)), arg_string(call, 1)};
    const Value **items = NULL;
    size_t count = 0;
    while (search_next(call, &search)) {
        if (!call_within(call, limit_parts((count + 1) * (call->result->element->count + 1))))
            return NULL;
        ARENA_APPEND(call->arena, items, count, match_value(call->arena, search.matcher, &search));
    }
    return search.failed ? NULL : call_sequence(call, items, count);
}

/* A group that does not exist, or took no part, is empty. */
static Str group_by_name(const Search *search, Str name)
{
    size_t count = matcher_group_count(search->matcher);
    Str text = STR("");
    Str rest = name;
    int number;
    scan_number(&rest, (int)count + 1, &number);
    if (rest.len == 0 && (name.len == 1 || name.ptr[0] != '0')) {
        if ((size_t)number <= count)
            search_group(search, (size_t)number, &text);
        return text;
    }
    for (size_t group = 1; group <= count; group++)
        if (str_equal(matcher_group_name(search->matcher, group), name) &&
            search_group(search, group, &text))
            break;
    return text;
}

/* Takes `name` or `{name}`. A name is as long as it can be, so $1x is not ${1}x. */
static bool scan_group_name(Str *rest, Str *name)
{
    Str text = *rest;
    bool braced = scan_char(&text, '{');
    Str after = text;
    for (uint32_t code; after.len;) {
        Str next = after;
        if ((code = unicode_next(&next)) != '_' && !g_unichar_isalpha(code) &&
            !g_unichar_isdigit(code))
            break;
        after = next;
    }
    *name = scan_bytes(&text, text.len - after.len);
    if (name->len == 0 || (braced && !scan_char(&text, '}')))
        return false;
    *rest = text;
    return true;
}

static void append_replacement(GString *out, const Search *search, Str rest)
{
    for (size_t at; (at = str_find(rest, STR("$"))) != STR_NOT_FOUND && !limit_string(out->len);) {
        str_append(out, scan_bytes(&rest, at));
        scan_char(&rest, '$');
        Str name;
        if (!scan_char(&rest, '$') && scan_group_name(&rest, &name))
            str_append(out, group_by_name(search, name));
        else
            g_string_append_c(out, '$');
    }
    str_append(out, rest);
}

static const Value *replace_matches(Call *call, Matcher *matcher, Str text, Str new)
{
    Search search = {matcher, text};
    GString *out = g_string_sized_new(text.len);
    size_t done = 0;
    for (; !limit_string(out->len) && search_next(call, &search); done = search.end) {
        str_append(out, str_slice(text, done, search.start));
        append_replacement(out, &search, new);
    }
    str_append(out, str_from(text, done));
    return call_string(call, out, !search.failed);
}

static const Value *replace_all(Call *call, Str text, Str old, Str new)
{
    uint64_t size = text.len;
    for (Str rest = text; old.len && rest.len;) {
        size_t at = str_find(rest, old);
        if (at == STR_NOT_FOUND)
            break;
        size = size - old.len + new.len;
        rest = str_from(rest, at + old.len);
    }
    if (!call_within(call, limit_string(size)))
        return NULL;

    GString *out = g_string_sized_new(size);
    for (size_t at; (at = str_find(text, old)) != STR_NOT_FOUND;) {
        str_append(out, str_slice(text, 0, at));
        str_append(out, new);
        text = str_from(text, at + old.len);
    }
    str_append(out, text);
    return call_string(call, out, true);
}

/* The empty string is found on both sides of every code point. */
static const Value *interleave(Call *call, Str text, Str new)
{
    GString *out = g_string_new(NULL);
    str_append(out, new);
    while (text.len && !limit_string(out->len)) {
        str_append(out, scan_code_point(&text));
        str_append(out, new);
    }
    return call_string(call, out, true);
}

static const Value *fn_replace(Call *call)
{
    Str text = arg_string(call, 0);
    Str old = arg_string(call, 1);
    Str new = arg_string(call, 2);

    if (old.len > 1 && old.ptr[0] == '/' && old.ptr[old.len - 1] == '/') {
        Matcher *matcher = matcher_compile(call, 1, str_slice(old, 1, old.len - 1));
        return matcher ? replace_matches(call, matcher, text, new) : NULL;
    }
    return old.len ? replace_all(call, text, old, new) : interleave(call, text, new);
}

static const Value *fn_indent(Call *call)
{
    int64_t spaces;
    if (!arg_int(call, 0, 0, INT64_MAX, &spaces) ||
        !call_within(call, limit_string((uint64_t)spaces)))
        return NULL;

    char *line_break = memset(arena_alloc(call->arena, (size_t)spaces + 1, 1), ' ', spaces + 1);
    line_break[0] = '\n';
    return replace_all(call, arg_string(call, 1), STR("\n"), (Str){line_break, (size_t)spaces + 1});
}

const Function replace_functions[] = {
    {
        .name = "indent",
        .params = {{"spaces", &type_number}, {"str", &type_string}},
        .result = &type_string,
        .summary = "Puts spaces at the start of every line but the first.",
        .example = {"jsonencode(indent(2, \"a\\nb\"))", "\"\\\"a\\\\n  b\\\"\""},
        .body = fn_indent,
    },
    {
        .name = "regex",
        .params = {{"pattern", &type_string}, {"string", &type_string}},
        .result = &type_dynamic,
        .summary = "Finds the first match of an RE2 pattern: its text, a tuple of its groups, or "
                   "an object of its named groups. No match is an error.",
        .example = {"regex(\"([a-z]+)-([0-9]+)\", \"web-01\")", "[ \"web\", \"01\", ]"},
        .result_type = regex_type,
        .body = fn_regex,
    },
    {
        .name = "regexall",
        .params = {{"pattern", &type_string}, {"string", &type_string}},
        .result = &type_dynamic_list,
        .summary = "Lists every match, each as regex gives it.",
        .example = {"regexall(\"[0-9]+\", \"10.20\")", "tolist([ \"10\", \"20\", ])"},
        .result_type = regexall_type,
        .body = fn_regexall,
    },
    {
        .name = "replace",
        .params = {{"str", &type_string}, {"substr", &type_string}, {"replace", &type_string}},
        .result = &type_string,
        .summary = "Replaces each substr. One written between slashes is an RE2 pattern, whose "
                   "groups the replacement names as $1 or $name.",
        .example = {"replace(\"web-01\", \"/-0*/\", \"#\")", "\"web#1\""},
        .body = fn_replace,
    },
    {0},
};
