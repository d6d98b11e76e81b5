#include "steps/apply/edit_turns.h"

#include "steps/ensure/host_path.h"

#include <inttypes.h>

typedef struct EditTurn {
    Str file;
    Sequence *holder; /* or NULL */
    uint64_t ended;   /* Steps.edits_ended, as its last turn left it */
    GSList *waiting;  /* of Sequence, the latest first */
} EditTurn;

/* A file with several names is written in place, and so keeps its inode. */
static EditTurn *turn_for(Steps *steps, const Ensure *ensure)
{
    const HostPath *path = ensure->path;
    const char *machine = ensure->probe->host.machine.ptr;
    Str file = path->file.link_count > 1
                   ? str_printf(ensure->arena, "%s %" PRIu64, machine, path->file.inode)
                   : str_printf(ensure->arena, "%s %s", machine, path->final_place.ptr);
    EditTurn *turn = g_hash_table_lookup(steps->edit_turns, &file);

    if (!turn) {
        turn = ARENA_NEW(steps->options.arena, EditTurn);
        turn->file = str_copy(steps->options.arena, file);
        g_hash_table_insert(steps->edit_turns, &turn->file, turn);
    }
    return turn;
}

void edit_turns_begin_look(Sequence *sequence)
{
    sequence->ensuring.edits_seen = sequence->steps->edits_ended;
}

TurnAnswer edit_turns_take(Sequence *sequence, const Ensure *ensure)
{
    EditTurn *turn = turn_for(sequence->steps, ensure);

    if (turn->holder)
        return turn->holder == sequence ? TURN_TAKEN : TURN_BUSY;
    if (turn->ended > sequence->ensuring.edits_seen)
        return TURN_STALE;
    turn->holder = sequence;
    sequence->ensuring.turns = g_slist_prepend(sequence->ensuring.turns, turn);
    return TURN_TAKEN;
}

void edit_turns_wait(Sequence *sequence, const Ensure *ensure)
{
    EditTurn *turn = turn_for(sequence->steps, ensure);

    turn->waiting = g_slist_prepend(turn->waiting, sequence);
}

void edit_turns_end(Sequence *sequence)
{
    g_autoptr(GSList) turns = g_steal_pointer(&sequence->ensuring.turns);
    g_autoptr(GSList) waiting = NULL;

    for (const GSList *link = turns; link; link = link->next) {
        EditTurn *turn = link->data;
        turn->holder = NULL;
        turn->ended = ++sequence->steps->edits_ended;
        waiting = g_slist_concat(g_slist_reverse(g_steal_pointer(&turn->waiting)), waiting);
    }
    for (const GSList *link = waiting; link; link = link->next)
        sequence_advance(link->data);
}
