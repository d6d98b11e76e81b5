#include "install/transfer/http.h"

/* What replaces CURLOPT_PROTOCOLS is only in libcurl 7.85 and later. */
#define CURL_DISABLE_DEPRECATION
#define CURL_DISABLE_TYPECHECK

#include <curl/curl.h>
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#ifdef __APPLE__
#define LIBCURL "libcurl.4.dylib"
#else
#define LIBCURL "libcurl.so.4"
#endif

enum {
    CONNECT_LIMIT_S = 30,
    SILENCE_LIMIT_S = 60,
    MAX_REDIRECTS = 10,
    RETRY_PAUSE_US = 250 * 1000,
};

// clang-format off
#define LIBCURL_FUNCTIONS(X) \
    X(curl_easy_cleanup) X(curl_easy_getinfo) X(curl_easy_init) \
    X(curl_easy_perform) X(curl_easy_reset) X(curl_easy_setopt) X(curl_easy_strerror)
// clang-format on

struct Http {
#define DECLARE(function) __typeof__(function) *(function);
    LIBCURL_FUNCTIONS(DECLARE)
    Arena *arena;
    CURL *curl; /* NULL until the first request */
    char complaint[CURL_ERROR_SIZE];
};

#define SET(http, option, value) (http)->curl_easy_setopt((http)->curl, CURLOPT_##option, value)

/* Where a body goes. */
typedef struct {
    const HttpRequest *request;
    GString *text;
    GString *terraform_get;
    FILE *file;
    uint64_t size, limit;
    int write_error;
} Sink;

Http *http_new(Arena *arena)
{
    Http *http = ARENA_NEW(arena, Http);
    http->arena = arena;
    return http;
}

static void close_connections(void *data)
{
    Http *http = data;
    http->curl_easy_cleanup(http->curl);
}

/* The library stays loaded: its own libraries register functions to run at exit. */
static const char *load_library(Http *http)
{
    void *library = dlopen(LIBCURL, RTLD_NOW | RTLD_LOCAL);
    bool ok = library;
#define LOAD(function) ok = ok && (http->function = dlsym(library, #function));
    LIBCURL_FUNCTIONS(LOAD)
    if (!ok)
        return str_printf(http->arena, "Downloads need libcurl (on Debian, libcurl4): %s.",
                          dlerror())
            .ptr;
    http->curl = http->curl_easy_init();
    if (!http->curl)
        return "libcurl cannot start.";
    arena_defer(http->arena, close_connections, http);
    return NULL;
}

static size_t receive(char *bytes, size_t size, size_t count, void *data)
{
    Sink *sink = data;
    size *= count;
    sink->size += size;
    if (sink->size > sink->limit)
        return 0;
    if (!sink->file) {
        g_string_append_len(sink->text, bytes, (gssize)size);
    } else if (fwrite(bytes, 1, size, sink->file) != size) {
        sink->write_error = errno;
        return 0;
    }
    return size;
}

static size_t receive_header(char *bytes, size_t size, size_t count, void *data)
{
    static const char name[] = "X-Terraform-Get:";
    Sink *sink = data;
    Str line = {bytes, size * count};
    if (line.len >= strlen(name) && g_ascii_strncasecmp(bytes, name, strlen(name)) == 0)
        str_append(g_string_truncate(sink->terraform_get, 0),
                   str_trim(str_from(line, strlen(name))));
    return line.len;
}

static int report_progress(void *data, curl_off_t total, curl_off_t done, curl_off_t total_sent,
                           curl_off_t sent)
{
    (void)total_sent, (void)sent;
    const HttpRequest *request = ((Sink *)data)->request;
    request->progress(request->context, (uint64_t)done, (uint64_t)total);
    return 0;
}

static bool is_https(const char *url)
{
    return g_strcmp0(g_uri_peek_scheme(url), "https") == 0;
}

static void set_options(Http *http, Sink *sink)
{
    const HttpRequest *request = sink->request;
    const char *authorities = g_getenv("SSL_CERT_FILE"), *folder = g_getenv("SSL_CERT_DIR");
    http->curl_easy_reset(http->curl);
    SET(http, USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    SET(http, ERRORBUFFER, http->complaint);
    SET(http, FAILONERROR, 1L);
    SET(http, FOLLOWLOCATION, 1L);
    SET(http, MAXREDIRS, (long)MAX_REDIRECTS);
    SET(http, CONNECTTIMEOUT, (long)CONNECT_LIMIT_S);
    SET(http, LOW_SPEED_LIMIT, 1L);
    SET(http, LOW_SPEED_TIME, (long)SILENCE_LIMIT_S);
    SET(http, MAXFILESIZE_LARGE, (curl_off_t)sink->limit);
    SET(http, WRITEFUNCTION, receive);
    SET(http, WRITEDATA, sink);
    SET(http, HEADERFUNCTION, receive_header);
    SET(http, HEADERDATA, sink);
    if (!request->path)
        SET(http, ACCEPT_ENCODING, "");
    if (authorities && *authorities)
        SET(http, CAINFO, authorities);
    if (folder && *folder)
        SET(http, CAPATH, folder);
    if (request->token) {
        SET(http, HTTPAUTH, CURLAUTH_BEARER);
        SET(http, XOAUTH2_BEARER, request->token);
    }
    if (request->progress) {
        SET(http, XFERINFOFUNCTION, report_progress);
        SET(http, XFERINFODATA, sink);
        SET(http, NOPROGRESS, 0L);
    }
    long schemes = is_https(request->url) ? CURLPROTO_HTTPS : CURLPROTO_HTTP | CURLPROTO_HTTPS;
    SET(http, PROTOCOLS, schemes);
    SET(http, REDIR_PROTOCOLS, schemes);
    SET(http, URL, request->url);
}

static void read_answer(Http *http, const Sink *sink, HttpAnswer *answer)
{
    char *url = NULL;
    http->curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &answer->status);
    http->curl_easy_getinfo(http->curl, CURLINFO_EFFECTIVE_URL, &url);
    answer->url = str_copy(http->arena, str_of(url ? url : sink->request->url)).ptr;
    answer->body = str_copy(http->arena, (Str){sink->text->str, sink->text->len});
    answer->terraform_get = str_copy(http->arena, str_of(sink->terraform_get->str));
}

