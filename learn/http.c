#include "learn/http.h"

#include "base/random.h"
#include "learn/library.h"

#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <openssl/crypto.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MAX_BODY_BYTES = 256 << 10,
    MAX_CONNECTIONS = 64,
    IDLE_SECONDS = 20,
    TOKEN_BYTES = 16,
};

/* The page loads its own files and nothing else, and no other page may frame it or read them. */
static const char *const safety_headers[][2] = {
    {"Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; "
                                "img-src 'self'; connect-src 'self'; base-uri 'none'; "
                                "form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

// clang-format off
#define MICROHTTPD_FUNCTIONS(X) \
    X(MHD_add_response_header) X(MHD_create_response_from_buffer) X(MHD_destroy_response) \
    X(MHD_lookup_connection_value) X(MHD_queue_response) X(MHD_start_daemon) X(MHD_stop_daemon)
// clang-format on

struct HttpServer {
#define DECLARE(function) __typeof__(function) *(function);
    MICROHTTPD_FUNCTIONS(DECLARE)
    struct MHD_Daemon *daemon;
    HttpHandler *handler;
    void *context;
    const char *hosts[2]; /* with the port */
    const char *prefix;   /* the token between slashes */
    const char *url;
    const char *single_use_path;
    const char *single_use_url;
    atomic_bool is_single_use_spent;
};

HttpResponse http_error(unsigned status, const char *message)
{
    return (HttpResponse){
        .status = status, .type = "text/plain; charset=utf-8", .body = str_of(message)};
}

static enum MHD_Result respond(const HttpServer *server, struct MHD_Connection *connection,
                               HttpResponse response)
{
    struct MHD_Response *reply = server->MHD_create_response_from_buffer(
        response.body.len, (void *)response.body.ptr, MHD_RESPMEM_MUST_COPY);
    if (!reply)
        return MHD_NO;
    server->MHD_add_response_header(reply, "Content-Type", response.type);
    for (size_t i = 0; i < G_N_ELEMENTS(safety_headers); i++)
        server->MHD_add_response_header(reply, safety_headers[i][0], safety_headers[i][1]);
    if (response.status == MHD_HTTP_SEE_OTHER)
        server->MHD_add_response_header(reply, "Location", server->prefix);
    if (response.status == MHD_HTTP_METHOD_NOT_ALLOWED)
        server->MHD_add_response_header(reply, "Allow", "GET, HEAD, POST");
    enum MHD_Result result = server->MHD_queue_response(connection, response.status, reply);
    server->MHD_destroy_response(reply);
    return result;
}

static const char *header(const HttpServer *server, struct MHD_Connection *connection,
                          const char *name)
{
    return server->MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool is_own_host(const HttpServer *server, const char *host)
{
    return host && (strcmp(host, server->hosts[0]) == 0 || strcmp(host, server->hosts[1]) == 0);
}

/* How long it takes tells nothing of the secret. */
static bool starts_with_secret(const char *path, const char *secret)
{
    return strlen(path) >= strlen(secret) && CRYPTO_memcmp(path, secret, strlen(secret)) == 0;
}

/* The response to a request that its headers rule out; or one with status 0. */
static HttpResponse screen(HttpServer *server, struct MHD_Connection *connection, const char *path,
                           const char *method)
{
    const char *origin = header(server, connection, "Origin");
    const char *length = header(server, connection, "Content-Length");
    if (!is_own_host(server, header(server, connection, "Host")))
        return http_error(MHD_HTTP_FORBIDDEN, "The Host header does not name this server.\n");
    if (origin &&
        !(g_str_has_prefix(origin, "http://") && is_own_host(server, origin + strlen("http://"))))
        return http_error(MHD_HTTP_FORBIDDEN, "Another site's page may not use this server.\n");
    if (starts_with_secret(path, server->single_use_path) &&
        !atomic_exchange(&server->is_single_use_spent, true))
        return http_error(MHD_HTTP_SEE_OTHER, "");
    if (!starts_with_secret(path, server->prefix))
        return http_error(MHD_HTTP_FORBIDDEN,
                          "The token is missing, or is that of an earlier run. Open the whole "
                          "address that hclrun learn has printed.\n");
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0 && strcmp(method, "POST") != 0)
        return http_error(MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET, HEAD and POST are taken.\n");
    if (length && g_ascii_strtoull(length, NULL, 10) > MAX_BODY_BYTES)
        return http_error(MHD_HTTP_CONTENT_TOO_LARGE, "What is typed may be 256 KiB in all.\n");
    return (HttpResponse){0};
}

/* Called for the headers, then for each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method,
                                  G_GNUC_UNUSED const char *version, const char *piece,
                                  size_t *piece_size, void **state)
{
    HttpServer *server = context;
    GString *body = *state;
    if (!body) {
        HttpResponse refusal = screen(server, connection, path, method);
        if (refusal.status)
            return respond(server, connection, refusal);
        *state = g_string_new(NULL);
        return MHD_YES;
    }
    if (*piece_size) {
        str_append(body, (Str){piece, *piece_size});
        *piece_size = 0;
        /* A chunked body has given no length, and no response can be sent halfway. */
        return body->len <= MAX_BODY_BYTES ? MHD_YES : MHD_NO;
    }

    HttpRequest request = {
        .arena = arena_new(),
        .is_post = strcmp(method, "POST") == 0,
        .path = path + strlen(server->prefix),
        .body = {body->str, body->len},
    };
    enum MHD_Result result =
        respond(server, connection, server->handler(server->context, &request));
    arena_free(request.arena);
    return result;
}

static void on_completed(G_GNUC_UNUSED void *context,
                         G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                         G_GNUC_UNUSED enum MHD_RequestTerminationCode code)
{
    if (*state)
        g_string_free(g_steal_pointer(state), TRUE);
}

/* The library would not tell why it cannot listen. Sets `*port` if it is 0. -1 after an error. */
static int listen_on_loopback(uint16_t *port, Diags *diags)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, MAX_CONNECTIONS) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return fd;
    }
    diag_hint(
        diag_error(diags, NO_SPAN, "Cannot listen on 127.0.0.1:%u: %s", *port, g_strerror(errno)),
        "Without -port, a free one is chosen.");
    if (fd >= 0)
        close(fd);
    return -1;
}

