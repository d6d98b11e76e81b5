/* From connection arguments and ~/.ssh/config to the hops that reach a host. */
#ifndef HCLRUN_STEPS_CONNECTION_TARGET_H
#define HCLRUN_STEPS_CONNECTION_TARGET_H

#include "comm/job/target.h"
#include "steps/connection/connection.h"
#include "steps/connection/connector.h"

/* Sets only the host, port and user, and reads no key. The host is NULL while any of them is not
 * known. False after an error. */
bool target_destination(Connector *connector, Arena *arena, const Connection *connection, Hop *hop,
                        Diags *diags);

/* Everything, in `arena`. While planning it passes over what is not known, and the result is good
 * only for the faults that it finds. */
bool target_resolve(Connector *connector, Arena *arena, const Connection *connection,
                    Target *target, Diags *diags);

#endif
