/* What functions need from outside the language. One for each run, used by the main thread. */
#ifndef HCLRUN_FUNCS_HOST_H
#define HCLRUN_FUNCS_HOST_H

#include "base/source.h"
#include "value/value.h"

typedef enum {
    PHASE_VALIDATE,
    PHASE_PLAN,  /* timestamp(), uuid() and bcrypt() are unknown until apply */
    PHASE_APPLY, /* provisioners may write files, so reading one twice may differ */
    PHASE_CONSOLE,
} Phase;

/* Fill in `arena` and `phase`; the rest may stay zero. */
typedef struct {
    Arena *arena; /* outlives the diagnostics, since it holds the templates that they point to */
    Phase phase;
    const char *folder;    /* that relative paths start from; NULL for the working folder */
    int64_t plan_time;     /* seconds since 1970, for plantimestamp() */
    GHashTable *templates; /* the evaluator's parsed templates */
    struct FunctionSlot *functions; /* by name */
    GHashTable *matchers;           /* compiled regular expressions, by pattern */
    GHashTable *pipes;              /* what each gave, by path, since it gives that only once */
    GHashTable *files_read;         /* if set, takes the calls that read files; see file_reads.h */
    GString *buffer;                /* for format */

    /* An editor's texts, which are read in place of their files. Their names start from `folder`.
     */
    const Source *const *overlay;
    size_t overlay_count;

    /* The evaluator's last reading of its thread's processor time, and when that was taken. */
    double cpu_seconds;
    int64_t cpu_read_at_us;

    /* If set, is shown each sensitive value that a reference, an attribute or a function yields,
     * so that its text can be masked in the output of commands. */
    void (*saw_sensitive)(void *context, const Value *value);
    /* If set, is shown what nonsensitive() returns. */
    void (*saw_nonsensitive)(void *context, const Value *value);
    void *context;
} Host;

#endif