static const char *secret_path(Arena *arena)
{
    Str bytes = random_bytes(arena, TOKEN_BYTES);
    GString *path = g_string_new("/");
    for (size_t i = 0; i < bytes.len; i++)
        g_string_append_printf(path, "%02x", (unsigned char)bytes.ptr[i]);
    return str_take(arena, g_string_append_c(path, '/')).ptr;
}

static void name_server(Arena *arena, HttpServer *server, uint16_t port)
{
    /* A browser leaves the usual port out. */
    const char *suffix = port == 80 ? "" : str_printf(arena, ":%u", port).ptr;
    server->hosts[0] = str_printf(arena, "127.0.0.1%s", suffix).ptr;
    server->hosts[1] = str_printf(arena, "localhost%s", suffix).ptr;
    server->prefix = secret_path(arena);
    server->url = str_printf(arena, "http://%s%s", server->hosts[0], server->prefix).ptr;
    server->single_use_path = secret_path(arena);
    server->single_use_url =
        str_printf(arena, "http://%s%s", server->hosts[0], server->single_use_path).ptr;
}

HttpServer *http_start(Arena *arena, uint16_t port, HttpHandler *handler, void *context,
                       Diags *diags)
{
    HttpServer *server = ARENA_NEW(arena, HttpServer);
    Library library = {.file = "libmicrohttpd.so.12", .package = "libmicrohttpd12"};
#define LOAD(function) server->function = LIBRARY_FUNCTION(&library, function, diags);
    MICROHTTPD_FUNCTIONS(LOAD)
    int fd = library.has_failed ? -1 : listen_on_loopback(&port, diags);
    if (fd < 0)
        return NULL;

    server->handler = handler;
    server->context = context;
    name_server(arena, server, port);
    server->daemon = server->MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, port, NULL,
        NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_END);
    if (!server->daemon)
        diag_error(diags, NO_SPAN, "Cannot start the HTTP server");
    return server->daemon ? server : NULL;
}

void http_stop(HttpServer *server)
{
    server->MHD_stop_daemon(server->daemon);
}

const char *http_url(const HttpServer *server)
{
    return server->url;
}

const char *http_single_use_url(const HttpServer *server)
{
    return server->single_use_url;
}
