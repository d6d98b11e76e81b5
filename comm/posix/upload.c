#include "comm/local/upload_tree.h"
#include "comm/posix/posix.h"
#include "comm/posix/remote_tree.h"
#include "comm/posix/script.h"

#include <inttypes.h>

enum {
    NAMES_PER_MOVE = 256, /* well within any system's limit on arguments */
    BUNDLE_SIZE = 128 << 10,
};

const char posix_file_functions[] =
#include "comm/posix/files.inc"
#include "comm/posix/put_in_place.inc"
    ;

typedef struct {
    Shell *shell;
    const Transfer *transfer;
    const JobCall *call; /* NULL for a plain upload */
    Arena *arena;
    GString *bundle;
    uint64_t sent, total;
    CommError error; /* on this machine; the job may not yet be the head */
} Upload;

static void count_progress(Upload *upload, size_t size)
{
    upload->sent += size;
    if (upload->shell->begun == 1)
        chain_progress(upload->shell->chain, upload->sent, upload->total);
}

static bool send_piece(void *context, Str bytes)
{
    Upload *upload = context;

    count_progress(upload, bytes.len);
    return shell_send(upload->shell, bytes);
}

static void add_mode(GString *line, const Transfer *transfer, const LocalEntry *file)
{
    g_string_append_printf(line, " %o", transfer_mode_rule(transfer, file->mode).mode);
}

/* What the host needs to know if the entry replaces a file; see _publish in put_in_place.sh. */
static void add_detail(GString *details, const Transfer *transfer, const LocalEntry *entry)
{
    ModeRule rule = transfer_mode_rule(transfer, entry->mode);
    g_string_append_printf(details, "%o%s:%" PRIu64 " ", ALLPERMS & ~rule.revoked,
                           rule.adds_execute ? "x" : "", entry->size);
}

/* Ends the request with the file's mode and size, and sends both it and the content. */
static bool send_content(Upload *upload, const LocalEntry *file)
{
    add_mode(upload->shell->line, upload->transfer, file);
    g_string_append_printf(upload->shell->line, " %" PRIu64, file->size);
    return shell_send_request(upload->shell) &&
           local_file_read(file, send_piece, upload, &upload->error);
}

static bool gather(void *content, Str bytes)
{
    str_append(content, bytes);
    return true;
}

/* Appends a command that sets _text to the file's content. */
static bool add_text(Upload *upload, GString *line, const LocalEntry *file)
{
    g_autoptr(GString) content = g_string_new(NULL);

    if (!local_file_read(file, gather, content, &upload->error))
        return false;
    size_t space = g_string_append(line, "_text=")->len;
    script_add_bytes(line, (Str){content->str, content->len});
    g_string_append(g_string_erase(line, (gssize)space, 1), "; ");
    count_progress(upload, content->len);
    return true;
}

/* Leaves `shell->line` as the start of the request that puts the draft in place. */
static bool send_draft(Upload *upload, const LocalEntry *file)
{
    GString *line = shell_request(upload->shell, "");
    const char *writer = upload->call ? upload->call->writer : NULL;

    if (upload->call && !writer && file->size <= POSIX_SMALL_FILE_SIZE) {
        writer = "_write_text";
        if (!add_text(upload, line, file))
            return false;
    }
    script_add_path(g_string_append(line, "_file"), upload->transfer->destination);
    script_add_word(line, str_of(file->name && !upload->call ? file->name : ""));
    if (!writer)
        return send_content(upload, file) && shell_request(upload->shell, "");
    add_mode(line, upload->transfer, file);
    g_string_append_printf(line, " 0 %s && ", writer);
    return true;
}

static bool send_file(Upload *upload, const LocalEntry *file)
{
    const char *replacer = upload->call ? upload->call->replacer : NULL;

    if (!send_draft(upload, file))
        return false;
    GString *line = g_string_append(upload->shell->line, replacer ? replacer : "_replace");
    add_detail(g_string_append_c(line, ' '), upload->transfer, file);
    if (upload->call && upload->call->kind == CALL_RUNS)
        g_string_append(line, "&& _finish done");
    return shell_send_request(upload->shell);
}

