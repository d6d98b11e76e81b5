#include "engine/apply/turns.h"

/* Members take their turns in this order, and then in that of their addresses. */
typedef enum {
    PRIORITY_REMOVAL, /* since that frees names for reuse */
    PRIORITY_AWAITED, /* the destruction of something that it needs waits for it */
    PRIORITY_REPAIR,  /* what is down is mended before another is taken down */
    PRIORITY_NORMAL,
    PRIORITY_CHECK, /* it may turn out to change nothing, and so would prove nothing as a canary */
} Priority;

typedef struct Line Line;
typedef struct Turn Turn;

/* The progress of a Member that has changes. */
struct Turn {
    Line *line;
    Turn *enclosing;
    Priority priority;
    NodeId rank; /* its place in its line, from 1 */
    bool awaits_canaries;
    bool is_unproven_canary;
    bool is_held, has_begun, has_failed;
    size_t inputs_left; /* the variables of a module that have no value yet */
    size_t tasks_left;  /* but for late destroys, which may have to wait for all other members */
    size_t active;      /* tasks that are admitted and have not ended */
    NodeQueue parked;   /* tasks that wait for this turn */
};

/* The progress of a RolloutGroup. */
struct Line {
    const RolloutGroup *group;
    Turn **by_rank;
    NodeQueue waiting; /* the ranks of those with parked tasks */
    size_t held;
    size_t unstarted; /* admitted tasks; they go before a further member's */
    size_t unproven_canaries;
    size_t failures;
    bool has_failed_canary;
    bool is_listed; /* in Turns.lines_to_check */
};

struct Turns {
    const Schedule *schedule;
    Arena *arena;
    NodeQueue *admitted;
    Turn *turns; /* by Member.number */
    Line *lines; /* by RolloutGroup.number */
    NodeQueue lines_to_check;
    GQueue idle; /* of Turn: those that may be over, inner ones first */
    bool has_failure;
};

static const Task *task_at(const Turns *turns, NodeId node)
{
    return &turns->schedule->tasks[node - 1];
}

static Turn *turn_of_member(const Turns *turns, const Member *member)
{
    while (member && !member->has_changes)
        member = member->group->enclosing;
    return member ? &turns->turns[member->number] : NULL;
}

static Turn *turn_of_change(const Turns *turns, const Change *change)
{
    const Schedule *schedule = turns->schedule;
    return turn_of_member(turns, schedule->rollouts->of_change[change - schedule->plan->changes]);
}

static const Member *member_at(const Turns *turns, const ModuleInstance *module)
{
    return g_hash_table_lookup(turns->schedule->rollouts->modules, &module->text);
}

/* The innermost turn that the task belongs to, or NULL. */
static Turn *turn_of(const Turns *turns, const Task *task)
{
    if (task->change)
        return turn_of_change(turns, task->change);
    for (const ModuleInstance *module = task->module; module; module = module->parent) {
        const Member *member = member_at(turns, module);
        if (member)
            return turn_of_member(turns, member);
    }
    return NULL;
}

/* The data sources of check blocks are read when all else is done. */
static bool needs_turn(const Task *task)
{
    return task->change && task->change->action != ACTION_NONE &&
           !(task->decl && task->decl->resource->check);
}

static bool is_late(const Turns *turns, const Task *task)
{
    return task->kind == TASK_DESTROY && schedule_nodes_of(turns->schedule, task->change)->is_late;
}

/* The turn of the module instance whose variable the task evaluates, or NULL. */
static Turn *turn_of_input(const Turns *turns, const Task *task)
{
    bool is_input = task->kind == TASK_EVALUATE && task->decl->kind == DECL_VARIABLE;
    const Member *member = is_input ? member_at(turns, task->module) : NULL;
    return member && member->has_changes ? &turns->turns[member->number] : NULL;
}

/* Whether an earlier apply left the instance half made. */
static bool is_unfinished(const State *state, const Change *change)
{
    const Object *object = state_find(state, change->text, change->deposed);
    for (size_t i = 0; object && i < object->step_count; i++) {
        if (object->steps[i].status == STEP_FAILED || object->steps[i].status == STEP_STARTED)
            return true;
    }
    return object && object->tainted;
}

static Priority priority_of(const Schedule *schedule, const Member *member, const Change *change)
{
    const ChangeNodes *nodes = schedule_nodes_of(schedule, change);
    if (!member->stays)
        return PRIORITY_REMOVAL;
    if (nodes->is_awaited &&
        (member != member_module(member) || nodes->awaited_depth < member_depth(member)))
        return PRIORITY_AWAITED;
    if (is_unfinished(schedule->tree->run->state, change))
        return PRIORITY_REPAIR;
    bool only_checks =
        change->address.is_data || (change->reason == REASON_STEPS && !change->step_count);
    return only_checks && member->group->limits.canary ? PRIORITY_CHECK : PRIORITY_NORMAL;
}

