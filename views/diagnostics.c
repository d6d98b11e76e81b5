#include "views/diagnostics.h"

#include "base/unicode.h"
#include "views/masking.h"
#include "views/terminal.h"

enum {
    /* Of a longer line, only about this many bytes around the culprit are shown. */
    WINDOW = 160,
    WINDOW_LEAD = 60,
    /* Nobody reads more, and a binary file taken for text could give millions. */
    MOST_SHOWN = 100,
};

/* The part of a span's first line that is shown. */
typedef struct {
    Position position;
    Str text;
    size_t start, end; /* of the culprit, in `text` */
    bool cut_before, cut_after;
} Excerpt;

static size_t character_start(Str text, size_t offset)
{
    while (offset > 0 && offset < text.len && ((unsigned char)text.ptr[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

static Excerpt excerpt_of(Span span)
{
    Position position = source_position(span.source, span.start);
    Str line = source_line(span.source, position.line);
    if (position.line == 1)
        line = unicode_skip_bom(line);
    size_t line_start = (size_t)(line.ptr - span.source->text.ptr);
    size_t start = CLAMP(span.start, line_start, line_start + line.len) - line_start;
    size_t end = CLAMP(span.end, line_start + start, line_start + line.len) - line_start;

    size_t from = 0;
    if (line.len > WINDOW && start > WINDOW_LEAD)
        from = character_start(line, start - WINDOW_LEAD);
    size_t to = character_start(line, MIN(line.len, from + WINDOW));
    start = MIN(start, to);
    return (Excerpt){position,     str_slice(line, from, to),
                     start - from, MIN(end, to) - from,
                     from > 0,     to < line.len};
}

/* A mask in the line would put the underline out of place, so the line is left out. */
static bool shows_source(const Diag *diag)
{
    const Source *source = diag->span.source;
    return !diag->hide_source &&
           !text_has_secret(source_line(source, source_line_at(source, diag->span.start)));
}

/* Appends a `mark` for each column that `text` takes. Blank space keeps its tabs, to line up. */
static void append_columns(GString *out, Str text, char mark)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    terminal_append_unmasked(shown, text);
    for (const char *at = shown->str; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        int columns = g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
        while (columns--)
            g_string_append_c(out, c == '\t' && mark == ' ' ? '\t' : mark);
    }
}

static void append_place(GString *out, Span span)
{
    Position position = source_position(span.source, span.start);
    terminal_append_unmasked(out, str_of(span.source->name));
    g_string_append_printf(out, ":%u:%u", position.line, position.column);
}

static void append_excerpt(GString *out, Span span, const char *style, bool color)
{
    Excerpt excerpt = excerpt_of(span);
    g_string_append_printf(out, "%5u | %s", excerpt.position.line, excerpt.cut_before ? "..." : "");
    terminal_append_unmasked(out, excerpt.text);
    g_string_append(out, excerpt.cut_after ? "...\n" : "\n");

    int gutter = MAX(5, snprintf(NULL, 0, "%u", excerpt.position.line));
    g_string_append_printf(out, "%*s | %s", gutter, "", excerpt.cut_before ? "   " : "");
    append_columns(out, str_slice(excerpt.text, 0, excerpt.start), ' ');
    g_string_append(out, styled(color, style));
    append_columns(out,
                   excerpt.end > excerpt.start ? str_slice(excerpt.text, excerpt.start, excerpt.end)
                                               : STR(" "),
                   '^');
    g_string_append_printf(out, "%s\n", styled(color, STYLE_RESET));
}

static void append_line(GString *out, const char *lead, const char *text)
{
    g_string_append(out, lead);
    terminal_append(out, str_of(text));
    g_string_append_c(out, '\n');
}

static void append_address(GString *out, const char *lead, const Diag *diag)
{
    if (diag->address)
        terminal_append_unmasked(g_string_append(out, lead), str_of(diag->address));
    g_string_append_c(out, '\n');
}

void diagnostic_text(GString *out, const Diag *diag, bool color)
{
    bool is_error = diag->severity == SEVERITY_ERROR;
    const char *style = is_error ? STYLE_RED : STYLE_YELLOW;
    g_string_append_printf(out, "%s%s:%s%s ", styled(color, style), is_error ? "Error" : "Warning",
                           styled(color, STYLE_RESET), styled(color, STYLE_BOLD));
    terminal_append(out, str_of(diag->summary));
    g_string_append_printf(out, "%s\n", styled(color, STYLE_RESET));

    if (diag->span.source) {
        g_string_append(out, "\n  on ");
        append_place(out, diag->span);
        append_address(out, ", in ", diag);
        if (shows_source(diag))
            append_excerpt(out, diag->span, style, color);
    } else if (diag->address) {
        append_address(out, "\n  in ", diag);
    }
    for (size_t i = 0; i < diag->value_count; i++)
        append_line(out, "      = ", diag->values[i]);
    if (diag->detail)
        append_line(out, "\n", diag->detail);
    for (size_t i = 0; i < diag->related_count; i++) {
        g_string_append(out, i ? "  " : "\n  ");
        if (diag->related[i].span.source)
            append_place(out, diag->related[i].span);
        append_line(out, diag->related[i].span.source ? ": " : "", diag->related[i].text);
    }
    if (diag->hint)
        append_line(out, "\n", diag->hint);
}

static const char *severity_name(const Diag *diag)
{
    return diag->severity == SEVERITY_ERROR ? "error" : "warning";
}

/* The detail, the related places and the hint, for the forms that have one field for all. */
static GString *explanation(const Diag *diag)
{
    GString *text = g_string_new(diag->detail);
    for (size_t i = 0; i < diag->related_count; i++) {
        g_string_append(text, text->len ? "\n" : "");
        if (diag->related[i].span.source) {
            append_place(text, diag->related[i].span);
            g_string_append(text, ": ");
        }
        g_string_append(text, diag->related[i].text);
    }
    if (diag->hint)
        g_string_append_printf(text, "%s%s", text->len ? "\n\n" : "", diag->hint);
    return text;
}

void diagnostic_short(GString *out, const Diag *diag)
{
    size_t start = out->len;
    if (diag->span.source)
        append_place(out, diag->span);
    else
        g_string_append(out, "hclrun");
    g_string_append_printf(out, ": %s: ", severity_name(diag));
    terminal_append(out, str_of(diag->summary));

    g_autoptr(GString) more = explanation(diag);
    g_string_replace(more, "\n\n", "\n", 0);
    g_string_append(out, more->len ? ". " : "");
    terminal_append(out, (Str){more->str, more->len});
    g_strdelimit(out->str + start, "\n", ' ');
    g_string_append_c(out, '\n');
}

static void write_position(JsonWriter *json, const char *name, const Source *source,
                           uint32_t offset)
{
    Position position = source_position(source, offset);
    json_field_open(json, name, '{');
    json_field_int(json, "line", position.line);
    json_field_int(json, "column", position.column);
    json_field_int(json, "byte", offset);
    json_close(json, '}');
}

static void write_snippet(JsonWriter *json, const Diag *diag)
{
    Excerpt excerpt = excerpt_of(diag->span);
    json_field_open(json, "snippet", '{');
    json_key(json, STR("context"));
    json_null(json);
    json_field(json, "code", excerpt.text);
    json_field_int(json, "start_line", excerpt.position.line);
    json_field_int(json, "highlight_start_offset", (int64_t)excerpt.start);
    json_field_int(json, "highlight_end_offset", (int64_t)excerpt.end);
    json_field_open(json, "values", '[');
    for (size_t i = 0; i < diag->value_count; i++) {
        Str value = str_of(diag->values[i]);
        size_t verb = str_find(value, STR(" is "));
        bool splits = verb != STR_NOT_FOUND;
        json_open(json, '{');
        masked_json_field(json, "traversal", str_slice(value, 0, splits ? verb : 0));
        masked_json_field(json, "statement", str_from(value, splits ? verb + 1 : 0));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void range_json(JsonWriter *json, Span span)
{
    json_field_open(json, "range", '{');
    json_field(json, "filename", str_of(span.source->name));
    write_position(json, "start", span.source, span.start);
    write_position(json, "end", span.source, span.end);
    json_close(json, '}');
}

void diagnostic_json(JsonWriter *json, const Diag *diag)
{
    g_autoptr(GString) detail = explanation(diag);
    json_open(json, '{');
    json_field(json, "severity", str_of(severity_name(diag)));
    masked_json_field(json, "summary", str_of(diag->summary));
    masked_json_field(json, "detail", (Str){detail->str, detail->len});
    if (diag->address)
        json_field(json, "address", str_of(diag->address));
    if (diag->span.source) {
        range_json(json, diag->span);
        if (shows_source(diag))
            write_snippet(json, diag);
    }
    json_close(json, '}');
}

static void append_all(GString *out, const Diags *diags, Severity severity, bool color)
{
    size_t count = 0;
    for (size_t i = 0; i < diags->count; i++) {
        if (diags->items[i]->severity == severity && count++ < MOST_SHOWN) {
            diagnostic_text(out, diags->items[i], color);
            g_string_append_c(out, '\n');
        }
    }
    if (count > MOST_SHOWN)
        g_string_append_printf(out, "%zu more %s are not shown.\n", count - MOST_SHOWN,
                               severity == SEVERITY_ERROR ? "errors" : "warnings");
}

bool diagnostics_flush(Diags *diags, bool color)
{
    bool clean = diags->error_count == 0;
    if (diags->count) {
        g_autoptr(GString) out = g_string_new(NULL);
        color = color && terminal_has_color(stderr);
        append_all(out, diags, SEVERITY_WARNING, color);
        append_all(out, diags, SEVERITY_ERROR, color);
        fflush(stdout);
        terminal_write(stderr, out);
    }
    diags_clear(diags);
    return clean;
}
