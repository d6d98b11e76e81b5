/* The shared store: one table in PostgreSQL, and an advisory lock. No name is put into SQL here. */
#include "state/store/pg_connection.h"
#include "state/store/store.h"

enum {
    BYTEA_OID = 17,
    MAX_NAME_LENGTH = 63, /* PostgreSQL cuts a longer name, so two states could become one */
};

typedef struct {
    Store store;
    Arena *arena;
    Pg *pg;
    const char *schema;
    bool has_table;
} PgStore;

/* Keepalives let the server free the lock of a client whose machine has vanished. A setting that
 * an older server lacks matches no row. */
static const char setup_sql[] =
    "SELECT set_config('search_path', quote_ident($1), false),"
    "       set_config('hclrun.schema', $1, false),"
    "       set_config('hclrun.workspace', $2, false),"
    "       set_config(name, wanted, false)"
    "  FROM pg_settings JOIN (VALUES"
    "       ('tcp_keepalives_idle', '20'), ('tcp_keepalives_interval', '10'),"
    "       ('tcp_keepalives_count', '4'), ('idle_session_timeout', '0'),"
    "       ('synchronous_commit',"
    "        replace(current_setting('synchronous_commit'), 'off', 'on'))"
    "       ) AS settings (name, wanted) USING (name)";

#define WORKSPACE "current_setting('hclrun.workspace')"

/* A lock's number has two halves: "hclr", and a digest of the schema's and workspace's names. */
#define LOCK_CLASS "1751346290"
#define LOCK_OBJECT                                                                                \
    "('x' || left(encode(sha256(convert_to($1 || '/' || " WORKSPACE ", 'UTF8')), 'hex'), 7))"      \
    "::bit(28)::int"

static const char lock_sql[] = "SELECT pg_try_advisory_lock(" LOCK_CLASS ", " LOCK_OBJECT ")::text,"
                               "       set_config('application_name', $2, false)";

static const char holder_sql[] =
    "SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)"
    " WHERE locktype = 'advisory' AND granted AND datname = current_database()"
    "   AND classid = " LOCK_CLASS " AND objid = " LOCK_OBJECT;

/* search_path hides a schema that may not be used, which must not pass for an empty state. */
static const char find_sql[] = "SELECT has_schema_privilege(n.oid, 'USAGE')::text"
                               "  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
                               " WHERE nspname = $1 AND relname = 'hclrun_records'";

/* Keys and bodies are bytea to suit a database of any encoding. An index entry has a size limit,
 * hence the digest. */
static const char create_sql[] =
    "DO $$ BEGIN"
    "  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = current_setting('hclrun.schema'))"
    "  THEN EXECUTE format('CREATE SCHEMA %I', current_setting('hclrun.schema')); END IF;"
    "  CREATE TABLE IF NOT EXISTS hclrun_records"
    "    (workspace text, key_sha256 bytea, key bytea NOT NULL, body bytea NOT NULL,"
    "     PRIMARY KEY (workspace, key_sha256));"
    "END $$";

/* One statement is one transaction and one round trip. */
static const char commit_sql[] =
    "WITH changed AS (SELECT sha256(key) AS key_sha256, key, body"
    "                   FROM unnest($1::bytea[], $2::bytea[]) AS given (key, body)),"
    "     dropped AS (DELETE FROM hclrun_records WHERE workspace = " WORKSPACE
    "                    AND key_sha256 IN (SELECT key_sha256 FROM changed WHERE body = ''))"
    "INSERT INTO hclrun_records SELECT " WORKSPACE ", * FROM changed WHERE body <> ''"
    "    ON CONFLICT (workspace, key_sha256) DO UPDATE SET body = excluded.body";

static const char load_sql[] =
    "SELECT key, body FROM hclrun_records WHERE workspace = " WORKSPACE " ORDER BY key";
static const char erase_sql[] = "DELETE FROM hclrun_records WHERE workspace = " WORKSPACE;
static const char list_sql[] = "SELECT DISTINCT workspace FROM hclrun_records";