static void count_task(Turns *turns, const Task *task)
{
    const Schedule *schedule = turns->schedule;
    Turn *input = turn_of_input(turns, task);
    if (input)
        input->inputs_left++;
    if (!needs_turn(task))
        return;
    for (const Member *member =
             schedule->rollouts->of_change[task->change - schedule->plan->changes];
         member; member = member->group->enclosing) {
        Turn *turn = &turns->turns[member->number];
        turn->tasks_left += !is_late(turns, task);
        turn->priority = MIN(turn->priority, priority_of(schedule, member, task->change));
    }
}

/* To remove an instance shows nothing about a change to the others. So it is no canary among them,
 * and does not wait for one. */
static void choose_canaries(Line *line)
{
    size_t count = line->group->changed_count;
    bool only_removes = line->by_rank[count - 1]->priority == PRIORITY_REMOVAL;
    for (size_t i = 0; i < count; i++) {
        Turn *turn = line->by_rank[i];
        if (turn->priority == PRIORITY_REMOVAL && !only_removes)
            continue;
        turn->is_unproven_canary = line->unproven_canaries < line->group->limits.canary;
        turn->awaits_canaries = !turn->is_unproven_canary;
        line->unproven_canaries += turn->is_unproven_canary;
    }
}

static void line_up(Turns *turns, const RolloutGroup *group)
{
    Line *line = &turns->lines[group->number];
    line->group = group;
    line->by_rank = ARENA_ARRAY(turns->arena, Turn *, group->changed_count);
    NodeId count = 0;
    for (Priority priority = PRIORITY_REMOVAL; priority <= PRIORITY_CHECK; priority++) {
        for (size_t i = 0; i < group->member_count; i++) {
            Turn *turn = &turns->turns[group->members[i]->number];
            if (!group->members[i]->has_changes || turn->priority != priority)
                continue;
            line->by_rank[count++] = turn;
            turn->rank = count;
            turn->line = line;
            turn->enclosing = turn_of_member(turns, group->enclosing);
        }
    }
    if (count)
        choose_canaries(line);
}

Turns *turns_new(const Schedule *schedule, NodeQueue *admitted)
{
    Arena *arena = schedule->tree->run->arena;
    const Rollouts *rollouts = schedule->rollouts;
    Turns *turns = ARENA_NEW(arena, Turns);
    *turns = (Turns){
        .schedule = schedule,
        .arena = arena,
        .admitted = admitted,
        .turns = ARENA_ARRAY(arena, Turn, rollouts->member_count),
        .lines = ARENA_ARRAY(arena, Line, rollouts->group_count),
    };
    arena_defer(arena, (void (*)(void *))g_queue_clear, &turns->idle);
    for (size_t i = 0; i < rollouts->member_count; i++)
        turns->turns[i].priority = PRIORITY_CHECK;
    for (size_t i = 0; rollouts->member_count && i < schedule->task_count; i++)
        count_task(turns, &schedule->tasks[i]);
    for (size_t i = 0; i < rollouts->group_count; i++)
        line_up(turns, rollouts->groups[i]);
    return turns;
}

static void check_later(Turns *turns, Line *line)
{
    if (!line->is_listed)
        queue_push(turns->arena, &turns->lines_to_check, (NodeId)line->group->number + 1);
    line->is_listed = true;
}

void turns_request(Turns *turns, NodeId node)
{
    Turn *innermost = turn_of(turns, task_at(turns, node));
    Turn *lacking = NULL;
    for (Turn *turn = innermost; turn; turn = turn->enclosing)
        lacking = turn->is_held ? lacking : turn;
    if (lacking) {
        if (lacking->parked.count == 0)
            queue_push(turns->arena, &lacking->line->waiting, lacking->rank);
        queue_push(turns->arena, &lacking->parked, node);
        check_later(turns, lacking->line);
        return;
    }
    for (Turn *turn = innermost; turn; turn = turn->enclosing) {
        turn->active++;
        turn->line->unstarted++;
    }
    queue_push(turns->arena, turns->admitted, node);
}

static bool has_stopped(const Line *line)
{
    return line->failures > line->group->limits.max_failures;
}

/* One that has failed before its turn, say in a condition, is left as it is. */
static Turn *next_in(Line *line)
{
    while (line->waiting.count && !has_stopped(line)) {
        Turn *turn = line->by_rank[line->waiting.items[0] - 1];
        if (turn->has_begun || !turn->has_failed)
            return turn;
        queue_pop(&line->waiting);
    }
    return NULL;
}

static bool is_within_limits(const Turn *turn)
{
    const Line *line = turn->line;
    return line->held < line->group->limits.parallelism &&
           !(turn->awaits_canaries && line->unproven_canaries);
}

