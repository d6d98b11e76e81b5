/* What `state step` and `state same-machine` do to step records. Each change lasts from the next
 * commit on. */
#ifndef HCLRUN_STEPS_RECORD_EDIT_H
#define HCLRUN_STEPS_RECORD_EDIT_H

#include "state/state.h"

typedef struct {
    Arena *arena; /* lives as long as the state */
    Diags *diags;
    State *state;
    const char *address; /* of the instance, as typed */
    const char *step;    /* its name, or an unnamed one's number */
} RecordEdit;

/* Each returns the object as it now is, or NULL after an error. */
const Object *record_edit_status(const RecordEdit *edit, StepStatus status);
const Object *record_edit_add(const RecordEdit *edit);
const Object *record_edit_rename(const RecordEdit *edit, const char *name);

/* The records then learn the keys of whichever machine answers next. False if they had none. */
bool record_edit_forget_machine(Arena *arena, State *state, const Object *object);

#endif
