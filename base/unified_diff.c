#include "base/unified_diff.h"

#include "base/edits.h"

/* Each with its newline, if it has one. */
typedef struct {
    Str *items;
    size_t count;
} Lines;

typedef struct {
    char sign;
    Str text;
    size_t before, after; /* how many lines of each text precede it */
} Row;

static Lines split_lines(Arena *arena, Str text)
{
    Lines lines = {0};
    const char *end = text.ptr + text.len;
    for (Str line; str_next(&text, '\n', &line);) {
        line.len += line.ptr + line.len < end;
        ARENA_APPEND(arena, lines.items, lines.count, line);
    }
    return lines;
}

static bool same_line(const void *context, size_t before, size_t after)
{
    const Lines *texts = context;
    return str_equal(texts[0].items[before], texts[1].items[after]);
}

/* A row for each line, and one more whose numbers are the totals. */
static Row *compare(Arena *arena, Excerpt before, Excerpt after, size_t *count)
{
    Lines texts[] = {split_lines(arena, before.text), split_lines(arena, after.text)};
    Edits edits = edits_find(arena, texts[0].count, texts[1].count, same_line, texts);
    Row *rows = ARENA_ARRAY(arena, Row, texts[0].count + texts[1].count + 1);
    size_t from = 0, to = 0;
    for (*count = 0; from < texts[0].count || to < texts[1].count; ++*count) {
        Row row = {' ', STR(""), before.lines_before + from, after.lines_before + to};
        if (from < texts[0].count && edits.removed[from])
            row.sign = '-';
        else if (edits.added[to])
            row.sign = '+';
        if (row.sign != '+')
            row.text = texts[0].items[from++];
        if (row.sign != '-')
            row.text = texts[1].items[to++];
        rows[*count] = row;
    }
    rows[*count] = (Row){.before = before.lines_before + from, .after = after.lines_before + to};
    return rows;
}

static void put_range(GString *out, char sign, size_t start, size_t end)
{
    g_string_append_printf(out, " %c%zu", sign, start + (end > start));
    if (end - start != 1)
        g_string_append_printf(out, ",%zu", end - start);
}

static void put_hunk(GString *out, const Row *first, const Row *end)
{
    g_string_append(out, "@@");
    put_range(out, '-', first->before, end->before);
    put_range(out, '+', first->after, end->after);
    g_string_append(out, " @@\n");
    for (const Row *row = first; row < end; row++) {
        g_string_append_c(out, row->sign);
        str_append(out, row->text);
        if (!str_ends_with(row->text, STR("\n")))
            g_string_append(out, "\n\\ No newline at end of file\n");
    }
}

void unified_diff_excerpts(GString *out, Excerpt before, Excerpt after)
{
    Arena *arena = arena_new();
    size_t count;
    const Row *rows = compare(arena, before, after, &count);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].sign == ' ')
            continue;
        size_t first = i - MIN(i, DIFF_CONTEXT_LINES);
        for (size_t next = i + 1; next < count && next - i <= 2 * DIFF_CONTEXT_LINES + 1; next++) {
            if (rows[next].sign != ' ')
                i = next;
        }
        put_hunk(out, rows + first, rows + MIN(i + 1 + DIFF_CONTEXT_LINES, count));
    }
    arena_free(arena);
}

void unified_diff(GString *out, Str before, Str after)
{
    unified_diff_excerpts(out, (Excerpt){.text = before}, (Excerpt){.text = after});
}
