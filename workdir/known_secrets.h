/* Tells the masker of the secrets that a state or a plan holds, whether or not the run uses them: a
 * step may print a file that an earlier run wrote, and `show` evaluates nothing. */
#ifndef HCLRUN_WORKDIR_KNOWN_SECRETS_H
#define HCLRUN_WORKDIR_KNOWN_SECRETS_H

#include "engine/run.h"
#include "mask/secrets.h"
#include "plan/plan.h"
#include "state/state.h"

void known_secrets_add_state(Secrets *secrets, const State *state);
void known_secrets_add_snapshot(Secrets *secrets, const Snapshot *snapshot);
void known_secrets_add_plan(Secrets *secrets, const Plan *plan);

/* For a saved plan: evaluates the steps that it will not run, as making it did, and so learns what
 * secrets they use. It runs nothing and reports nothing. */
void known_secrets_add_idle_steps(Secrets *secrets, const Run *run, const Plan *plan);

/* For commands that show recorded outputs without evaluating them. Learns the sensitive strings
 * among `outputs`, and releases those that `config`, if any, writes as nonsensitive(...). */
void known_secrets_add_outputs(Secrets *secrets, const Value *outputs, const Config *config);

#endif
