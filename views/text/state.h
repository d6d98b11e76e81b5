/* What is recorded, as people read it. Nothing here shows a sensitive value. */
#ifndef HCLRUN_VIEWS_TEXT_STATE_H
#define HCLRUN_VIEWS_TEXT_STATE_H

#include "state/snapshot.h"

#include <stdio.h>

void object_view(FILE *out, const Object *object, bool color);
void state_view(FILE *out, const Snapshot *snapshot, bool color);

#endif
