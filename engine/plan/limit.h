/* What -limit takes in. That rests on the hosts of instances and on what they need, and must be
 * known before any host is contacted. So the configuration is first walked once without refreshing
 * anything, and that plan is thrown away. */
#ifndef HCLRUN_ENGINE_PLAN_LIMIT_H
#define HCLRUN_ENGINE_PLAN_LIMIT_H

#include "engine/host_limit.h"
#include "engine/plan/candidate.h"

/* One instance, or one recorded object that the configuration no longer has. */
typedef struct LimitEntry LimitEntry;
struct LimitEntry {
    Str text;
    InstanceKey key;
    LimitVerdict verdict;
    bool has_connection;
    bool is_taken;
    bool is_unmade;     /* it is left out, and part of its value has yet to be made */
    Span missing_input; /* an expression of its own that needs such a part; or NO_SPAN */
    const Value *query; /* of a data source that was read, with the answer; or NULL */
    const Value *answer;
    LimitEntry *next; /* of the same block in the same module instance */
};

typedef struct {
    HostLimit *patterns;
    GHashTable *instances; /* of LimitEntry, by address */
    GHashTable *by_slot;   /* the last LimitEntry of each Slot */
    bool *covered;         /* by Decl.order: some instance of it is taken */
} Limit;

/* NULL after an error. */
Limit *limit_new(const Run *run, Str patterns);

/* For the first walk. The one decides whether a planned instance is left out. The other takes the
 * value that it has then come to, which is NULL after an error, and returns the one to go on with.
 */
void limit_judge(Candidate *candidate);
const Value *limit_note(Candidate *candidate, const Value *value);

/* After that walk: settles what is taken. False after an error. */
bool limit_finish(Planner *planner);

/* limit_needs.c: also takes what the taken instances need, if it has no connection. */
void limit_take_needs(Planner *planner);

/* For the second walk. */
bool limit_covers_block(const Limit *limit, const Decl *decl);
bool limit_takes(const Limit *limit, const Address *address, Str text);

/* What the data source answered in the first walk, if it was asked the same; or NULL. */
const Value *limit_answer(const Limit *limit, Str text, const Value *query);

#endif
