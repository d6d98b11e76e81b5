#include "comm/sftp/sftp.h"

#include "comm/sftp/files.h"

static bool is_id(const char *name)
{
    return !name || g_ascii_string_to_unsigned(name, 10, 0, UINT32_MAX, NULL, NULL);
}

/* Refuses what SFTP cannot do, before anything is sent. A download's mode and owner are local. */
static bool check_arguments(const Job *job, CommError *error)
{
    const Transfer *transfer = &job->transfer;
    bool is_windows = job->target->platform == PLATFORM_WINDOWS;
    if (job->sudo)
        return comm_fail(error, COMM_PLATFORM, "sudo cannot be used on a host that %s",
                         is_windows ? "runs Windows" : "offers only SFTP");
    if (job->kind == JOB_DOWNLOAD)
        return true;
    if (is_windows && (transfer->has_mode || transfer->owner || transfer->group))
        return comm_fail(error, COMM_PLATFORM,
                         "mode, owner and group cannot be set on Windows\n"
                         "A file inherits the permissions of its folder; icacls changes them.");
    return (is_id(transfer->owner) && is_id(transfer->group)) ||
           comm_fail(error, COMM_PLATFORM,
                     "owner and group must be numbers on a host that offers only SFTP");
}

/* A backslash in a name would become a folder there, and a colon a hidden stream. */
static bool check_for_windows(const LocalEntry *entry, CommError *error)
{
    if (entry->kind == ENTRY_LINK)
        return comm_fail(error, COMM_PLATFORM, "%s is a symbolic link, which Windows cannot take",
                         entry->path);
    for (size_t i = 0; i < entry->child_count; i++) {
        const LocalEntry *child = &entry->children[i];
        if (strpbrk(child->name, "\\:*?\"<>|"))
            return comm_fail(error, COMM_PLATFORM, "%s has a name that Windows does not allow",
                             child->path);
        if (!check_for_windows(child, error))
            return false;
    }
    return true;
}

void sftp_transfer(Chain *chain)
{
    const Job *job = chain_job(chain, 0);
    JobResult *result = chain_result(chain);
    Arena *arena = arena_new();
    const LocalEntry *root = NULL;
    bool ok = check_arguments(job, &result->error);
    if (ok && job->kind == JOB_UPLOAD) {
        root = local_tree_read(arena, &job->transfer, &result->error);
        ok = root &&
             (job->target->platform != PLATFORM_WINDOWS || check_for_windows(root, &result->error));
    }

    Sftp *sftp = ok ? sftp_open(chain) : NULL;
    if (sftp) {
        result->began = true;
        if (root)
            sftp_upload(sftp, &job->transfer, root);
        else
            sftp_download(sftp, &job->transfer);
        sftp_close(sftp);
    }
    arena_free(arena);
}
