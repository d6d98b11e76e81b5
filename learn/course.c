#include "learn/course.h"

#include "base/unicode.h"
#include "learn/files.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    /* They go to the sandbox with every key that is pressed. */
    MAX_DATA_BYTES = 1 << 20,
    MAX_DATA_FILES = MAX_WORK_FILES / 2,
    ID_DIGITS = 12,
};

/* A lesson starts with the examples of those before it, as it would in one folder. */
static Lesson *add_lesson(Arena *arena, Course *course, Str file_name)
{
    Lesson lesson = {
        .id = str_copy(arena, str_slice(file_name, 0, file_name.len - strlen(".md"))).ptr};
    if (course->lesson_count)
        work_merge(arena, &lesson.examples, &course->lessons[course->lesson_count - 1].examples);
    ARENA_APPEND(arena, course->lessons, course->lesson_count, lesson);
    return &course->lessons[course->lesson_count - 1];
}

/* Each section of the tutorial, "## 1. Title" and on, has a file of exercises. */
static void load_tutorial(Arena *arena, Course *course, Diags *diags)
{
    g_auto(GStrv) sections = g_regex_split_simple(
        "^## \\d+\\. ", embedded_text(learn_manual_files, "tutorial.md"), G_REGEX_MULTILINE, 0);
    *course = (Course){.id = "tutorial", .title = "Tutorial"};
    for (char **section = sections + 1; *section; section++) {
        const EmbeddedFile *exercises = &learn_exercise_files[course->lesson_count];
        g_assert(exercises->name);
        Lesson *lesson = add_lesson(arena, course, str_of(exercises->name));
        lesson_read(arena, lesson,
                    source_new(arena, "tutorial.md", str_printf(arena, "# %s", *section)), diags);
        lesson_read(arena, lesson, source_new(arena, exercises->name, str_of(exercises->text)),
                    diags);
    }
}

static char *sort_key(const char *name)
{
    g_autofree char *text = g_utf8_make_valid(name, -1);
    return g_utf8_collate_key_for_filename(text, -1);
}

/* 2-b.md comes before 10-a.md. */
static int natural_order(const void *a, const void *b)
{
    g_autofree char *first = sort_key(*(const char *const *)a);
    g_autofree char *second = sort_key(*(const char *const *)b);
    return strcmp(first, second);
}

/* Without the hidden ones. */
static GPtrArray *sorted_names(const char *folder, Diags *diags)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    if (!dir)
        diag_error(diags, NO_SPAN, "Cannot read the folder %s: %s", folder, g_strerror(errno));
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (name[0] != '.')
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, natural_order);
    return names;
}

/* A link could lead out of the lessons, which may have come from anyone. */
static mode_t kind_without_links(const char *path, Diags *diags)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return 0;
    if (!S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode))
        diag_detail(diag_warning(diags, NO_SPAN, "%s is left out", path),
                    "A lesson takes only plain files and folders, and follows no link.");
    return info.st_mode & S_IFMT;
}

static bool read_file(Arena *arena, const char *path, Str *text, Diags *diags)
{
    bool ok = file_read(arena, path, text);
    if (!ok)
        diag_error(diags, NO_SPAN, "Cannot read %s: %s", path, file_error(errno));
    return ok;
}

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *top;
    Work *data;
    size_t bytes;
} DataReader;

static bool read_data_file(DataReader *reader, const char *path)
{
    const char *name = path + strlen(reader->top) + 1;
    Str text;
    if (!read_file(reader->arena, path, &text, reader->diags))
        return false;
    if (!unicode_is_valid(text) || !unicode_is_valid(str_of(name)) ||
        !work_name_is_valid(reader->arena, str_of(name))) {
        diag_detail(diag_warning(reader->diags, NO_SPAN, "%s is left out", path),
                    "A lesson's files must be UTF-8 text, with paths of at most %d bytes.",
                    MAX_WORK_NAME);
        return true;
    }
    work_put(reader->arena, reader->data, source_new(reader->arena, name, text));
    reader->bytes += text.len;
    if (reader->bytes <= MAX_DATA_BYTES && reader->data->count <= MAX_DATA_FILES)
        return true;
    diag_detail(diag_error(reader->diags, NO_SPAN, "%s holds too much", reader->top),
                "A lesson may have %d files, of 1 MiB in all.", MAX_DATA_FILES);
    return false;
}

static bool read_data(DataReader *reader, const char *path)
{
    mode_t kind = kind_without_links(path, reader->diags);
    if (kind != S_IFDIR)
        return kind != S_IFREG || path == reader->top || read_data_file(reader, path);

    g_autoptr(GPtrArray) names = sorted_names(path, reader->diags);
    bool ok = true;
    for (guint i = 0; ok && i < names->len; i++) {
        g_autofree char *inner = g_strconcat(path, "/", g_ptr_array_index(names, i), NULL);
        ok = read_data(reader, inner);
    }
    return ok;
}

static void load_lesson(Arena *arena, Course *course, const char *folder, const char *name,
                        Diags *diags)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    Str text;
    if (kind_without_links(path, diags) != S_IFREG || !read_file(arena, path, &text, diags))
        return;
    if (unicode_is_utf16(text) || !unicode_is_valid(text)) {
        diag_hint(diag_error(diags, NO_SPAN, "%s is %s", path,
                             unicode_is_utf16(text) ? "UTF-16" : "not UTF-8; it may be Latin-1"),
                  "Save it as UTF-8.");
        return;
    }
    Lesson *lesson = add_lesson(arena, course, unicode_repair(arena, str_of(name)));
    lesson_read(arena, lesson, source_new(arena, path, text), diags);
    if (!lesson->title.len)
        lesson->title = str_of(lesson->id);

    path[strlen(path) - strlen(".md")] = '\0';
    read_data(&(DataReader){.arena = arena, .diags = diags, .top = path, .data = &lesson->data},
              path);
}

static void load_folder(Arena *arena, Course *course, const char *folder, Diags *diags)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *title = g_filename_display_basename(absolute);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, absolute, -1);
    *course = (Course){.id = str_printf(arena, "folder-%.*s", ID_DIGITS, digest).ptr,
                       .title = str_copy(arena, str_of(title)).ptr};

    size_t errors = diags->error_count;
    g_autoptr(GPtrArray) names = sorted_names(folder, diags);
    for (guint i = 0; i < names->len; i++) {
        const char *name = g_ptr_array_index(names, i);
        if (g_str_has_suffix(name, ".md") && g_ascii_strcasecmp(name, "README.md") != 0)
            load_lesson(arena, course, folder, name, diags);
    }
    if (!course->lesson_count && diags->error_count == errors)
        diag_hint(diag_error(diags, NO_SPAN, "There is no lesson in %s", folder),
                  "A lesson is a file such as 1-values.md. For the tutorial, name no folder.");
}

const Course *course_load(Arena *arena, const char *folder, Diags *diags)
{
    size_t errors = diags->error_count;
    Course *course = ARENA_NEW(arena, Course);
    if (folder)
        load_folder(arena, course, folder, diags);
    else
        load_tutorial(arena, course, diags);
    return diags->error_count == errors ? course : NULL;
}
