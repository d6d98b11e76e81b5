/* The only source of randomness. It is the system's, fit for secrets, and safe on any thread. */
#ifndef HCLRUN_BASE_RANDOM_H
#define HCLRUN_BASE_RANDOM_H

#include "base/str.h"

#include <stdint.h>

void random_fill(void *buffer, size_t count);
Str random_bytes(Arena *arena, size_t count);

/* Any number from 0 to `most`, each as likely as the next. */
uint64_t random_up_to(uint64_t most);

/* Of version 4, in lower case. */
Str random_uuid(Arena *arena);

#endif
