#include "learn/lesson.h"

#include "base/unicode.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Lesson *lesson;
    const Source *source;
    uint32_t line;      /* the number of the next */
    Exercise *exercise; /* the one being read, or NULL */
    GString *lesson_text;
    GString *exercise_text;
    GString *checks;
    uint32_t check_lines;
} Reader;

static bool at_end(const Reader *reader)
{
    return reader->line > reader->source->line_count;
}

static Str peek_line(const Reader *reader)
{
    return unicode_skip_bom(source_line(reader->source, reader->line));
}

static Span span_of(const Reader *reader, Str part)
{
    uint32_t start = (uint32_t)(part.ptr - reader->source->text.ptr);
    return (Span){reader->source, start, start + (uint32_t)part.len};
}

static void append_line(GString *out, Str line)
{
    str_append(out, line);
    g_string_append_c(out, '\n');
}

static GString *prose(const Reader *reader)
{
    return reader->exercise ? reader->exercise_text : reader->lesson_text;
}

/* Takes `prefix` and the spaces after it off `text`, if it starts so. */
static bool take_prefix(Str *text, const char *prefix)
{
    if (!str_starts_with(*text, str_of(prefix)))
        return false;
    *text = str_trim(str_from(*text, strlen(prefix)));
    return true;
}

/* The three or more backticks or tildes that `line` starts with; or empty. */
static Str fence_of(Str line)
{
    size_t length = 0;
    while (length < line.len && line.ptr[length] == line.ptr[0] &&
           (line.ptr[0] == '`' || line.ptr[0] == '~'))
        length++;
    return str_slice(line, 0, length >= 3 ? length : 0);
}

static Str next_word(Str *rest)
{
    Str word = STR("");
    *rest = str_trim(*rest);
    str_next(rest, ' ', &word);
    return word;
}

static void add_file(Reader *reader, Work *work, Str opening, Str name, Str text)
{
    Arena *arena = reader->arena;
    const char *path = name.len ? str_copy(arena, name).ptr : "main.prov";
    if (!work_name_is_valid(arena, str_of(path)))
        diag_detail(diag_error(reader->diags, span_of(reader, opening), "Invalid file name"),
                    "It must be a plain relative path, such as main.prov or web/main.prov.");
    else if (work_find(work, path))
        diag_error(reader->diags, span_of(reader, opening), "The exercise has this block twice");
    else
        work_put(arena, work,
                 source_new(arena, path, str_is(name, WORK_EXPRESSION) ? str_trim(text) : text));
}

/* Blank lines stand in for all that is between the blocks, so that an error has the right place. */
static void add_checks(Reader *reader, uint32_t first_line, Str text)
{
    for (; reader->check_lines + 1 < first_line; reader->check_lines++)
        g_string_append_c(reader->checks, '\n');
    str_append(reader->checks, text);
    reader->check_lines = reader->line - 2;
}

static void add_example(Reader *reader, Str text)
{
    Str rest = text;
    Str name;
    if (str_next(&rest, '\n', &name) && take_prefix(&name, "# ") &&
        str_find(name, STR(" ")) == STR_NOT_FOUND && str_find(name, STR(".")) != STR_NOT_FOUND &&
        work_name_is_valid(reader->arena, name))
        work_put(reader->arena, &reader->lesson->examples,
                 source_new(reader->arena, str_copy(reader->arena, name).ptr, text));
}

/* Reads up to the closing fence, and past it. */
static Str read_code(Reader *reader, Str opening)
{
    Str fence = fence_of(opening);
    GString *code = g_string_new(NULL);
    for (; !at_end(reader); reader->line++) {
        Str line = str_trim(peek_line(reader));
        if (str_starts_with(line, fence) && fence_of(line).len == line.len)
            break;
        append_line(code, peek_line(reader));
    }
    if (at_end(reader))
        diag_error(reader->diags, span_of(reader, opening), "This code block is never closed");
    reader->line++;
    return str_take(reader->arena, code);
}

/* After its language, a block may have a role and a file's name: ```hcl start main.prov */
static void read_block(Reader *reader, Str opening)
{
    Exercise *exercise = reader->exercise;
    Str words = str_from(opening, fence_of(opening).len);
    next_word(&words);
    Str role = next_word(&words);
    uint32_t first_line = reader->line;
    Str code = read_code(reader, opening);
    bool has_role = str_is(role, "start") || str_is(role, "given") || str_is(role, "answer") ||
                    str_is(role, "check");

    if (has_role && !exercise) {
        diag_hint(diag_error(reader->diags, span_of(reader, opening), "This is in no exercise"),
                  "Start one with a heading: ## Exercise: TITLE");
    } else if (str_is(role, "check")) {
        add_checks(reader, first_line, code);
    } else if (has_role) {
        add_file(reader,
                 str_is(role, "start")   ? &exercise->start
                 : str_is(role, "given") ? &exercise->given
                                         : &exercise->answer,
                 opening, str_trim(words), code);
    } else if (exercise && role.len) {
        diag_hint(diag_error(reader->diags, span_of(reader, role), "There is no such role"),
                  "There are start, given, answer and check.");
    } else {
        append_line(prose(reader), opening);
        str_append(prose(reader), code);
        append_line(prose(reader), fence_of(opening));
        if (!exercise)
            add_example(reader, code);
    }
}

