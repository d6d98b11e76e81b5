/* An HTTP server for the one user of this machine who has its address. It listens on loopback, and
 * answers only requests whose path starts with its token and whose Host header names it, which
 * keeps out other users and other sites' pages. */
#ifndef HCLRUN_LEARN_HTTP_H
#define HCLRUN_LEARN_HTTP_H

#include "base/diag.h"

typedef struct {
    Arena *arena;     /* lasts until the response is made */
    bool is_post;     /* or else GET or HEAD */
    const char *path; /* after the token and its slash */
    Str body;
} HttpRequest;

typedef struct {
    unsigned status;
    const char *type;
    Str body;
} HttpResponse;

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_NOT_FOUND = 404,
    HTTP_SERVER_ERROR = 500,
    HTTP_UNAVAILABLE = 503,
};

/* Runs on a thread of the connection's own. */
typedef HttpResponse HttpHandler(void *context, const HttpRequest *request);

typedef struct HttpServer HttpServer;

/* With port 0, the system chooses one. NULL after an error. */
HttpServer *http_start(Arena *arena, uint16_t port, HttpHandler *handler, void *context,
                       Diags *diags);
void http_stop(HttpServer *server);

const char *http_url(const HttpServer *server);

/* Leads to that URL once. It is for a command line, which other users can see. */
const char *http_single_use_url(const HttpServer *server);

/* A response of plain text. */
HttpResponse http_error(unsigned status, const char *message);

#endif
