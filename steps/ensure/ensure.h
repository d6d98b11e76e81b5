/* What a type of ensure step supplies, and what it may use.
 *
 * A type says what to ask the host, compares the answers with its arguments, and makes the job that
 * repairs the difference. The questions of all of a host's steps travel together. Records, debts,
 * retries and masking are the same for all types, and come from steps/. */
#ifndef HCLRUN_STEPS_ENSURE_ENSURE_H
#define HCLRUN_STEPS_ENSURE_ENSURE_H

#include "comm/posix/inquiry.h"
#include "schema/checks.h"
#include "state/state.h"
#include "steps/types/step_type.h"

typedef struct Ensure Ensure;
typedef struct HostPath HostPath;
typedef struct Probe Probe;

typedef struct {
    StepType step; /* start it with ENSURE_STEP */
    /* For the reference: paragraphs of Markdown, and the blocks of an example. Each may be NULL. */
    const char *notes, *example;
    /* Its shell functions, for its questions and its changes; or NULL. */
    const char *library;
    /* Its changes stay within `Ensure.path`, so that several are sent without waiting. */
    bool is_confined;
    /* It is looked at again after its change, and fails if it still differs. */
    bool confirms_change;
    /* If its change fails, and a second look finds the same differences and `side_effects`, nothing
     * has changed, and so nothing is owed. */
    bool shows_all_effects;

    /* Asks its questions, and keeps them in `state`. Every argument is known and valid. */
    void (*probe)(Ensure *ensure);
    /* Optional: asks further questions that the answers give rise to, in one more round trip. */
    void (*probe_further)(Ensure *ensure);
    /* Calls ensure_differs and ensure_line, or ensure_fail, or neither. It is not called if a
     * question of ensure_ask has failed. */
    void (*compare)(Ensure *ensure);
    /* Completes the job, which has its host, user and timeout. It is called after `compare` if the
     * step differs or owes something. */
    void (*change)(Ensure *ensure, Job *job);
    /* Optional: is called after `change`, once it is known which other steps are sent along. */
    void (*complete)(Ensure *ensure);
} EnsureType;

/* One step, or one item of it, through one look at its host. */
struct Ensure {
    const EnsureType *type;
    Arena *arena; /* lasts until the change has ended */
    const Arguments *arguments;
    Str label;                /* the block's second */
    Str item_key;             /* its pointer is NULL without for_each */
    const LocalEntry *source; /* listed and hashed; NULL if there is none */
    TreeFilter filter;        /* what `source` goes without */
    const Job *login;         /* gives the host, the user and the timeout */
    bool is_planning;         /* only then are diffs wanted */
    void *state;              /* the type's own */

    /* For `change`: see ensure_owes. */
    const Debt *debts;
    size_t debt_count;

    /* What `compare` has found. */
    const char *why;     /* NULL if the host is as described */
    const char *problem; /* why it cannot be made so; or NULL */
    GString *lines;
    const Answer *side_effects; /* what else its change may alter; or NULL */
    bool shows_content;         /* the lines after the first tell of the file at `path` */
    bool drops_debts; /* a type sets it where nothing can be owed, as by a stopped service */

    /* For a confined type. */
    HostPath *path;
    bool moves_links; /* its change may make or remove a symbolic link */
    bool only_makes_folder;
    bool edits;             /* its change rests on the old content */
    bool is_in_new_folder;  /* for `change`: a job that is sent along with it makes its folder */
    const Ensure *previous; /* for `change`: the one whose job is sent just before; or NULL */

    /* For survey.c and probe.c. */
    Probe *probe;
    const Answer **needed;
    size_t needed_count;
    const CommError *failure; /* why the host was not heard; or NULL */
};

/* A shell command on one line: `function` with each of the words, up to a NULL, quoted. */
G_GNUC_NULL_TERMINATED Str ensure_command(const Ensure *ensure, const char *function, ...);

/* Asks a question, whose answer is there in `probe_further` or `compare`. If the command fails, so
 * does the step, with the last line of its stderr. It may call _need TOOL... first. */
const Answer *ensure_ask(Ensure *ensure, Str command);

/* Runs a user's read-only commands with the step's `environment`. Only the status is kept. */
const Answer *ensure_ask_status(Ensure *ensure, Str text);

/* `why` is a clause such as "it is missing". The first one given is shown. */
void ensure_differs(Ensure *ensure, const char *why);

/* With its line breaks spelt out, as a name must be in a message. */
const char *ensure_one_line(const Ensure *ensure, const char *text);

/* Adds one line to the plan. The first is also the log's account of the change. */
void ensure_line(Ensure *ensure, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A clause as in CommError. In a plan it is no error if an earlier step may cure it. */
void ensure_fail(Ensure *ensure, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A string argument for a line or a message: masked if it is sensitive, and "" if it is unset. */
const char *ensure_shown(const Ensure *ensure, const char *name);

/* The step's `url`, which must be known, without whatever is secret of it. */
const char *ensure_shown_url(Arena *arena, const Arguments *arguments);

/* A string argument; NULL if it is unset or empty. */
const char *ensure_text(const Ensure *ensure, const char *name);

/* Whether a step of the argument ACTION_on, such as restart_on, has changed something. */
bool ensure_owes(const Ensure *ensure, const char *action);

/* Makes `job` run `commands` as a script, which may use the type's library and _need. Its output
 * is logged, and any status but 0 fails the step. */
void ensure_script(const Ensure *ensure, Job *job, Str commands);

/* Whether the argument is written, which is all that can be asked of a list of steps. */
static inline bool ensure_lists_steps(const Arguments *arguments, const char *name)
{
    return body_attribute(arguments->body, name) != NULL;
}

/* For StepType.describe: the arguments that say what is meant, for a step whose host was not
 * looked at, or that only owes something. */
void ensure_describe(Description *description);

/* Whether the argument says what the host is to be like, and not how the step is run. */
bool ensure_field_describes(const Field *field);

extern const TrackedField ensure_tracked[];

// clang-format off
/* The first members of `step`. `check` must call check_step_fields. */
#define ENSURE_STEP(name, summary, fields, check)                                                  \
    .schema = {name, summary, fields, check, .needs_connection = true},                            \
    .tracked = ensure_tracked, .converges = true, .describe = ensure_describe

#define ENSURE_FIELDS                                                                              \
    {"sensitive", &type_bool, FIELD_OPTIONAL,                                                      \
     "Keeps its diff out of plans, and its output out of the log.", "false"},                      \
    SUDO_FIELDS, ATTEMPT_FIELDS

/* An argument such as restart_on. */
#define STEP_LIST_FIELD(name, summary)                                                             \
    {name, &type_dynamic, FIELD_OPTIONAL | FIELD_KEYWORD, summary}
// clang-format on

static inline const EnsureType *ensure_type_of(const StepType *type)
{
    return (const EnsureType *)type;
}

#endif
