/* The recorded scope, but for credentials, which are often short-lived. The ephemeral resources
 * and data sources that they come from are opened and read anew. */
#ifndef HCLRUN_ENGINE_FRESH_SCOPE_H
#define HCLRUN_ENGINE_FRESH_SCOPE_H

#include "engine/recorded_scope.h"

typedef enum {
    FOR_PROVIDERS,     /* all that provider blocks need, which are evaluated too */
    FOR_DESTROY_STEPS, /* the ephemeral resources of blocks with such steps, and what those need */
} FreshPurpose;

typedef struct {
    RecordedScope recorded; /* first, so that each leads to the other */
    FreshPurpose purpose;
    bool *is_fresh; /* by Decl.order; NULL until it is needed */
    Diags problems; /* to report if a value that is needed stays unknown */
} FreshScope;

/* Nothing is evaluated until it is needed, and from then on the result must not move. */
FreshScope fresh_scope(RecordedScope recorded, FreshPurpose purpose);
void fresh_scope_close(FreshScope *scope);

#endif
