/* Holds back the tasks of a rollout's members until it is their turn. A member keeps its turn until
 * all its tasks have ended, also while it waits for its host. */
#ifndef HCLRUN_ENGINE_APPLY_TURNS_H
#define HCLRUN_ENGINE_APPLY_TURNS_H

#include "engine/schedule.h"

typedef struct Turns Turns;

/* Lives in the run's arena. Tasks that may start are pushed on `admitted`. */
Turns *turns_new(const Schedule *schedule, NodeQueue *admitted);

/* For a task with an action, once all that it needs has finished. */
void turns_request(Turns *turns, NodeId node);

/* Ends the turns that are over, and gives out the next. Call it only when the graph has no ready
 * task and another instance may start. */
void turns_advance(Turns *turns);

/* For when nothing runs or can start: gives a turn that was held up only for the sake of order. */
void turns_unblock(Turns *turns);

/* For an admitted task. False if its rollout has stopped since: the task is then dropped. */
bool turns_start(Turns *turns, NodeId node);

/* Call it for every task that ends, whether or not it needed a turn. */
void turns_task_ended(Turns *turns, NodeId node, bool succeeded);

/* Warns of each rollout that a failure has stopped with members left. */
void turns_report(const Turns *turns, Diags *diags);

#endif
