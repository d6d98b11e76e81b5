/* Ctrl-C during a plan or an apply: the first asks for an orderly end, and the second exits at
 * once. At other times, such as at the question for approval, a signal has its usual effect. */
#ifndef HCLRUN_CLI_INTERRUPT_H
#define HCLRUN_CLI_INTERRUPT_H

#include <stdbool.h>

/* Returns a descriptor that becomes readable on SIGINT, SIGTERM or SIGHUP while they are watched,
 * and stays so; or -1 with errno set. Every call returns the same one. */
int interrupt_descriptor(void);

/* Call it as a plan starts and ends. A plan changes nothing, so if it is stuck after a signal, say
 * in reading a pipe, hclrun soon exits anyway. */
void interrupt_watch_plan(bool is_planning);

/* Watches from now until hclrun exits. */
void interrupt_watch_apply(void);

#endif
