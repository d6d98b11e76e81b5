/* PCRE2 backtracks, where RE2 takes linear time. So a search has a budget of steps, and one that
 * runs out is tried again, refusing to visit any place in the pattern twice at one place in the
 * text. With no back-references, the second visit would fail as the first did.
 * The same rule keeps a loop from ending with an empty round, which RE2 never takes.
 * A search that takes more than a moment has callouts, which end it with the expression's time. */
#include "funcs/matcher.h"
#include "base/unicode.h"
#include "funcs/regex_syntax.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    /* Steps for one match: a few hundredths of a second, and more for a long text. */
    BASE_STEPS = 2 * 1000 * 1000,
    STEPS_PER_BYTE = 50,
    /* For backtracking, and for the record of visits. */
    MAX_MATCH_MEMORY = 256 << 20,
    /* No callout takes fewer bytes of compiled code. */
    CALLOUT_SIZE = 8,
    /* A configuration has few patterns, unless it builds them from data. */
    MAX_CACHED_PATTERNS = 256,
};

struct Matcher {
    Arena *arena;
    Str pattern;
    Translation syntax;
    pcre2_code *code;
    pcre2_code *timed_code;   /* with a callout before each item; compiled on demand */
    pcre2_code *watched_code; /* with callouts where paths meet; likewise */
    bool timed, watched;      /* compiling them has been tried */
    pcre2_match_context *context;
    pcre2_match_data *match;
};

static void matcher_release(void *data)
{
    Matcher *matcher = data;
    pcre2_code_free(matcher->code);
    pcre2_code_free(matcher->timed_code);
    pcre2_code_free(matcher->watched_code);
    pcre2_match_context_free(matcher->context);
    pcre2_match_data_free(matcher->match);
}

/* The pattern skips text itself, since PCRE2 would start a new budget at each place that it tried.
 * Possessive loops would not count against it either. */
#define SKIP "(?s:.*?)\\K"

static pcre2_code *compile(Arena *arena, Str translated, uint32_t options, int *error)
{
    Str pattern = str_printf(arena, SKIP "(?:%s)", translated.ptr);
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    pcre2_set_newline(context, PCRE2_NEWLINE_LF);
    pcre2_set_parens_nest_limit(context, 2 * MAX_REGEX_DEPTH + 4);
    options |= PCRE2_UTF | PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS | PCRE2_DOLLAR_ENDONLY |
               PCRE2_ALT_CIRCUMFLEX;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern.ptr, pattern.len, options, error, &offset, context);
    pcre2_compile_context_free(context);
    return code;
}

static void *fail_to_compile(Call *call, size_t index, int error)
{
    if (error == PCRE2_ERROR_PATTERN_TOO_LARGE)
        return call_fail_limit(call, "a pattern may take at most 64 KiB once it is compiled");
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(error, message, sizeof message);
    return arg_fail(call, index, "the pattern is not valid: %s", (const char *)message);
}