static bool continues_hint(Str line)
{
    return str_trim(line).len && !fence_of(line).len && !str_starts_with(line, STR("## ")) &&
           !str_starts_with(line, STR("Hint:"));
}

static void read_hint(Reader *reader, Str first_line)
{
    GString *hint = g_string_new(NULL);
    append_line(hint, first_line);
    for (; !at_end(reader) && continues_hint(peek_line(reader)); reader->line++)
        append_line(hint, peek_line(reader));
    ARENA_APPEND(reader->arena, reader->exercise->hints, reader->exercise->hint_count,
                 str_take(reader->arena, hint));
}

static Str take_text(Arena *arena, GString *text)
{
    Str copy = str_copy(arena, (Str){text->str, text->len});
    g_string_truncate(text, 0);
    return copy;
}

static void finish_exercise(Reader *reader)
{
    Exercise *exercise = g_steal_pointer(&reader->exercise);
    if (!exercise)
        return;
    const char *missing = !exercise->start.count    ? "start"
                          : !exercise->answer.count ? "answer"
                          : !reader->checks->len    ? "check"
                                                    : NULL;
    if (missing)
        diag_hint(diag_error(reader->diags, exercise->span, "The exercise has no %s", missing),
                  "Add a code block that opens with: ```hcl %s", missing);
    for (size_t i = 0; exercise->start.count && i < exercise->answer.count; i++) {
        const char *name = exercise->answer.files[i]->name;
        if (!work_find(&exercise->start, name))
            diag_error(reader->diags, exercise->span, "The answer has %s, and the start has not",
                       name);
    }
    exercise->text = take_text(reader->arena, reader->exercise_text);
    exercise->checks =
        source_new(reader->arena, reader->source->name, take_text(reader->arena, reader->checks));
    reader->check_lines = 0;
}

static void start_exercise(Reader *reader, Str heading, Str title)
{
    Lesson *lesson = reader->lesson;
    Exercise exercise = {
        .id = str_printf(reader->arena, "%s/%.*s", lesson->id, STR_ARG(title)).ptr,
        .title = title,
        .span = span_of(reader, heading),
    };
    bool is_taken = false;
    for (size_t i = 0; i < lesson->exercise_count; i++)
        is_taken |= str_equal(lesson->exercises[i].title, title);
    if (is_taken || !title.len)
        diag_detail(diag_error(reader->diags, exercise.span, "An exercise needs its own title"),
                    "Progress is kept under that title.");
    ARENA_APPEND(reader->arena, lesson->exercises, lesson->exercise_count, exercise);
    reader->exercise = &lesson->exercises[lesson->exercise_count - 1];
}

static void read_line(Reader *reader)
{
    Str line = peek_line(reader);
    Str rest = line;
    reader->line++;
    if (str_starts_with(line, STR("## ")))
        finish_exercise(reader);

    if (fence_of(line).len)
        read_block(reader, line);
    else if (take_prefix(&rest, "## Exercise:"))
        start_exercise(reader, line, rest);
    else if (reader->exercise && take_prefix(&rest, "Hint:"))
        read_hint(reader, rest);
    else if (!reader->lesson->title.len && take_prefix(&rest, "# "))
        reader->lesson->title = rest;
    else
        append_line(prose(reader), line);
}

bool lesson_read(Arena *arena, Lesson *lesson, const Source *source, Diags *diags)
{
    size_t errors = diags->error_count;
    g_autoptr(GString) lesson_text = g_string_new(NULL);
    g_autoptr(GString) exercise_text = g_string_new(NULL);
    g_autoptr(GString) checks = g_string_new(NULL);
    Reader reader = {
        .arena = arena,
        .diags = diags,
        .lesson = lesson,
        .source = source,
        .line = 1,
        .lesson_text = lesson_text,
        .exercise_text = exercise_text,
        .checks = checks,
    };
    str_append(lesson_text, lesson->text);
    while (!at_end(&reader))
        read_line(&reader);
    finish_exercise(&reader);
    lesson->text = take_text(arena, lesson_text);
    return diags->error_count == errors;
}
