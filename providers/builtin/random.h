/* What the random_ types share. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_RANDOM_H
#define HCLRUN_PROVIDERS_BUILTIN_RANDOM_H

#include "base/random.h"
#include "providers/builtin/types.h"

/* The number from 0 to `most` that Terraform's provider picks for `seed`. `most` is below
 * INT64_MAX. */
uint64_t random_seeded(Arena *arena, Str seed, uint64_t most);

// clang-format off
#define KEEPERS_FIELD                                                                              \
    {"keepers", &type_string_map, FIXED_OPTIONAL | FIELD_SPARSE, "A new value is made when these change."}
// clang-format on

#endif