/* A phrase, or NULL if all went well. */
static const char *failure_of(Http *http, const Sink *sink, CURLcode code, long status)
{
    Arena *arena = http->arena;
    if (sink->write_error)
        return str_printf(arena, "cannot store it: %s", g_strerror(sink->write_error)).ptr;
    if (code == CURLE_FILESIZE_EXCEEDED || sink->size > sink->limit)
        return str_printf(arena, "it is larger than the limit of %" PRIu64 " MiB",
                          sink->limit >> 20)
            .ptr;
    /* Over TLS, some versions of libcurl report an early end as a failure to receive. */
    if (code == CURLE_PARTIAL_FILE || (code == CURLE_RECV_ERROR && sink->size))
        return str_printf(arena, "the download was cut short after %" PRIu64 " bytes", sink->size)
            .ptr;
    if (code == CURLE_UNSUPPORTED_PROTOCOL && status / 100 == 3)
        return "it redirects to an address that is not HTTPS";
    if (code == CURLE_HTTP_RETURNED_ERROR || (code == CURLE_OK && status / 100 != 2))
        return str_printf(arena, "the server answered with status %ld", status).ptr;
    if (code == CURLE_OK)
        return NULL;
    return *http->complaint ? http->complaint : http->curl_easy_strerror(code);
}

static bool may_pass(CURLcode code, long status)
{
    return code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
           code == CURLE_GOT_NOTHING || code == CURLE_HTTP2_STREAM || status == 429 ||
           status >= 500;
}

static const char *attempt(Http *http, const HttpRequest *request, HttpAnswer *answer,
                           CURLcode *code)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) terraform_get = g_string_new(NULL);
    Sink sink = {request, text, terraform_get,
                 .limit = request->path ? MAX_DOWNLOAD_SIZE : MAX_ANSWER_SIZE};
    *answer = (HttpAnswer){0};
    *code = CURLE_OK;
    set_options(http, &sink);

    if (request->path && !(sink.file = fopen(request->path, "we")))
        sink.write_error = errno;
    else
        *code = http->curl_easy_perform(http->curl);
    if (sink.file && fclose(sink.file) != 0)
        sink.write_error = errno;
    read_answer(http, &sink, answer);
    return failure_of(http, &sink, *code, answer->status);
}

const char *http_get(Http *http, const HttpRequest *request, HttpAnswer *answer)
{
    *answer = (HttpAnswer){0};
    const char *problem = http->curl ? NULL : load_library(http);
    if (problem)
        return problem;

    CURLcode code;
    problem = attempt(http, request, answer, &code);
    if (problem && may_pass(code, answer->status)) {
        g_usleep(RETRY_PAUSE_US);
        problem = attempt(http, request, answer, &code);
    }
    if (!problem)
        return NULL;
    return str_printf(http->arena, "Cannot fetch %s: %s.", url_shown(http->arena, request->url),
                      problem)
        .ptr;
}

const char *url_resolve(Arena *arena, const char *base, Str reference)
{
    if (reference.len == 0 || str_has_nul(reference))
        return NULL;
    g_autofree char *url =
        g_uri_resolve_relative(base, str_copy(arena, reference).ptr, G_URI_FLAGS_ENCODED, NULL);
    if (!url || !(g_str_has_prefix(url, "https://") || g_str_has_prefix(url, "http://")))
        return NULL;
    return str_copy(arena, str_of(url)).ptr;
}

bool url_is_secure(const char *url)
{
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    const char *host = parts ? g_uri_get_host(parts) : NULL;
    return host && (is_https(url) || strcmp(host, "127.0.0.1") == 0 || strcmp(host, "::1") == 0 ||
                    strcmp(host, "localhost") == 0);
}

const char *url_shown(Arena *arena, const char *url)
{
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!parts)
        return "an invalid URL";
    g_autofree char *text = g_uri_to_string_partial(parts, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY);
    return str_copy(arena, str_of(text)).ptr;
}
