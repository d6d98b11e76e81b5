/* Digests that release 0.1.0 recorded. Its hash of a source covered every mode bit, and files that
 * an upload now goes without, so it is computed once more to tell whether the source has changed.
 */
#ifndef HCLRUN_STEPS_DIGEST_UPGRADE_H
#define HCLRUN_STEPS_DIGEST_UPGRADE_H

#include "steps/records.h"

/* Sets `paired->old_content`, if the instance has such a digest. `paired->digest` must be set. */
void digest_upgrade_prepare(StepRecords *records, PairedStep *paired);

/* `recorded` as it would be written today, if the step's sources are those that it was made from;
 * otherwise `recorded` itself. */
Str digest_upgrade(Arena *arena, const PairedStep *paired, Str recorded);

#endif
