/* Confines a process to computing. The kernel lets through only the system calls for memory, time
 * and threads, and for the descriptors that are open already. So no block, function or provider, of
 * today or of a later release, can open a file, start a program or connect from there. */
#ifndef HCLRUN_LEARN_SANDBOX_H
#define HCLRUN_LEARN_SANDBOX_H

#include "base/diag.h"

enum {
    SANDBOX_CPU_SECONDS = 5,
    SANDBOX_WALL_SECONDS = 30,
    SANDBOX_MEMORY_MIB = 512,
};

/* For good. Past a limit, a signal ends the process. After an error it must evaluate nothing. */
bool sandbox_enter(Diags *diags);

#endif
