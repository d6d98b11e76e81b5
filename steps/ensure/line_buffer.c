#include "steps/ensure/line_buffer.h"

#include "base/unified_diff.h"

enum {
    /* A line of its own takes some 100 bytes, and a larger text is too large for a diff. */
    LARGE_TEXT_BYTES = 256 << 10,
    /* A search for the end of a longer part finds few other lines. */
    MAX_PART_BYTES = 64,
};

/* A node of the trie of the parts that are looked for. */
typedef struct Part Part;
struct Part {
    Part *child, *sibling;
    BufferLines *lines; /* NULL if no part ends here */
    char byte;
};

typedef struct {
    LineTest *passes;
    void *context;
    BufferLines *lines;
} Test;

struct LineBuffer {
    Arena *arena;
    GSequence *lines;
    size_t size;
    bool has_runs;     /* some BufferLine stands for several lines */
    GHashTable *equal; /* trimmed text -> BufferLines */
    Part parts;
    Test *tests;
    size_t test_count;
    GPtrArray *watchers; /* the BufferLines that want the line which is being added */
};

bool file_line_next(Str *rest, FileLine *line)
{
    const char *newline = rest->len ? memchr(rest->ptr, '\n', rest->len) : NULL;
    size_t end = newline ? (size_t)(newline - rest->ptr) : rest->len;
    size_t next = end + (newline != NULL);

    if (rest->len == 0)
        return false;
    if (end > 0 && rest->ptr[end - 1] == '\r')
        end--;
    *line = (FileLine){.text = str_slice(*rest, 0, end), .ending = str_slice(*rest, end, next)};
    *rest = str_from(*rest, next);
    return true;
}

FileLine buffer_line_parts(const BufferLine *line)
{
    Str rest = line->bytes;
    FileLine parts = {0};

    file_line_next(&rest, &parts);
    return parts;
}

static void release(void *data)
{
    LineBuffer *buffer = data;

    g_sequence_free(buffer->lines);
    g_ptr_array_unref(buffer->watchers);
}

LineBuffer *line_buffer_new(Arena *arena)
{
    LineBuffer *buffer = ARENA_NEW(arena, LineBuffer);

    *buffer = (LineBuffer){
        .arena = arena,
        .lines = g_sequence_new(NULL),
        .equal = str_table_new(arena),
        .watchers = g_ptr_array_new(),
    };
    arena_defer(arena, release, buffer);
    return buffer;
}

const BufferLines *line_buffer_watch_equal(LineBuffer *buffer, Str text)
{
    Str key = str_trim(text);
    BufferLines *lines = g_hash_table_lookup(buffer->equal, &key);

    if (!lines) {
        lines = ARENA_NEW(buffer->arena, BufferLines);
        g_hash_table_insert(buffer->equal, arena_copy(buffer->arena, &key, sizeof key), lines);
    }
    return lines;
}

static Part *child_of(const Part *part, char byte)
{
    Part *child = part->child;

    byte = g_ascii_tolower(byte);
    while (child && child->byte != byte)
        child = child->sibling;
    return child;
}

const BufferLines *line_buffer_watch_part(LineBuffer *buffer, Str part)
{
    Part *node = &buffer->parts;

    for (size_t i = part.len - MIN(part.len, MAX_PART_BYTES); i < part.len; i++) {
        Part *child = child_of(node, part.ptr[i]);
        if (!child) {
            child = ARENA_NEW(buffer->arena, Part);
            *child = (Part){.sibling = node->child, .byte = g_ascii_tolower(part.ptr[i])};
            node->child = child;
        }
        node = child;
    }
    if (!node->lines)
        node->lines = ARENA_NEW(buffer->arena, BufferLines);
    return node->lines;
}

const BufferLines *line_buffer_watch_test(LineBuffer *buffer, LineTest *test, void *context)
{
    Test added = {
        .passes = test, .context = context, .lines = ARENA_NEW(buffer->arena, BufferLines)};

    ARENA_APPEND(buffer->arena, buffer->tests, buffer->test_count, added);
    return added.lines;
}

/* A part that the line holds twice is listed twice. */
static void find_watchers(LineBuffer *buffer, Str text)
{
    Str trimmed = str_trim(text);
    BufferLines *equal = g_hash_table_lookup(buffer->equal, &trimmed);

    g_ptr_array_set_size(buffer->watchers, 0);
    if (equal)
        g_ptr_array_add(buffer->watchers, equal);
    for (size_t i = 0; i < buffer->test_count; i++) {
        const Test *test = &buffer->tests[i];
        if (test->passes(test->context, text))
            g_ptr_array_add(buffer->watchers, test->lines);
    }
    for (size_t start = 0; buffer->parts.child && start < text.len; start++) {
        const Part *node = &buffer->parts;
        for (size_t i = start; i < text.len && (node = child_of(node, text.ptr[i])); i++) {
            if (node->lines)
                g_ptr_array_add(buffer->watchers, node->lines);
        }
    }
}

static GSequenceIter *place_of(const LineBuffer *buffer, const BufferLine *line)
{
    return line ? line->place : g_sequence_get_end_iter(buffer->lines);
}

