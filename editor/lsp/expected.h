/* What belongs at a place within an argument's value. */
#ifndef HCLRUN_EDITOR_LSP_EXPECTED_H
#define HCLRUN_EDITOR_LSP_EXPECTED_H

#include "editor/lsp/cursor.h"

/* Zeroed, it may be anything. */
typedef struct {
    const Type *type;
    const Field *field;  /* whose value, or an element of it, this is */
    const Schema *keys;  /* of the object that it is, or of those that `type` collects */
    const Expr *renders; /* it is the variables for the template with this path */
    bool is_path;        /* of a local file */
} Expected;

/* For `cursor->path[depth]`. */
Expected cursor_expected(const Cursor *cursor, size_t depth);

/* Whether what is computed at the cursor becomes a secret, though it has no mark yet: it is within
 * sensitive(), or in an argument or an output that is declared sensitive; or in a template that
 * puts a file into such a place. */
bool cursor_in_secret(const Cursor *cursor);

#endif
