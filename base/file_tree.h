/* A folder with all that is in it. No symbolic link is followed. */
#ifndef HCLRUN_BASE_FILE_TREE_H
#define HCLRUN_BASE_FILE_TREE_H

#include <stdbool.h>

/* Removes what it can, and leaves errno alone. `path` may be a file, a link or nothing. */
void file_tree_remove(const char *path);

/* For trees of small files. `to` must not exist. False, with errno set, on failure. */
bool file_tree_copy(const char *from, const char *to);

/* Waits until a power cut would leave it whole. False, with errno set, on failure. */
bool file_tree_sync(const char *path);

/* The one absolute spelling of an entry, which need not exist. Here the links among its folders are
 * followed. Free it with g_free. */
char *file_place(const char *path);

/* Is asked before a file on this machine is written or replaced, on any thread. */
typedef struct WriteGuard WriteGuard;
struct WriteGuard {
    /* NULL, or why `path` must be left alone. Free that with g_free. */
    char *(*before_write)(WriteGuard *guard, const char *path);
};

#endif