/* Gives the query for Terraform's table, if there is one. Others may call a table "states" too. */
static const char find_terraform_sql[] =
    "SELECT format('SELECT data FROM %I.states WHERE name = %L', nspname, " WORKSPACE ")"
    "  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
    " WHERE nspname = $1 AND relname = 'states' AND 2 = (SELECT count(*) FROM pg_attribute"
    "       WHERE attrelid = c.oid AND attname IN ('name', 'data') AND atttypid = 'text'::regtype)";

static bool run(PgStore *self, const char *verb, const char *sql, const Str *parameters,
                size_t count, Diags *diags)
{
    if (pg_run(self->pg, sql, parameters, count))
        return true;
    diag_detail(diag_error(diags, NO_SPAN, "Cannot %s the state in %s", verb, self->store.name),
                "%s", pg_error(self->pg));
    return false;
}

static LockResult try_lock(Store *store, const char *me, const char **holder, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    Str schema = str_of(self->schema);
    if (me && !run(self, "lock", lock_sql, (Str[]){schema, str_of(me)}, 2, diags))
        return LOCK_FAILED;
    if (me && str_is(pg_cell(self->pg, 0, 0), "true"))
        return LOCK_FREE;

    if (!run(self, "read", holder_sql, &schema, 1, diags))
        return LOCK_FAILED;
    bool is_held = pg_row_count(self->pg) > 0;
    Str name = is_held ? pg_cell(self->pg, 0, 0) : STR("");
    *holder = name.len ? str_copy(self->arena, name).ptr : NULL;
    return me || is_held ? LOCK_BUSY : LOCK_FREE;
}

static bool load(Store *store, RowVisitor *visit, void *context, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    if (!run(self, "read", find_sql, (Str[]){str_of(self->schema)}, 1, diags))
        return false;
    self->has_table = pg_row_count(self->pg) > 0;
    if (!self->has_table)
        return true;
    if (!str_is(pg_cell(self->pg, 0, 0), "true")) {
        diag_error(diags, NO_SPAN, "Cannot read the state in %s: the role may not use that schema",
                   store->name);
        return false;
    }

    if (!run(self, "read", load_sql, NULL, 0, diags))
        return false;
    for (int i = 0; i < pg_row_count(self->pg); i++) {
        if (!visit(context, (Row){pg_cell(self->pg, i, 0), pg_cell(self->pg, i, 1)}))
            break;
    }
    return true;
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

static bool commit(Store *store, const Row *rows, size_t count, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    if (!self->has_table && !run(self, "create", create_sql, NULL, 0, diags))
        return false;
    self->has_table = true;

    g_autoptr(GString) keys = column_array(rows, count, false);
    g_autoptr(GString) bodies = column_array(rows, count, true);
    const Str parameters[] = {{keys->str, keys->len}, {bodies->str, bodies->len}};
    return run(self, "write", commit_sql, parameters, 2, diags);
}

static bool erase(Store *store, Diags *diags)
{
    return run((PgStore *)store, "delete", erase_sql, NULL, 0, diags);
}

static bool list(Store *store, GPtrArray *names, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    if (self->has_table && !run(self, "read", list_sql, NULL, 0, diags))
        return false;
    for (int i = 0; self->has_table && i < pg_row_count(self->pg); i++)
        g_ptr_array_add(names, (char *)str_copy(self->arena, pg_cell(self->pg, i, 0)).ptr);
    return true;
}

static bool read_terraform(Store *store, const char *schema, Str *text, Diags *diags)
{
    PgStore *self = (PgStore *)store;
    bool ok = pg_run(self->pg, find_terraform_sql, (Str[]){str_of(schema)}, 1);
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
    return ok;
}

static void close_store(Store *store)
{
    /* The server frees the lock some time after a disconnection, and the next run may not wait. */
    PgStore *self = (PgStore *)store;
    pg_run(self->pg, "SELECT pg_advisory_unlock_all()", NULL, 0);
    pg_close(self->pg);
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

    const char *name = str_printf(arena, "schema \"%s\" of %s", schema, pg_name(pg)).ptr;
    PgStore *self = ARENA_NEW(arena, PgStore);
    *self = (PgStore){{name, try_lock, load, commit, erase, list, read_terraform, close_store},
                      arena,
                      pg,
                      schema};
    if (run(self, "open", setup_sql, (Str[]){str_of(schema), str_of(workspace)}, 2, diags))
        return &self->store;
    pg_close(pg);
    return NULL;
}
