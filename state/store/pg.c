/* The shared store: one table in PostgreSQL, and an advisory lock. Names reach SQL as parameters,
 * or quoted by the server.
 *
 * A pooler in transaction mode lends a server's session to a client only while a transaction is
 * open, and the lock belongs to that session. So a writer is always in a transaction: each ends
 * with AND CHAIN, which opens the next. An idle one holds no snapshot and no table's lock. Settings
 * are local to a transaction, so none stays behind for the pooler's next client. */
#include "state/store/pg_connection.h"
#include "state/store/store.h"

enum {
    BYTEA_OID = 17,
    MAX_NAME_LENGTH = 63, /* PostgreSQL cuts a longer name, so two states could become one */
    LOCK_DIGEST_DIGITS = 7,
};

typedef struct {
    Store store;
    Arena *arena;
    Pg *pg;
    Str schema;
    Str workspace;
    const char *table;    /* quoted, with its schema */
    const char *lock_key; /* the two numbers that name the lock, as SQL */
    const char *settings; /* the statements that follow the start of each transaction */
    const char *commit_sql;
    bool has_schema;
    bool has_table;
    bool in_transaction;
    bool has_lock;
} PgStore;

#define LOCK_CLASS "1751346290" /* "hclr" */

/* Takes PgStore.lock_key. */
#define LOCK_ROWS "locktype = 'advisory' AND granted AND (classid, objid) = (%s) AND objsubid = 2"

/* Keepalives let the server free the lock of a client whose machine has vanished. A setting that
 * an older server lacks matches no row. */
static const char settings_sql[] =
    "SELECT string_agg(format('SET LOCAL %s = %L', name, wanted), ';')"
    "  FROM pg_settings JOIN (VALUES ('application_name', $1),"
    "       ('tcp_keepalives_idle', '20'), ('tcp_keepalives_interval', '10'),"
    "       ('tcp_keepalives_count', '4'), ('idle_in_transaction_session_timeout', '0'),"
    "       ('transaction_timeout', '0'),"
    "       ('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'))"
    "       ) AS settings (name, wanted) USING (name)";

static const char find_sql[] =
    "SELECT quote_ident($1::text), has_schema_privilege(n.oid, 'USAGE')::text, c.oid::text"
    "  FROM (SELECT) AS always LEFT JOIN pg_namespace n ON nspname = $1::text"
    "  LEFT JOIN pg_class c ON relnamespace = n.oid AND relname = 'hclrun_records'";

/* Keys and bodies are bytea to suit a database of any encoding. An index entry has a size limit,
 * hence the digest. */
#define CREATE_TABLE_SQL                                                                           \
    "CREATE TABLE %s (workspace text, key_sha256 bytea, key bytea NOT NULL,"                       \
    " body bytea NOT NULL, PRIMARY KEY (workspace, key_sha256))"

/* Writes the keys $2 with the bodies $3. It gives whether this session has the lock, and whether
 * the key $4 had the body $5. */
#define COMMIT_SQL                                                                                 \
    "WITH changed AS (SELECT sha256(key) AS key_sha256, key, body"                                 \
    "                   FROM unnest($2::bytea[], $3::bytea[]) AS given (key, body)),"              \
    "     dropped AS (DELETE FROM %s WHERE workspace = $1::text"                                   \
    "                    AND key_sha256 IN (SELECT key_sha256 FROM changed WHERE body = '')),"     \
    "     written AS (INSERT INTO %s SELECT $1::text, * FROM changed WHERE body <> ''"             \
    "                 ON CONFLICT (workspace, key_sha256) DO UPDATE SET body = excluded.body)"     \
    "SELECT EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND " LOCK_ROWS ")::text,"   \
    "       (coalesce((SELECT body FROM %s WHERE workspace = $1::text"                             \
    "                     AND key_sha256 = sha256($4) FOR UPDATE), '') = $5)::text"

