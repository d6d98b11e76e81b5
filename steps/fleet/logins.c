#include "steps/fleet/logins.h"

#include "comm/dispatch.h"

struct LoginDemand {
    Arena *arena;
    GHashTable *counts;   /* of size_t: the steps that are left, by PlannedStep.host */
    size_t unknown_count; /* those that may need any login */
};

/* The plan has words in parentheses in place of a host that is not known, or is a secret. */
static size_t *count_of(LoginDemand *demand, const PlannedStep *step)
{
    if (str_find(step->host, STR("(")) != STR_NOT_FOUND)
        return &demand->unknown_count;
    size_t *count = g_hash_table_lookup(demand->counts, &step->host);
    if (!count) {
        count = ARENA_NEW(demand->arena, size_t);
        g_hash_table_insert(demand->counts, (Str *)&step->host, count);
    }
    return count;
}

static const PlannedStep *step_at(const Change *change, size_t number)
{
    if (number < change->step_count)
        return &change->steps[number];
    number -= change->step_count;
    return change->action != ACTION_NONE && number < change->standby_count
               ? &change->standby[number]
               : NULL;
}

LoginDemand *login_demand_new(Arena *arena, const Plan *plan)
{
    LoginDemand *demand = ARENA_NEW(arena, LoginDemand);
    *demand = (LoginDemand){.arena = arena, .counts = str_table_new(arena)};
    for (size_t i = 0; i < plan->change_count; i++) {
        const PlannedStep *step;
        for (size_t j = 0; (step = step_at(&plan->changes[i], j)); j++)
            ++*count_of(demand, step);
    }
    return demand;
}

void login_demand_drop(LoginDemand *demand, const Change *change, bool on_destroy)
{
    const PlannedStep *step;
    for (size_t i = 0; (step = step_at(change, i)); i++) {
        if (step->on_destroy == on_destroy)
            --*count_of(demand, step);
    }
}

static bool is_needed(void *context, const char *login)
{
    const LoginDemand *demand = context;
    const size_t *count = g_hash_table_lookup(demand->counts, &(Str){login, strlen(login)});
    return count && *count;
}

void login_demand_end_idle(LoginDemand *demand, Runner *runner)
{
    if (demand->unknown_count == 0)
        jobs_end_logins(runner, is_needed, demand);
}
