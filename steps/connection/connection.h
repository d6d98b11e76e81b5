/* The connection blocks that apply to one step, read as one. */
#ifndef HCLRUN_STEPS_CONNECTION_CONNECTION_H
#define HCLRUN_STEPS_CONNECTION_CONNECTION_H

#include "schema/schema.h"

extern const Schema connection_schema;

/* Starts zeroed. The first level that sets an argument decides it. */
typedef struct {
    /* The step's block and its `defaults`, then the resource's block and its. */
    Arguments levels[4];
    size_t count;
} Connection;

/* Adds a block, which has passed its check, below those already there. */
void connection_add(Arena *arena, Connection *connection, const Arguments *block);

/* The level to read `name` from; never NULL once a block is added. An empty string sets nothing. */
const Arguments *connection_level(const Connection *connection, const char *name);

/* The same for the first of several arguments that stand in for each other, in a list that ends
 * with NULL. Returns the name that is set, or NULL. */
const char *connection_choice(const Connection *connection, const char *const *names,
                              const Arguments **level);

extern const char *const key_arguments[], *const bastion_key_arguments[];

/* False if the host is unset or empty, which `*level` is then to blame for. An empty one does not
 * leave the choice to the next level, whose host is another machine. */
bool connection_has_host(const Connection *connection, const Arguments **level);

/* "jump" or "bastion_host", whichever comes first, or NULL. An empty bastion_host counts. */
const char *connection_route(const Connection *connection, const Arguments **level);

/* The parts of "[user@]host[:port]". An IPv6 address needs brackets only before a port. */
typedef struct {
    Str user; /* or empty */
    Str host;
    int port; /* or 0 */
} Endpoint;

bool endpoint_parse(Str text, Endpoint *endpoint);

#endif
