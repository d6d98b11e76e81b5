/* Random numbers for the random_ types. */
#ifndef HCLRUN_PROVIDERS_BUILTIN_RANDOM_H
#define HCLRUN_PROVIDERS_BUILTIN_RANDOM_H

#include "providers/builtin/types.h"

/* From the system, and fit for secrets. */
Str random_bytes(Arena *arena, size_t count);

/* Likewise: any number from 0 to `most`, each as likely as the next. */
uint64_t random_up_to(uint64_t most);

/* The number from 0 to `most` that Terraform's provider picks for `seed`. `most` is below
 * INT64_MAX. */
uint64_t random_seeded(Arena *arena, Str seed, uint64_t most);

// clang-format off
#define KEEPERS_FIELD                                                                              \
    {"keepers", &type_string_map, FIXED_OPTIONAL | FIELD_SPARSE, "A new value is made when these change."}
// clang-format on

#endif
