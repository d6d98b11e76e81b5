/* What an apply tells whoever is watching. All text has had its secrets masked. */
#ifndef HCLRUN_ENGINE_EVENT_H
#define HCLRUN_ENGINE_EVENT_H

#include "engine/plan.h"

typedef enum {
    EVENT_INSTANCE_STARTED,
    EVENT_INSTANCE_DONE,
    EVENT_INSTANCE_FAILED,
    EVENT_INTERRUPTED,
    EVENT_TICK, /* several times a second while something runs */
} EventKind;

/* Good only during the call. */
typedef struct {
    EventKind kind;
    const Change *change;
    Action action;      /* the half of a replacement that is meant: never a compound action */
    const Value *value; /* the instance as far as it is known, or NULL */
} Event;

typedef struct Reporter Reporter;
struct Reporter {
    void (*report)(Reporter *reporter, const Event *event);
};

#endif
