#include "state/store/pg_connection.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <libpq-fe.h>
#include <poll.h>

#ifdef __APPLE__
#define LIBPQ "libpq.5.dylib"
#else
#define LIBPQ "libpq.so.5"
#endif

enum {
    MAX_PARAMETERS = 5,
    /* A frozen server still answers keepalives. This is far longer than the largest commit. */
    SILENCE_LIMIT_S = 120,
};

// clang-format off
#define LIBPQ_FUNCTIONS(X) \
    X(PQclear) X(PQconnectdbParams) X(PQconninfoFree) X(PQconninfoParse) X(PQconsumeInput) \
    X(PQdb) X(PQerrorMessage) X(PQfinish) X(PQflush) X(PQgetResult) X(PQgetlength) X(PQgetvalue) \
    X(PQhost) X(PQisBusy) X(PQlibVersion) X(PQntuples) X(PQport) X(PQresultErrorField) \
    X(PQresultStatus) X(PQsendQuery) X(PQsendQueryParams) X(PQsetNoticeProcessor) \
    X(PQsetnonblocking) X(PQsocket) X(PQstatus)
// clang-format on

struct Pg {
#define DECLARE(function) __typeof__(function) *(function);
    LIBPQ_FUNCTIONS(DECLARE)
    Arena *arena;
    PGconn *connection;
    PGresult *result;
    const char *error; /* the first failure, or NULL */
};

/* The library stays loaded: its own libraries register functions to run at exit. */
static bool load_library(Pg *pg)
{
    void *library = dlopen(LIBPQ, RTLD_NOW | RTLD_LOCAL);
    bool ok = library;
#define LOAD(function) ok = ok && (pg->function = dlsym(library, #function));
    LIBPQ_FUNCTIONS(LOAD)
    return ok;
}

int pg_library_version(void)
{
    Pg pg = {0};
    return load_library(&pg) ? pg.PQlibVersion() : 0;
}

/* A bare @ or / in a URL's password makes part of it a host, port or database, which an error would
 * then quote. */
static bool has_stray_at_sign(const char *conn_str)
{
    if (!g_str_has_prefix(conn_str, "postgres://") && !g_str_has_prefix(conn_str, "postgresql://"))
        return false;
    const char *rest = strstr(conn_str, "//") + 2;
    size_t user_length = strcspn(rest, "@/");
    rest += rest[user_length] == '@' ? user_length + 1 : 0;
    return memchr(rest, '@', strcspn(rest, "?"));
}

