#include "state/state.h"

#include "base/random.h"
#include "config/workspace.h"
#include "state/internal.h"
#include "state/record.h"

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LOCK_POLL_US = 50 * 1000,
};

static Str key_of(Arena *arena, Str address, Str deposed)
{
    return deposed.len ? str_printf(arena, "%.*s %.*s", STR_ARG(address), STR_ARG(deposed))
                       : address;
}

Slot *state_add_slot(State *state, Str key, const Object *stored)
{
    Slot *slot = ARENA_NEW(state->arena, Slot);
    *slot = (Slot){.key = str_copy(state->arena, key), .object = stored, .stored = stored};
    g_hash_table_insert(state->slots, &slot->key, slot);
    g_ptr_array_add(state->order, slot);
    return slot;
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

static Store *open_store(Arena *arena, StateOptions *options, Diags *diags)
{
    if (options->conn_str) {
        const char *schema = options->schema_name ? options->schema_name : DEFAULT_SCHEMA;
        options->path = NULL;
        return store_open_pg(arena, options->conn_str, schema, options->workspace, diags);
    }
    const char *own = state_file_of(arena, options->workspace);
    if (!options->path)
        options->path = own;
    /* A failure shows when the lock or the state is made there. */
    if (options->writing && !workspace_is_default(options->workspace) &&
        strcmp(options->path, own) == 0)
        g_mkdir_with_parents(WORKSPACES_FOLDER, 0777);
    return store_open_sqlite(arena, options->path, options->writing);
}

static int compare_log_keys(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

State *state_open(Arena *arena, const StateOptions *options, Diags *diags)
{
    StateOptions chosen = *options;
    if (!chosen.workspace)
        chosen.workspace = DEFAULT_WORKSPACE;
    Store *store = open_store(arena, &chosen, diags);
    if (!store)
        return NULL;

    State *state = ARENA_NEW(arena, State);
    *state = (State){
        .arena = arena,
        .scratch = arena_new(),
        .store = store,
        .options = chosen,
        .lineage = STR(""),
        .slots = str_table_new(arena),
        .order = g_ptr_array_new(),
        .outputs = value_object(arena, NULL, 0),
        .stored_header = g_string_new(NULL),
        .changed = g_ptr_array_new(),
        .log_rows = g_tree_new_full(compare_log_keys, NULL, g_free, g_free),
    };
    bool heeds_lock = (chosen.writing || chosen.at_rest) && !chosen.skip_lock;
    if ((!heeds_lock || lock(state, &chosen, diags)) && state_load(state, diags))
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
    g_string_free(state->stored_header, TRUE);
    g_ptr_array_unref(state->changed);
    g_tree_unref(state->log_rows);
    arena_free(state->scratch);
}

const char *state_path(const State *state)
{
    return state->options.path;
}

int64_t state_format(const State *state)
{
    return state->stored_format;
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
    assert(state->options.writing);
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

void state_each_object(const State *state, void (*visit)(void *context, const Object *object),
                       void *context)
{
    for (size_t i = 0; i < state->order->len; i++) {
        const Slot *slot = state->order->pdata[i];
        if (slot->object)
            visit(context, slot->object);
    }
}

static Slot *slot_for(State *state, const Object *object)
{
    Arena *scratch = state->scratch;
    Str key = key_of(scratch, address_text(scratch, &object->address), object->deposed);
    Slot *slot = g_hash_table_lookup(state->slots, &key);
    if (!slot)
        slot = state_add_slot(state, key, NULL);
    arena_reset(scratch);
    return slot;
}

void state_mark_changed(State *state, Slot *slot)
{
    if (!slot->changed)
        g_ptr_array_add(state->changed, slot);
    slot->changed = true;
}

static void change(State *state, Slot *slot, const Object *object)
{
    slot->object = object;
    state->has_changes = true;
    state_mark_changed(state, slot);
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
    if (!record_values_equal(outputs, state->outputs))
        state->outputs_changed = state->has_changes = true;
    state->outputs = outputs;
}

void state_set_identity(State *state, Str lineage, int64_t serial)
{
    state->lineage = lineage;
    state->serial = serial - 1;
    state->has_changes = true;
}

void state_establish(State *state)
{
    if (!state->lineage.len)
        state_set_identity(state, random_uuid(state->arena), state->has_changes);
}

int64_t state_adopted_serial(const State *state)
{
    return state->adopted_serial;
}

void state_set_adopted_serial(State *state, int64_t serial)
{
    state->adopted_serial = serial;
}
