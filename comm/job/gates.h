/* Keeps a reboot and the other jobs of its host apart: it waits for those that run there, or go
 * through there, and later ones wait for it. A chain that waits holds no thread. */
#ifndef HCLRUN_COMM_JOB_GATES_H
#define HCLRUN_COMM_JOB_GATES_H

#include "comm/job/chain.h"

typedef struct Gates Gates;

Gates *gates_new(void);
void gates_free(Gates *gates);

/* From the main thread: has a worker call `run` on `chain` when its turn has come. */
void gates_submit(Gates *gates, Runner *runner, Chain *chain, void (*run)(Chain *chain));

#endif