/* Gives the query for Terraform's table, if there is one. Others may call a table "states" too. */
static const char find_terraform_sql[] =
    "SELECT format('SELECT data FROM %I.states WHERE name = %L', nspname, $2::text)"
    "  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
    " WHERE nspname = $1 AND relname = 'states' AND 2 = (SELECT count(*) FROM pg_attribute"
    "       WHERE attrelid = c.oid AND attname IN ('name', 'data') AND atttypid = 'text'::regtype)";

#define SQL(self, ...) str_printf((self)->arena, __VA_ARGS__).ptr

static bool fail(PgStore *self, const char *verb, const char *why, Diags *diags)
{
    diag_detail(diag_error(diags, NO_SPAN, "Cannot %s the state in %s", verb, self->store.name),
                "%s", why);
    return false;
}

static bool run(PgStore *self, const char *verb, const char *sql, const Str *parameters,
                size_t count, Diags *diags)
{
    return pg_run(self->pg, sql, parameters, count) || fail(self, verb, pg_error(self->pg), diags);
}

static bool run_script(PgStore *self, const char *verb, const char *sql, Diags *diags)
{
    return pg_run_script(self->pg, sql) || fail(self, verb, pg_error(self->pg), diags);
}

static bool is_true(const PgStore *self, int column)
{
    return str_is(pg_cell(self->pg, 0, column), "true");
}

/* `me` is the name that others see. */
static bool begin(PgStore *self, const char *me, Diags *diags)
{
    if (!self->settings) {
        if (!run(self, "open", settings_sql, (Str[]){str_of(me)}, 1, diags))
            return false;
        self->settings = str_copy(self->arena, pg_cell(self->pg, 0, 0)).ptr;
    }
    g_autofree char *sql =
        g_strconcat("BEGIN ISOLATION LEVEL READ COMMITTED;", self->settings, NULL);
    return self->in_transaction = run_script(self, "lock", sql, diags);
}

/* Ends the transaction with COMMIT or ROLLBACK, and opens the next. A reader has none. */
static bool chain(PgStore *self, const char *verb, const char *ending, Diags *diags)
{
    if (!self->in_transaction)
        return true;
    g_autofree char *sql = g_strconcat(ending, " AND CHAIN;", self->settings, NULL);
    return run_script(self, verb, sql, diags);
}

static bool take_lock(PgStore *self, const char *me, Diags *diags)
{
    if (!begin(self, me, diags) ||
        !run(self, "lock", SQL(self, "SELECT pg_try_advisory_lock(%s)::text", self->lock_key), NULL,
             0, diags))
        return false;
    self->in_transaction = self->has_lock = is_true(self, 0);
    return self->has_lock || run_script(self, "lock", "ROLLBACK", diags);
}

static LockResult try_lock(Store *store, const char *me, const char **holder, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    if (me && !take_lock(self, me, diags))
        return LOCK_FAILED;
    if (self->has_lock)
        return LOCK_FREE;

    g_autofree char *sql =
        g_strdup_printf("SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)"
                        " WHERE datname = current_database() AND " LOCK_ROWS,
                        self->lock_key);
    if (!run(self, "read", sql, NULL, 0, diags))
        return LOCK_FAILED;
    bool is_held = pg_row_count(self->pg) > 0;
    Str name = is_held ? pg_cell(self->pg, 0, 0) : STR("");
    *holder = name.len ? str_copy(self->arena, name).ptr : NULL;
    return me || is_held ? LOCK_BUSY : LOCK_FREE;
}

static bool find_table(PgStore *self, Diags *diags)
{
    if (!run(self, "read", find_sql, &self->schema, 1, diags))
        return false;
    self->table = SQL(self, "%.*s.hclrun_records", STR_ARG(pg_cell(self->pg, 0, 0)));
    self->commit_sql = SQL(self, COMMIT_SQL, self->table, self->table, self->lock_key, self->table);
    self->has_schema = pg_cell(self->pg, 0, 1).len;
    self->has_table = pg_cell(self->pg, 0, 2).len;
    if (!self->has_table || is_true(self, 1))
        return true;
    diag_error(diags, NO_SPAN, "Cannot read the state in %s: the role may not use that schema",
               self->store.name);
    return false;
}

