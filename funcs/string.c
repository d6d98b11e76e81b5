/* Offsets and lengths count grapheme clusters; all else works on code points. */
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "funcs/scan.h"

#include <utf8proc.h>

static const Value *fn_chomp(Call *call)
{
    Str text = arg_string(call, 0);
    while (text.len && (text.ptr[text.len - 1] == '\n' || text.ptr[text.len - 1] == '\r'))
        text.len--;
    return value_string(call->arena, text);
}

static const Value *fn_startswith(Call *call)
{
    /* Of an unknown string, this is the part that is known. */
    Str text = arg_string(call, 0);
    Str prefix = arg_string(call, 1);

    if (!value_is_known(call->args[0]) && text.len < prefix.len)
        return call_unknown(call);
    return value_bool(str_starts_with(text, prefix));
}

static const Value *fn_endswith(Call *call)
{
    return value_bool(str_ends_with(arg_string(call, 0), arg_string(call, 1)));
}

static const Value *fn_strcontains(Call *call)
{
    return value_bool(str_find(arg_string(call, 0), arg_string(call, 1)) != STR_NOT_FOUND);
}

static const Value *fn_join(Call *call)
{
    if (call->count < 2)
        return call_fail(call, "a list must follow the separator");

    Str separator = arg_string(call, 0);
    uint64_t size = 0;
    for (size_t i = 1; i < call->count; i++) {
        if (!value_is_wholly_known(call->args[i]))
            return call_unknown(call);
        size += call->args[i]->bytes + (uint64_t)call->args[i]->length * separator.len;
    }
    if (!call_within(call, limit_string(size - MIN(size, separator.len))))
        return NULL;

    char *text = arena_alloc(call->arena, size + 1, 1);
    char *end = text;
    Str before = STR("");
    for (size_t i = 1; i < call->count; i++)
        for (size_t j = 0; j < call->args[i]->length; j++) {
            const Value *item = call->args[i]->items[j];
            if (value_is_null(item)) {
                arg_fail(call, i, "element %zu is null", j);
                call->failure.hint = "compact() drops nulls and empty strings from a list.";
                return NULL;
            }
            end = (char *)memcpy(end, before.ptr, before.len) + before.len;
            end = (char *)memcpy(end, item->text, item->length) + item->length;
            before = separator;
        }
    return value_string(call->arena, (Str){text, (size_t)(end - text)});
}

static const Value *fn_split(Call *call)
{
    Str separator = arg_string(call, 0);
    Str rest = arg_string(call, 1);
    const Value **items = NULL;
    size_t count = 0;

    for (bool more = separator.len || rest.len; more;) {
        Str piece = rest;
        if (separator.len) {
            size_t at = str_find(rest, separator);
            if ((more = at != STR_NOT_FOUND)) {
                piece.len = at;
                rest = str_from(rest, at + separator.len);
            }
        } else {
            piece = scan_code_point(&rest);
            more = rest.len > 0;
        }
        if (!call_within(call, limit_parts(count + 1)))
            return NULL;
        ARENA_APPEND(call->arena, items, count, value_string(call->arena, piece));
    }
    return call_sequence(call, items, count);
}

/* Unicode's simple mappings, one code point to one. utf8proc adds a capital for "ß" to them. */
enum {
    SHARP_S = 0xdf
};

static uint32_t to_upper(uint32_t code)
{
    return code == SHARP_S ? code : (uint32_t)utf8proc_toupper((int32_t)code);
}

static uint32_t to_lower(uint32_t code)
{
    return (uint32_t)utf8proc_tolower((int32_t)code);
}

static uint32_t to_title(uint32_t code)
{
    return code == SHARP_S ? code : (uint32_t)utf8proc_totitle((int32_t)code);
}

/* `first_letter` is that of the ASCII letters that change. */
static const Value *change_case(Call *call, char first_letter, uint32_t (*any)(uint32_t))
{
    Str text = arg_string(call, 0);
    if (unicode_is_ascii(text)) {
        char *bytes = arena_alloc(call->arena, text.len + 1, 1);
        for (size_t i = 0; i < text.len; i++)
            bytes[i] =
                (char)(text.ptr[i] ^ ((unsigned)(text.ptr[i] - first_letter) < 26 ? 'a' - 'A' : 0));
        return value_string(call->arena, (Str){bytes, text.len});
    }
    GString *out = g_string_sized_new(text.len);
    while (text.len)
        g_string_append_unichar(out, any(unicode_next(&text)));
    return call_string(call, out, true);
}

