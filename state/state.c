#include "state/state.h"

#include "base/random.h"
#include "config/workspace.h"
#include "state/record.h"
#include "state/store/store.h"
#include "state/tfstate/tfstate.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Both sort before any address, and the header first, so the format is known before it is read. */
#define HEADER_KEY STR("#header")
#define OUTPUTS_KEY STR("#outputs")

enum {
    LOCK_POLL_US = 50 * 1000,
};

/* One row of the store. */
typedef struct {
    Str key;              /* the address; for a deposed object, then a space and its name */
    const Object *object; /* NULL once removed */
    bool changed;
} Slot;

struct State {
    Arena *arena;
    Arena *scratch; /* reset by whoever has used it */
    Store *store;
    const char *path; /* NULL in PostgreSQL */
    const char *workspace;
    bool writing;
    Str lineage;
    int64_t serial;
    GHashTable *slots; /* by key */
    GPtrArray *order;  /* every slot, oldest first, which is nearly sorted */
    GPtrArray *changed;
    const Value *outputs;
    bool outputs_changed;
    bool header_changed;
    bool failed;
};

static Str key_of(Arena *arena, Str address, Str deposed)
{
    return deposed.len ? str_printf(arena, "%.*s %.*s", STR_ARG(address), STR_ARG(deposed))
                       : address;
}

static Slot *add_slot(State *state, Str key, const Object *object)
{
    Slot *slot = ARENA_NEW(state->arena, Slot);
    *slot = (Slot){str_copy(state->arena, key), object};
    g_hash_table_insert(state->slots, &slot->key, slot);
    g_ptr_array_add(state->order, slot);
    return slot;
}

typedef struct {
    State *state;
    Diags *diags;
    const Value *previous; /* most likely of the same block, so the next value can share much */
    bool failed;
} Loader;

static bool load_header(Loader *loader, const Json *json)
{
    State *state = loader->state;
    int64_t format;
    if (!json_to_int(json_get(json, "format"), &format))
        return false;
    if (format > STATE_FORMAT) {
        state_report_newer(state->store->name, format, loader->diags);
        loader->failed = true;
    }
    state->lineage = str_copy(state->arena, json_get_text(json, "lineage"));
    return state->lineage.len && json_to_int(json_get(json, "serial"), &state->serial);
}

static bool load_outputs(State *state, const Json *json)
{
    const Value *outputs = value_decode(state->scratch, json);
    if (outputs)
        state->outputs = value_keep(state->arena, state->scratch, outputs);
    return outputs;
}

static bool load_object(Loader *loader, Str key, const Json *json)
{
    State *state = loader->state;
    Object *object = ARENA_NEW(state->arena, Object);
    if (!record_decode(state->arena, state->scratch, json, loader->previous, object) ||
        object->deposed.len >= key.len)
        return false;

    Diags ignored = {0};
    size_t suffix = object->deposed.len ? object->deposed.len + 1 : 0;
    bool ok = address_parse(state->arena, str_slice(key, 0, key.len - suffix), &object->address,
                            &ignored);
    diags_clear(&ignored);
    loader->previous = object->value;
    add_slot(state, key, object);
    return ok && object->address.type.len;
}

static bool load_row(void *context, Row row)
{
    Loader *loader = context;
    State *state = loader->state;
    const Json *json = json_parse(state->scratch, row.body, &(JsonError){0});
    bool ok = json && json->kind == JSON_OBJECT;

    if (ok && str_equal(row.key, HEADER_KEY))
        ok = load_header(loader, json);
    else if (ok && str_equal(row.key, OUTPUTS_KEY))
        ok = state->lineage.len && load_outputs(state, json);
    else if (ok)
        ok = state->lineage.len && load_object(loader, row.key, json);
    arena_reset(state->scratch);

    if (!ok && !loader->failed) {
        Diag *diag =
            diag_error(loader->diags, NO_SPAN, "The state in %s is damaged", state->store->name);
        diag_detail(diag, "The record of %.*s cannot be read. Nothing has been changed.",
                    STR_ARG(state->lineage.len ? row.key : HEADER_KEY));
        loader->failed = true;
    }
    return !loader->failed;
}

void state_report_newer(const char *name, int64_t format, Diags *diags)
{
    Diag *diag = diag_error(diags, NO_SPAN, "A newer hclrun wrote the state in %s", name);
    diag_detail(diag, "It has format %" PRId64 ", and this version reads formats up to %d.", format,
                STATE_FORMAT);
    diag_hint(diag, "Upgrade hclrun. Nothing has been changed.");
}

/* PostgreSQL keeps 63 bytes of this, so what matters most comes first. */
static const char *describe_holder(Arena *arena, const char *operation)
{
    char since[sizeof "23:59 UTC"];
    struct tm now;
    strftime(since, sizeof since, "%H:%M UTC", gmtime_r(&(time_t){time(NULL)}, &now));
    return str_printf(arena, "%s by %s@%s, process %ld, since %s", operation ? operation : "a run",
                      g_get_user_name(), g_get_host_name(), (long)getpid(), since)
        .ptr;
}

