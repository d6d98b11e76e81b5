/* Giving recorded objects other addresses, for `moved` blocks and for `state mv`. */
#ifndef HCLRUN_STATE_MOVE_H
#define HCLRUN_STATE_MOVE_H

#include "schema/catalog.h"
#include "state/state.h"

/* Both ends name a module, or both a resource. With no key on either, a whole block moves, and its
 * instances keep their keys. */
typedef struct {
    Address from;
    Address to;
    uint32_t base; /* the depth of the module that both are relative to */
} Move;

bool move_is_of_whole_block(const Move *move);

/* Whether `address` moves, whatever its first `base` modules are. */
bool move_applies(const Move *move, const Address *address);

/* Where it goes, if it does. */
Address move_destination(Arena *arena, const Move *move, const Address *address);

/* For a move from the root module. Returns why it cannot be made, or NULL. */
const char *move_check(Arena *arena, const Catalog *catalog, const Move *move, const State *source,
                       const State *target);

/* Makes it, from the next commit of each state on. They may be one. */
void move_objects(Arena *arena, const Move *move, State *source, State *target);

#endif