static const Value *fn_lower(Call *call)
{
    return change_case(call, 'A', to_lower);
}

static const Value *fn_upper(Call *call)
{
    return change_case(call, 'a', to_upper);
}

/* Unicode's White_Space property, of which GLib leaves out two. */
static bool is_space(uint32_t code)
{
    return g_unichar_isspace(code) || code == '\v' || code == 0x85;
}

static const Value *fn_title(Call *call)
{
    GString *out = g_string_new(NULL);
    bool starts_word = true;
    for (Str rest = arg_string(call, 0); rest.len;) {
        uint32_t code = unicode_next(&rest);
        g_string_append_unichar(out, starts_word ? to_title(code) : code);
        starts_word = code < 0x80 ? !g_ascii_isalnum(code) && code != '_' : is_space(code);
    }
    return call_string(call, out, true);
}

static const Value *fn_strrev(Call *call)
{
    Str rest = arg_string(call, 0);
    size_t length = rest.len;
    char *bytes = arena_alloc(call->arena, length + 1, 1);
    while (rest.len) {
        Str grapheme = unicode_next_grapheme(&rest);
        memcpy(bytes + rest.len, grapheme.ptr, grapheme.len);
    }
    return value_string(call->arena, (Str){bytes, length});
}

static Str skip_graphemes(Str text, int64_t count)
{
    for (; count > 0 && text.len; count--)
        unicode_next_grapheme(&text);
    return text;
}

static const Value *fn_substr(Call *call)
{
    Str text = arg_string(call, 0);
    int64_t offset;
    int64_t length;
    if (!arg_integer(call, 1, &offset) || !arg_integer(call, 2, &length))
        return NULL;

    /* Counting from the end, Terraform takes a length of 0 for "all the rest". */
    bool to_end = length < 0 || (length == 0 && offset < 0);
    if (offset < 0)
        offset += (int64_t)unicode_grapheme_count(text);
    text = skip_graphemes(text, offset);
    if (!to_end)
        text.len -= skip_graphemes(text, length).len;
    return value_string(call->arena, text);
}

/* Trims the code points in `cutset`, or white space if that is NULL. */
static const Value *trim(Call *call, GHashTable *cutset)
{
    Str text = arg_string(call, 0);
    size_t start = text.len;
    size_t end = text.len;
    for (Str rest = text; rest.len;) {
        size_t at = text.len - rest.len;
        uint32_t code = unicode_next(&rest);
        if (cutset ? g_hash_table_contains(cutset, GUINT_TO_POINTER(code)) : is_space(code))
            continue;
        start = MIN(start, at);
        end = text.len - rest.len;
    }
    return value_string(call->arena, str_slice(text, start, end));
}

static const Value *fn_trim(Call *call)
{
    GHashTable *cutset = g_hash_table_new(NULL, NULL);
    for (Str rest = arg_string(call, 1); rest.len;)
        g_hash_table_add(cutset, GUINT_TO_POINTER(unicode_next(&rest)));
    const Value *result = trim(call, cutset);
    g_hash_table_unref(cutset);
    return result;
}

static const Value *fn_trimspace(Call *call)
{
    return trim(call, NULL);
}

static const Value *fn_trimprefix(Call *call)
{
    Str text = arg_string(call, 0);
    Str prefix = arg_string(call, 1);

    if (str_starts_with(text, prefix))
        text = str_from(text, prefix.len);
    return value_string(call->arena, text);
}

static const Value *fn_trimsuffix(Call *call)
{
    Str text = arg_string(call, 0);
    Str suffix = arg_string(call, 1);

    if (str_ends_with(text, suffix))
        text.len -= suffix.len;
    return value_string(call->arena, text);
}

static const Value *fn_shellquote(Call *call)
{
    Str text = arg_string(call, 0);
    if (str_has_nul(text))
        return arg_fail(call, 0, "holds a NUL, which no shell word can");

    GString *out = g_string_new("'");
    for (size_t i = 0; i < text.len && !limit_string(out->len); i++) {
        if (text.ptr[i] == '\'')
            g_string_append(out, "'\\'");
        /* Commands have their CRLF turned into LF, so the two must not meet. */
        if (text.ptr[i] == '\n' && i > 0 && text.ptr[i - 1] == '\r')
            g_string_append(out, "''");
        g_string_append_c(out, text.ptr[i]);
    }
    return call_string(call, g_string_append_c(out, '\''), true);
}

