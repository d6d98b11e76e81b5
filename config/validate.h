/* Finds the mistakes that need no variable values, state or hosts. */
#ifndef HCLRUN_CONFIG_VALIDATE_H
#define HCLRUN_CONFIG_VALIDATE_H

#include "config/scope.h"

/* Evaluates every declaration once with variables and results unknown, and adds the warnings.
 * Returns, by Decl.order, the locals that a plan need not evaluate again: those that are wholly
 * known, hold nothing sensitive and need only others like them. The other entries are NULL. */
const Value *const *config_validate(Arena *arena, const Config *config, Diags *diags);

/* What each declaration is worth as far as `inputs` (see inputs_collect; or NULL) and defaults
 * decide it, with no state. For editors: it reports nothing, and takes a Config that has errors. */
typedef struct Preview Preview;
Preview *config_preview(Arena *arena, const Config *config, const Value *inputs);

/* Reports as config_validate does, and gives what each declaration is worth whatever the inputs. */
Preview *config_validation(Arena *arena, const Config *config, Diags *diags);

/* For evaluating as those do. */
Host config_host(Arena *arena, const Config *config);

/* Never NULL, but may be &value_error. A block with count or for_each is an unknown list or map. */
const Value *preview_value(Preview *preview, const Decl *decl);

/* Names as they stand inside `decl`: with its count, each and self. */
ModuleScope preview_scope(Preview *preview, const Decl *decl);

#endif
