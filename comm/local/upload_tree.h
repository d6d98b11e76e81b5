/* What an upload sends: a file, a folder with all that is in it, or given content.
 *
 * A step's digest and its upload come from one listing. A file that has changed since then is not
 * sent, so the digest is that of the bytes on the host. */
#ifndef HCLRUN_COMM_LOCAL_UPLOAD_TREE_H
#define HCLRUN_COMM_LOCAL_UPLOAD_TREE_H

#include "comm/local/transfer.h"

#include <sys/stat.h>

typedef enum {
    ENTRY_FILE,
    ENTRY_FOLDER,
    ENTRY_LINK,
} EntryKind;

/* Of what stat says, the part that changes when a file does. It has no padding. */
typedef struct {
    int64_t device, inode, mode, size;
    int64_t changed_seconds, changed_nanoseconds;
} FileStamp;

FileStamp file_stamp(const struct stat *status);

struct LocalEntry {
    EntryKind kind;
    /* NULL for a root that has none: content, or a folder whose contents are meant. */
    const char *name;
    const char *path; /* NULL for content */
    unsigned mode;
    uint64_t size;        /* of a folder, that of all files below it */
    Str content;          /* without a path; or a link's target, followed by a NUL */
    LocalEntry *children; /* sorted by name */
    size_t child_count;
    FileStamp stamp;
    uint8_t sha256[32]; /* of a file, once local_file_hash has set `is_hashed` */
    int is_hashed;      /* atomic, since a file may be hashed while it is sent */
};

/* Opens no file. The root is never a link: a source that is one is followed. After an error,
 * returns NULL with errno set: ENOTSUP if something below the root can be read, but not sent. */
LocalEntry *local_tree_list(Arena *arena, const char *path, const TreeFilter *filter,
                            CommError *error);

/* Whether a folder goes without `path`, which leads from its top, as far as the name tells. */
bool tree_filter_leaves_out(const TreeFilter *filter, const char *path);

/* Leaves out what only a look into each file can tell. */
void local_tree_prune(LocalEntry *root, const TreeFilter *filter);

/* `transfer->tree`, or else one that is made now. NULL after an error. */
const LocalEntry *local_tree_read(Arena *arena, const Transfer *transfer, CommError *error);

typedef bool TakeBytes(void *context, Str bytes);

/* Passes all that the file now holds to `take`, in pieces. Returns errno, which is ECANCELED if
 * `take` returned false; or 0. */
int local_file_scan(const LocalEntry *file, TakeBytes *take, void *context, bool *is_as_listed);

/* Likewise, and sets `file->sha256`. `cancel_fd` may be -1. */
int local_file_hash(LocalEntry *file, int cancel_fd, bool *is_as_listed);

/* Whether the file has that SHA-256. It is read unless it has been hashed. */
bool local_file_has_hash(const LocalEntry *file, const uint8_t *sha256);

/* For sending: passes no more than `file->size` bytes to `take`, until it returns false. It fails
 * if they turn out not to be the bytes that the file had when it was listed. */
bool local_file_read(const LocalEntry *file, TakeBytes *take, void *context, CommError *error);

#endif
