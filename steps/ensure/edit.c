#include "steps/ensure/edit.h"

#include "base/unicode.h"

enum {
    NEW_FILE_MODE = 0644
};

/* One file, through all the edits of a survey. */
typedef struct EditedFile {
    const Answer *found;
    bool is_open;
    bool exists;       /* by now */
    bool is_secret;    /* some step's text for it is */
    bool is_binary;    /* it holds a NUL, or did */
    Str bom;           /* or empty */
    LineBuffer *lines; /* as the edits so far leave it */
    Splice *splices;   /* of the step that was compared last, until they are made */
    size_t splice_count;
    Job *open_job; /* the latest, while further edits may join it; or NULL */
    Str sent;      /* what the job before that writes; its pointer is NULL if there is none */
} EditedFile;

LineBuffer *edit_probe(Ensure *ensure, const char *text_name)
{
    HostPath *path = host_path_probe(ensure, "path");

    if (!path->edited) {
        path->edited = ARENA_NEW(ensure->arena, EditedFile);
        path->edited->found = host_path_ask_content(ensure, path->written, MAX_EDITED_BYTES + 1);
        path->edited->lines = line_buffer_new(ensure->arena);
    }
    path->edited->is_secret |= value_marks(arguments_get(ensure->arguments, text_name)) != 0;
    ensure->edits = true;
    ensure_need(ensure, path->edited->found);
    files_note_secrets(ensure);
    return path->edited->lines;
}

static void load(EditedFile *file, bool exists)
{
    Str found = file->found->text, body = unicode_skip_bom(found);

    file->is_open = true;
    file->exists = exists;
    file->is_binary = str_has_nul(found);
    file->bom = str_slice(found, 0, found.len - body.len);
    line_buffer_splice(file->lines, &(Splice){.text = body});
}

/* Whether there is a file to edit, or one may be made. */
static bool open_file(Ensure *ensure)
{
    const HostPath *path = ensure->path;
    EditedFile *file = path->edited;
    Str found = file->found->text;

    if (!host_path_can_follow(ensure))
        return false;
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
    if (!file->is_open)
        load(file, path->file.exists);
    if (file->exists)
        return true;
    if (arguments_bool(ensure->arguments, "absent", false))
        return false;
    if (!arguments_bool(ensure->arguments, "create", false))
        ensure_fail(ensure, "%s does not exist\nTo have it made, set create = true.", path->shown);
    return !ensure->problem;
}

void edit_splice(Ensure *ensure, Splice splice)
{
    EditedFile *file = ensure->path->edited;

    file->is_binary |= str_has_nul(splice.text);
    ARENA_APPEND(ensure->arena, file->splices, file->splice_count, splice);
}

Str edit_ending_of(const BufferLine *line)
{
    return line && str_is(buffer_line_parts(line).ending, "\r\n") ? STR("\r\n") : STR("\n");
}

void edit_append(Ensure *ensure, Str text)
{
    const LineBuffer *lines = ensure->path->edited->lines;
    BufferLine *last = line_buffer_previous(lines, NULL);

    if (!last || str_ends_with(last->bytes, STR("\n"))) {
        edit_splice(ensure, (Splice){.text = text});
        return;
    }
    Str ending = str_ends_with(last->bytes, STR("\r"))
                     ? STR("\n")
                     : edit_ending_of(line_buffer_next(lines, NULL));
    Str parts[] = {last->bytes, ending, text};
    edit_splice(ensure, (Splice){.first = last,
                                 .text = str_concat(ensure->arena, parts, G_N_ELEMENTS(parts))});
}

static void make_splices(EditedFile *file)
{
    for (size_t i = 0; i < file->splice_count; i++)
        line_buffer_splice(file->lines, &file->splices[i]);
    file->exists = true;
}

static uint64_t size_after_splices(const EditedFile *file)
{
    uint64_t size = line_buffer_size(file->lines);

    for (size_t i = 0; i < file->splice_count; i++) {
        const Splice *splice = &file->splices[i];
        size += splice->text.len;
        for (const BufferLine *line = splice->first; line != splice->end;
             line = line_buffer_next(file->lines, line))
            size -= line->bytes.len;
    }
    return size;
}

static void add_diff(Ensure *ensure)
{
    const HostPath *path = ensure->path;
    const EditedFile *file = path->edited;
    g_autoptr(GString) hunks = g_string_new(NULL);
    FileVersion old = {
        .exists = file->exists,
        .mode = path->file.exists ? path->file.mode : NEW_FILE_MODE & ~ensure->probe->host.umask,
        .size = file->bom.len + line_buffer_size(file->lines),
    };
    FileVersion new = {
        .exists = true, .mode = old.mode, .size = file->bom.len + size_after_splices(file)};

    if (!files_begin_diff(ensure, &old, &new, !file->is_binary))
        return;
    line_buffer_diff(file->lines, file->splices, file->splice_count, hunks);
    files_add_hunks(ensure, hunks);
}

void edit_compare(Ensure *ensure, void (*decide)(Ensure *ensure, const LineBuffer *lines))
{
    EditedFile *file = ensure->path->edited;

    if (!open_file(ensure))
        return;
    file->splices = NULL;
    file->splice_count = 0;
    decide(ensure, file->lines);
    if (ensure->problem || !ensure->why)
        return;
    ensure_line(ensure, "%s%s", ensure->path->shown, file->exists ? "" : " (a new file)");
    if (!ensure->is_planning)
        return;
    add_diff(ensure);
    make_splices(file);
}

static const char *expected_sum(const Ensure *ensure)
{
    const EditedFile *file = ensure->path->edited;
    Str text = file->sent.ptr ? file->sent : file->found->text;

    if (!file->sent.ptr && !ensure->path->file.exists)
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

void edit_complete(Ensure *ensure)
{
    EditedFile *file = ensure->path->edited;
    Job *job = g_steal_pointer(&file->open_job);

    if (!job)
        return;
    GString *text = g_string_new_len(file->bom.ptr, (gssize)file->bom.len);
    line_buffer_copy(file->lines, line_buffer_next(file->lines, NULL), NULL, text);
    job->transfer.content = file->sent = str_take(ensure->arena, text);
}

void edit_change(Ensure *ensure, Job *job)
{
    EditedFile *file = ensure->path->edited;

    if (joins_previous(ensure)) {
        job->kind = JOB_CALL;
    } else {
        Transfer transfer = files_transfer(ensure, "mode");
        /* A file that exists keeps its mode, since others may need the rest of it. */
        transfer.is_sensitive = file->is_secret && !ensure->path->file.exists;
        edit_complete(ensure);
        files_begin_guarded_job(ensure, job, expected_sum(ensure));
        files_upload(ensure, job, &transfer);
        file->open_job = job;
    }
    make_splices(file);
}