static BufferLine *add_line(LineBuffer *buffer, Str bytes, GSequenceIter *before)
{
    BufferLine *line = ARENA_NEW(buffer->arena, BufferLine);

    *line = (BufferLine){.bytes = bytes, .place = g_sequence_insert_before(before, line)};
    for (guint i = 0; i < buffer->watchers->len; i++) {
        BufferLines *lines = buffer->watchers->pdata[i];
        if (lines->count == 0 || lines->items[lines->count - 1] != line)
            ARENA_APPEND(buffer->arena, lines->items, lines->count, line);
    }
    return line;
}

void line_buffer_splice(LineBuffer *buffer, const Splice *splice)
{
    GSequenceIter *end = place_of(buffer, splice->end);
    BufferLine *run = NULL;
    Str rest = splice->text;

    for (BufferLine *line = splice->first, *next; line != splice->end; line = next) {
        next = line_buffer_next(buffer, line);
        buffer->size -= line->bytes.len;
        g_sequence_remove(g_steal_pointer(&line->place));
    }
    buffer->size += rest.len;
    for (FileLine line; file_line_next(&rest, &line);) {
        Str bytes = {line.text.ptr, line.text.len + line.ending.len};
        find_watchers(buffer, line.text);
        bool may_join = splice->text.len > LARGE_TEXT_BYTES && buffer->watchers->len == 0;
        if (run && may_join) {
            run->bytes.len += bytes.len;
            buffer->has_runs = true;
        } else {
            BufferLine *added = add_line(buffer, bytes, end);
            run = may_join ? added : NULL;
        }
    }
}

BufferLine *line_buffer_next(const LineBuffer *buffer, const BufferLine *line)
{
    GSequenceIter *place =
        line ? g_sequence_iter_next(line->place) : g_sequence_get_begin_iter(buffer->lines);

    return g_sequence_iter_is_end(place) ? NULL : g_sequence_get(place);
}

BufferLine *line_buffer_previous(const LineBuffer *buffer, const BufferLine *line)
{
    GSequenceIter *place = place_of(buffer, line);

    return g_sequence_iter_is_begin(place) ? NULL : g_sequence_get(g_sequence_iter_prev(place));
}

int buffer_line_order(const void *a, const void *b)
{
    return g_sequence_iter_compare((*(BufferLine *const *)a)->place,
                                   (*(BufferLine *const *)b)->place);
}

static size_t count_lines(Str text)
{
    size_t count = 0;

    for (FileLine line; file_line_next(&text, &line);)
        count++;
    return count;
}

size_t line_buffer_lines_before(const LineBuffer *buffer, const BufferLine *line)
{
    size_t count = 0;

    if (!buffer->has_runs)
        return (size_t)g_sequence_iter_get_position(place_of(buffer, line));
    while ((line = line_buffer_previous(buffer, line)))
        count += count_lines(line->bytes);
    return count;
}

size_t line_buffer_size(const LineBuffer *buffer)
{
    return buffer->size;
}

void line_buffer_copy(const LineBuffer *buffer, const BufferLine *first, const BufferLine *end,
                      GString *out)
{
    for (const BufferLine *line = first; line != end; line = line_buffer_next(buffer, line))
        str_append(out, line->bytes);
}

static const BufferLine *start_of_context(const LineBuffer *buffer, const BufferLine *line)
{
    for (int i = 0; i < DIFF_CONTEXT_LINES && line_buffer_previous(buffer, line); i++)
        line = line_buffer_previous(buffer, line);
    return line;
}

static const BufferLine *end_of_context(const LineBuffer *buffer, const BufferLine *line)
{
    for (int i = 0; i < DIFF_CONTEXT_LINES && line; i++)
        line = line_buffer_next(buffer, line);
    return line;
}

static bool contexts_meet(const LineBuffer *buffer, const Splice *splice, const Splice *next)
{
    return g_sequence_iter_compare(place_of(buffer, end_of_context(buffer, splice->end)),
                                   place_of(buffer, start_of_context(buffer, next->first))) >= 0;
}

void line_buffer_diff(const LineBuffer *buffer, const Splice *splices, size_t count, GString *out)
{
    g_autoptr(GString) old = g_string_new(NULL), new = g_string_new(NULL);
    size_t removed = 0, added = 0;

    for (size_t i = 0; i < count;) {
        const BufferLine *start = start_of_context(buffer, splices[i].first), *copied = start;
        g_string_truncate(new, 0);
        do {
            line_buffer_copy(buffer, copied, splices[i].first, new);
            str_append(new, splices[i].text);
            copied = splices[i++].end;
        } while (i < count && contexts_meet(buffer, &splices[i - 1], &splices[i]));
        const BufferLine *end = end_of_context(buffer, copied);
        line_buffer_copy(buffer, copied, end, new);
        line_buffer_copy(buffer, start, end, g_string_truncate(old, 0));

        size_t skipped = line_buffer_lines_before(buffer, start);
        Excerpt before = {.text = {old->str, old->len}, .lines_before = skipped};
        Excerpt after = {.text = {new->str, new->len}, .lines_before = skipped + added - removed};
        unified_diff_excerpts(out, before, after);
        removed += count_lines(before.text);
        added += count_lines(after.text);
    }
}
