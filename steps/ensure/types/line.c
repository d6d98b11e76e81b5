/* ensure "line": one line of a file. */
#include "funcs/matcher.h"
#include "steps/ensure/edit.h"
#include "steps/ensure/types/types.h"

/* `match`, compiled as the function regex would compile it. */
typedef struct {
    Host host;
    Call call;
    Matcher *matcher; /* NULL if there is none, or after `call.failure` */
} Pattern;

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

static void probe(Ensure *ensure)
{
    ensure->state = pattern_new(ensure->arena, ensure->arguments);
    edit_probe(ensure, "line");
}

/* `wanted` is NULL if the step has no line. */
static bool matches(Ensure *ensure, const Value *wanted, Str line)
{
    Pattern *pattern = ensure->state;

    if (wanted && str_equal(line, value_text(wanted)))
        return true;
    if (!pattern->matcher || ensure->problem)
        return false;

    /* A comment in Latin-1 is no reason to refuse the file. */
    g_autofree char *repaired = g_utf8_validate_len(line.ptr, line.len, NULL)
                                    ? NULL
                                    : g_utf8_make_valid(line.ptr, (gssize)line.len);
    Search search = {.matcher = pattern->matcher, .text = repaired ? str_of(repaired) : line};
    bool found = search_next(&pattern->call, &search);
    if (search.failed)
        ensure_fail(ensure, "cannot search %s: %s", ensure->path->shown, pattern->call.failure.why);
    return found;
}

static void remove_lines(Ensure *ensure, Str text, GString *out)
{
    const Value *wanted = arguments_present(ensure->arguments, "line");

    for (FileLine line; edit_next_line(&text, &line);) {
        if (matches(ensure, wanted, line.text)) {
            ensure_differs(ensure, "the line is to be absent");
            continue;
        }
        str_append(out, line.text);
        str_append(out, line.ending);
    }
}

static void put_line(Ensure *ensure, Str text, GString *out)
{
    const Value *wanted = arguments_present(ensure->arguments, "line");
    Str rest = text, last = STR("");
    bool is_found = false;

    for (FileLine line; edit_next_line(&rest, &line);) {
        if (matches(ensure, wanted, line.text)) {
            last = line.text;
            is_found = true;
        }
    }
    if (!is_found) {
        ensure_differs(ensure, "the line is missing");
        edit_append_whole_lines(out, text);
        str_append(out, value_text(wanted));
        str_append(out, edit_line_ending(text));
    } else if (!str_equal(last, value_text(wanted))) {
        size_t start = (size_t)(last.ptr - text.ptr);
        ensure_differs(ensure, "the line differs");
        str_append(out, str_slice(text, 0, start));
        str_append(out, value_text(wanted));
        str_append(out, str_from(text, start + last.len));
    }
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
    .is_confined = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
    .change = edit_change,
};
