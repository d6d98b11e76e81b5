/* "Did you mean": the nearest of some names to a misspelt one. */
#ifndef HCLRUN_BASE_SUGGEST_H
#define HCLRUN_BASE_SUGGEST_H

#include "base/diag.h"

typedef struct {
    Str wanted;
    Str best; /* empty while no name is near enough */
    size_t distance;
} Suggestion;

Suggestion suggest_for(Str wanted);

/* Of equally near names, the first offered wins. */
void suggest_offer(Suggestion *suggestion, Str name);

/* If a name was near enough, adds the hint and a fix that replaces `misspelt` (unless that is
 * NO_SPAN), and returns true. */
bool suggest_hint(const Suggestion *suggestion, Diag *diag, Span misspelt);

#endif
