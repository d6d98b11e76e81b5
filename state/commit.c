/* From changed objects to a store's rows. Only the rows that differ from the last commit's are
 * written, so a step's end costs the same however many steps and captures its instance has. */
#include "base/random.h"
#include "state/internal.h"
#include "state/record.h"

#include <assert.h>

typedef struct {
    Arena *arena;
    JsonWriter json; /* the body of the next row */
    Row *rows;
    size_t count;
    bool rewrite; /* write all the rows of a changed object, whatever Slot.stored says */
} Batch;

/* Takes what has been written as the body. With nothing written, it deletes the row. */
static void add_row(Batch *batch, Str key)
{
    GString *body = batch->json.out;
    Row row = {key, str_copy(batch->arena, (Str){body->str, body->len})};
    ARENA_APPEND(batch->arena, batch->rows, batch->count, row);
    batch->json = (JsonWriter){.out = g_string_truncate(body, 0)};
}

static void add_header(Batch *batch, const State *state)
{
    json_open(&batch->json, '{');
    json_field_int(&batch->json, "format", STATE_FORMAT);
    json_field(&batch->json, "lineage", state->lineage);
    json_field_int(&batch->json, "serial", state->serial);
    if (state->adopted_serial)
        json_field_int(&batch->json, "adopted_serial", state->adopted_serial);
    json_close(&batch->json, '}');
    add_row(batch, HEADER_KEY);
}

static const StepRecord *step_at(const Object *object, size_t index)
{
    return object && index < object->step_count ? &object->steps[index] : NULL;
}

static void add_step(Batch *batch, const Slot *slot, size_t index)
{
    const StepRecord *step = step_at(slot->object, index), *stored = step_at(slot->stored, index);
    const Value *capture = step ? step->captured : NULL;
    const Value *stored_capture = stored ? stored->captured : NULL;

    if (batch->rewrite || !step || !stored || !step_record_equal(step, stored) ||
        !capture != !stored_capture) {
        if (step) {
            json_open(&batch->json, '{');
            step_record_encode(&batch->json, step);
            if (capture)
                json_field_bool(&batch->json, "has_capture", true);
            json_close(&batch->json, '}');
        }
        add_row(batch, str_printf(batch->arena, STEP_KEY_FORMAT, STR_ARG(slot->key), index));
    }
    if ((batch->rewrite && capture) || !record_values_equal(capture, stored_capture)) {
        if (capture)
            value_encode(&batch->json, capture);
        add_row(batch, str_printf(batch->arena, STEP_KEY_FORMAT CAPTURE_KEY_SUFFIX,
                                  STR_ARG(slot->key), index));
    }
}

static void add_object(Batch *batch, const Slot *slot)
{
    const Object *object = slot->object, *stored = slot->stored;
    if (batch->rewrite || !object || !stored || !record_heads_equal(object, stored)) {
        if (object) {
            json_open(&batch->json, '{');
            record_encode_head(&batch->json, object);
            if (object->step_count)
                json_field_int(&batch->json, "step_count", (int64_t)object->step_count);
            json_close(&batch->json, '}');
        }
        add_row(batch, slot->key);
    }
    for (size_t i = 0; step_at(object, i) || step_at(stored, i); i++)
        add_step(batch, slot, i);
}

static gboolean add_log_row(void *key, void *body, void *data)
{
    Batch *batch = data;
    ARENA_APPEND(batch->arena, batch->rows, batch->count, ((Row){str_of(key), str_of(body)}));
    return FALSE;
}

/* The slot as the store is to have it. */
static Slot to_store(const State *state, const Slot *slot)
{
    const StateOptions *options = &state->options;
    Slot result = *slot;
    if (slot->object && options->is_withheld &&
        options->is_withheld(options->withheld_context, slot->object))
        result.object = NULL;
    return result;
}

static CommitResult write_rows(State *state, Diags *diags)
{
    g_autoptr(GString) body = g_string_new(NULL);
    Batch batch = {
        .arena = state->scratch,
        .json = {.out = body},
        .rewrite = state->has_rival || state->stored_format < STATE_FORMAT,
    };
    add_header(&batch, state);
    if (state->outputs_changed) {
        value_encode(&batch.json, state->outputs);
        add_row(&batch, OUTPUTS_KEY);
    }
    for (guint i = 0; i < state->changed->len; i++) {
        Slot slot = to_store(state, state->changed->pdata[i]);
        add_object(&batch, &slot);
    }
    g_tree_foreach(state->log_rows, add_log_row, &batch);

    GString *header = state->stored_header;
    const Row *expected = state->has_rival ? NULL : &(Row){HEADER_KEY, {header->str, header->len}};
    CommitResult result =
        state->store->commit(state->store, batch.rows, batch.count, expected, diags);
    if (result == COMMIT_DONE)
        str_append(g_string_truncate(header, 0), batch.rows[0].body);
    arena_reset(state->scratch);
    return result;
}

/* Format 1 has an object's steps within its row. They move out in the same transaction that raises
 * the format, so no reader meets a mixture. */
static void migrate(State *state)
{
    for (guint i = 0; i < state->order->len; i++) {
        Slot *slot = state->order->pdata[i];
        if (slot->stored && slot->stored->step_count)
            state_mark_changed(state, slot);
    }
}

static bool write_changes(State *state, Diags *diags)
{
    if (!state->lineage.len)
        state->lineage = random_uuid(state->arena);
    /* With every change, or a plan made during a run would not be stale at its end. */
    state->serial += state->has_changes;
    if (state->stored_format < STATE_FORMAT)
        migrate(state);

    CommitResult result = write_rows(state, diags);
    if (result == COMMIT_CONFLICT) {
        state->has_rival = true;
        result = write_rows(state, diags);
    }
    if (result != COMMIT_DONE)
        return false;

    for (guint i = 0; i < state->changed->len; i++) {
        Slot *slot = state->changed->pdata[i];
        slot->stored = to_store(state, slot).object;
        slot->changed = false;
    }
    g_ptr_array_set_size(state->changed, 0);
    state->outputs_changed = false;
    state->stored_format = STATE_FORMAT;
    return true;
}

bool state_commit_edit(State *state, Diags *diags)
{
    assert(state->options.writing);
    if (!state->failed && (state->has_changes || g_tree_nnodes(state->log_rows)))
        state->failed = !write_changes(state, diags);
    state->has_changes = false;
    for (GTreeNode *row; (row = g_tree_node_first(state->log_rows));)
        g_tree_remove(state->log_rows, g_tree_node_key(row));
    return !state->failed;
}

bool state_commit(State *state, Diags *diags)
{
    bool had_changes = state->has_changes;
    if (state_commit_edit(state, diags))
        return true;
    if (had_changes && state->options.rescue)
        state->options.rescue(state->options.rescue_context, state);
    return false;
}

const Uncommitted *state_uncommitted(const State *state, Arena *arena, size_t *count)
{
    Uncommitted *changes = ARENA_ARRAY(arena, Uncommitted, state->changed->len);
    *count = 0;
    for (guint i = 0; i < state->changed->len; i++) {
        const Slot *slot = state->changed->pdata[i];
        if (slot->stored != slot->object)
            changes[(*count)++] = (Uncommitted){slot->stored, slot->object};
    }
    return changes;
}