static bool lock(State *state, const StateOptions *options, Diags *diags)
{
    const char *me = options->writing ? describe_holder(state->arena, options->operation) : NULL;
    const char *holder = NULL;
    gint64 started = g_get_monotonic_time();
    LockResult result;

    while ((result = state->store->try_lock(state->store, me, &holder, diags)) == LOCK_BUSY &&
           (g_get_monotonic_time() - started) / 1000 < options->lock_timeout_ms)
        g_usleep(LOCK_POLL_US);
    if (result == LOCK_BUSY) {
        Diag *diag = diag_error(diags, NO_SPAN, "The state in %s is locked", state->store->name);
        diag_detail(diag, "It is held for %s. The lock ends when that process does.",
                    holder ? holder : "another run");
        diag_hint(diag, "To wait for it, add a flag such as -lock-timeout=5m.");
    }
    return result == LOCK_FREE;
}

const char *state_file_of(Arena *arena, const char *workspace)
{
    if (workspace_is_default(workspace))
        return STATE_FILE;
    return str_printf(arena, WORKSPACES_FOLDER "/%s" WORKSPACE_SUFFIX, workspace).ptr;
}

static const char *file_of(Arena *arena, const StateOptions *options)
{
    if (options->path)
        return options->path;
    /* A failure shows when the lock or the state is made there. */
    if (options->writing && !workspace_is_default(options->workspace))
        g_mkdir_with_parents(WORKSPACES_FOLDER, 0777);
    return state_file_of(arena, options->workspace);
}

State *state_open(Arena *arena, const StateOptions *options, Diags *diags)
{
    const char *path = options->conn_str ? NULL : file_of(arena, options);
    const char *workspace = options->workspace ? options->workspace : DEFAULT_WORKSPACE;
    const char *schema = options->schema_name ? options->schema_name : "hclrun";
    Store *store = path ? store_open_sqlite(arena, path, options->writing)
                        : store_open_pg(arena, options->conn_str, schema, workspace, diags);
    if (!store)
        return NULL;

    State *state = ARENA_NEW(arena, State);
    *state = (State){
        .arena = arena,
        .scratch = arena_new(),
        .store = store,
        .path = path,
        .workspace = workspace,
        .writing = options->writing,
        .lineage = STR(""),
        .slots = str_table_new(arena),
        .order = g_ptr_array_new(),
        .changed = g_ptr_array_new(),
        .outputs = value_object(arena, NULL, 0),
    };
    Loader loader = {state, diags};
    bool heeds_lock = (options->writing || options->at_rest) && !options->skip_lock;
    if ((!heeds_lock || lock(state, options, diags)) &&
        store->load(store, load_row, &loader, diags) && !loader.failed)
        return state;
    state_close(state);
    return NULL;
}

void state_close(State *state)
{
    if (!state)
        return;
    state->store->close(state->store);
    g_ptr_array_unref(state->order);
    g_ptr_array_unref(state->changed);
    arena_free(state->scratch);
}

const char *state_path(const State *state)
{
    return state->path;
}

Str state_lineage(const State *state)
{
    return state->lineage;
}

int64_t state_serial(const State *state)
{
    return state->serial;
}

bool state_is_unused(const State *state)
{
    return state->serial == 0;
}

bool state_erase(State *state, Diags *diags)
{
    assert(state->writing);
    return state->store->erase(state->store, diags);
}

const char **state_workspaces(State *state, Diags *diags)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (!state->store->list(state->store, found, diags))
        return NULL;
    g_ptr_array_sort(found, cstring_order);
    const char **names = ARENA_ARRAY(state->arena, const char *, found->len + 2);
    size_t count = 0;
    names[count++] = DEFAULT_WORKSPACE;
    for (guint i = 0; i < found->len; i++) {
        if (!workspace_is_default(found->pdata[i]))
            names[count++] = found->pdata[i];
    }
    return names;
}

bool state_read_terraform(State *state, const char *schema, Str *text, Diags *diags)
{
    Store *store = state->store;
    *text = STR("");
    return !store->read_terraform || store->read_terraform(store, schema, text, diags);
}

const Value *state_outputs(const State *state)
{
    return state->outputs;
}

const Object *state_find(const State *state, Str address, Str deposed)
{
    Str key = key_of(state->scratch, address, deposed);
    const Slot *slot = g_hash_table_lookup(state->slots, &key);
    arena_reset(state->scratch);
    return slot ? slot->object : NULL;
}

const Object **state_objects(const State *state, Arena *arena, size_t *count)
{
    const Object **objects = ARENA_ARRAY(arena, const Object *, state->order->len);
    *count = 0;
    for (size_t i = 0; i < state->order->len; i++) {
        const Slot *slot = state->order->pdata[i];
        if (slot->object)
            objects[(*count)++] = slot->object;
    }
    qsort(objects, *count, sizeof *objects, object_order);
    return objects;
}

