/* ensure "line": one line of a file. */
#include "funcs/matcher.h"
#include "steps/ensure/edit.h"
#include "steps/ensure/required_parts.h"
#include "steps/ensure/types/types.h"

/* `match`, compiled as the function regex would compile it. */
typedef struct {
    Host host;
    Call call;
    Matcher *matcher; /* NULL if there is none, or after `call.failure` */
    bool has_failed;  /* a search has, for the reason in `call.failure` */
} Pattern;

typedef struct {
    const Value *wanted;      /* NULL if the step has no line */
    const BufferLines *equal; /* likewise */
    Pattern *pattern;
    const BufferLines **holders; /* each has all the lines that fit the pattern, and maybe more */
    size_t holder_count;
} LineState;

static Pattern *pattern_new(Arena *arena, const Arguments *arguments)
{
    const Value *match = arguments_present(arguments, "match");
    Pattern *pattern = ARENA_NEW(arena, Pattern);

    pattern->host.arena = arena;
    pattern->call = (Call){.arena = arena, .host = &pattern->host};
    pattern->matcher = match ? matcher_compile(&pattern->call, 0, value_text(match)) : NULL;
    return pattern;
}

static void check(Arena *arena, const Arguments *arguments, Diags *diags)
{
    const Value *match = arguments_present(arguments, "match");
    const Pattern *pattern = match ? pattern_new(arena, arguments) : NULL;
    Str line = arguments_text(arguments, "line");

    check_step_fields(arguments, diags);
    host_path_check(arguments, "path", false, diags);
    check_not_empty(arguments, "match", diags);
    files_check_needed(arguments, "line", diags);
    if (pattern && !pattern->matcher)
        diag_detail(arguments_error(arguments, "match", diags), "It cannot be used: %s.",
                    value_marks(match) ? "the pattern is not valid" : pattern->call.failure.why);
    if (str_find(line, STR("\n")) != STR_NOT_FOUND || str_find(line, STR("\r")) != STR_NOT_FOUND) {
        Diag *diag = arguments_error(arguments, "line", diags);
        diag_detail(diag, "It holds a line break.");
        diag_hint(diag, "chomp() takes one off the end. Several lines take ensure \"block\".");
    }
    if (arguments_bool(arguments, "absent", false) &&
        value_is_null(arguments_get(arguments, "line")) &&
        value_is_null(arguments_get(arguments, "match")))
        diag_detail(diag_error(diags, arguments->span, "Missing argument"),
                    "Set line or match, to say which lines are to be absent.");
}

static bool fits_pattern(void *context, Str line)
{
    Pattern *pattern = context;
    if (pattern->has_failed)
        return false;

    /* A comment in Latin-1 is no reason to refuse the file. */
    g_autofree char *repaired = g_utf8_validate_len(line.ptr, line.len, NULL)
                                    ? NULL
                                    : g_utf8_make_valid(line.ptr, (gssize)line.len);
    Search search = {.matcher = pattern->matcher, .text = repaired ? str_of(repaired) : line};
    bool found = search_next(&pattern->call, &search);
    pattern->has_failed = search.failed;
    return found;
}

static void probe(Ensure *ensure)
{
    LineState *state = ensure->state = ARENA_NEW(ensure->arena, LineState);
    LineBuffer *lines = edit_probe(ensure, "line");

    state->wanted = arguments_present(ensure->arguments, "line");
    state->equal = state->wanted ? line_buffer_watch_equal(lines, value_text(state->wanted)) : NULL;
    state->pattern = pattern_new(ensure->arena, ensure->arguments);
    if (!state->pattern->matcher)
        return;
    RequiredParts parts = required_parts(ensure->arena, arguments_text(ensure->arguments, "match"));
    for (size_t i = 0; i < parts.count; i++)
        ARENA_APPEND(ensure->arena, state->holders, state->holder_count,
                     line_buffer_watch_part(lines, parts.items[i]));
    if (parts.count == 0)
        ARENA_APPEND(ensure->arena, state->holders, state->holder_count,
                     line_buffer_watch_test(lines, fits_pattern, state->pattern));
}

