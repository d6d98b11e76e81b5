/* Has a question answered by a new process of this program, in the sandbox. That process starts
 * with none of the memory, environment or descriptors of this one. Any thread may ask. */
#ifndef HCLRUN_LEARN_WORKER_H
#define HCLRUN_LEARN_WORKER_H

#include "base/diag.h"
#include "learn/work.h"

/* The flag of `learn` that makes it a worker. */
#define WORKER_FLAG "worker"

typedef struct {
    Work work;
    const char *focus;    /* the file whose tokens and tree are wanted, or NULL */
    bool all;             /* as with explain -all */
    const Source *checks; /* or NULL */
} Question;

/* The JSON that answer_write gives. Empty after an error, such as a limit of the sandbox. */
Str worker_ask(Arena *arena, const Question *question, Diags *diags);

/* Whether an answer says that the checks have passed. `message` may be NULL. */
bool worker_has_passed(Arena *arena, Str answer, Str *message);

/* The worker's side. False if `text` is no question. */
bool worker_read_question(Arena *arena, Str text, Question *question);

#endif
