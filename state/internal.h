/* What state.c, load.c, commit.c and run_log.c share. docs/state.md describes the rows. */
#ifndef HCLRUN_STATE_INTERNAL_H
#define HCLRUN_STATE_INTERNAL_H

#include "state/state.h"
#include "state/store/store.h"

/* Both sort before any address, and the header first, so the format is known before it is read. */
#define HEADER_KEY STR(HEADER_NAME)
#define OUTPUTS_KEY STR("#outputs")

/* A step's key is its object's, a tab and its number; its capture's has this suffix too. A tab
 * sorts before all that an address holds, so these rows follow their object's, in order. */
#define STEP_KEY_FORMAT "%.*s\t%08zu"
#define CAPTURE_KEY_SUFFIX "\tcaptured"

/* The place of one object. */
typedef struct {
    Str key;              /* the address; for a deposed object, then a space and its name */
    const Object *object; /* NULL once removed */
    const Object *stored; /* as of the last commit that succeeded; or NULL */
    bool changed;         /* it is in State.changed */
} Slot;

struct State {
    Arena *arena;
    Arena *scratch; /* reset by whoever has used it */
    Store *store;
    StateOptions options; /* with `workspace` set, and `path` unless the store is PostgreSQL */

    Str lineage;
    int64_t serial;
    int64_t adopted_serial;
    GHashTable *slots; /* by key */
    GPtrArray *order;  /* every slot, oldest first, which is nearly sorted */
    const Value *outputs;

    int64_t stored_format;  /* 0 while the store is empty */
    GString *stored_header; /* the body of that row, as last read or written */
    GPtrArray *changed;     /* the slots that the store has yet to learn of */
    bool outputs_changed;
    bool has_changes; /* since a commit was last tried */
    GTree *log_rows;  /* for the next commit: keys and bodies, as C strings */
    bool has_rival;   /* another run has written meanwhile, as -lock=false allows */
    bool failed;
};

Slot *state_add_slot(State *state, Str key, const Object *stored);
void state_mark_changed(State *state, Slot *slot);

bool state_load(State *state, Diags *diags);

#endif
