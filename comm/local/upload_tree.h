/* What an upload sends: a file, a folder with all that is in it, or given content. */
#ifndef HCLRUN_COMM_LOCAL_UPLOAD_TREE_H
#define HCLRUN_COMM_LOCAL_UPLOAD_TREE_H

#include "comm/job/job.h"

/* Folders nest no deeper, in either direction. It bounds recursion and open descriptors. */
enum {
    TRANSFER_MAX_DEPTH = 128
};

typedef enum {
    ENTRY_FILE,
    ENTRY_FOLDER,
    ENTRY_LINK,
} EntryKind;

typedef struct LocalEntry LocalEntry;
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
};

/* Whether `omitted`, which is NULL or ends in NULL, has the entry `name` of `folder`. An item with
 * a slash is the path of one file; any other is a name, in whichever folder. No file is opened. */
bool local_is_omitted(const char *const *omitted, const char *folder, const char *name);

/* The root is never a link: a source that is one is followed. NULL after an error. */
const LocalEntry *local_tree_read(Arena *arena, const Transfer *transfer, CommError *error);

/* Passes exactly `file->size` bytes to `take`, in pieces, until it returns false. */
bool local_file_read(const LocalEntry *file, bool (*take)(void *context, Str bytes), void *context,
                     CommError *error);

/* The name by which a source goes into its destination, in `arena`: its last part, or NULL if it
 * ends in a slash or in dots, or is "~". */
const char *transfer_source_name(Arena *arena, const char *source);

#endif