static bool is_wanted(const LineState *state, const BufferLine *line)
{
    return state->wanted && str_equal(buffer_line_parts(line).text, value_text(state->wanted));
}

/* The lines that equal `line` or fit `match`, in their order. */
static BufferLines find_matches(Ensure *ensure)
{
    const LineState *state = ensure->state;
    const BufferLines *fewest = NULL;
    BufferLines found = {0};

    for (size_t i = 0; state->equal && i < state->equal->count; i++) {
        BufferLine *line = state->equal->items[i];
        if (line->place && is_wanted(state, line))
            ARENA_APPEND(ensure->arena, found.items, found.count, line);
    }
    for (size_t i = 0; i < state->holder_count; i++) {
        if (!fewest || state->holders[i]->count < fewest->count)
            fewest = state->holders[i];
    }
    for (size_t i = 0; fewest && i < fewest->count; i++) {
        BufferLine *line = fewest->items[i];
        if (line->place && !is_wanted(state, line) &&
            fits_pattern(state->pattern, buffer_line_parts(line).text))
            ARENA_APPEND(ensure->arena, found.items, found.count, line);
    }
    if (state->pattern->has_failed)
        ensure_fail(ensure, "cannot search %s: %s", ensure->path->shown,
                    state->pattern->call.failure.why);
    if (found.count)
        qsort(found.items, found.count, sizeof(BufferLine *), buffer_line_order);
    return found;
}

static void remove_lines(Ensure *ensure, const LineBuffer *lines)
{
    BufferLines found = find_matches(ensure);

    for (size_t i = 0; i < found.count; i++) {
        BufferLine *line = found.items[i];
        ensure_differs(ensure, "the line is to be absent");
        edit_splice(ensure, (Splice){.first = line, .end = line_buffer_next(lines, line)});
    }
}

static void put_line(Ensure *ensure, const LineBuffer *lines)
{
    const LineState *state = ensure->state;
    BufferLines found = find_matches(ensure);
    BufferLine *last = found.count ? found.items[found.count - 1] : NULL;

    if (last && is_wanted(state, last))
        return;
    Str ending = last ? buffer_line_parts(last).ending : STR("");
    /* An empty line is one only with an ending. */
    if (!last || (!ending.len && !state->wanted->length))
        ending = edit_ending_of(line_buffer_next(lines, NULL));
    Str text = str_concat(ensure->arena, (Str[]){value_text(state->wanted), ending}, 2);
    ensure_differs(ensure, last ? "the line differs" : "the line is missing");
    if (last)
        edit_splice(ensure,
                    (Splice){.first = last, .end = line_buffer_next(lines, last), .text = text});
    else
        edit_append(ensure, text);
}

static void compare(Ensure *ensure)
{
    edit_compare(ensure,
                 arguments_bool(ensure->arguments, "absent", false) ? remove_lines : put_line);
}

static const Field fields[] = {
    PATH_FIELD("The file"),
    {"line", &type_string, FIELD_OPTIONAL, "The line, without its ending."},
    {"match", &type_string, FIELD_OPTIONAL,
     "A pattern, as `regex` takes. The last line that matches it, or equals `line`, is replaced."},
    ABSENT_FIELD("Removes each line that matches `match` or equals `line`."),
    EDIT_FIELDS,
    ENSURE_FIELDS,
    {0},
};

static const char notes[] = "Every other byte of the file stays, and so do its mode and owner. A "
                            "file with CRLF keeps CRLF,\n"
                            "and `match` sees no CR. A missing file is an error without `create`, "
                            "unless the line is to be\n"
                            "absent. A link at `path` is followed.\n";

static const char example[] = "ensure \"line\" \"passwords\" {\n"
                              "  path     = \"/etc/ssh/sshd_config\"\n"
                              "  match    = \"^#?PasswordAuthentication \"\n"
                              "  line     = \"PasswordAuthentication no\"\n"
                              "  validate = \"sshd -t -f \\\"$FILE\\\"\"\n"
                              "}\n";

const EnsureType ensure_type_line = {
    .step = {ENSURE_STEP("line", "One line of a file. It is appended unless it replaces another.",
                         fields, check)},
    EDIT_TYPE,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
};
