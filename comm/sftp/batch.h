/* Sends files and links in batches, so that a batch costs a few round trips whatever its size. Each
 * goes to a draft first, and is put in place once the server has confirmed every byte. */
#ifndef HCLRUN_COMM_SFTP_BATCH_H
#define HCLRUN_COMM_SFTP_BATCH_H

#include "comm/sftp/files.h"

typedef struct {
    Sftp *sftp;
    const Transfer *transfer;
    uint64_t sent, total;
} Upload;

/* One entry of the upload. Fill in `entry` and `path`. */
typedef struct {
    const LocalEntry *entry;
    const char *path;
    SftpAttributes old; /* of the regular file that it replaces; otherwise zero */
    const char *draft;  /* the temporary name, while that may exist */
    bool is_staged_elsewhere;
    bool is_in_place; /* it has been written into the old file */
    SftpRequest looking, making;
} Item;

/* Their folders must exist. */
void batch_send(Upload *upload, Item *items, size_t count);

/* The rest is between batch.c and overwrite.c. */

static inline bool item_replaces_file(const Item *item)
{
    return item->old.has_mode;
}

/* Writes the item's content to `handle`, to be confirmed by sftp_settle. */
bool batch_write(Upload *upload, const Item *item, Str handle);

/* `verb` is SFTP_SETSTAT with a path, or SFTP_FSETSTAT with a handle. A refusal is a failure only
 * if the step has `mode`. */
void batch_set_mode(const Upload *upload, const Item *item, SftpVerb verb, Str subject,
                    mode_t mode);

/* The owner and group that the step asks for. SFTP sets both at once, so `like` fills in. */
SftpAttributes batch_owner(const Transfer *transfer, const SftpAttributes *like);

/* Copies into the old file each draft that replaces one. Where that file cannot be written, it may
 * leave the draft ready to be renamed instead. */
void batch_overwrite(Upload *upload, Item *items, size_t count);

#endif
