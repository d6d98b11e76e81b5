/* What a run will do. Plain data: with the configuration and the state, it is all that apply
 * needs, so it can be saved. */
#ifndef HCLRUN_PLAN_PLAN_H
#define HCLRUN_PLAN_PLAN_H

#include "config/evaluate.h"
#include "state/snapshot.h"

typedef enum {
    ACTION_NONE,
    ACTION_CREATE,
    ACTION_READ, /* a data source that must wait for apply */
    ACTION_UPDATE,
    ACTION_DELETE,
    ACTION_DELETE_THEN_CREATE,
    ACTION_CREATE_THEN_DELETE,
    ACTION_FORGET,
} Action;

static inline bool action_replaces(Action action)
{
    return action == ACTION_DELETE_THEN_CREATE || action == ACTION_CREATE_THEN_DELETE;
}

static inline bool action_creates(Action action)
{
    return action == ACTION_CREATE || action_replaces(action);
}

static inline bool action_deletes(Action action)
{
    return action == ACTION_DELETE || action_replaces(action);
}

typedef enum {
    REASON_NONE,
    REASON_TAINTED,
    REASON_REQUESTED,     /* -replace */
    REASON_TRIGGERED,     /* replace_triggered_by */
    REASON_CANNOT_UPDATE, /* see Change.forcing */
    REASON_VANISHED,      /* it was removed or changed outside hclrun */
    REASON_STEPS,         /* only steps are due */
    REASON_NO_BLOCK,
    REASON_NO_MODULE,
    REASON_COUNT_INDEX,
    REASON_EACH_KEY,
    REASON_WRONG_REPETITION,
    REASON_CONFIG_UNKNOWN,
    REASON_DEPENDENCY_PENDING,
    REASON_IN_CHECK, /* a check block's data source, which is read again when all else is done */
} Reason;

typedef struct {
    Str name;
    Str digest; /* SHA-256, in hexadecimal */
} NamedDigest;

typedef struct {
    NamedDigest *items;
    size_t count;
} NamedDigests;

/* What a step must still be when it runs; see steps/binding.h. */
typedef struct {
    NamedDigests arguments;  /* one for each known part of an argument */
    NamedDigests connection; /* likewise */
    NamedDigests sources;    /* by path; the digest of a missing one is empty */
    Str destination;         /* a digest of the user, host and port; or empty */
    Str route;               /* the same with the jump hosts and the proxy command */
} StepBinding;

/* A step that will run. Its text is ready to show: secrets are masked. */
typedef struct {
    uint32_t number; /* its index among the block's provisioners */
    bool on_destroy;
    bool sensitive; /* what it captures is marked; only planning needs this */
    bool
        conditional; /* the apply skips it if it finds the step unchanged, and no earlier one ran */
    bool ensures;    /* it is an ensure step, which the apply judges by its host */
    bool is_seen;    /* the plan has looked at that host */
    bool is_standby; /* see Change.standby */
    Str type;
    Str name;         /* or empty */
    Str item;         /* with for_each, such as ["blog"]; empty if the items are not known */
    Str host;         /* user@host:port, or empty for a local step */
    Str why;          /* such as "its commands changed"; empty on a new instance */
    const Str *lines; /* commands, or source and destination */
    size_t line_count;
    const StepBinding
        *binding;       /* NULL if the plan is applied at once, or knows nothing of the step */
    unsigned changed;   /* the Aspects that make it due, or may; 0 if it has another reason */
    bool bound_by_text; /* in format 1, `host` and `lines` are all that it is held to */
} PlannedStep;

typedef struct {
    Address address;
    Str text;                  /* address_text */
    Str deposed;               /* as in Object */
    const Address *moved_from; /* its address in the state, if that differs */
    Str import_id; /* if not empty, `before` is imported from it and is not in the state */
    Action action;
    Reason reason;
    bool external;
    const Value *before; /* NULL if there is no object */
    const Value *after;  /* NULL if there will be none; may hold unknowns */
    /* Of an installed provider's object that the refresh has found changed or gone: what the state
     * had, in today's schema. Otherwise NULL. */
    const Value *drifted_from;
    const ResourceType *type;       /* NULL if no provider here has it. It is not saved. */
    const ProviderRecord *provider; /* goes with `before`, or with a data source's `after` */
    Str new_identity; /* as JSON: what the provider plans for an object that it will create */
    bool imports_by_identity;     /* `import_id` is then that identity, as JSON */
    const AttributePath *forcing; /* what forces a replacement */
    size_t forcing_count;
    const Value *facts; /* of its host; NULL if they are unknown, or nothing uses them */
    const PlannedStep *steps;
    size_t step_count;
    /* The steps that are not listed: ensure steps that hold, and provisioners that one could set
     * off. If the instance has an action, the apply checks them too. */
    const PlannedStep *standby;
    size_t standby_count;
    Str rechecks_after; /* an instance that it depends on, and that changes its host; or empty */
    bool has_step_work; /* some step is listed for more than a silent host. It is not saved. */
} Change;

