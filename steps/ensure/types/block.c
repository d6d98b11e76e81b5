/* ensure "block": the lines of a file between two markers. */
#include "base/unicode.h"
#include "steps/ensure/edit.h"
#include "steps/ensure/types/types.h"

typedef struct {
    Str begin, end;
    const BufferLines *begins, *ends; /* the lines that are those */
} Markers;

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
    LineBuffer *lines = edit_probe(ensure, "content");

    *markers = (Markers){.begin = marker(ensure, "BEGIN"), .end = marker(ensure, "END")};
    markers->begins = line_buffer_watch_equal(lines, markers->begin);
    markers->ends = line_buffer_watch_equal(lines, markers->end);
    if (has_line_break(ensure->item_key))
        ensure_fail(ensure, "its key holds a line break, and cannot stand in a marker");
    else if (ensure->item_key.len && g_ascii_isspace(markers->end.ptr[markers->end.len - 1]))
        ensure_fail(ensure, "its key ends in white space, which does not count in a marker");
    for (FileLine line; file_line_next(&content, &line);) {
        if (is_marker(line.text, markers->begin) || is_marker(line.text, markers->end))
            ensure_fail(ensure, "its content holds one of its own markers");
    }
}

static void add_present(Ensure *ensure, BufferLines *found, const BufferLines *watched)
{
    for (size_t i = 0; i < watched->count; i++) {
        if (watched->items[i]->place)
            ARENA_APPEND(ensure->arena, found->items, found->count, watched->items[i]);
    }
}

/* The two markers, or none. With ones that do not pair up, a guess could remove what is not the
 * block's, so the step fails. */
static BufferLines find_markers(Ensure *ensure, const LineBuffer *lines)
{
    const Markers *markers = ensure->state;
    BufferLines found = {0};

    add_present(ensure, &found, markers->begins);
    add_present(ensure, &found, markers->ends);
    if (found.count)
        qsort(found.items, found.count, sizeof(BufferLine *), buffer_line_order);
    for (size_t i = 0; i < found.count && !ensure->problem; i++) {
        bool is_begin = is_marker(found.items[i]->bytes, markers->begin);
        if (i != (is_begin ? 0 : 1))
            ensure_fail(ensure, "line %zu of %s is a stray \"%s\"\nRemove it, and apply again.",
                        line_buffer_lines_before(lines, found.items[i]) + 1, ensure->path->shown,
                        (is_begin ? markers->begin : markers->end).ptr);
    }
    if (found.count == 1)
        ensure_fail(ensure, "%s has no \"%s\"\nPut that line after the block, and apply again.",
                    ensure->path->shown, markers->end.ptr);
    return found;
}

static Str content_with(const Ensure *ensure, Str ending)
{
    Str content = unicode_skip_bom(arguments_text(ensure->arguments, "content"));
    GString *text = g_string_new(NULL);

    for (FileLine line; file_line_next(&content, &line);) {
        str_append(text, line.text);
        str_append(text, ending);
    }
    return str_take(ensure->arena, text);
}

static void append_block(Ensure *ensure, const LineBuffer *lines)
{
    const Markers *markers = ensure->state;
    Str ending = edit_ending_of(line_buffer_next(lines, NULL));
    Str parts[] = {markers->begin, ending, content_with(ensure, ending), markers->end, ending};

    ensure_differs(ensure, "the block is missing");
    edit_append(ensure, str_concat(ensure->arena, parts, G_N_ELEMENTS(parts)));
}

static void replace_content(Ensure *ensure, const LineBuffer *lines, const BufferLine *begin,
                            BufferLine *end)
{
    Splice splice = {.first = line_buffer_next(lines, begin),
                     .end = end,
                     .text = content_with(ensure, edit_ending_of(begin))};
    g_autoptr(GString) found = g_string_new(NULL);

    line_buffer_copy(lines, splice.first, end, found);
    if (str_equal((Str){found->str, found->len}, splice.text))
        return;
    ensure_differs(ensure, "the block differs");
    edit_splice(ensure, splice);
}

static void decide(Ensure *ensure, const LineBuffer *lines)
{
    bool is_absent = arguments_bool(ensure->arguments, "absent", false);
    BufferLines found = find_markers(ensure, lines);

    if (ensure->problem || (is_absent && found.count == 0))
        return;
    if (found.count == 0) {
        append_block(ensure, lines);
    } else if (is_absent) {
        ensure_differs(ensure, "the block is to be absent");
        edit_splice(ensure, (Splice){.first = found.items[0],
                                     .end = line_buffer_next(lines, found.items[1])});
    } else {
        replace_content(ensure, lines, found.items[0], found.items[1]);
    }
}

static void compare(Ensure *ensure)
{
    edit_compare(ensure, decide);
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
    EDIT_TYPE,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
};
