/* What the files of this folder share through one run. */
#ifndef HCLRUN_STEPS_CONTEXT_H
#define HCLRUN_STEPS_CONTEXT_H

#include "mask/secrets.h"
#include "steps/connection/connector.h"
#include "steps/digests/source_hash.h"
#include "steps/pending_writes.h"
#include "steps/steps.h"

typedef struct Privacy Privacy;
typedef struct Transfers Transfers;

struct Steps {
    StepsOptions options;
    Arena *scratch; /* for planning one instance */
    Secrets *secrets;
    SourceHashes *sources;
    GHashTable *old_sources; /* path -> SourceTree; see digest_upgrade.h */
    Transfers *transfers;
    PendingWrites *pending_writes;
    Connector connector;
    Reporter *reporter;    /* NULL while planning */
    GPtrArray *committing; /* the instances that wait for the next commit */
    bool stopped;

    /* For ensure steps. */
    GHashTable *listings;         /* see look.c */
    GHashTable *host_changes;     /* see host_changes.h; NULL while there is none */
    Privacy *privacy;             /* see privacy.h; NULL while there is nothing to keep */
    GHashTable *edit_turns;       /* see edit_turns.h */
    uint64_t edits_ended;         /* how many of those turns have */
    GHashTable *replaced_debtors; /* by address: Objects that owed something as the apply began */

    /* For bindings: local files as they were before the apply ran anything. */
    GHashTable *sources_at_start; /* SourceTree, by the path as it is written */
    NamedDigests edited_files;    /* those of Plan.files_read that were no longer as planned */
    bool may_have_written; /* the apply has written a local file since, or run a local command */
};

/* Moves the entries of `from` to `to` with their secrets masked, naming the instance. With
 * `as_warnings`, errors become warnings. */
void steps_forward(const Steps *steps, Diags *from, Diags *to, Str address, bool as_warnings);

/* For steps_end_plan: removes the diff of each file that some step makes private. See privacy.h. */
void steps_hide_private_diffs(Steps *steps, Plan *plan);

/* `word` as it would be typed at a shell, for a command that a hint offers. */
const char *steps_quote(Arena *arena, Str word);

#endif
