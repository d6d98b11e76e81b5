/* ensure "file": a file with its content, mode and owner. */
#include "comm/local/upload_tree.h"
#include "steps/ensure/files.h"
#include "steps/ensure/types/types.h"

enum {
    CONTENT_MODE = 0644
};

typedef struct {
    Transfer transfer;
    bool has_content; /* of any kind */
    uint8_t sha256[32];
    const Answer *old_text; /* NULL unless a diff needs it */
    bool is_written;        /* by the change, which otherwise sets only the mode and owner */
} FileState;

static const char *const content_arguments[] = {"content", "source", "url", NULL};

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    host_path_check(arguments, "path", false, diags);
    check_not_empty(arguments, "source", diags);
    check_mode(arguments, "mode", diags);
    files_check_at_most_one(arguments, content_arguments, diags);
    files_check_url(arguments, diags);
}

static bool is_absent(const Ensure *ensure)
{
    return arguments_bool(ensure->arguments, "absent", false);
}

static void hash_text(Str text, uint8_t *sha256)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    gsize size = (gsize)g_checksum_type_get_length(G_CHECKSUM_SHA256);

    g_checksum_update(sum, (const guchar *)text.ptr, (gssize)text.len);
    g_checksum_get_digest(sum, sha256, &size);
}

static void probe(Ensure *ensure)
{
    FileState *state = ensure->state = ARENA_NEW(ensure->arena, FileState);
    const Value *content = arguments_present(ensure->arguments, "content");
    HostPath *path = host_path_probe(ensure, "path");

    files_note_secrets(ensure);
    state->transfer = files_transfer(ensure, "mode");
    if (is_absent(ensure))
        return;
    if (content) {
        state->transfer.content = value_text(content);
        state->transfer.is_sensitive = value_marks(content) != 0;
        hash_text(state->transfer.content, state->sha256);
    }
    state->has_content = content || ensure->source ||
                         sha256_parse(arguments_text(ensure->arguments, "sha256"), state->sha256);
    path->wants_sha256 |= state->has_content;
    if (ensure->source && ensure->source->kind != ENTRY_FILE)
        ensure_fail(ensure, "its source %s is a folder\nA folder takes ensure \"directory\".",
                    ensure_shown(ensure, "source"));
}

static bool content_differs(const Ensure *ensure)
{
    const FileState *state = ensure->state;
    const RemoteFile *file = &ensure->path->file;

    if (!state->has_content || !file->has_sha256)
        return false;
    return ensure->source ? !local_file_has_hash(ensure->source, file->sha256)
                          : memcmp(state->sha256, file->sha256, sizeof file->sha256) != 0;
}

static FileVersion old_version(const Ensure *ensure)
{
    const RemoteFile *file = &ensure->path->file;
    const Answer *text = ((const FileState *)ensure->state)->old_text;

    return (FileVersion){.exists = file->exists,
                         .mode = file->mode,
                         .size = file->size,
                         .text = text && text->status == 0 ? &text->text : NULL};
}

static FileVersion new_version(const Ensure *ensure)
{
    const Transfer *transfer = &((const FileState *)ensure->state)->transfer;
    const RemoteFile *old = &ensure->path->file;
    const LocalEntry *source = ensure->source;
    ModeRule rule = transfer_mode_rule(transfer, source ? source->mode : CONTENT_MODE);

    return (FileVersion){
        .exists = true,
        .mode = old->exists || rule.kind == MODE_EXACT ? mode_of_replaced_file(&rule, old->mode)
                                                       : rule.mode & ~ensure->probe->host.umask,
        .size = source ? source->size : transfer->content.len,
        .text = source ? NULL : &transfer->content,
    };
}

/* The old content leaves the host only if it is to be shown. */
static void probe_further(Ensure *ensure)
{
    FileState *state = ensure->state;
    FileVersion old = old_version(ensure), new = new_version(ensure);

    if (content_differs(ensure) && !ensure_text(ensure, "url") &&
        files_may_show(ensure, &old, &new))
        state->old_text = host_path_ask_content(ensure, ensure->path->written, MAX_DIFF_BYTES);
}

static void show_content(Ensure *ensure)
{
    FileVersion old = old_version(ensure), new = new_version(ensure);
    Str source_text;

    if (ensure_text(ensure, "url")) {
        ensure_line(ensure, "fetch %s", ensure_shown_url(ensure->arena, ensure->arguments));
        return;
    }
    if (ensure->source && files_may_show(ensure, &old, &new) &&
        file_read(ensure->arena, ensure->source->path, &source_text))
        new.text = &source_text;
    files_add_diff(ensure, &old, &new);
}

/* Of a link, only the link goes: what it leads to may have other uses. */
static void compare_absent(Ensure *ensure)
{
    const HostPath *path = ensure->path;

    if (!path->file.exists && !path->is_link)
        return;
    ensure->moves_links = path->is_link;
    ensure_differs(ensure, "it is to be absent");
    ensure_line(ensure, "remove %s%s", path->is_link ? "the link " : "", path->shown);
}

