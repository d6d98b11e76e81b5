/* What earlier runs made: held in memory, and written through to a store. */
#ifndef HCLRUN_STATE_STATE_H
#define HCLRUN_STATE_STATE_H

#include "config/address.h"
#include "value/value.h"

typedef enum {
    STEP_DUE,     /* it has yet to run, or to run again */
    STEP_STARTED, /* its outcome is unknown, unless this run started it */
    STEP_FAILED,
    STEP_DONE,
} StepStatus;

/* Whether a step had rerun = "once" when it was last applied. */
typedef enum {
    ONCE_UNKNOWN, /* as for an unnamed step, and in format 1 */
    ONCE_NO,
    ONCE_YES,
} Once;

/* The host that a step ran on. Its keys say which machine that is, whatever its address. */
typedef struct {
    Str address;          /* a salted digest of where the connection last led; or empty */
    const Str *host_keys; /* UTF-8: one for each type of key that it has shown */
    size_t host_key_count;
} Machine;

/* Something that a step must still do because an earlier one has changed the host. */
typedef struct {
    Str action; /* such as "restart" */
    Str cause;  /* the earlier step's key */
} Debt;

typedef struct {
    Str key;  /* tells the step from the others of its instance */
    Str item; /* for an item of a step with for_each: the end of `key`, such as ["blog"] */
    StepStatus status;
    Once once;
    bool removed;           /* its block is gone, and it is kept so that the step is not repeated */
    Str digest;             /* UTF-8, like `key`; salted, and never the step's text */
    const Value *captured;  /* or NULL */
    const Machine *machine; /* NULL for a local step, and where none was recorded */
    Str placement;          /* UTF-8: where an uploaded folder went, if the host had a say */
    const Value *observed;  /* what the step last found on its host; or NULL */
    const Debt *debts;
    size_t debt_count;
} StepRecord;

/* What a provider program needs back with an object of its own. Each text may be empty. */
typedef struct {
    Str config; /* such as provider["registry.terraform.io/hashicorp/aws"].west */
    int64_t schema_version;
    Str private_bytes;
    Str identity; /* JSON */
    int64_t identity_version;
    Str raw_attributes; /* JSON in the schema of `schema_version`, until the provider upgrades it */
} ProviderRecord;

/* One recorded instance. */
typedef struct {
    Address address;
    Str deposed; /* not empty for an old object that create_before_destroy has yet to destroy */
    const Value *value;
    bool tainted;
    bool create_before_destroy;
    bool external;      /* Terraform manages it; `value` holds only its id */
    bool steps_adopted; /* it came from Terraform: its steps count as done as they next stand */
    const Str *needs;   /* the resource blocks it depends on, as address_block spells them */
    size_t need_count;
    const StepRecord *steps;
    size_t step_count;
    const Value *destroy_values;    /* what its destroy steps used at its last apply; or NULL */
    const Value *facts;             /* of its host, as last read; or NULL */
    const ProviderRecord *provider; /* NULL for a built-in type */
} Object;

/* Whether it may be as Terraform wrote it, with no provider having looked at it since. */
static inline bool object_is_as_adopted(const Object *object)
{
    return object->provider && object->provider->raw_attributes.len;
}

/* The newest layout of records that this version reads, and the one that it writes. */
enum {
    STATE_FORMAT = 2
};

#define STATE_FILE "hclrun.state"
#define DEFAULT_SCHEMA "hclrun"

typedef struct State State;

typedef struct {
    const char *path;        /* of the SQLite file; NULL for the workspace's own */
    const char *workspace;   /* a valid name; NULL for "default" */
    const char *conn_str;    /* if set, PostgreSQL is the store */
    const char *schema_name; /* NULL for DEFAULT_SCHEMA */
    bool writing;            /* takes the lock; without it nothing is created or changed */
    bool at_rest;            /* a reader too is refused, or waits, while another run has the lock */
    bool skip_lock;          /* -lock=false */
    int64_t lock_timeout_ms;
    const char *operation; /* shown to whoever finds the state locked */

    /* Optional: saves the state elsewhere, each time that state_commit fails to write a change. */
    void (*rescue)(void *context, const State *state);
    void *rescue_context;

    /* Optional: whether a changed object is to be kept in memory alone, and out of the store. */
    bool (*is_withheld)(void *context, const Object *object);
    void *withheld_context;
} StateOptions;

/* The SQLite file that a workspace has unless another is named. */
const char *state_file_of(Arena *arena, const char *workspace);

/* Loads everything. A store that does not exist yet is empty. NULL after a failure. */
State *state_open(Arena *arena, const StateOptions *options, Diags *diags);

/* Drops what is not committed, and unlocks. Accepts NULL. */
void state_close(State *state);

/* Of the SQLite file; NULL in PostgreSQL. */
const char *state_path(const State *state);

/* The format that the store is in, or 0 if it is empty. A commit raises it to STATE_FORMAT. */
int64_t state_format(const State *state);

/* Empty until the first commit. The serial grows with each commit that changes something. */
Str state_lineage(const State *state);
int64_t state_serial(const State *state);

/* Whether nothing has ever been recorded in it, though it may exist. */
bool state_is_unused(const State *state);

/* Just before a commit: has it make the state exist, even if that is empty and so unused. */
void state_establish(State *state);

/* Deletes a workspace's state, which is locked. Only state_close may follow. */
bool state_erase(State *state, Diags *diags);

/* The workspaces of this state's store: "default", the others sorted, and NULL. NULL on failure. */
const char **state_workspaces(State *state, Diags *diags);

/* The JSON that Terraform's "pg" backend keeps for this workspace in `schema` of the state's own
 * database. It is empty if there is none, or no database. */
bool state_read_terraform(State *state, const char *schema, Str *text, Diags *diags);

/* `address` is as address_text spells it; `deposed` is empty for the current object. */
const Object *state_find(const State *state, Str address, Str deposed);

/* In address order, each current object before its deposed ones. */
const Object **state_objects(const State *state, Arena *arena, size_t *count);

/* Visits them in no order, which costs less. */
void state_each_object(const State *state, void (*visit)(void *context, const Object *object),
                       void *context);

/* An object of the root outputs; those declared sensitive are marked. */
const Value *state_outputs(const State *state);

/* These show at once, and last from the next commit. state_put copies the Object itself; what it
 * points to must live as long as the state. Objects handed out earlier do not change. Putting
 * what is already there is no change. */
const Object *state_put(State *state, const Object *object);
void state_remove(State *state, const Object *object);
void state_set_outputs(State *state, const Value *outputs);

/* Makes the changes durable, all or none, at a cost that follows their size and not the state's.
 * After a failure every later commit fails too, in silence. */
bool state_commit(State *state, Diags *diags);

/* The same without StateOptions.rescue, for changes that were made to nothing but the state. */
bool state_commit_edit(State *state, Diags *diags);

/* One object as the store has it and as it is now. One of the two may be NULL. */
typedef struct {
    const Object *stored;
    const Object *current;
} Uncommitted;

const Uncommitted *state_uncommitted(const State *state, Arena *arena, size_t *count);

/* What the next commit records, in place of the lineage so far and the next serial. */
void state_set_identity(State *state, Str lineage, int64_t serial);

/* The serial that Terraform's state, of the same lineage, had when it was adopted; or 0. The next
 * commit records it. */
int64_t state_adopted_serial(const State *state);
void state_set_adopted_serial(State *state, int64_t serial);

/* Reports that `name` has a format past STATE_FORMAT. */
void state_report_newer(const char *name, int64_t format, Diags *diags);

#endif