static Matcher *matcher_new(Arena *arena, Call *call, size_t index, Str pattern)
{
    Matcher *matcher = ARENA_NEW(arena, Matcher);
    matcher->arena = arena;
    matcher->pattern = str_copy(arena, pattern);
    const char *why = regex_translate(arena, pattern, false, &matcher->syntax);
    if (why)
        return arg_fail(call, index, "the pattern is not valid: %s", why);
    int error;
    if (!(matcher->code = compile(arena, matcher->syntax.pattern, 0, &error)))
        return fail_to_compile(call, index, error);

    matcher->match = pcre2_match_data_create_from_pattern(matcher->code, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    pcre2_set_heap_limit(matcher->context, MAX_MATCH_MEMORY >> 10);
    arena_defer(arena, matcher_release, matcher);
    return matcher;
}

Matcher *matcher_compile(Call *call, size_t index, Str pattern)
{
    Host *host = call->host;
    if (!host->matchers)
        host->matchers = str_table_new(host->arena);
    Matcher *matcher = g_hash_table_lookup(host->matchers, &pattern);
    if (matcher)
        return matcher;

    bool keep = g_hash_table_size(host->matchers) < MAX_CACHED_PATTERNS;
    matcher = matcher_new(keep ? host->arena : call->arena, call, index, pattern);
    if (matcher && keep)
        g_hash_table_insert(host->matchers, &matcher->pattern, matcher);
    return matcher;
}

size_t matcher_group_count(const Matcher *matcher)
{
    return matcher->syntax.group_count;
}

Str matcher_group_name(const Matcher *matcher, size_t group)
{
    return matcher->syntax.names[group - 1];
}

static int run(const Search *search, const pcre2_code *code, size_t from, uint64_t steps_per_byte)
{
    const Matcher *matcher = search->matcher;
    uint64_t steps = BASE_STEPS + steps_per_byte * (search->text.len - from);
    pcre2_set_match_limit(matcher->context, (uint32_t)MIN(steps, UINT32_MAX));
    return pcre2_match(code, (PCRE2_SPTR)(search->text.len ? search->text.ptr : ""),
                       search->text.len, from, PCRE2_NO_UTF_CHECK, matcher->match,
                       matcher->context);
}

static int check_time(G_GNUC_UNUSED pcre2_callout_block *at, void *call)
{
    return call_has_time(call) ? 0 : PCRE2_ERROR_CALLOUT;
}

static int run_timed(Call *call, const Search *search, size_t from)
{
    Matcher *matcher = search->matcher;
    int status;
    if (!matcher->timed)
        matcher->timed_code =
            compile(matcher->arena, matcher->syntax.pattern, PCRE2_AUTO_CALLOUT, &status);
    matcher->timed = true;
    if (!matcher->timed_code) /* the callouts have made it too large */
        return run(search, matcher->code, from, STEPS_PER_BYTE);

    pcre2_set_callout(matcher->context, check_time, call);
    status = run(search, matcher->timed_code, from, STEPS_PER_BYTE);
    pcre2_set_callout(matcher->context, NULL, NULL);
    return status;
}

typedef struct {
    Call *call;
    GArray *bits; /* as far as the search has come, since there may be one for each character */
    size_t from;
    const void *code;
    size_t width; /* places in it */
} Visits;

static int refuse_second_visit(pcre2_callout_block *at, void *data)
{
    Visits *visits = data;
    size_t place = (size_t)(at->callout_string - (PCRE2_SPTR)visits->code) / CALLOUT_SIZE;
    uint64_t bit = (uint64_t)(at->current_position - visits->from) * visits->width + place;
    if (bit / 8 >= MAX_MATCH_MEMORY)
        return PCRE2_ERROR_MATCHLIMIT;
    if (bit / 8 >= visits->bits->len)
        g_array_set_size(visits->bits, (guint)(bit / 8 + 1));
    uint8_t *byte = &g_array_index(visits->bits, uint8_t, bit / 8);
    int seen = *byte >> (bit % 8) & 1;
    *byte |= 1 << (bit % 8);
    return seen ? 1 : check_time(at, visits->call);
}

static int run_watched(Call *call, const Search *search, size_t from)
{
    Matcher *matcher = search->matcher;
    int status;
    if (!matcher->watched) {
        Translation watched;
        regex_translate(matcher->arena, matcher->pattern, true, &watched);
        matcher->watched_code = compile(matcher->arena, watched.pattern, 0, &status);
        matcher->watched = true;
    }
    size_t code_size;
    if (pcre2_pattern_info(matcher->watched_code, PCRE2_INFO_SIZE, &code_size) != 0)
        return PCRE2_ERROR_MATCHLIMIT;

    g_autoptr(GArray) bits = g_array_new(false, true, 1);
    Visits visits = {call, bits, from, matcher->watched_code, code_size / CALLOUT_SIZE + 1};
    pcre2_set_callout(matcher->context, refuse_second_visit, &visits);
    status = run(search, matcher->watched_code, from, STEPS_PER_BYTE);
    pcre2_set_callout(matcher->context, NULL, NULL);
    return status;
}

static bool search_from(Call *call, Search *search, size_t from)
{
    int status = search->matcher->syntax.repeats_empty ? run_watched(call, search, from)
                                                       : PCRE2_ERROR_MATCHLIMIT;
    if (status == PCRE2_ERROR_MATCHLIMIT)
        status = run(search, search->matcher->code, from, 0);
    if (status == PCRE2_ERROR_MATCHLIMIT)
        status = run_timed(call, search, from);
    if (status == PCRE2_ERROR_MATCHLIMIT)
        status = run_watched(call, search, from);
    if ((search->failed = !call_has_time(call)) || status == PCRE2_ERROR_NOMATCH)
        return false;
    if ((search->failed = status < 0)) {
        call_fail_limit(call, "a match may take at most %d steps and %d for each byte, and %d MiB",
                        BASE_STEPS, STEPS_PER_BYTE, MAX_MATCH_MEMORY >> 20);
        return false;
    }
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(search->matcher->match);
    search->start = offsets[0];
    search->end = offsets[1];
    return search->matched = true;
}

bool search_next(Call *call, Search *search)
{
    bool first = !search->matched;
    size_t from = search->end;
    if (!search_from(call, search, from))
        return false;
    if (first || search->end > from)
        return true;

    /* An empty match does not count where the last one ended. */
    Str rest = str_from(search->text, from);
    if (rest.len == 0)
        return false;
    unicode_next(&rest);
    return search_from(call, search, search->text.len - rest.len);
}

bool search_group(const Search *search, size_t group, Str *text)
{
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(search->matcher->match) + 2 * group;
    if (offsets[0] == PCRE2_UNSET)
        return false;
    *text = str_slice(search->text, offsets[0], offsets[1]);
    return true;
}
