/* A local folder beside its copy on a Unix host. The host is asked only about the names that the
 * local one has, so whatever else it keeps there costs nothing. */
#ifndef HCLRUN_COMM_POSIX_REMOTE_TREE_H
#define HCLRUN_COMM_POSIX_REMOTE_TREE_H

#include "comm/local/upload_tree.h"
#include "comm/posix/listing.h"

typedef enum {
    TREE_MISSING,
    TREE_SAME, /* in kind and content; its mode and owner are the caller's to judge */
    TREE_CHANGED,
    TREE_UNREADABLE,
    TREE_OTHER_KIND, /* the host has something there that an upload would not replace */
} TreeStatus;

typedef struct {
    const LocalEntry *local;
    RemoteFile remote; /* its path starts with ./ */
    TreeStatus status;
    size_t end;           /* the index that follows all that is below it */
    const Answer *target; /* of a link */
} TreeEntry;

typedef struct {
    Arena *arena;
    const LocalEntry *root;
    TreeEntry *entries; /* all below the root, each folder before what is in it */
    size_t count;
    Listing listing;
    bool follows_links; /* a link on the host may stand for a folder; false at first */
} RemoteTree;

/* `path` is the copy's. `transfer` says whether owners matter. The result lives in the inquiry's
 * arena. */
RemoteTree *remote_tree_ask(Inquiry *inquiry, const char *path, const LocalEntry *root,
                            const Transfer *transfer);

/* Sets each entry's status. Returns NULL, or why the host could not tell. */
const char *remote_tree_read(RemoteTree *tree);

/* The root with only the entries that are wanted, and the folders that lead to them. */
const LocalEntry *remote_tree_select(const RemoteTree *tree,
                                     bool (*is_wanted)(const TreeEntry *entry, const void *context),
                                     const void *context);

#endif
