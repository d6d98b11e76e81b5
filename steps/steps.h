/* An instance's provisioners and ensure steps: which are due, and running them. */
#ifndef HCLRUN_STEPS_STEPS_H
#define HCLRUN_STEPS_STEPS_H

#include "base/file_tree.h"
#include "config/scope.h"
#include "mask/secrets.h"
#include "plan/event.h"
#include "runner/runner.h"

/* Starts the key of a destroy step's record. */
#define DESTROY_KEY_PREFIX "destroy:"

/* One for each run, through plan and apply. It has `host` tell `secrets` what expressions use. */
typedef struct Steps Steps;

typedef struct {
    Arena *arena; /* the run's: planned steps and records go here */
    const Config *config;
    Host *host;
    State *state;
    const int *interrupt_fd; /* as in Run; or NULL */
    Secrets *secrets;
    const Str *variable_files; /* those that -var-file names */
    size_t variable_file_count;
    bool reaches_only_loopback; /* for a test: a connection to any other host is an error */
    WriteGuard *download_guard; /* for a test; or NULL */
    bool binds;                 /* the plan will be saved, or wait for approval; see binding.h */
    /* Asks for a key's passphrase; false for no answer. NULL when there is no terminal, or when
     * the plan will not be applied. */
    bool (*ask_secret)(Arena *arena, const char *question, Str *answer);
} StepsOptions;

Steps *steps_new(const StepsOptions *options);
void steps_free(Steps *steps);

/* What a plan has seen on the hosts of one instance. */
typedef struct Look Look;

/* Whose steps are meant. */
typedef struct {
    const Decl *decl; /* NULL for a removed block */
    const Resource *resource;
    bool in_prov;
    ModuleScope scope; /* complete but for `self` */
    EvalCache *cache;
    /* For destroy steps, or NULL: an object of arguments that stand in for those of the resource's
     * connection and its defaults. An unknown one does not. */
    const Value *old_connection;
    /* Likewise: by the path of a script or upload as it is written, that of a copy of what the file
     * was at the last apply. Both are strings. */
    GHashTable *old_sources;
    const Value *facts; /* as in Change; destroy steps take the recorded ones */

    /* For steps_plan. */
    const Look *look;     /* or NULL */
    bool refreshes;       /* false with -refresh=false */
    bool follows_changes; /* something that it depends on will change */
} StepOwner;

/* `value` with the `steps` attribute that `records` give, if the block captures anything. Steps
 * among `due` are unknown. `value` itself is what the state records. */
const Value *steps_attach(Arena *arena, const Resource *resource, const Value *value,
                          const StepRecord *records, size_t record_count, const PlannedStep *due,
                          size_t due_count);

typedef struct {
    StepOwner owner;
    const Value *value;  /* the instance as it is planned */
    const Object *prior; /* NULL for a new or replaced one */
    Arena *arena;        /* for the result */
    Runner *runner;
    void (*done)(void *context);
    void *context;
} LookRequest;

/* `value` with the `facts` attribute, if the block has one. It is unknown if `facts` is NULL. */
const Value *steps_attach_facts(Arena *arena, const Resource *resource, const Value *value,
                                const Value *facts);

typedef struct {
    StepOwner owner;
    Change *change;
    const Object *prior; /* NULL for a new or replaced instance */
    Arena *arena;        /* lasts until `done` */
    Runner *runner;
    Diags *diags;
    void (*done)(void *context);
    void *context;
} FactsRequest;

/* Starts to ask the instance's host for `change->facts`, and has runner_dispatch call `done`. False
 * if its host is not known yet, or after an error. */
bool steps_read_facts(Steps *steps, const FactsRequest *request);

/* Starts to look at the hosts of the instance's ensure steps, and changes nothing there. Returns
 * NULL if there is none to look at. Otherwise `done` is called from runner_dispatch, and the result
 * is then ready for steps_plan. */
const Look *steps_look(Steps *steps, const LookRequest *request);

/* Appends to `change->steps` the creation steps that will run on `change->after`. `*prior` is NULL
 * for a new or replaced instance. It becomes a copy with more sensitive marks if a step has been
 * made sensitive since it captured. False after an error. */
bool steps_plan(Steps *steps, const StepOwner *owner, const Object **prior, Change *change,
                Diags *diags);

/* The same for the destroy steps of `prior`. */
bool steps_plan_destroy(Steps *steps, const StepOwner *owner, const Object *prior, Change *change,
                        Diags *diags);

/* For a record that does not say where its connection led. Reports a destroy step that would go to
 * another host than the creation steps did, and returns false. */
bool steps_check_old_host(Steps *steps, const StepOwner *owner, const Object *prior, Diags *diags);

/* Arguments of one step that share a digest. */
typedef struct {
    const Expr **items;
    size_t count;
} ArgumentGroup;

/* The groups whose digest is no longer the one that a creation step of `prior` ran with. */
ArgumentGroup *steps_changed_arguments(Steps *steps, const StepOwner *owner, const Object *prior,
                                       Arena *arena, size_t *count);

/* Reports those of the planned destroy steps that would meet an unknown value in `owner`. */
void steps_rehearse_destroy(Steps *steps, const StepOwner *owner, const Object *prior,
                            const Change *change, Diags *diags);

/* Call it for each planned change of a resource, before its dependents are planned. It notes the
 * local files that the change may write, since their steps may read them. Call it again when the
 * change has been applied. */
void steps_note_writes(Steps *steps, const Decl *decl, const Change *change);

/* For a plan that is thrown away. */
void steps_forget_writes(Steps *steps);

/* Between them they hold the steps to the plan. Call the one when `plan` has all its changes, and
 * the other before the apply does anything. */
void steps_end_plan(Steps *steps, Plan *plan);
void steps_begin_apply(Steps *steps, const Plan *plan);

typedef struct {
    StepOwner owner;      /* what it points to must last until `done` */
    const Change *change; /* whose `steps` say what runs */
    bool destroying;
    /* The instance. It is put in the state, and committed, with its first step, and again as each
     * step ends. In a .tf file it is tainted until its creation steps, or one that runs once, have
     * succeeded. */
    Object object;
    bool is_new;
    /* For Object.destroy_values. An instance that exists keeps its old ones if its steps fail
     * before any has had an effect, since it is then still the old object. */
    const Value *destroy_values;
    /* Called once: from runner_dispatch, or before steps_run returns if there is no waiting. */
    void (*done)(void *context, const Object *recorded, bool succeeded);
    void *context;
} StepsRequest;

/* Also call it for an instance that has provisioners or records but no step due: it brings the
 * records up to date, and leaves the commit to the caller. `request` is copied. */
void steps_run(Steps *steps, Runner *runner, Reporter *reporter, const StepsRequest *request,
               Diags *diags);

/* Starts no further step or retry. The caller cancels the runner. */
void steps_stop(Steps *steps);

#endif
