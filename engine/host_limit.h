/* The patterns of -limit, and the names of an instance that they are tried on. */
#ifndef HCLRUN_ENGINE_HOST_LIMIT_H
#define HCLRUN_ENGINE_HOST_LIMIT_H

#include "steps/fleet/hosts.h"

typedef struct HostLimit HostLimit;

/* `text` is a list such as "web*,!web1". NULL after an error. */
HostLimit *host_limit_parse(Arena *arena, Str text, Diags *diags);

/* Whether it has only patterns with a `!`, and so starts from all instances. */
bool host_limit_only_refuses(const HostLimit *limit);

typedef enum {
    LIMIT_SILENT, /* no pattern matches */
    LIMIT_MATCHES,
    LIMIT_REFUSES,
} LimitVerdict;

/* Tries the keys of `address` and `hosts`, and remembers which patterns have matched. */
LimitVerdict host_limit_judge(HostLimit *limit, const Address *address, const HostNames *hosts);

static inline bool host_limit_takes(const HostLimit *limit, LimitVerdict verdict)
{
    return verdict == LIMIT_MATCHES || (verdict == LIMIT_SILENT && host_limit_only_refuses(limit));
}

/* Once all instances are judged: a pattern that has matched none is an error, or with a `!` a
 * warning. False after an error. */
bool host_limit_check(const HostLimit *limit, Diags *diags);

#endif
