/* The local store.
 *
 * At rest it is one file with a rollback journal, which can be copied, or read in a read-only
 * folder. A run that commits more than once switches to a write-ahead log, where a commit takes one
 * sync and no reader holds it up, and whoever closes the file last switches back. The log's index
 * is a shared mapping of a file; on a mount that has none, the state keeps its rollback journal. */
#include "state/store/git_exclude.h"
#include "state/store/lock_file.h"
#include "state/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* SQLite's own locks last for one load or commit. Runs wait for each other on the lock file. */
    BUSY_TIMEOUT_MS = 30 * 1000,
    APPLICATION_ID_OFFSET = 68, /* in the file's header */
};

#define SQLITE_MAGIC "SQLite format 3"
#define APPLICATION_ID 1751346290 /* "hclr" */

/* Each commit changes the header, which would take a page of its own. So from a run's second commit
 * until it ends, the header is the last row of the log, whose last page a step changes anyway. */
#define MOVED_HEADER_NAME LOG_KEY_END "header"
#define SELECT_MOVED_HEADER "SELECT body FROM log WHERE key = '" MOVED_HEADER_NAME "'"
#define RECORD_BODY "iif(key = '" HEADER_NAME "', ifnull((" SELECT_MOVED_HEADER "), body), body)"

const char *const store_file_suffixes[] = {"",      "-wal",    "-shm",     "-journal",
                                           ".lock", ".backup", ".unsaved", NULL};

typedef struct {
    sqlite3_stmt *put;
    sqlite3_stmt *drop;
} TableWriter;

typedef struct {
    Store store;
    Arena *arena;
    const char *path; /* absolute, since SQLite gives some relative names a meaning */
    const char *lock_path;
    int lock_fd;
    bool writing;
    bool has_table;
    bool has_committed;
    bool moves_header;
    bool has_wal;
    bool wal_is_unusable;
    sqlite3 *db; /* NULL while there is no file */
    sqlite3_stmt *get;
    TableWriter records;
    /* The log's rows have a table of their own. Put among the others, each would shift its
     * neighbours from page to page. */
    TableWriter log;
} SqliteStore;

static bool fail_system(SqliteStore *self, const char *verb, int cause, Diags *diags)
{
    Diag *diag = diag_error(diags, NO_SPAN, "Cannot %s the state in %s: %s", verb, self->store.name,
                            g_strerror(cause));
    if (self->writing && (cause == EACCES || cause == EROFS))
        diag_hint(diag, "The file and its folder must be writable. -state=FILE names another.");
    return false;
}

static bool fail_foreign(SqliteStore *self, Diags *diags)
{
    Diag *diag =
        diag_error(diags, NO_SPAN, "%s is damaged, or is not an hclrun state", self->store.name);
    diag_detail(diag, "It has been left as it is.");
    diag_hint(diag,
              "If it is JSON, from Terraform or \"state pull\", give it another name and load "
              "it with \"hclrun state push FILE\".");
    return false;
}

static bool fail(SqliteStore *self, const char *verb, Diags *diags)
{
    int code = sqlite3_errcode(self->db), cause = sqlite3_system_errno(self->db);
    if (code == SQLITE_NOTADB)
        return fail_foreign(self, diags);
    if (code == SQLITE_FULL || code == SQLITE_READONLY)
        return fail_system(self, verb, code == SQLITE_FULL ? ENOSPC : EACCES, diags);
    if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        return fail_system(self, verb, cause, diags);

    Diag *diag = diag_error(diags, NO_SPAN, "Cannot %s the state in %s: %s", verb, self->store.name,
                            sqlite3_errmsg(self->db));
    if (code == SQLITE_CORRUPT)
        diag_hint(diag, "The file is damaged, and has been left as it is. Restore a copy, or see "
                        "what the sqlite3 program's .recover command can save.");
    return false;
}

