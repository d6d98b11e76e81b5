/* The hosts that a plan's steps will change, or may. An instance that depends on such a step, and
 * describes the same host, must be checked again afterwards. */
#ifndef HCLRUN_STEPS_PLAN_HOST_CHANGES_H
#define HCLRUN_STEPS_PLAN_HOST_CHANGES_H

#include "steps/context.h"

/* `endpoint` is as step_endpoint gives it. `changer` is an instance of `decl`, and must live in the
 * run's arena. */
void host_changes_add(Steps *steps, Str endpoint, const Decl *decl, Str changer);

/* Who, among all that `decl` depends on, may change that host; or empty. */
Str host_changes_upstream(Steps *steps, Str endpoint, const Decl *decl);

#endif
