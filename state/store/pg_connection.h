/* A connection to PostgreSQL. libpq is loaded on first use, since it and the libraries that it
 * needs would double the start-up time of every command. */
#ifndef HCLRUN_STATE_STORE_PG_CONNECTION_H
#define HCLRUN_STATE_STORE_PG_CONNECTION_H

#include "base/diag.h"

typedef struct Pg Pg;

/* NULL after a failure. No message holds a password. */
Pg *pg_connect(Arena *arena, const char *conn_str, Diags *diags);
void pg_close(Pg *pg);

/* Such as: PostgreSQL database "ops" at db.example.net:5432 */
const char *pg_name(const Pg *pg);

/* Runs one statement. Its parameters, at most five, and its results are in binary form, which for
 * text and bytea is the bytes themselves. After a failure the connection is good for nothing. */
bool pg_run(Pg *pg, const char *sql, const Str *parameters, size_t count);

/* Runs statements that have no parameters, in one round trip. */
bool pg_run_script(Pg *pg, const char *sql);

const char *pg_error(const Pg *pg);

/* The last statement's result, good until the next. A null is empty. */
int pg_row_count(const Pg *pg);
Str pg_cell(const Pg *pg, int row, int column);

/* libpq's version as it numbers it (150008), or 0 if it is not installed. */
int pg_library_version(void);

#endif
