/* Where a state is kept: rows of text under keys, written in transactions, behind a lock. A store
 * knows nothing of what the rows mean. */
#ifndef HCLRUN_STATE_STORE_STORE_H
#define HCLRUN_STATE_STORE_STORE_H

#include "base/diag.h"

typedef struct {
    Str key;
    Str body; /* empty to delete the row */
} Row;

/* The row is good only during the call. Returns whether to go on. */
typedef bool RowVisitor(void *context, Row row);

typedef enum {
    LOCK_FREE,
    LOCK_BUSY,
    LOCK_FAILED,
} LockResult;

typedef enum {
    COMMIT_DONE,
    COMMIT_CONFLICT, /* nothing was written, or reported */
    COMMIT_FAILED,
} CommitResult;

/* The key of the row that every commit writes. */
#define HEADER_NAME "#header"

/* The keys of the log of runs start with the first of these, and so sort before the second. */
#define LOG_KEY_PREFIX "$"
#define LOG_KEY_END "%"

/* Each function reports its own failure. */
typedef struct Store Store;
struct Store {
    const char *name; /* for messages; never holds a password */

    /* Takes the lock if it is free, or with no `me` only looks. Does not wait. On LOCK_BUSY,
     * `*holder` is the `me` of whoever has the lock, if that is known. The lock ends with `close`,
     * or with the process. */
    LockResult (*try_lock)(Store *store, const char *me, const char **holder, Diags *diags);

    /* Visits the rows but the log's, as one commit left them, in bytewise order of their keys. It
     * creates nothing: a store that does not exist has no rows. */
    bool (*load)(Store *store, RowVisitor *visit, void *context, Diags *diags);

    /* Likewise for the keys from `first` up to, but not with, `end`. Only after `load`. */
    bool (*read_range)(Store *store, Str first, Str end, RowVisitor *visit, void *context,
                       Diags *diags);

    /* Writes all the rows durably, or none. No two have the same key. It is a conflict if
     * `expected` is set and the store has another body for its key; a missing row's is empty. */
    CommitResult (*commit)(Store *store, const Row *rows, size_t count, const Row *expected,
                           Diags *diags);

    /* Removes the store's rows for good. Only `close` may follow. */
    bool (*erase)(Store *store, Diags *diags);

    /* Adds the names of the workspaces that are kept where this store is; "default" may be among
     * them. Only after `load`. */
    bool (*list)(Store *store, GPtrArray *names, Diags *diags);

    /* Sets `*text` to what Terraform keeps for this workspace in `schema` of the same database, if
     * anything. NULL in a store that is no database. */
    bool (*read_terraform)(Store *store, const char *schema, Str *text, Diags *diags);

    void (*close)(Store *store);
};

/* Where the SQLite files of the workspaces but "default" lie, each as NAME.state. */
#define WORKSPACES_FOLDER "hclrun.state.d"
#define WORKSPACE_SUFFIX ".state"

/* After a SQLite file's name, these give the files that belong to it. The list ends with NULL. */
extern const char *const store_file_suffixes[];

/* By its header. Never ask this of an open state: closing the file would drop SQLite's locks. */
bool store_is_state_file(const char *path);

/* A store lives in `arena`. The first touches no file yet; the second is NULL after a failure. */
Store *store_open_sqlite(Arena *arena, const char *path, bool writing);
Store *store_open_pg(Arena *arena, const char *conn_str, const char *schema, const char *workspace,
                     Diags *diags);

#endif
