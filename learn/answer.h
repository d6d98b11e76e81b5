/* All that the page shows of a student's work. Only for use in the sandbox. */
#ifndef HCLRUN_LEARN_ANSWER_H
#define HCLRUN_LEARN_ANSWER_H

#include "learn/worker.h"
#include "mask/secrets.h"

/* An object with "problems"; "syntax", which has "tokens" and "tree" by file; and whichever of
 * these apply: "plan", "graph", "explanation" and "check". */
void answer_write(JsonWriter *json, Arena *arena, Secrets *secrets, const Question *question);

#endif
