/* A Language Server Protocol 3.17 server, as a function from bytes to bytes. It reads files, and
 * never writes one or connects. The only program that it starts is a shell, to parse. */
#ifndef HCLRUN_EDITOR_LSP_SERVER_H
#define HCLRUN_EDITOR_LSP_SERVER_H

#include "schema/catalog.h"

typedef struct Server Server;

Server *server_new(const Catalog *catalog);
void server_free(Server *server);

/* Takes input cut at any point, and appends to `out` the answers to the messages it completes.
 * Returns false once the client has asked the server to exit. */
bool server_receive(Server *server, Str bytes, GString *out);

/* Whether the client has sent `shutdown`, without which an exit is a failure. */
bool server_was_shut_down(const Server *server);

#endif
