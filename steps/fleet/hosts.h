/* The hosts that an instance's connections name, found without reading a key or evaluating a step.
 * `self` may be NULL. Nothing is reported: a host that is not known, or cannot be evaluated, is
 * passed over. */
#ifndef HCLRUN_STEPS_FLEET_HOSTS_H
#define HCLRUN_STEPS_FLEET_HOSTS_H

#include "steps/steps.h"

typedef struct {
    const char *name; /* as it is written, before ~/.ssh/config has had its say */
    bool is_own;      /* and not where a step goes in place of the resource's host */
} HostName;

typedef struct {
    HostName *items;
    size_t count;
} HostNames;

/* Whether the block or one of its steps has a connection block. */
bool resource_has_connection(const Resource *resource);

HostNames steps_hosts(Steps *steps, Arena *arena, const StepOwner *owner, const Value *self);

/* Whether there is a ~/.ssh/config, and a connection that it could apply to. */
bool steps_should_prefetch(const Steps *steps, const Resource *resource);

/* Has other threads look the hosts up in that file, so that the answers are there when the steps
 * are evaluated. */
void steps_prefetch(Steps *steps, Arena *arena, const StepOwner *owner, const Value *self);

#endif
