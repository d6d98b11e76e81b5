/* The host sends each entry as its name, a report of its kind, its content, and a report of its
 * end. The content of a folder is its entries. */
#include "comm/local/download_writer.h"
#include "comm/local/transfer.h"
#include "comm/posix/posix.h"
#include "comm/posix/script.h"

#include <inttypes.h>

enum {
    MAX_TEXT = 4096
}; /* of a name or a link's target: Linux's PATH_MAX */

typedef struct {
    Shell *shell;
    DownloadWriter *writer;
    ReportKind state; /* the last report */
    GString *name, *target;
    uint64_t received;
    uint64_t file_size; /* so far */
} Download;

static bool fail_as_nonsense(const Download *download)
{
    return comm_fail(shell_error(download->shell), COMM_REMOTE,
                     "cannot download %s: the host's answer makes no sense",
                     chain_job(download->shell->chain, 0)->transfer.source);
}

static void take(void *context, Stream stream, Str bytes)
{
    Download *download = context;
    GString *text = download->state == REPORT_LINK ? download->target : download->name;

    (void)stream;
    if (download->state == REPORT_FILE) {
        download_writer_write(download->writer, bytes);
        download->received += bytes.len;
        download->file_size += bytes.len;
        chain_progress(download->shell->chain, download->received, 0);
    } else if (text->len + bytes.len <= MAX_TEXT) {
        str_append(text, bytes);
    } else {
        fail_as_nonsense(download);
    }
}

static bool check_size(const Download *download, const Report *end)
{
    if (end->is_minimum ? download->file_size >= end->size : download->file_size == end->size)
        return true;
    return comm_fail(
        shell_error(download->shell), COMM_REMOTE,
        "cannot download %s: the host sent %" PRIu64 " bytes of a file, and %" PRIu64 " arrived",
        chain_job(download->shell->chain, 0)->transfer.source, end->size, download->file_size);
}

static bool follow(Download *download, const Report *report)
{
    Str name = {download->name->str, download->name->len};
    Str target = {download->target->str, download->target->len};
    bool is_in_leaf = download->state == REPORT_FILE || download->state == REPORT_LINK;

    if (download_writer_is_complete(download->writer) || (is_in_leaf && report->kind != REPORT_END))
        return fail_as_nonsense(download);
    switch (report->kind) {
    case REPORT_FILE:
        download->file_size = 0;
        return download_writer_begin_file(download->writer, name, report->mode);
    case REPORT_FOLDER:
        return download_writer_begin_folder(download->writer, name, report->mode);
    case REPORT_LINK:
        return true;
    case REPORT_END:
        if (download->state == REPORT_FILE && !check_size(download, report))
            return false;
        if (download->state != REPORT_LINK)
            return download_writer_end(download->writer);
        /* readlink adds a newline. */
        return download_writer_link(download->writer, name,
                                    str_slice(target, 0, target.len - (target.len > 0)));
    case REPORT_DONE:
    case REPORT_FAILED:
    case REPORT_FLUSHED:
    case REPORT_READY:
        break;
    }
    return fail_as_nonsense(download);
}

static bool receive(Download *download)
{
    Listener listener = {take, download};
    Report report;

    while (shell_await(download->shell, &listener, &report)) {
        if (report.kind == REPORT_DONE && download_writer_is_complete(download->writer))
            return true;
        if (!follow(download, &report))
            break;
        download->state = report.kind;
        if (report.kind != REPORT_LINK)
            g_string_truncate(download->name, 0);
        g_string_truncate(download->target, 0);
    }
    return false;
}

bool posix_download(Shell *shell, const Job *job)
{
    if (!shell_begin_job(shell, job) || !shell_send_library(shell, posix_file_functions))
        return false;
    script_add_path(shell_request(shell, "_send"), job->transfer.source);
    g_string_append(shell->line, " && _finish done");
    if (!shell_send_request(shell) || !shell_settle(shell))
        return false;

    Arena *arena = arena_new();
    const char *name = transfer_source_name(arena, job->transfer.source);
    Download download = {
        .shell = shell,
        .writer = download_writer_new(&job->transfer, name, shell_error(shell)),
        .state = REPORT_READY,
        .name = g_string_new(NULL),
        .target = g_string_new(NULL),
    };
    bool ok = receive(&download);

    /* The rest of it is of no use, and would take long to drain. */
    shell->is_spent |= !ok;
    download_writer_free(download.writer);
    g_string_free(download.name, true);
    g_string_free(download.target, true);
    arena_free(arena);
    if (ok)
        shell_finish_job(shell);
    return ok;
}
