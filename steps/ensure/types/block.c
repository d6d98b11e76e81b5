/* ensure "block": the lines of a file between two markers. */
#include "base/unicode.h"
#include "steps/ensure/edit.h"
#include "steps/ensure/types/types.h"

typedef struct {
    Str begin, end;
} Markers;

/* Where the block is in a text, with its markers and the last one's line ending. */
typedef struct {
    bool is_found;
    size_t start, content_start, content_end, end;
} Extent;

static bool has_line_break(Str text)
{
    return str_find(text, STR("\n")) != STR_NOT_FOUND || str_find(text, STR("\r")) != STR_NOT_FOUND;
}

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    host_path_check(arguments, "path", false, diags);
    check_not_empty(arguments, "comment", diags);
    files_check_needed(arguments, "content", diags);
    if (has_line_break(arguments_text(arguments, "comment")))
        diag_detail(arguments_error(arguments, "comment", diags), "It holds a line break.");
}

static Str marker(const Ensure *ensure, const char *word)
{
    return str_printf(ensure->arena, "%s %s hclrun %.*s%s%.*s", ensure_text(ensure, "comment"),
                      word, STR_ARG(ensure->label), ensure->item_key.ptr ? " " : "",
                      STR_ARG(ensure->item_key));
}

/* An editor may have indented it, or stripped its end. */
static bool is_marker(Str line, Str marker)
{
    return str_equal(str_trim(line), str_trim(marker));
}

static void probe(Ensure *ensure)
{
    Markers *markers = ensure->state = ARENA_NEW(ensure->arena, Markers);
    Str content = arguments_text(ensure->arguments, "content");

    *markers = (Markers){.begin = marker(ensure, "BEGIN"), .end = marker(ensure, "END")};
    edit_probe(ensure, "content");
    if (has_line_break(ensure->item_key))
        ensure_fail(ensure, "its key holds a line break, and cannot stand in a marker");
    else if (ensure->item_key.len && g_ascii_isspace(markers->end.ptr[markers->end.len - 1]))
        ensure_fail(ensure, "its key ends in white space, which does not count in a marker");
    for (FileLine line; edit_next_line(&content, &line);) {
        if (is_marker(line.text, markers->begin) || is_marker(line.text, markers->end))
            ensure_fail(ensure, "its content holds one of its own markers");
    }
}

/* With markers that do not pair up, a guess could remove what is not the block's. */
static bool find_block(Ensure *ensure, Str text, Extent *extent)
{
    const Markers *markers = ensure->state;
    size_t begins = 0, ends = 0, number = 1;
    Str rest = text;

    for (FileLine line; edit_next_line(&rest, &line); number++) {
        size_t start = (size_t)(line.text.ptr - text.ptr), next = text.len - rest.len;
        bool is_begin = is_marker(line.text, markers->begin);
        if (!is_begin && !is_marker(line.text, markers->end))
            continue;
        if (is_begin ? begins++ > 0 : ++ends > begins) {
            ensure_fail(ensure, "line %zu of %s is a stray \"%s\"\nRemove it, and apply again.",
                        number, ensure->path->shown,
                        (is_begin ? markers->begin : markers->end).ptr);
            return false;
        }
        *(is_begin ? &extent->start : &extent->content_end) = start;
        *(is_begin ? &extent->content_start : &extent->end) = next;
    }
    if (begins > ends)
        ensure_fail(ensure, "%s has no \"%s\"\nPut that line after the block, and apply again.",
                    ensure->path->shown, markers->end.ptr);
    extent->is_found = ends > 0;
    return begins == ends;
}

static void add_content(const Ensure *ensure, GString *out, Str ending)
{
    Str content = unicode_skip_bom(arguments_text(ensure->arguments, "content"));

    for (FileLine line; edit_next_line(&content, &line);) {
        str_append(out, line.text);
        str_append(out, ending);
    }
}

static void append_block(Ensure *ensure, Str text, GString *out)
{
    const Markers *markers = ensure->state;
    Str ending = edit_line_ending(text);

    ensure_differs(ensure, "the block is missing");
    edit_append_whole_lines(out, text);
    str_append(out, markers->begin);
    str_append(out, ending);
    add_content(ensure, out, ending);
    str_append(out, markers->end);
    str_append(out, ending);
}

static void replace_content(Ensure *ensure, Str text, const Extent *extent, GString *out)
{
    str_append(out, str_slice(text, 0, extent->content_start));
    size_t start = out->len;
    add_content(ensure, out, edit_line_ending(str_from(text, extent->start)));
    if (!str_equal((Str){out->str + start, out->len - start},
                   str_slice(text, extent->content_start, extent->content_end)))
        ensure_differs(ensure, "the block differs");
    str_append(out, str_from(text, extent->content_end));
}

static void rewrite(Ensure *ensure, Str text, GString *out)
{
    bool is_absent = arguments_bool(ensure->arguments, "absent", false);
    Extent extent = {0};

    if (!find_block(ensure, text, &extent) || (is_absent && !extent.is_found))
        return;
    if (is_absent) {
        ensure_differs(ensure, "the block is to be absent");
        str_append(out, str_slice(text, 0, extent.start));
        str_append(out, str_from(text, extent.end));
    } else if (extent.is_found) {
        replace_content(ensure, text, &extent, out);
    } else {
        append_block(ensure, text, out);
    }
}

static void compare(Ensure *ensure)
{
    edit_compare(ensure, rewrite);
}

static const Field fields[] = {
    PATH_FIELD("The file"),
    {"content", &type_string, FIELD_OPTIONAL, "The lines between the markers."},
    {"comment", &type_string, FIELD_OPTIONAL, "What starts a comment in that file.", "#"},
    ABSENT_FIELD("Removes the block, with its markers."),
    EDIT_FIELDS,
    ENSURE_FIELDS,
    {0},
};

static const char notes[] = "NAME is the step's name; with `for_each`, a space and the item's key "
                            "follow it. The key may\n"
                            "not hold a line break, or end in white space. A new block is "
                            "appended, and one that is there stays in\n"
                            "its place. Markers that do not pair up are an error.\n"
                            "The rest of the file is treated as by [`line`](#line).\n";

static const char example[] = "ensure \"block\" \"peers\" {\n"
                              "  path    = \"/etc/hosts\"\n"
                              "  content = <<-END\n"
                              "    10.0.0.11 web1\n"
                              "    10.0.0.12 web2\n"
                              "  END\n"
                              "}\n";

const EnsureType ensure_type_block = {
    .step = {ENSURE_STEP(
        "block", "The lines between `# BEGIN hclrun NAME` and `# END hclrun NAME` in a file.",
        fields, check)},
    .is_confined = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
    .change = edit_change,
};
