/* What each kind of declaration means, shared by validate, plan and apply. A function that returns
 * a value returns &value_error after a failure. */
#ifndef HCLRUN_CONFIG_EVALUATE_H
#define HCLRUN_CONFIG_EVALUATE_H

#include "config/scope.h"

/* For one block. A hundred times the largest fleets, and a plan of that size needs gigabytes. */
enum {
    MAX_INSTANCES = 1000000
};

/* The instances that count or for_each asks for, in key order. With neither there is one. */
typedef struct {
    KeyKind kind;
    bool known; /* if not, `count` is 0 */
    size_t count;
    const Value *each; /* for_each's map, object or set */
} Expansion;

/* Checks count or for_each. An unknown one is an error if `must_be_known`. */
bool expansion_eval(Evaluator *ev, const Decl *decl, bool must_be_known, Expansion *expansion);
InstanceKey expansion_key(const Expansion *expansion, size_t number);

/* each.value is unknown if `expansion` is NULL or lacks the key. */
Repetition expansion_repetition(Arena *arena, const Expansion *expansion, InstanceKey key);

/* Each item has a record, and an instance's records are compared at every commit. */
enum {
    MAX_STEP_ITEMS = 10000
};

#define ITEM_NAME "item"

typedef struct {
    const Value *object; /* what `item` is: { key, value } */
    /* What it is known by from one apply to the next: a map's key, or a list's element. */
    const Value *identity;
    /* As plans show it: ["blog"], or its place, [0], where the key is none or is secret. */
    Str label;
    bool is_named; /* the label holds the identity */
} StepItem;

typedef struct {
    bool known; /* if not, there are none */
    const StepItem *items;
    size_t count;
} StepItems;

/* Evaluates a step's for_each. False after an error. */
bool step_items_eval(Evaluator *ev, const Expr *for_each, StepItems *items);

/* Stands for any item, while they are not known. */
StepItem step_item_unknown(Arena *arena);

/* True, false or unknown; or &value_error. `condition` is a step's `if`, or NULL. */
const Value *step_condition_eval(Evaluator *ev, const Expr *condition);

#define UNLIMITED UINT32_MAX

/* From the lifecycle of a resource or a module block. */
typedef struct {
    uint32_t parallelism; /* or UNLIMITED */
    uint32_t canary;
    uint32_t max_failures; /* UNLIMITED only if none of the three is set */
} Rollout;

#define NO_ROLLOUT ((Rollout){.parallelism = UNLIMITED, .max_failures = UNLIMITED})

static inline bool rollout_is_set(const Rollout *rollout)
{
    return rollout->max_failures != UNLIMITED;
}

/* How many instances may start before any has finished. */
static inline uint32_t rollout_width(const Rollout *rollout)
{
    return rollout->canary ? MIN(rollout->canary, rollout->parallelism) : rollout->parallelism;
}

/* The argument `name` of the block's lifecycle, or NULL. */
const Expr *rollout_argument(const Decl *decl, const char *name);

/* Whether the block has any of the three. */
bool rollout_is_written(const Decl *decl);

/* Evaluates them, and tightens `*rollout` to fit. A null one is not set, and nor is an unknown one
 * unless it `must_be_known`. False after an error. */
bool rollout_eval(Evaluator *ev, const Decl *decl, bool must_be_known, Rollout *rollout);

/* Converts what was given for a variable (NULL for nothing), and applies its default, nullable and
 * sensitive. `where` is where it was given. Validations are checked apart, once it has a value. */
const Value *variable_accept(Evaluator *ev, const Decl *decl, const Value *given, Span where);

/* Checks the preconditions, evaluates and marks. A root output must declare a sensitive value. */
const Value *output_eval(Evaluator *ev, const Decl *decl);

/* Of several, the later one counts. */
typedef enum {
    CHECK_PASS,
    CHECK_UNKNOWN,
    CHECK_FAIL,
    CHECK_ERROR,
} CheckStatus;

/* Reports only an error. */
CheckStatus condition_judge(Evaluator *ev, const Condition *condition);

/* Gives the entry for a false condition its message, and the values that it rests on. */
void condition_explain_failure(Evaluator *ev, const Condition *condition, Diag *diag);

/* Reports each condition that is false, and then returns false. An unknown one passes. `summary`
 * is such as "Resource precondition failed". */
bool conditions_check(Evaluator *ev, const Conditions *conditions, Severity severity,
                      const char *summary);

/* A variable's validations, which blame `where` its value was given unless that is NO_SPAN. */
bool variable_check(Evaluator *ev, const Decl *decl, Span where);

/* Evaluates a block's arguments, dynamic blocks too; converts them, applies defaults and sensitive
 * marks, and runs the schema's check. False after a failure. */
bool arguments_eval(Evaluator *ev, const Schema *schema, const Body *body, Span header,
                    Arguments *arguments);

/* The same for a block with a known type. In a resource or data block, only a write-only argument
 * may be ephemeral. */
bool resource_arguments_eval(Evaluator *ev, const Decl *decl, Arguments *arguments);

/* The same for a DECL_PROVIDER. */
bool provider_arguments_eval(Evaluator *ev, const Decl *decl, Arguments *arguments);

/* Evaluates a body that has no schema, for the errors in it. */
void arguments_try(Evaluator *ev, const Body *body);

#endif
