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

/* The references of an object's destroy steps for which it has no value. They take the present's.
 */
typedef struct {
    Reference *items;
    size_t count;
} Unrecorded;

/* Fills in `owner` to evaluate the destroy steps of `object`, which its block or a removed block
 * must hold. `owner` and the result last as long as `arena`. */
Unrecorded destroy_values_recall(RecordedScope *present, const Object *object, Arena *arena,
                                 StepOwner *owner);

#endif