static Slot *slot_for(State *state, const Object *object)
{
    Arena *scratch = state->scratch;
    Str key = key_of(scratch, address_text(scratch, &object->address), object->deposed);
    Slot *slot = g_hash_table_lookup(state->slots, &key);
    if (!slot)
        slot = add_slot(state, key, NULL);
    arena_reset(scratch);
    return slot;
}

static void change(State *state, Slot *slot, const Object *object)
{
    slot->object = object;
    if (!slot->changed)
        g_ptr_array_add(state->changed, slot);
    slot->changed = true;
}

const Object *state_put(State *state, const Object *object)
{
    Slot *slot = slot_for(state, object);
    if (!slot->object || !record_equal(slot->object, object))
        change(state, slot, arena_copy(state->arena, object, sizeof *object));
    return slot->object;
}

void state_remove(State *state, const Object *object)
{
    Slot *slot = slot_for(state, object);
    if (slot->object)
        change(state, slot, NULL);
}

void state_set_outputs(State *state, const Value *outputs)
{
    if (!value_identical(outputs, state->outputs) || !value_same_marks(outputs, state->outputs))
        state->outputs_changed = true;
    state->outputs = outputs;
}

void state_set_identity(State *state, Str lineage, int64_t serial)
{
    state->lineage = lineage;
    state->serial = serial - 1;
    state->header_changed = true;
}

static bool has_changes(const State *state)
{
    return state->changed->len || state->outputs_changed || state->header_changed;
}

void state_establish(State *state)
{
    if (!state->lineage.len)
        state_set_identity(state, random_uuid(state->arena), has_changes(state));
}

/* Moves what has been written into a row. */
static Row take_row(Arena *arena, Str key, GString *body)
{
    Row row = {key, str_copy(arena, (Str){body->str, body->len})};
    g_string_truncate(body, 0);
    return row;
}

static Row *changed_rows(State *state, size_t *count)
{
    Row *rows = ARENA_ARRAY(state->scratch, Row, state->changed->len + 2);
    g_autoptr(GString) body = g_string_new(NULL);
    JsonWriter json = {.out = body};

    json_open(&json, '{');
    json_field_int(&json, "format", STATE_FORMAT);
    json_field(&json, "lineage", state->lineage);
    json_field_int(&json, "serial", state->serial);
    json_close(&json, '}');
    rows[(*count)++] = take_row(state->scratch, HEADER_KEY, body);

    if (state->outputs_changed) {
        value_encode(&json, state->outputs);
        rows[(*count)++] = take_row(state->scratch, OUTPUTS_KEY, body);
    }
    for (size_t i = 0; i < state->changed->len; i++) {
        const Slot *slot = state->changed->pdata[i];
        if (slot->object) {
            json_open(&json, '{');
            record_encode(&json, slot->object);
            json_close(&json, '}');
        }
        rows[(*count)++] = take_row(state->scratch, slot->key, body);
    }
    return rows;
}

static void forget_changes(State *state)
{
    for (size_t i = 0; i < state->changed->len; i++)
        ((Slot *)state->changed->pdata[i])->changed = false;
    g_ptr_array_set_size(state->changed, 0);
    state->outputs_changed = state->header_changed = false;
}

bool state_commit_edit(State *state, Diags *diags)
{
    assert(state->writing);
    if (!state->failed && has_changes(state)) {
        if (!state->lineage.len)
            state->lineage = random_uuid(state->arena);
        /* With every commit, or a plan made during a run would not be stale at its end. */
        state->serial++;

        size_t count = 0;
        const Row *rows = changed_rows(state, &count);
        state->failed = !state->store->commit(state->store, rows, count, diags);
        arena_reset(state->scratch);
    }
    forget_changes(state);
    return !state->failed;
}

/* What was done to the world must not be lost with the store. */
static void rescue(State *state, Diag *failure)
{
    StateOptions local = {.path = state->path, .workspace = state->workspace, .writing = true};
    const char *path =
        str_printf(state->scratch, "%s.unsaved", file_of(state->scratch, &local)).ptr;
    Diags ignored = {0};
    if (tfstate_save(path, state_snapshot(state, state->scratch), &ignored) && failure)
        diag_hint(failure,
                  "Earlier commits are safe, and all that this run knows is in %s. Once the cause "
                  "is gone, run \"hclrun state push %s\".",
                  path, path);
    else if (failure)
        diag_hint(failure, "Earlier commits are safe. Once the cause is gone, apply again.");
    diags_clear(&ignored);
    arena_reset(state->scratch);
}

bool state_commit(State *state, Diags *diags)
{
    bool changed = has_changes(state);
    size_t reported = diags->count;
    if (state_commit_edit(state, diags))
        return true;
    if (changed)
        rescue(state, diags->count > reported ? diags->items[reported] : NULL);
    return false;
}