static void give_turn(Turns *turns, Turn *turn)
{
    queue_pop(&turn->line->waiting);
    turn->is_held = true;
    turn->line->held++;
    NodeQueue parked = turn->parked;
    turn->parked = (NodeQueue){0};
    for (NodeId node; (node = queue_pop(&parked));)
        turns_request(turns, node);
}

/* A module instance also waits for all its arguments, so that it is not left half changed by the
 * failure of something that only a later part of it needs. */
static void give_next_turn(Turns *turns, Line *line)
{
    Turn *turn = next_in(line);
    line->is_listed = false;
    if (turn && !line->unstarted && is_within_limits(turn) &&
        (!turn->inputs_left || turn->has_begun || turn->priority == PRIORITY_AWAITED))
        give_turn(turns, turn);
}

static void end_turn_if_over(Turns *turns, Turn *turn)
{
    if (!turn->is_held || turn->active || (turn->tasks_left && !turn->has_failed))
        return;
    Line *line = turn->line;
    turn->is_held = false;
    line->held--;
    if (turn->is_unproven_canary && !turn->has_failed) {
        turn->is_unproven_canary = false;
        line->unproven_canaries--;
    }
    check_later(turns, line);
}

void turns_advance(Turns *turns)
{
    while (turns->lines_to_check.count || turns->idle.length) {
        NodeId number = queue_pop(&turns->lines_to_check);
        if (number)
            give_next_turn(turns, &turns->lines[number - 1]);
        else
            end_turn_if_over(turns, g_queue_pop_head(&turns->idle));
    }
}

/* An argument may come from the module's own outputs. And whoever has the turn may be waiting,
 * through something outside the module, for another instance to be removed. */
void turns_unblock(Turns *turns)
{
    size_t count = turns->has_failure ? 0 : turns->schedule->rollouts->group_count;
    for (size_t i = 0; i < count && turns->admitted->count == 0; i++) {
        Turn *turn = next_in(&turns->lines[i]);
        if (turn && (is_within_limits(turn) || turn->priority == PRIORITY_REMOVAL)) {
            give_turn(turns, turn);
            turns_advance(turns);
        }
    }
}

bool turns_start(Turns *turns, NodeId node)
{
    Turn *innermost = turn_of(turns, task_at(turns, node));
    if (!needs_turn(task_at(turns, node)))
        return true;
    bool may_start = true;
    for (const Turn *turn = innermost; turn; turn = turn->enclosing)
        may_start &= turn->has_begun || !has_stopped(turn->line);
    for (Turn *turn = innermost; turn; turn = turn->enclosing) {
        turn->has_begun |= may_start;
        turn->active -= !may_start;
        turn->line->unstarted--;
        check_later(turns, turn->line);
        if (!may_start)
            g_queue_push_tail(&turns->idle, turn);
    }
    return may_start;
}

static void note_failure(Turn *turn)
{
    turn->line->failures += !turn->has_failed;
    turn->line->has_failed_canary |= turn->is_unproven_canary;
    turn->has_failed = true;
}

void turns_task_ended(Turns *turns, NodeId node, bool succeeded)
{
    const Task *task = task_at(turns, node);
    turns->has_failure |= !succeeded;
    if (turns->schedule->rollouts->member_count == 0)
        return;
    Turn *input = turn_of_input(turns, task);
    if (input) {
        input->inputs_left--;
        check_later(turns, input->line);
    }
    if (succeeded && !needs_turn(task))
        return;
    for (Turn *turn = turn_of(turns, task); turn; turn = turn->enclosing) {
        if (!succeeded)
            note_failure(turn);
        if (needs_turn(task)) {
            turn->active--;
            turn->tasks_left -= !is_late(turns, task);
        }
        g_queue_push_tail(&turns->idle, turn);
    }
}

void turns_report(const Turns *turns, Diags *diags)
{
    for (size_t i = 0; i < turns->schedule->rollouts->group_count; i++) {
        const Line *line = &turns->lines[i];
        const RolloutGroup *group = line->group;
        size_t untouched = 0;
        for (size_t j = 0; j < group->changed_count; j++)
            untouched += !line->by_rank[j]->has_begun && !line->by_rank[j]->has_failed;
        if (!untouched || (!has_stopped(line) && !line->has_failed_canary))
            continue;

        Diag *diag = diag_warning(diags, NO_SPAN, "The rollout of %.*s has stopped",
                                  STR_ARG(group->decl->address));
        const char *rest = untouched == 1 ? "instance was" : "instances were";
        if (line->has_failed_canary)
            diag_detail(diag, "A canary failed, so %zu %s not started.", untouched, rest);
        else
            diag_detail(diag, "%zu failed, and max_failures is %u, so %zu %s not started.",
                        line->failures, (unsigned)group->limits.max_failures, untouched, rest);
    }
}
