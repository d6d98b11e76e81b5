/* Lengths of time as Terraform writes them: "90s", "1h30m", "1.5s", "-10m", "0". */
#ifndef HCLRUN_BASE_DURATION_H
#define HCLRUN_BASE_DURATION_H

#include "base/str.h"

#include <stdint.h>

/* The units are ns, us (or µs), ms, s, m and h. False if `text` is no duration, or one of more
 * than 292 years. */
bool duration_parse(Str text, int64_t *nanoseconds);

#endif