/* libpq's own complaint would quote the text. */
static bool check_syntax(Pg *pg, const char *conn_str, Diags *diags)
{
    PQconninfoOption *options = pg->PQconninfoParse(conn_str, NULL);
    pg->PQconninfoFree(options);
    if (options && !has_stray_at_sign(conn_str))
        return true;
    Diag *diag = diag_error(diags, NO_SPAN, "The PostgreSQL connection string is malformed");
    diag_detail(diag, "It is not shown, since it may hold a password.");
    diag_hint(diag, "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with @, / and %% in the "
                    "password as %%40, %%2F and %%25, or \"host=HOST dbname=DATABASE user=USER\".");
    return false;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static bool fail(Pg *pg, const char *message)
{
    if (!pg->error)
        pg->error = str_copy(pg->arena, str_trim(str_of(message))).ptr;
    return false;
}

Pg *pg_connect(Arena *arena, const char *conn_str, Diags *diags)
{
    Pg *pg = ARENA_NEW(arena, Pg);
    pg->arena = arena;
    if (!load_library(pg)) {
        Diag *diag = diag_error(diags, NO_SPAN, "The \"pg\" backend needs libpq: %s", dlerror());
        diag_hint(diag, "On Debian, install libpq5.");
        return NULL;
    }
    if (!check_syntax(pg, conn_str, diags))
        return NULL;

    /* The connection string is expanded in the place of dbname, and overrides what is before it. */
    const char *const names[] = {"connect_timeout", "keepalives_idle", "fallback_application_name",
                                 "dbname",          "client_encoding", NULL};
    const char *timeout = g_getenv("PGCONNECT_TIMEOUT") ? NULL : "30";
    const char *const values[] = {timeout, "20", "hclrun", conn_str, "UTF8", NULL};
    pg->connection = pg->PQconnectdbParams(names, values, 1);
    if (pg->PQstatus(pg->connection) == CONNECTION_OK && !pg->PQsetnonblocking(pg->connection, 1)) {
        pg->PQsetNoticeProcessor(pg->connection, ignore_notice, NULL);
        return pg;
    }
    fail(pg, pg->PQerrorMessage(pg->connection));
    diag_detail(diag_error(diags, NO_SPAN, "Cannot connect to PostgreSQL"), "%s", pg->error);
    pg_close(pg);
    return NULL;
}

void pg_close(Pg *pg)
{
    pg->PQclear(pg->result);
    pg->PQfinish(pg->connection);
}

const char *pg_name(const Pg *pg)
{
    return str_printf(pg->arena, "PostgreSQL database \"%s\" at %s:%s", pg->PQdb(pg->connection),
                      pg->PQhost(pg->connection), pg->PQport(pg->connection))
        .ptr;
}

/* Sends and receives until PQgetResult would not block. */
static bool await_result(Pg *pg)
{
    for (;;) {
        int unsent = pg->PQflush(pg->connection);
        if (unsent < 0)
            return fail(pg, pg->PQerrorMessage(pg->connection));
        if (!unsent && !pg->PQisBusy(pg->connection))
            return true;

        struct pollfd wait = {pg->PQsocket(pg->connection), unsent ? POLLIN | POLLOUT : POLLIN};
        int ready = poll(&wait, 1, SILENCE_LIMIT_S * 1000);
        if (ready < 0 && errno != EINTR)
            return fail(pg, g_strerror(errno));
        if (ready == 0)
            return fail(pg, str_printf(pg->arena, "The server has not answered for %d seconds.",
                                       SILENCE_LIMIT_S)
                                .ptr);
        if (!pg->PQconsumeInput(pg->connection))
            return fail(pg, pg->PQerrorMessage(pg->connection));
    }
}

/* Only an error's first line is kept: its detail may quote a row, and so a secret. */
static void take_result(Pg *pg, PGresult *result)
{
    pg->PQclear(pg->result);
    pg->result = result;
    ExecStatusType status = pg->PQresultStatus(result);
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
        const char *message = pg->PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
        fail(pg, message ? message : pg->PQerrorMessage(pg->connection));
    }
}

/* A statement has taken effect only once the results end with no error. */
static bool take_results(Pg *pg)
{
    PGresult *result;
    while (!pg->error && await_result(pg) && (result = pg->PQgetResult(pg->connection)))
        take_result(pg, result);
    return !pg->error;
}

bool pg_run(Pg *pg, const char *sql, const Str *parameters, size_t count)
{
    const char *values[MAX_PARAMETERS] = {0};
    int lengths[MAX_PARAMETERS] = {0}, binary[MAX_PARAMETERS] = {0};

    assert(count <= MAX_PARAMETERS);
    for (size_t i = 0; i < count; i++) {
        if (parameters[i].len > INT_MAX)
            return fail(pg, "The change is too large for one statement.");
        values[i] = parameters[i].ptr;
        lengths[i] = (int)parameters[i].len;
        binary[i] = 1;
    }
    if (pg->error)
        return false;
    if (!pg->PQsendQueryParams(pg->connection, sql, (int)count, NULL, values, lengths, binary, 1))
        return fail(pg, pg->PQerrorMessage(pg->connection));
    return take_results(pg);
}

bool pg_run_script(Pg *pg, const char *sql)
{
    if (pg->error)
        return false;
    if (!pg->PQsendQuery(pg->connection, sql))
        return fail(pg, pg->PQerrorMessage(pg->connection));
    return take_results(pg);
}

const char *pg_error(const Pg *pg)
{
    return pg->error;
}

int pg_row_count(const Pg *pg)
{
    return pg->PQntuples(pg->result);
}

Str pg_cell(const Pg *pg, int row, int column)
{
    return (Str){pg->PQgetvalue(pg->result, row, column),
                 (size_t)pg->PQgetlength(pg->result, row, column)};
}
