/* What uploads and downloads need beyond their own arguments: the run's view of local files, and
 * what other steps and earlier applies have done. */
#ifndef HCLRUN_STEPS_TRANSFERS_H
#define HCLRUN_STEPS_TRANSFERS_H

#include "steps/records.h"

/* It lives in the options' arena. Make it before the state is changed. */
Transfers *transfers_new(const StepsOptions *options);

/* Give each source of `step` its tree; see source_hash_cached and source_hash_refresh. */
void transfers_find_sources(Steps *steps, Step *step);
void transfers_refresh_sources(Steps *steps, Step *step, Runner *runner);

/* The same for one source. The key is source_key's, of the path as it is written. */
const SourceTree *transfers_find_source(Steps *steps, const Step *step, const StepSource *source);
const SourceTree *transfers_refresh_by_key(Steps *steps, Str key);

/* Call it while planning, for each step of the instance at `address`, due or not. It reports a
 * download that is certain to meet another. The rest show as the files arrive. */
void transfers_check_download(Steps *steps, const Step *step, Str address, bool is_due,
                              Diags *diags);

/* What the step's source goes without. */
TreeFilter transfers_filter(Steps *steps, const Step *step);

/* Completes a job that the step's type has prepared. */
void transfers_prepare(Steps *steps, const Step *step, Str address, const StepRecord *record,
                       Job *job);

/* Once the job has ended: records where its folder went, so that it goes there again. */
void transfers_record_placement(Steps *steps, const Job *job, StepRecord *record);

/* For a new instance: passes that on from the one that it replaces. */
void transfers_inherit_placements(StepRecords *records, Str address);

#endif
