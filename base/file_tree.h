/* A folder with all that is in it. No symbolic link is followed. */
#ifndef HCLRUN_BASE_FILE_TREE_H
#define HCLRUN_BASE_FILE_TREE_H

#include <stdbool.h>

/* Removes what it can, and leaves errno alone. `path` may be a file, a link or nothing. */
void file_tree_remove(const char *path);

/* For trees of small files. `to` must not exist. False, with errno set, on failure. */
bool file_tree_copy(const char *from, const char *to);

#endif