static bool send_bundle(Upload *upload)
{
    Shell *shell = upload->shell;
    GString *bundle = upload->bundle;

    if (bundle->len == 0)
        return true;
    g_string_append(bundle, "_text='' _is_whole=1\n");
    g_string_append_printf(shell_request(shell, "_bundle"), " %zu", bundle->len);
    bool ok = shell_send_request(shell) && shell_send(shell, (Str){bundle->str, bundle->len}) &&
              shell_send(shell, STR("_unpack\n"));
    g_string_truncate(bundle, 0);
    return ok;
}

static bool add_to_bundle(Upload *upload, const LocalEntry *file)
{
    GString *bundle = upload->bundle;

    if (!add_text(upload, bundle, file))
        return false;
    script_add_word(g_string_append(bundle, "_put"), str_of(file->name));
    add_mode(bundle, upload->transfer, file);
    g_string_append(bundle, " || return\n");
    return bundle->len < BUNDLE_SIZE || send_bundle(upload);
}

static bool stage_entry(Upload *upload, const LocalEntry *entry)
{
    if (entry->kind == ENTRY_FILE && entry->size <= POSIX_SMALL_FILE_SIZE)
        return add_to_bundle(upload, entry);

    GString *line = shell_request(upload->shell, entry->kind == ENTRY_LINK ? "_link" : "_add");
    script_add_word(line, str_of(entry->name));
    if (entry->kind == ENTRY_FILE)
        return send_content(upload, entry);
    script_add_word(line, entry->content);
    return shell_send_request(upload->shell);
}

static bool unstage(Upload *upload, GString *details, GString *names)
{
    if (!send_bundle(upload))
        return false;
    g_string_append_printf(shell_request(upload->shell, "_unstage"), " '%s'%s", details->str,
                           names->str);
    g_string_truncate(details, 0);
    g_string_truncate(names, 0);
    return shell_send_request(upload->shell);
}

/* All of a folder's entries but its folders. */
static bool send_leaves(Upload *upload, const LocalEntry *folder, size_t count)
{
    g_autoptr(GString) details = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);

    for (const LocalEntry *entry = folder->children; count; entry++) {
        if (entry->kind == ENTRY_FOLDER)
            continue;
        add_detail(details, upload->transfer, entry);
        script_add_word(names, str_of(entry->name));
        if (!stage_entry(upload, entry) ||
            (--count % NAMES_PER_MOVE == 0 && !unstage(upload, details, names)))
            return false;
    }
    return shell_send(upload->shell, STR("_clean\n"));
}

/* `path` is empty for the root, and otherwise leads on from it, with a slash first. */
static bool send_folder(Upload *upload, const LocalEntry *folder, Str path)
{
    size_t leaves = 0;

    for (size_t i = 0; i < folder->child_count; i++)
        leaves += folder->children[i].kind != ENTRY_FOLDER;

    /* Its owner must be able to fill it, now and in the next run. */
    GString *line = shell_request(upload->shell, "_folder");
    script_add_word(line, path);
    g_string_append_printf(line, " %o%s", folder->mode | 0700, leaves ? " stage" : "");
    bool ok = shell_send_request(upload->shell) && (!leaves || send_leaves(upload, folder, leaves));

    for (size_t i = 0; ok && i < folder->child_count; i++) {
        const LocalEntry *child = &folder->children[i];
        if (child->kind == ENTRY_FOLDER)
            ok = send_folder(upload, child,
                             str_printf(upload->arena, "%s/%s", path.ptr, child->name));
    }
    return ok;
}

static bool send_settings(Upload *upload)
{
    const Transfer *transfer = upload->transfer;

    if (!shell_send_library(upload->shell, posix_file_functions))
        return false;
    GString *line = shell_request(upload->shell, "_uploading");
    script_add_word(line,
                    str_printf(upload->arena, "%s%s%s", transfer->owner ? transfer->owner : "",
                               transfer->group ? ":" : "", transfer->group ? transfer->group : ""));
    script_add_word(line,
                    transfer->has_mode ? str_printf(upload->arena, "%o", transfer->mode) : STR(""));
    script_add_word(line, transfer->in_place ? STR("in-place") : STR(""));
    return shell_send_request(upload->shell);
}

/* The host is asked before anything is made, so that the answer is known even if the upload is then
 * cut off. */
