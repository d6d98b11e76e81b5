#include "steps/ensure/edit.h"

#include "base/unicode.h"

enum {
    NEW_FILE_MODE = 0644
};

/* One file, through all the edits of a survey. */
typedef struct EditedFile {
    const Answer *found;
    bool exists;     /* by now */
    bool is_secret;  /* some step's text for it is */
    GString *text;   /* as the edits so far leave it; NULL before the first */
    GString *sent;   /* what the latest job writes; NULL before the first */
    Job *latest_job; /* likewise */
} EditedFile;

static void free_text(void *text)
{
    g_string_free(text, true);
}

static GString *text_new(Arena *arena, Str start)
{
    GString *text = g_string_new_len(start.ptr, (gssize)start.len);

    arena_defer(arena, free_text, text);
    return text;
}

static Str text_of(const GString *text)
{
    return (Str){text->str, text->len};
}

void edit_probe(Ensure *ensure, const char *text_name)
{
    HostPath *path = host_path_probe(ensure, "path");

    if (!path->edited) {
        path->edited = ARENA_NEW(ensure->arena, EditedFile);
        path->edited->found = host_path_ask_content(ensure, path->written, MAX_EDITED_BYTES + 1);
    }
    path->edited->is_secret |= value_marks(arguments_get(ensure->arguments, text_name)) != 0;
    ensure->edits = true;
    ensure_need(ensure, path->edited->found);
    files_note_secrets(ensure, text_name);
}

/* Whether there is a file to edit, or one may be made. */
static bool open_file(Ensure *ensure)
{
    const HostPath *path = ensure->path;
    EditedFile *file = path->edited;
    Str found = file->found->text;

    if (path->file.exists && !S_ISREG(path->file.mode))
        host_path_refuse_kind(ensure, "a file", true);
    else if (found.len > MAX_EDITED_BYTES)
        ensure_fail(ensure, "%s is larger than the limit of %d MiB for a file that is edited",
                    path->shown, MAX_EDITED_BYTES >> 20);
    else if (unicode_has_utf16_bom(found))
        ensure_fail(ensure, "%s is saved as UTF-16, and only UTF-8 and the like can be edited",
                    path->shown);
    if (ensure->problem)
        return false;
    if (!file->text) {
        file->text = text_new(ensure->arena, found);
        file->exists = path->file.exists;
    }
    if (file->exists)
        return true;
    if (arguments_bool(ensure->arguments, "absent", false))
        return false;
    if (!arguments_bool(ensure->arguments, "create", false))
        ensure_fail(ensure, "%s does not exist\nTo have it made, set create = true.", path->shown);
    return !ensure->problem;
}

void edit_compare(Ensure *ensure, void (*rewrite)(Ensure *ensure, Str text, GString *out))
{
    const HostPath *path = ensure->path;
    EditedFile *file = path->edited;

    if (!open_file(ensure))
        return;
    Str before = text_of(file->text), body = unicode_skip_bom(before);
    g_autoptr(GString) out = g_string_new_len(before.ptr, (gssize)(before.len - body.len));
    rewrite(ensure, body, out);
    if (ensure->problem || !ensure->why)
        return;

    Str after = text_of(out);
    unsigned mode =
        path->file.exists ? path->file.mode : NEW_FILE_MODE & ~ensure->probe->host.umask;
    ensure_line(ensure, "%s%s", path->shown, file->exists ? "" : " (a new file)");
    files_add_diff(
        ensure,
        &(FileVersion){.exists = file->exists, .mode = mode, .size = before.len, .text = &before},
        &(FileVersion){.exists = true, .mode = mode, .size = after.len, .text = &after});
    str_append(g_string_truncate(file->text, 0), after);
    file->exists = true;
}

static const char *expected_sum(const Ensure *ensure)
{
    const EditedFile *file = ensure->path->edited;
    Str text = file->sent ? text_of(file->sent) : file->found->text;

    if (!file->sent && !ensure->path->file.exists)
        return "missing";
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text.ptr, text.len);
    return str_copy(ensure->arena, str_of(sum)).ptr;
}

/* Edits in a row are written once, by the first one's job. If that fails, the rest are skipped. */
static bool joins_previous(const Ensure *ensure)
{
    const Ensure *previous = ensure->previous;

    return previous && previous->edits && previous->path == ensure->path &&
           !ensure_text(ensure, "validate") && !ensure_text(ensure, "verify");
}

void edit_change(Ensure *ensure, Job *job)
{
    EditedFile *file = ensure->path->edited;

    if (joins_previous(ensure)) {
        job->kind = JOB_CALL;
        str_append(g_string_truncate(file->sent, 0), text_of(file->text));
    } else {
        Transfer transfer = files_transfer(ensure, "mode");
        /* A file that exists keeps its mode, since others may need the rest of it. */
        transfer.is_sensitive = file->is_secret && !ensure->path->file.exists;
        files_begin_guarded_job(ensure, job, expected_sum(ensure));
        files_upload(ensure, job, &transfer);
        file->sent = text_new(ensure->arena, text_of(file->text));
        file->latest_job = job;
    }
    file->latest_job->transfer.content = text_of(file->sent);
}

bool edit_next_line(Str *rest, FileLine *line)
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

Str edit_line_ending(Str text)
{
    FileLine first;

    return edit_next_line(&text, &first) && str_is(first.ending, "\r\n") ? STR("\r\n") : STR("\n");
}

void edit_append_whole_lines(GString *out, Str text)
{
    str_append(out, text);
    if (text.len && !str_ends_with(text, STR("\n")))
        str_append(out, str_ends_with(text, STR("\r")) ? STR("\n") : edit_line_ending(text));
}
