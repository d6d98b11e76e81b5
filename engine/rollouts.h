/* A plan's changes, sorted into the instances that its rollouts take in turn. */
#ifndef HCLRUN_ENGINE_ROLLOUTS_H
#define HCLRUN_ENGINE_ROLLOUTS_H

#include "config/config.h"
#include "plan/plan.h"

typedef struct RolloutGroup RolloutGroup;

/* An instance of a resource, or one of a module with all that is in it. */
typedef struct {
    RolloutGroup *group;
    size_t number;    /* among all members of the plan */
    bool has_changes; /* reading a data source is none */
    bool existed;     /* something of it is there before the apply */
    bool stays;       /* and after it */
} Member;

/* The instances of one block. They span all instances of the modules around it, unless such a
 * module has a rollout itself: each of its members then has a group of its own. */
struct RolloutGroup {
    const Decl *decl;
    Rollout limits;
    size_t number;
    const Member *enclosing; /* or NULL */
    Member **members;        /* in address order */
    size_t member_count;
    size_t changed_count;
};

typedef struct {
    RolloutGroup **groups; /* each before those within its members */
    size_t group_count;
    size_t member_count;
    bool has_modules;
    Member **of_change;  /* by the change's number: its innermost member, or NULL */
    GHashTable *modules; /* of Member, by the module instance's address */
} Rollouts;

const Rollouts *rollouts_of(Arena *arena, const Config *config, const Plan *plan);

/* `member` if it is an instance of a module, or else the member around it. Accepts NULL. */
static inline const Member *member_module(const Member *member)
{
    return !member || member->group->decl->kind == DECL_CALL ? member : member->group->enclosing;
}

/* How many modules deep a module's member is; 0 for NULL. */
static inline uint32_t member_depth(const Member *member)
{
    return member ? member->group->decl->called->depth : 0;
}

#endif
