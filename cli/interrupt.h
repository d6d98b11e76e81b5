/* Ctrl-C during an apply: the first asks for an orderly end, and the second exits at once. */
#ifndef HCLRUN_CLI_INTERRUPT_H
#define HCLRUN_CLI_INTERRUPT_H

/* Returns a descriptor that becomes readable on SIGINT, SIGTERM or SIGHUP, or -1 with errno set.
 * Call it once. */
int interrupt_watch(void);

#endif
