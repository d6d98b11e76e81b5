/* Moments, written as in RFC 3339. */
#ifndef HCLRUN_FUNCS_TIMESTAMP_H
#define HCLRUN_FUNCS_TIMESTAMP_H

#include "base/str.h"

#include <stdint.h>
#include <time.h>

typedef struct {
    int64_t seconds; /* since 1970 */
    int nanoseconds;
    int offset; /* minutes ahead of UTC */
} Timestamp;

typedef enum {
    TIMESTAMP_STRICT,
    TIMESTAMP_LENIENT, /* a one-digit hour, a decimal comma, an offset of up to 24:60 */
    TIMESTAMP_YAML,    /* also one-digit fields, a "t", and a date alone or with a space and UTC */
} TimestampSyntax;

/* Returns NULL, or a phrase that says what is wrong. */
const char *timestamp_parse(Str text, TimestampSyntax syntax, Timestamp *time);

/* The date and time at its own offset. */
struct tm timestamp_fields(Timestamp time);

/* To the second, at its own offset. */
Str timestamp_text(Arena *arena, Timestamp time);

#endif