static bool choose_placement(Upload *upload, bool *takes_place)
{
    const Transfer *transfer = upload->transfer;
    Report report;

    *takes_place = transfer->placement == FOLDER_AS_DESTINATION;
    if (transfer->placement != FOLDER_AS_WITH_SCP)
        return true;
    script_add_path(shell_request(upload->shell, "_exists"), transfer->destination);
    if (!shell_send_request(upload->shell) || !shell_await(upload->shell, NULL, &report))
        return false;
    *takes_place = report.status != 0;
    chain_result(upload->shell->chain)->placement =
        *takes_place ? FOLDER_AS_DESTINATION : FOLDER_INTO_DESTINATION;
    return true;
}

static void take_answers(void *answers, G_GNUC_UNUSED Stream stream, Str bytes)
{
    str_append(answers, bytes);
}

/* Whether sending the entry would change anything. */
static bool is_worth_sending(const TreeEntry *entry, const void *transfer)
{
    if (entry->status != TREE_SAME)
        return true;
    if (entry->local->kind == ENTRY_FOLDER)
        return false;
    ModeRule rule = transfer_mode_rule(transfer, entry->local->mode);
    unsigned mode = entry->remote.mode & ALLPERMS;
    return !remote_file_has_owner(&entry->remote, transfer) ||
           (entry->local->kind == ENTRY_FILE && mode_of_replaced_file(&rule, mode) != mode);
}

/* Takes out of `*root` what the host has already. A host that cannot tell is sent all. */
static bool drop_unchanged(Upload *upload, const char *path, const LocalEntry **root)
{
    g_autoptr(GString) answers = g_string_new(NULL);
    Listener listener = {.take = take_answers, .context = answers};
    Inquiry *inquiry = inquiry_new(upload->arena);
    RemoteTree *tree = remote_tree_ask(inquiry, path, *root, upload->transfer);

    tree->follows_links = true;
    JobCall call = inquiry_call(inquiry);
    if (!posix_ask(upload->shell, &call, &listener))
        return false;
    if (inquiry_read(inquiry, (Str){answers->str, answers->len}) && !remote_tree_read(tree))
        *root = remote_tree_select(tree, is_worth_sending, upload->transfer);
    return true;
}

static bool send_tree(Upload *upload, const LocalEntry *root)
{
    Str path = str_of(upload->transfer->destination);
    bool takes_place = !root->name;

    upload->total = root->size;
    if (root->kind == ENTRY_FILE)
        return send_file(upload, root);
    if (root->name && !choose_placement(upload, &takes_place))
        return false;

    while (path.len > takes_place && str_ends_with(path, STR("/")))
        path.len--;
    path = takes_place ? str_copy(upload->arena, path)
                       : str_printf(upload->arena, "%.*s/%s", STR_ARG(path), root->name);
    if (!upload->call && root->child_count && !drop_unchanged(upload, path.ptr, &root))
        return false;
    upload->total = root->size;
    script_add_path(shell_request(upload->shell, "_tree"), path.ptr);
    return shell_send_request(upload->shell) && send_folder(upload, root, STR(""));
}

bool posix_send_transfer(Shell *shell, const Job *job)
{
    Str opening = job->call.opening;
    Upload upload = {.shell = shell,
                     .transfer = &job->transfer,
                     .call = job->kind == JOB_CALL ? &job->call : NULL,
                     .arena = arena_new(),
                     .bundle = g_string_new(NULL)};
    const LocalEntry *root = local_tree_read(upload.arena, &job->transfer, &upload.error);
    bool ok = root && (upload.call || shell_begin_job(shell, job)) && send_settings(&upload) &&
              (!opening.len || shell_send(shell, opening)) && send_tree(&upload, root);

    if (upload.error.kind != COMM_OK && shell_settle(shell))
        comm_fail(shell_error(shell), upload.error.kind, "%s", upload.error.text);
    comm_error_clear(&upload.error);
    g_string_free(upload.bundle, true);
    arena_free(upload.arena);
    return ok;
}

bool posix_upload(Shell *shell, const Job *job)
{
    bool ok = posix_send_transfer(shell, job) && shell_send(shell, STR("_finish done\n"));

    shell->uploads_due += ok;
    return ok;
}
