/* What is recorded, as people read it. Nothing here shows a sensitive value. */
#ifndef HCLRUN_VIEWS_TEXT_STATE_H
#define HCLRUN_VIEWS_TEXT_STATE_H

#include "schema/provider_schema.h"
#include "state/snapshot.h"

#include <stdio.h>

/* The schemas of `providers` tell nested blocks from attributes. */
void object_view(FILE *out, const Object *object, ProviderFinder *providers, bool color);
void state_view(FILE *out, const Snapshot *snapshot, ProviderFinder *providers, bool color);

#endif
