/* The question that gets a host's facts, and the value that its answer makes. */
#ifndef HCLRUN_STEPS_FACTS_FACTS_H
#define HCLRUN_STEPS_FACTS_FACTS_H

#include "comm/posix/inquiry.h"
#include "value/value.h"

const Answer *facts_ask(Inquiry *inquiry);

/* An object of facts_type. What the host did not say is "", or null if it is a number. */
const Value *facts_parse(Arena *arena, Str answer);

#endif