/* `condition` compares `key` with $2 and $3, which are `bounds`. */
static bool visit_rows(PgStore *self, const char *condition, const Str *bounds, RowVisitor *visit,
                       void *context, Diags *diags)
{
    if (self->has_table &&
        !run(self, "read",
             SQL(self, "SELECT key, body FROM %s WHERE workspace = $1 AND (%s) ORDER BY key",
                 self->table, condition),
             (Str[]){self->workspace, bounds[0], bounds[1]}, 3, diags))
        return false;
    for (int i = 0; self->has_table && i < pg_row_count(self->pg); i++) {
        if (!visit(context, (Row){pg_cell(self->pg, i, 0), pg_cell(self->pg, i, 1)}))
            break;
    }
    return chain(self, "read", "COMMIT", diags);
}

static bool load(Store *store, RowVisitor *visit, void *context, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    const Str log[] = {STR(LOG_KEY_PREFIX), STR(LOG_KEY_END)};
    return find_table(self, diags) &&
           visit_rows(self, "key < $2 OR key >= $3", log, visit, context, diags);
}

static bool read_range(Store *store, Str first, Str end, RowVisitor *visit, void *context,
                       Diags *diags)
{
    return visit_rows((PgStore *)store, "key >= $2 AND key < $3", (Str[]){first, end}, visit,
                      context, diags);
}

static void append_word(GString *out, size_t number)
{
    guint32 word = GUINT32_TO_BE((guint32)number);
    str_append(out, (Str){(const char *)&word, sizeof word});
}

/* The keys or the bodies as a bytea[] in binary: the number of dimensions, a flag for nulls, the
 * item type, the length and the first index, then each item after its size. */
