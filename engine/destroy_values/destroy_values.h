/* A destroy step acts on the old object, so it is evaluated with the values that the object's last
 * apply had. Object.destroy_values holds them, each under the text of the expression that gave it:
 *
 *     "var.app"             = "blue"
 *     "local.ssh[each.key]" = { host = "10.0.0.7", password = (unknown) }
 *
 * Going by text, an instance records only its own entry of a map, and the values still apply after
 * its steps are edited or put in a removed block, and after it is moved to another key. An unknown
 * stands for each secret, which is taken from the present. */
#ifndef HCLRUN_ENGINE_DESTROY_VALUES_DESTROY_VALUES_H
#define HCLRUN_ENGINE_DESTROY_VALUES_DESTROY_VALUES_H

#include "engine/recorded_scope.h"

/* What to record of the instance that `scope` is for, whose `self` must be set: NULL if `decl` has
 * no destroy steps, and a null value in a .tf file, where they use only the instance itself. The
 * result lives in the run's arena; it is `previous`, which may be NULL, if nothing has changed. */
const Value *destroy_values_record(ModuleInstance *module, const Decl *decl,
                                   const ModuleScope *scope, Arena *scratch, const Value *previous);

/* `recorded`, which that has given in this apply, with the files that the apply may have written
 * since as they are now. It is `recorded` itself if nothing has changed. */
const Value *destroy_values_reread(ModuleInstance *module, const Decl *decl,
                                   const ModuleScope *scope, Arena *scratch, const Value *recorded);

/* Fills in `owner` to evaluate the destroy steps of `object`, which its block or a removed block
 * must hold. `owner` lasts as long as `arena`. */
void destroy_values_recall(RecordedScope *present, const Object *object, Arena *arena,
                           StepOwner *owner);

/* The same, and reports what the steps use and the object has no record of. False if, with what
 * `change` does, they might then act on another object. */
bool destroy_values_check(RecordedScope *present, const Object *object, const Change *change,
                          Arena *arena, StepOwner *owner, Diags *diags);

/* Makes that check for a saved plan of format 1, which was made without it. */
bool destroy_values_check_plan(const Run *run, const Plan *plan);

#endif
