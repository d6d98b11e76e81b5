/* From an instance's arguments and its recorded object to the object that the engine proposes to
 * its provider. */
#ifndef HCLRUN_ENGINE_PROPOSAL_H
#define HCLRUN_ENGINE_PROPOSAL_H

#include "config/scope.h"
#include "providers/provider.h"

/* The object that `arguments` ask for. Results are as in `prior`, as is whatever ignore_changes
 * names; with no `prior` they are unknown. NULL after an error.
 *
 * During apply, `planned` is the plan's object, and it is an error if an argument
 * that it knew has changed. */
const Value *proposal_make(const Evaluator *ev, const Resource *resource,
                           const Arguments *arguments, const Value *prior, const Value *planned);

/* A PROVIDER_PLAN call for the same, to a provider of either kind. It has no `proposed` after an
 * error. */
ProviderCall proposal_request(const Evaluator *ev, const Resource *resource,
                              const Arguments *arguments, const Value *prior, const Value *planned);

/* Once that call has a result: gives it its marks, and leaves in `requires_replace` only what has
 * changed. */
void proposal_settle(const Resource *resource, ProviderCall *call);

/* Whether an attribute differs in its value, or in what is sensitive. */
bool proposal_differs(const Value *prior, const Value *planned);

/* `value` with the marks of the schema, and those of `model` at the same paths. */
const Value *proposal_mark(Arena *arena, const Schema *schema, const Value *value,
                           const Value *model);

/* A resource's pre- or postconditions. A refresh only takes note of what there is, so there a
 * failed one is a warning, and the result is true. */
bool resource_conditions_hold(Evaluator *ev, const Conditions *conditions, bool refresh_only,
                              const char *summary);

#endif