const Function string_functions[] = {
    {
        .name = "chomp",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Removes the line breaks at the end of str.",
        .example = {"chomp(\"web\\r\\n\")", "\"web\""},
        .body = fn_chomp,
    },
    {
        .name = "endswith",
        .params = {{"str", &type_string}, {"suffix", &type_string}},
        .result = &type_bool,
        .summary = "Tells whether str ends with suffix.",
        .example = {"endswith(\"site.conf\", \".conf\")", "true"},
        .body = fn_endswith,
    },
    {
        .name = "join",
        .params = {{"separator", &type_string}},
        .rest = {"lists", &type_string_list},
        .result = &type_string,
        .summary = "Joins the strings of one or more lists, with separator between them.",
        .example = {"join(\", \", [\"a\", \"b\"])", "\"a, b\""},
        .body = fn_join,
    },
    {
        .name = "lower",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Turns every letter into lower case.",
        .example = {"lower(\"Été\")", "\"été\""},
        .body = fn_lower,
    },
    {
        .name = "shellquote",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Makes one POSIX shell word of exactly this text. Only hclrun has it.",
        .example = {"shellquote(\"my $HOME\")", "\"'my $HOME'\""},
        .body = fn_shellquote,
    },
    {
        .name = "split",
        .params = {{"separator", &type_string}, {"str", &type_string}},
        .result = &type_string_list,
        .summary = "Cuts str at each separator.",
        .example = {"split(\":\", \"web:80\")", "tolist([ \"web\", \"80\", ])"},
        .body = fn_split,
    },
    {
        .name = "startswith",
        .params = {{"str", &type_string, TAKES_UNKNOWN}, {"prefix", &type_string}},
        .result = &type_bool,
        .summary = "Tells whether str starts with prefix.",
        .example = {"startswith(\"web-01\", \"web\")", "true"},
        .body = fn_startswith,
    },
    {
        .name = "strcontains",
        .params = {{"str", &type_string}, {"substr", &type_string}},
        .result = &type_bool,
        .nullable = true,
        .summary = "Tells whether substr is anywhere in str.",
        .example = {"strcontains(\"web-01\", \"b-0\")", "true"},
        .body = fn_strcontains,
    },
    {
        .name = "strrev",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Reverses the characters of str.",
        .example = {"strrev(\"stressed\")", "\"desserts\""},
        .body = fn_strrev,
    },
    {
        .name = "substr",
        .params = {{"str", &type_string}, {"offset", &type_number}, {"length", &type_number}},
        .result = &type_string,
        .summary = "Takes length characters from offset. A negative offset counts from the end, "
                   "and a length of -1 takes all the rest.",
        .example = {"substr(\"web-01\", 4, 2)", "\"01\""},
        .body = fn_substr,
    },
    {
        .name = "title",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Gives each word a capital first letter.",
        .example = {"title(\"load balancer\")", "\"Load Balancer\""},
        .body = fn_title,
    },
    {
        .name = "trim",
        .params = {{"str", &type_string}, {"cutset", &type_string}},
        .result = &type_string,
        .summary = "Removes the characters of cutset from both ends of str.",
        .example = {"trim(\"[web]\", \"][\")", "\"web\""},
        .body = fn_trim,
    },
    {
        .name = "trimprefix",
        .params = {{"str", &type_string}, {"prefix", &type_string}},
        .result = &type_string,
        .summary = "Removes prefix from the start of str, if it is there.",
        .example = {"trimprefix(\"web-01\", \"web-\")", "\"01\""},
        .body = fn_trimprefix,
    },
    {
        .name = "trimspace",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Removes white space from both ends of str.",
        .example = {"trimspace(\" web\\n\")", "\"web\""},
        .body = fn_trimspace,
    },
    {
        .name = "trimsuffix",
        .params = {{"str", &type_string}, {"suffix", &type_string}},
        .result = &type_string,
        .summary = "Removes suffix from the end of str, if it is there.",
        .example = {"trimsuffix(\"site.conf\", \".conf\")", "\"site\""},
        .body = fn_trimsuffix,
    },
    {
        .name = "upper",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Turns every letter into upper case.",
        .example = {"upper(\"été\")", "\"ÉTÉ\""},
        .body = fn_upper,
    },
    {0},
};