static bool execute(SqliteStore *self, const char *sql)
{
    return sqlite3_exec(self->db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool prepare(SqliteStore *self, const char *sql, sqlite3_stmt **statement)
{
    return *statement || sqlite3_prepare_v2(self->db, sql, -1, statement, NULL) == SQLITE_OK;
}

static bool query_number(SqliteStore *self, const char *sql, int64_t *number)
{
    sqlite3_stmt *query = NULL;
    bool ok = prepare(self, sql, &query) && sqlite3_step(query) == SQLITE_ROW;
    *number = ok ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return ok;
}

static void disconnect(SqliteStore *self)
{
    sqlite3_finalize(g_steal_pointer(&self->get));
    sqlite3_finalize(g_steal_pointer(&self->records.put));
    sqlite3_finalize(g_steal_pointer(&self->records.drop));
    sqlite3_finalize(g_steal_pointer(&self->log.put));
    sqlite3_finalize(g_steal_pointer(&self->log.drop));
    sqlite3_close(g_steal_pointer(&self->db));
}

/* Even a reader opens for writing where it may, so that it can recover from a crash. */
static bool connect_file(SqliteStore *self)
{
    return sqlite3_open_v2(self->path, &self->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                           NULL) == SQLITE_OK &&
           sqlite3_busy_timeout(self->db, BUSY_TIMEOUT_MS) == SQLITE_OK;
}

/* secure_delete overwrites a removed secret, which would otherwise stay in a free page. */
static bool configure(SqliteStore *self)
{
    return execute(self, "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"
                         "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                         "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON");
}

/* After a failure: if the write-ahead log's index was the cause, goes back to a rollback journal.
 * A connection with an exclusive lock keeps that index in its own memory (sqlite.org/wal.html). */
static bool recover_from_wal(SqliteStore *self)
{
    int code = sqlite3_extended_errcode(self->db);
    if (code != SQLITE_IOERR_SHMOPEN && code != SQLITE_IOERR_SHMSIZE &&
        code != SQLITE_IOERR_SHMMAP && code != SQLITE_IOERR_SHMLOCK)
        return false;
    self->wal_is_unusable = true;
    disconnect(self);
    if (!connect_file(self) ||
        !execute(self, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE"))
        return false;
    unlink(str_printf(self->arena, "%s-shm", self->path).ptr);
    disconnect(self);
    return connect_file(self) && configure(self);
}

static bool open_file(SqliteStore *self, Diags *diags)
{
    if (!connect_file(self))
        return fail(self, "open", diags);
    if (self->writing && sqlite3_db_readonly(self->db, "main"))
        return fail_system(self, "write", EACCES, diags);
    return configure(self) || recover_from_wal(self) || fail(self, "read", diags);
}

static LockResult try_lock(Store *store, const char *me, const char **holder, Diags *diags)
{
    SqliteStore *self = (SqliteStore *)store;
    if (!me)
        return lock_file_is_held(self->arena, self->lock_path, holder) ? LOCK_BUSY : LOCK_FREE;
    self->lock_fd = lock_file_take(self->arena, self->lock_path, me, holder);
    if (self->lock_fd >= 0)
        return LOCK_FREE;
    if (errno == EWOULDBLOCK)
        return LOCK_BUSY;
    fail_system(self, "lock", errno, diags);
    return LOCK_FAILED;
}

static Str column(sqlite3_stmt *query, int number)
{
    const char *bytes = sqlite3_column_blob(query, number);
    return (Str){bytes, (size_t)sqlite3_column_bytes(query, number)};
}

static bool bind_text(sqlite3_stmt *statement, int number, Str text)
{
    return sqlite3_bind_text64(statement, number, text.ptr, text.len, SQLITE_STATIC, SQLITE_UTF8) ==
           SQLITE_OK;
}

/* `bounds` are the query's two parameters, or NULL. */
static bool visit_rows(SqliteStore *self, const char *sql, const Str *bounds, RowVisitor *visit,
                       void *context, Diags *diags)
{
    sqlite3_stmt *query = NULL;
    int status = SQLITE_ERROR;
    if (prepare(self, sql, &query) &&
        (!bounds || (bind_text(query, 1, bounds[0]) && bind_text(query, 2, bounds[1])))) {
        do
            status = sqlite3_step(query);
        while (status == SQLITE_ROW && visit(context, (Row){column(query, 0), column(query, 1)}));
    }
    bool ok = status == SQLITE_ROW || status == SQLITE_DONE || fail(self, "read", diags);
    sqlite3_finalize(query);
    return ok;
}

static bool find_log(SqliteStore *self, int64_t *has_log)
{
    return query_number(self, "SELECT count(*) FROM sqlite_master WHERE name = 'log'", has_log);
}

static bool read_range(Store *store, Str first, Str end, RowVisitor *visit, void *context,
                       Diags *diags)
{
    static const char sql[] = "SELECT key, body FROM log WHERE key >= ? AND key < ? ORDER BY key";
    SqliteStore *self = (SqliteStore *)store;
    int64_t has_log = 0;
    if (self->has_table && !find_log(self, &has_log))
        return fail(self, "read", diags);
    return !has_log || visit_rows(self, sql, (Str[]){first, end}, visit, context, diags);
}

static bool load(Store *store, RowVisitor *visit, void *context, Diags *diags)
{
    SqliteStore *self = (SqliteStore *)store;
    struct stat status;
    int64_t id, pages, has_log;

    if (stat(self->path, &status) != 0)
        return errno == ENOENT || fail_system(self, "read", errno, diags);
    if (!S_ISREG(status.st_mode))
        return fail_foreign(self, diags);
    if (!open_file(self, diags))
        return false;
    if (!execute(self, "BEGIN") || !query_number(self, "PRAGMA application_id", &id) ||
        !query_number(self, "PRAGMA page_count", &pages) || !find_log(self, &has_log))
        return fail(self, "read", diags);

    const char *sql = has_log ? "SELECT key, " RECORD_BODY " FROM records ORDER BY key"
                              : "SELECT key, body FROM records ORDER BY key";
    /* A run that died in its first commit leaves an empty file. */
    self->has_table = id == APPLICATION_ID;
    bool ok = self->has_table ? visit_rows(self, sql, NULL, visit, context, diags)
                              : pages == 0 || fail_foreign(self, diags);
    execute(self, "ROLLBACK");
    return ok;
}

/* SQLite gives its side files the mode of this one. */
static bool create_file(SqliteStore *self, Diags *diags)
{
    int fd = open(self->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_system(self, "create", errno, diags);
    close(fd);
    git_exclude(self->store.name, store_file_suffixes, diags);
    /* A step's commit writes a few short rows, and a whole page for each. */
    return open_file(self, diags) &&
           (execute(self, "PRAGMA page_size = 1024") || fail(self, "create", diags));
}

#define TABLE_COLUMNS " (key TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;"

/* A state of format 1 has no log. */
static bool create_tables(SqliteStore *self)
{
    return (self->has_table ||
            execute(self, "CREATE TABLE IF NOT EXISTS records" TABLE_COLUMNS
                          "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID))) &&
           (self->log.put || execute(self, "CREATE TABLE IF NOT EXISTS log" TABLE_COLUMNS));
}

static bool write_to(const TableWriter *table, Row row)
{
    sqlite3_stmt *statement = row.body.len ? table->put : table->drop;
    return bind_text(statement, 1, row.key) &&
           (!row.body.len || bind_text(statement, 2, row.body)) &&
           sqlite3_step(statement) == SQLITE_DONE && sqlite3_reset(statement) == SQLITE_OK;
}

static bool write_row(SqliteStore *self, Row row)
{
    if (!str_is(row.key, HEADER_NAME))
        return write_to(str_starts_with(row.key, STR(LOG_KEY_PREFIX)) ? &self->log : &self->records,
                        row);
    if (self->moves_header)
        return write_to(&self->log, (Row){.key = STR(MOVED_HEADER_NAME), .body = row.body});
    return write_to(&self->log, (Row){.key = STR(MOVED_HEADER_NAME)}) &&
           write_to(&self->records, row);
}

/* If this fails, the header is as well where it is. */
static void return_header(SqliteStore *self)
{
    if (!execute(self, "BEGIN IMMEDIATE;"
                       "UPDATE records SET body = " RECORD_BODY " WHERE key = '" HEADER_NAME "';"
                       "DELETE FROM log WHERE key = '" MOVED_HEADER_NAME "'; COMMIT"))
        execute(self, "ROLLBACK");
}

static bool compare_row(SqliteStore *self, Row row, bool *same)
{
    if (!bind_text(self->get, 1, row.key))
        return false;
    *same = sqlite3_step(self->get) == SQLITE_ROW ? str_equal(column(self->get, 0), row.body)
                                                  : row.body.len == 0;
    return sqlite3_reset(self->get) == SQLITE_OK;
}

static bool begin_writing(SqliteStore *self)
{
    /* The write-ahead log is only for speed, so a refusal does no harm. */
    if (self->records.put && !self->has_wal && !self->wal_is_unusable)
        self->has_wal = execute(self, "PRAGMA journal_mode = WAL");
    return (execute(self, "BEGIN IMMEDIATE") ||
            (recover_from_wal(self) && execute(self, "BEGIN IMMEDIATE"))) &&
           create_tables(self) &&
           prepare(self, "SELECT " RECORD_BODY " FROM records WHERE key = ?", &self->get) &&
           prepare(self, "INSERT OR REPLACE INTO records VALUES (?, ?)", &self->records.put) &&
           prepare(self, "DELETE FROM records WHERE key = ?", &self->records.drop) &&
           prepare(self, "INSERT OR REPLACE INTO log VALUES (?, ?)", &self->log.put) &&
           prepare(self, "DELETE FROM log WHERE key = ?", &self->log.drop);
}

static CommitResult commit(Store *store, const Row *rows, size_t count, const Row *expected,
                           Diags *diags)
{
    SqliteStore *self = (SqliteStore *)store;
    if (!self->db && !create_file(self, diags))
        return COMMIT_FAILED;

    bool as_expected = true;
    self->moves_header = self->has_committed;
    bool ok = begin_writing(self) && (!expected || compare_row(self, *expected, &as_expected));
    for (size_t i = 0; ok && as_expected && i < count; i++)
        ok = write_row(self, rows[i]);
    if (ok && execute(self, "COMMIT")) {
        self->has_table = true;
        self->has_committed |= as_expected;
        return as_expected ? COMMIT_DONE : COMMIT_CONFLICT;
    }
    fail(self, "write", diags);
    execute(self, "ROLLBACK");
    return COMMIT_FAILED;
}

static bool erase(Store *store, Diags *diags)
{
    SqliteStore *self = (SqliteStore *)store;
    /* The backup holds secrets, and nothing would ever replace it. */
    unlink(str_printf(self->arena, "%s.backup", store->name).ptr);
    return unlink(self->path) == 0 || fail_system(self, "delete", errno, diags);
}

static bool list(Store *store, GPtrArray *names, Diags *diags)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) folder = g_dir_open(WORKSPACES_FOLDER, 0, &error);
    for (const char *file; folder && (file = g_dir_read_name(folder));) {
        if (g_str_has_suffix(file, WORKSPACE_SUFFIX))
            g_ptr_array_add(names,
                            (char *)str_copy(((SqliteStore *)store)->arena,
                                             (Str){file, strlen(file) - strlen(WORKSPACE_SUFFIX)})
                                .ptr);
    }
    if (folder || error->code == G_FILE_ERROR_NOENT)
        return true;
    diag_error(diags, NO_SPAN, "Cannot list the workspaces: %s", error->message);
    return false;
}

static void close_store(Store *store)
{
    SqliteStore *self = (SqliteStore *)store;
    if (self->moves_header)
        return_header(self);
    if (self->has_table) {
        /* Refused while another process has the log open. */
        sqlite3_busy_timeout(self->db, 0);
        execute(self, "PRAGMA journal_mode = DELETE");
    }
    disconnect(self);
    if (self->lock_fd >= 0)
        lock_file_release(self->lock_path, self->lock_fd);
}

bool store_is_state_file(const char *path)
{
    struct {
        char magic[sizeof SQLITE_MAGIC];
        char other[APPLICATION_ID_OFFSET - sizeof SQLITE_MAGIC];
        guint32 application_id;
    } header;
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is_whole = read(fd, &header, sizeof header) == sizeof header;
    close(fd);
    return is_whole && memcmp(header.magic, SQLITE_MAGIC, sizeof header.magic) == 0 &&
           GUINT32_FROM_BE(header.application_id) == APPLICATION_ID;
}

Store *store_open_sqlite(Arena *arena, const char *path, bool writing)
{
    /* Two names for one file must share one lock. */
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *cwd = g_get_current_dir();
    SqliteStore *self = ARENA_NEW(arena, SqliteStore);

    *self = (SqliteStore){
        .store = {.name = path,
                  .try_lock = try_lock,
                  .load = load,
                  .read_range = read_range,
                  .commit = commit,
                  .erase = erase,
                  .list = list,
                  .close = close_store},
        .arena = arena,
        .path = real                       ? str_copy(arena, str_of(real)).ptr
                : g_path_is_absolute(path) ? path
                                           : str_printf(arena, "%s/%s", cwd, path).ptr,
        .lock_fd = -1,
        .writing = writing,
    };
    self->lock_path = str_printf(arena, "%s.lock", self->path).ptr;
    return &self->store;
}
