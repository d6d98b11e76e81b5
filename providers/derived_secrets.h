/* Results that are made of an argument, such as random_pet's id of its prefix. As in Terraform they
 * lack that argument's sensitive mark, so whatever shows an instance must hide them itself. */
#ifndef HCLRUN_PROVIDERS_DERIVED_SECRETS_H
#define HCLRUN_PROVIDERS_DERIVED_SECRETS_H

#include "value/value.h"

/* Whether `result` of `object`, an instance of `type`, is made of a sensitive argument. */
bool derived_is_secret(Str type, const Value *object, const char *result);

/* `object`, which may be NULL, with each such result marked. */
const Value *derived_secrets_mark(Arena *arena, Str type, const Value *object);

#endif