static GString *column_array(const Row *rows, size_t count, bool bodies)
{
    GString *out = g_string_new(NULL);
    const size_t header[] = {1, 0, BYTEA_OID, count, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        append_word(out, header[i]);
    for (size_t i = 0; i < count; i++) {
        Str item = bodies ? rows[i].body : rows[i].key;
        append_word(out, item.len);
        str_append(out, item);
    }
    return out;
}

/* Two workspaces may make their first commits at once, and IF NOT EXISTS does not settle a race. A
 * role may also have the schema without the right to create one. */
static bool create_table(PgStore *self, Diags *diags)
{
    if (!run_script(self, "create", "SELECT pg_advisory_xact_lock(" LOCK_CLASS ", -1)", diags) ||
        !find_table(self, diags))
        return false;
    Str schema = {self->table, (size_t)(strrchr(self->table, '.') - self->table)};
    if (!self->has_schema &&
        !run_script(self, "create", SQL(self, "CREATE SCHEMA %.*s", STR_ARG(schema)), diags))
        return false;
    if (!self->has_table &&
        !run_script(self, "create", SQL(self, CREATE_TABLE_SQL, self->table), diags))
        return false;
    self->has_table = true;
    return chain(self, "create", "COMMIT", diags);
}

static CommitResult commit(Store *store, const Row *rows, size_t count, const Row *expected,
                           Diags *diags)
{
    PgStore *self = (PgStore *)store;
    if ((!self->in_transaction && !begin(self, "hclrun", diags)) ||
        (!self->has_table && !create_table(self, diags)))
        return COMMIT_FAILED;

    g_autoptr(GString) keys = column_array(rows, count, false);
    g_autoptr(GString) bodies = column_array(rows, count, true);
    Row check = expected ? *expected : (Row){STR(""), STR("")};
    const Str parameters[] = {
        self->workspace, {keys->str, keys->len}, {bodies->str, bodies->len}, check.key, check.body};
    if (!run(self, "write", self->commit_sql, parameters, G_N_ELEMENTS(parameters), diags))
        return COMMIT_FAILED;

    bool lost_lock = self->has_lock && !is_true(self, 0), conflict = !is_true(self, 1);
    if (!chain(self, "write", lost_lock || conflict ? "ROLLBACK" : "COMMIT", diags))
        return COMMIT_FAILED;
    if (lost_lock)
        fail(self, "write", "This run has lost its lock, so another may be at work.", diags);
    return lost_lock ? COMMIT_FAILED : conflict ? COMMIT_CONFLICT : COMMIT_DONE;
}

static bool erase(Store *store, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    return run(self, "delete", SQL(self, "DELETE FROM %s WHERE workspace = $1", self->table),
               &self->workspace, 1, diags) &&
           chain(self, "delete", "COMMIT", diags);
}

static bool list(Store *store, GPtrArray *names, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    if (self->has_table &&
        !run(self, "read", SQL(self, "SELECT DISTINCT workspace FROM %s", self->table), NULL, 0,
             diags))
        return false;
    for (int i = 0; self->has_table && i < pg_row_count(self->pg); i++)
        g_ptr_array_add(names, (char *)str_copy(self->arena, pg_cell(self->pg, i, 0)).ptr);
    return true;
}

static bool read_terraform(Store *store, const char *schema, Str *text, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    bool ok = pg_run(self->pg, find_terraform_sql, (Str[]){str_of(schema), self->workspace}, 2);
    if (ok && pg_row_count(self->pg))
        ok = pg_run(self->pg, str_copy(self->arena, pg_cell(self->pg, 0, 0)).ptr, NULL, 0);
    if (!ok) {
        Diag *diag =
            diag_error(diags, NO_SPAN, "Cannot read Terraform's state in schema \"%s\"", schema);
        diag_detail(diag, "%s", pg_error(self->pg));
        diag_hint(diag,
                  "If it is another configuration's, give this one a schema_name of its own.");
    } else if (pg_row_count(self->pg)) {
        *text = str_copy(self->arena, pg_cell(self->pg, 0, 0));
    }
    return ok && chain(self, "read", "COMMIT", diags);
}

/* The server frees the lock some time after a disconnection, and the next run may not wait. After
 * a failure the transaction stays open, which has a pooler drop the session, and so its lock. */
static void close_store(Store *store)
{
    PgStore *self = (PgStore *)store;
    if (self->has_lock)
        pg_run_script(self->pg,
                      SQL(self, "SELECT pg_advisory_unlock(%s); ROLLBACK", self->lock_key));
    else if (self->in_transaction)
        pg_run_script(self->pg, "ROLLBACK");
    pg_close(self->pg);
}

/* Its second number is a digest of the schema's and the workspace's names. */
static const char *lock_key(Arena *arena, const char *schema, const char *workspace)
{
    g_autofree char *digest = g_compute_checksum_for_string(
        G_CHECKSUM_SHA256, str_printf(arena, "%s/%s", schema, workspace).ptr, -1);
    digest[LOCK_DIGEST_DIGITS] = '\0';
    return str_printf(arena, LOCK_CLASS ", %d", (int)g_ascii_strtoll(digest, NULL, 16)).ptr;
}

Store *store_open_pg(Arena *arena, const char *conn_str, const char *schema, const char *workspace,
                     Diags *diags)
{
    if (strlen(schema) > MAX_NAME_LENGTH) {
        diag_error(diags, NO_SPAN, "The schema_name is past PostgreSQL's limit of %d bytes",
                   MAX_NAME_LENGTH);
        return NULL;
    }
    Pg *pg = pg_connect(arena, conn_str, diags);
    if (!pg)
        return NULL;

    PgStore *self = ARENA_NEW(arena, PgStore);
    *self = (PgStore){
        .store = {.name = str_printf(arena, "schema \"%s\" of %s", schema, pg_name(pg)).ptr,
                  .try_lock = try_lock,
                  .load = load,
                  .read_range = read_range,
                  .commit = commit,
                  .erase = erase,
                  .list = list,
                  .read_terraform = read_terraform,
                  .close = close_store},
        .arena = arena,
        .pg = pg,
        .schema = str_of(schema),
        .workspace = str_of(workspace),
        .lock_key = lock_key(arena, schema, workspace),
    };
    return &self->store;
}