static void compare(Ensure *ensure)
{
    FileState *state = ensure->state;
    const HostPath *path = ensure->path;
    const RemoteFile *file = &path->file;
    Transfer wanted = state->transfer;

    if (file->exists && !S_ISREG(file->mode)) {
        host_path_refuse_kind(ensure, "a file", true);
        return;
    }
    if (is_absent(ensure)) {
        compare_absent(ensure);
        return;
    }
    if (!host_path_can_follow(ensure))
        return;
    if (file->exists && state->has_content && !file->has_sha256) {
        ensure_fail(ensure, "cannot read %s: Permission denied%s", path->shown,
                    host_path_sudo_hint(ensure));
        return;
    }
    state->is_written = !file->exists || content_differs(ensure);
    if (state->is_written && file->exists) {
        wanted.has_mode = true;
        wanted.mode = new_version(ensure).mode;
    }
    const char *metadata = files_metadata_change(ensure, file, &wanted);
    if (!state->is_written && !metadata)
        return;
    ensure_differs(ensure, !file->exists       ? "it is missing"
                           : state->is_written ? "its content differs"
                                               : "its mode or owner differs");
    ensure_line(ensure, "%s%s%s", path->shown, metadata ? ", " : "", metadata ? metadata : "");
    if (state->is_written && state->has_content)
        show_content(ensure);
}

/* As in an upload, a bit that gave the rights of the old owner or group must not give the new
 * one's. */
static unsigned kept_mode(const RemoteFile *file, const Transfer *transfer)
{
    unsigned mode = file->mode & ALLPERMS;

    if (!remote_file_has_user(file, transfer->owner))
        mode &= ~(unsigned)S_ISUID;
    if (!remote_file_has_group(file, transfer->group))
        mode &= ~(unsigned)S_ISGID;
    return mode;
}

static Str metadata_request(const Ensure *ensure, const Transfer *transfer)
{
    const RemoteFile *file = &ensure->path->file;
    bool chowns = !remote_file_has_owner(file, transfer);
    bool chmods = transfer->has_mode || (file->mode & (S_ISUID | S_ISGID));
    Str mode = str_printf(ensure->arena, "%o",
                          transfer->has_mode ? transfer->mode : kept_mode(file, transfer));
    Str request =
        ensure_command(ensure, "_set_metadata", chowns ? files_owner(ensure, transfer) : "",
                       chmods ? mode.ptr : "", NULL);

    files_add_lines(ensure, &request, STR("\n"));
    return request;
}

static void change(Ensure *ensure, Job *job)
{
    const FileState *state = ensure->state;
    bool is_only_made = state->is_written && !state->has_content;

    files_begin_guarded_job(ensure, job, is_only_made ? "missing" : "");
    if (ensure->is_in_new_folder && !is_only_made)
        files_add_lines(ensure, &job->call.opening, STR("_is_in_new_folder=1\n"));
    if (is_absent(ensure))
        job->call.closing = STR("_remove\n");
    else if (state->is_written)
        files_upload(ensure, job, &state->transfer);
    else
        job->call.closing = metadata_request(ensure, &state->transfer);
}

static const Field fields[] = {
    PATH_FIELD("The file"),
    {"content", &type_string, FIELD_OPTIONAL, "Its text."},
    {"source", &type_string, FIELD_OPTIONAL | FIELD_LOCAL_PATH, "A local file that holds it."},
    URL_FIELDS,
    {"mode", &type_string, FIELD_OPTIONAL, "Its mode, in octal: \"0644\"."},
    OWNER_FIELDS("the file"),
    {"in_place", &type_bool, FIELD_OPTIONAL,
     "Writes into a file that exists, as one that a container has mounted needs.", "false"},
    ABSENT_FIELD("Removes the file."),
    GUARD_FIELDS,
    ENSURE_FIELDS,
    {0},
};

static const char notes[] =
    "It takes one of `content`, `source` and `url`. With none, a missing file is made empty, and\n"
    "any content will do. The file is written [as an upload is](files.md), so one that exists\n"
    "keeps its owner and its mode. A wrong checksum leaves the old file.\n"
    "\n"
    "A link at `path` is followed. With `absent`, only the link is removed.\n";

static const char example[] = "ensure \"file\" \"sudoers\" {\n"
                              "  path     = \"/etc/sudoers.d/deploy\"\n"
                              "  content  = \"deploy ALL=(ALL) NOPASSWD: ALL\\n\"\n"
                              "  mode     = \"0440\"\n"
                              "  validate = \"visudo -cf \\\"$FILE\\\"\"\n"
                              "}\n";

const EnsureType ensure_type_file = {
    .step = {ENSURE_STEP("file", "A file, with its content, mode and owner.", fields, check)},
    .is_confined = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .probe_further = probe_further,
    .compare = compare,
    .change = change,
};
