/* Instances take turns at editing one file, however they log in and spell its path. Each edit
 * rewrites the whole file, so two at once would lose one's lines. */
#ifndef HCLRUN_STEPS_APPLY_EDIT_TURNS_H
#define HCLRUN_STEPS_APPLY_EDIT_TURNS_H

#include "steps/apply/sequence.h"

typedef enum {
    TURN_TAKEN,
    TURN_BUSY,  /* another instance is editing the file */
    TURN_STALE, /* another has edited it since the sequence's look began */
} TurnAnswer;

/* Call it as a look begins. */
void edit_turns_begin_look(Sequence *sequence);

/* `ensure` is an edit that has been compared. */
TurnAnswer edit_turns_take(Sequence *sequence, const Ensure *ensure);

/* After TURN_BUSY, for a sequence that has no turn itself: has it advance when the file is free. */
void edit_turns_wait(Sequence *sequence, const Ensure *ensure);

/* Ends all the turns that the sequence has. */
void edit_turns_end(Sequence *sequence);

#endif
