/* GET requests, through libcurl, which is loaded for the first. They honour https_proxy, no_proxy,
 * SSL_CERT_FILE and SSL_CERT_DIR. */
#ifndef HCLRUN_INSTALL_TRANSFER_HTTP_H
#define HCLRUN_INSTALL_TRANSFER_HTTP_H

#include "base/str.h"

#include <stdint.h>

/* Both are over ten times what the largest provider needs: its list of versions, and its zip. */
#define MAX_ANSWER_SIZE (UINT64_C(32) << 20)
#define MAX_DOWNLOAD_SIZE (UINT64_C(4) << 30)

typedef struct Http Http;

/* It lives as long as `arena`, and keeps connections open between requests. */
Http *http_new(Arena *arena);

typedef struct {
    const char *url;
    const char *token; /* for the URL's host alone; or NULL */
    const char *path;  /* a file for the body, or NULL to have it in the answer */
    /* Called now and then, if set. `total` is 0 while it is not known. */
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
} HttpRequest;

typedef struct {
    long status;     /* 0 if there was no answer */
    const char *url; /* after redirects */
    Str body;
    Str terraform_get; /* the header X-Terraform-Get, or empty */
} HttpAnswer;

/* Returns NULL for a whole answer with a status of 2xx, or else what went wrong. A failure that may
 * pass is tried once more. No redirect leads from HTTPS to HTTP. */
const char *http_get(Http *http, const HttpRequest *request, HttpAnswer *answer);

/* `reference` as seen from `base`, which may be NULL. NULL unless that is an HTTP or HTTPS URL. */
const char *url_resolve(Arena *arena, const char *base, Str reference);

/* Whether nobody on a network can change what it gives: it is HTTPS, or on this machine. */
bool url_is_secure(const char *url);

/* Without the user, password and query, which may hold secrets. */
const char *url_shown(Arena *arena, const char *url);

#endif