static inline bool change_does_something(const Change *change)
{
    return change->action != ACTION_NONE || change->moved_from || change->import_id.len;
}

/* For replace_triggered_by, while planning. A mere second look at a host alters nothing. */
static inline bool change_alters(const Change *change)
{
    if (change->action != ACTION_UPDATE)
        return action_replaces(change->action);
    return change->reason != REASON_STEPS || change->has_step_work;
}

typedef struct {
    Str name;
    Action action;       /* none, create, update or delete */
    const Value *before; /* each NULL where there is none, and marked if declared sensitive */
    const Value *after;
} OutputChange;

static inline bool output_change_is_sensitive(const OutputChange *output)
{
    return (output->before && value_has_sensitive(output->before)) ||
           (output->after && value_has_sensitive(output->after));
}

extern const char *const check_status_names[CHECK_ERROR + 1];

/* What the conditions of one instance of a declaration came to. */
typedef struct {
    Str decl;      /* Decl.address */
    Address where; /* a resource's instance, or else the module's */
    CheckStatus status;
    const Str *problems; /* the messages of those that failed */
    size_t problem_count;
} CheckResult;

/* A provider configuration that the plan was made with. */
typedef struct {
    Str address; /* by which provider_at finds it */
    Str version;
    const Str *checksums; /* of the packages that may apply it, one for each platform */
    size_t checksum_count;
} PlannedProvider;

/* In a module with several instances, each limit is the strictest that any of them gives. */
typedef struct {
    Str block; /* Decl.address */
    Rollout limits;
} PlannedRollout;

typedef struct {
    bool destroy;
    bool refresh_only;
    int64_t time;   /* seconds since 1970 */
    Str workspace;  /* the one that it was made in */
    Str lineage;    /* of the state that it was made from */
    int64_t serial; /* likewise */
    const Value
        *inputs; /* the root variables; in a saved plan, an ephemeral one that was set is unknown */
    const Address *targets;
    size_t target_count;
    bool is_narrowed;  /* by -limit or -exclude */
    const Str *blocks; /* if so, the resources and data sources that it covers some of */
    size_t block_count;
    PlannedRollout *rollouts;
    size_t rollout_count;
    const Address *modules; /* the module instances but the root, parents first */
    size_t module_count;
    Change *changes; /* in address order; unchanged instances and data already read too */
    size_t change_count;
    OutputChange *outputs; /* by name */
    size_t output_count;
    Snapshot external;       /* what Terraform manages, if a destroy step's variables may need it */
    NamedDigests files_read; /* by functions, if the steps are bound */
    const Str *variable_files; /* named by -var-file, and so left out of uploads */
    size_t variable_file_count;

    PlannedProvider *providers;
    size_t provider_count;
    bool leaves_to_terraform; /* as in LoadOptions */

    /* Only show -json needs these. */
    const Value *unconverted; /* in a saved plan, the inputs that were given otherwise; or NULL */
    Snapshot records;         /* the state's objects at their new addresses, and its outputs */
    CheckResult *checks;      /* a declaration's lie together */
    size_t check_count;
} Plan;

static inline bool plan_is_partial(const Plan *plan)
{
    return plan->target_count || plan->is_narrowed;
}

typedef struct {
    size_t add;
    size_t change;
    size_t destroy;
    size_t import;
} Tally;

Tally plan_tally(const Plan *plan);

/* The object that the plan found for a change: refreshed, imported or read. NULL if none. */
const Value *change_found(const Plan *plan, const Change *change);

/* Whether there is nothing to show: no action, move, import or changed output. */
bool plan_is_empty(const Plan *plan);

#endif
