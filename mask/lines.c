#include "mask/lines.h"

#include "mask/encodings.h"

/* Emits `text` up to `end`. */
static void emit(Lines *lines, Str text, size_t end)
{
    g_string_assign(lines->masked, lines->starts_in_secret ? MASK : "");
    lines->starts_in_secret = false;
    g_string_truncate(lines->line, 0);
    secrets_mask_part(lines->secrets, lines->masked, text, end, &lines->progress);
    escape_filter_repair(lines->line, (Str){lines->masked->str, lines->masked->len});
    lines->emit(lines->context, (Str){lines->line->str, lines->line->len});
}

/* Where to cut an overlong line so as not to split a character. */
static size_t cut_point(Str text)
{
    size_t cut = MAX_OUTPUT_LINE;
    while (cut > MAX_OUTPUT_LINE - 3 && ((unsigned char)text.ptr[cut] & 0xc0) == 0x80)
        cut--;
    return cut;
}

/* How much of `rest` must be searched to mask its first line, which has `length`. That takes in the
 * next line if a secret's base64 may go on there. STR_NOT_FOUND if that has yet to come. */
static size_t length_to_search(const Lines *lines, Str rest, size_t length, bool is_all)
{
    if (!secrets_any(lines->secrets) || !encoding_base64_is_wrapped(str_slice(rest, 0, length)))
        return length;
    size_t next = length + strspn(rest.ptr + length, "\r");
    next += rest.ptr[next] == '\n';
    size_t end = next + strcspn(rest.ptr + next, "\r\n");
    return end < rest.len || is_all || end - length > MAX_ESCAPED_SUBSTRING ? end : STR_NOT_FOUND;
}

/* Emits the complete lines of `pending`, of which `searched` bytes hold no line's end. */
static void emit_lines(Lines *lines, size_t searched, bool is_all)
{
    Str rest = {lines->pending->str, lines->pending->len};
    for (;;) {
        /* The filter has dropped every NUL, so the first is the end of the buffer. */
        size_t length = searched + strcspn(rest.ptr + searched, "\r\n");
        while (length >= MAX_OUTPUT_LINE + MAX_ESCAPED_SUBSTRING) {
            size_t cut = cut_point(rest);
            emit(lines, str_slice(rest, 0, length), cut);
            rest = str_from(rest, cut);
            length -= cut;
        }
        lines->searched = length;
        size_t reach =
            length < rest.len ? length_to_search(lines, rest, length, is_all) : STR_NOT_FOUND;
        if (reach == STR_NOT_FOUND)
            break;

        bool is_cr = rest.ptr[length] == '\r';
        if (length || !(is_cr || lines->after_cr))
            emit(lines, str_slice(rest, 0, reach), length);
        lines->progress.hidden -= lines->progress.hidden > 0; /* the line's end */
        lines->starts_in_secret = lines->progress.hidden > 0;
        lines->after_cr = is_cr && (length || lines->after_cr);
        rest = str_from(rest, length + 1);
        searched = 0;
    }
    g_string_erase(lines->pending, 0, (gssize)(lines->pending->len - rest.len));
}

void lines_feed(Lines *lines, Str bytes)
{
    if (!lines->pending) {
        lines->pending = g_string_new(NULL);
        lines->masked = g_string_new(NULL);
        lines->line = g_string_new(NULL);
    }
    escape_filter_strip(&lines->filter, lines->pending, bytes);
    emit_lines(lines, lines->searched, false);
}

void lines_finish(Lines *lines)
{
    if (!lines->pending)
        return;
    emit_lines(lines, lines->searched, true);
    if (lines->pending->len)
        emit(lines, (Str){lines->pending->str, lines->pending->len}, lines->pending->len);
    g_string_free(lines->pending, true);
    g_string_free(lines->masked, true);
    g_string_free(lines->line, true);
    *lines = (Lines){.secrets = lines->secrets, .emit = lines->emit, .context = lines->context};
}

static void append_line(void *out, Str line)
{
    str_append(out, line);
    g_string_append_c(out, '\n');
}

void lines_clean(Secrets *secrets, GString *out, Str text)
{
    size_t start = out->len;
    Lines lines = {.secrets = secrets, .emit = append_line, .context = out};
    lines_feed(&lines, text);
    lines_finish(&lines);
    if (out->len > start)
        g_string_truncate(out, out->len - 1);
}
