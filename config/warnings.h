/* Traps that Terraform passes over in silence. */
#ifndef HCLRUN_CONFIG_WARNINGS_H
#define HCLRUN_CONFIG_WARNINGS_H

#include "base/diag.h"
#include "parser/tree.h"

/* Warns of each attribute that converting `value` to `type` drops. `expr` gave the value. */
void warn_dropped_attributes(const Value *value, const Expr *expr, const Type *type, Diags *diags);

/* Moves the entries of `found` to `diags`, errors as warnings. */
void warn_instead(Diags *diags, Diags *found);

/* Keeps the entries from number `first` on from showing their lines, if `sensitive` is set. */
void hide_lines_if(Diags *diags, size_t first, bool sensitive);

#endif
