/* What the protocol promises of a provider's plans and results. Marks are ignored. Each test gives
 * NULL if it holds, and otherwise a sentence that names an attribute and shows no value. */
#ifndef HCLRUN_PROVIDERS_CONSISTENCY_H
#define HCLRUN_PROVIDERS_CONSISTENCY_H

#include "schema/schema.h"

/* A planned value is the configured or the prior one, unless it is computed and left unset. `prior`
 * may be NULL. */
const char *plan_breaks_config(Arena *arena, const Schema *schema, const Value *planned,
                               const Value *config, const Value *prior);

/* `later`, a second plan or a result, keeps every value that was known in `planned`. */
const char *value_breaks_plan(Arena *arena, const Value *planned, const Value *later);

/* With a null for each unknown. */
const Value *value_without_unknowns(Arena *arena, const Value *value);

#endif
