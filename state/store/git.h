/* Questions to git. The caller frees the answers. */
#ifndef HCLRUN_STATE_STORE_GIT_H
#define HCLRUN_STATE_STORE_GIT_H

#include <stdbool.h>

/* Spares starting git where it has nothing to say. `folder` is absolute. */
bool git_is_above(const char *folder);

/* What git prints, less the last line's end; NULL if it fails. `arguments` end with NULL. */
char *git_ask(const char *folder, const char *const *arguments);

/* The commit that the working folder has checked out, or NULL. */
char *git_head(void);

#endif
