/* From a store's rows to objects. Format 1 has an object's steps within its row. */
#include "state/internal.h"
#include "state/record.h"

#include <inttypes.h>

typedef struct {
    State *state;
    Diags *diags;
    bool failed;

    Object *object; /* the last one read, whose steps' rows come next */
    Str key;        /* its key */
    size_t step_count;
    GArray *steps;
    bool capture_is_next;
} Loader;

void state_report_newer(const char *name, int64_t format, Diags *diags)
{
    Diag *diag = diag_error(diags, NO_SPAN, "A newer hclrun wrote the state in %s", name);
    diag_detail(diag, "It has format %" PRId64 ", and this version reads formats up to %d.", format,
                STATE_FORMAT);
    diag_hint(diag, "Upgrade hclrun. Nothing has been changed.");
}

static void report_damage(Loader *loader, Str key)
{
    if (loader->failed)
        return;
    Diag *diag = diag_error(loader->diags, NO_SPAN, "The state in %s is damaged",
                            loader->state->store->name);
    diag_detail(diag, "The record of %.*s cannot be read. Nothing has been changed.", STR_ARG(key));
    loader->failed = true;
}

static bool load_header(Loader *loader, Str body, const Json *json)
{
    State *state = loader->state;
    if (!json_to_int(json_get(json, "format"), &state->stored_format))
        return false;
    if (state->stored_format > STATE_FORMAT) {
        state_report_newer(state->store->name, state->stored_format, loader->diags);
        loader->failed = true;
    }
    str_append(state->stored_header, body);
    state->lineage = str_copy(state->arena, json_get_text(json, "lineage"));
    json_to_int(json_get(json, "adopted_serial"), &state->adopted_serial);
    return state->lineage.len && json_to_int(json_get(json, "serial"), &state->serial);
}

static bool load_outputs(State *state, const Json *json)
{
    const Value *outputs = json->kind == JSON_OBJECT ? value_decode(state->scratch, json) : NULL;
    if (outputs)
        state->outputs = value_keep(state->arena, state->scratch, outputs);
    return outputs;
}

/* A step whose row has been lost must not pass for one that has never run. */
static void finish_object(Loader *loader)
{
    GArray *steps = loader->steps;
    if (steps->len < loader->step_count || loader->capture_is_next) {
        report_damage(loader, loader->key);
    } else if (steps->len) {
        loader->object->step_count = steps->len;
        loader->object->steps =
            arena_copy(loader->state->arena, steps->data, steps->len * sizeof(StepRecord));
    }
    g_array_set_size(steps, 0);
}

static bool load_object(Loader *loader, Str key, const Json *json)
{
    State *state = loader->state;
    finish_object(loader);

    /* The last object is most likely of the same block, so the two values can share much. */
    const Value *like = loader->object ? loader->object->value : NULL;
    const Json *count = json_get(json, "step_count");
    int64_t step_count = 0;
    Object *object = ARENA_NEW(state->arena, Object);
    if (!record_decode(state->arena, state->scratch, json, like, object) ||
        object->deposed.len >= key.len || (count && !json_to_int(count, &step_count)))
        return false;
    loader->object = object;
    loader->key = state_add_slot(state, key, object)->key;
    loader->step_count = (size_t)step_count;

    Diags ignored = {0};
    size_t suffix = object->deposed.len ? object->deposed.len + 1 : 0;
    bool ok = address_parse(state->arena, str_slice(key, 0, key.len - suffix), &object->address,
                            &ignored);
    diags_clear(&ignored);
    return ok && object->address.type.len;
}

static Str step_key(const Loader *loader, size_t index, const char *suffix)
{
    return str_printf(loader->state->scratch, STEP_KEY_FORMAT "%s", STR_ARG(loader->key), index,
                      suffix);
}

static bool load_capture(Loader *loader, Str key, const Json *json)
{
    State *state = loader->state;
    size_t index = loader->steps->len - 1;
    const Value *value = value_decode(state->scratch, json);
    if (!value || !str_equal(key, step_key(loader, index, CAPTURE_KEY_SUFFIX)))
        return false;
    g_array_index(loader->steps, StepRecord, index).captured =
        value_keep(state->arena, state->scratch, value);
    loader->capture_is_next = false;
    return true;
}

/* A row that nothing calls for is left from two runs that wrote at once, with -lock=false. */
static bool load_step(Loader *loader, Str key, const Json *json)
{
    State *state = loader->state;
    size_t index = loader->steps->len;
    if (index >= loader->step_count || !str_equal(key, step_key(loader, index, "")))
        return true;

    StepRecord step;
    if (!step_record_decode(state->arena, state->scratch, json, &step))
        return false;
    g_array_append_val(loader->steps, step);
    loader->capture_is_next = json_get_as(json, "has_capture", JSON_TRUE);
    return true;
}

static bool load_parsed(Loader *loader, Row row, const Json *json)
{
    if (str_equal(row.key, HEADER_KEY))
        return load_header(loader, row.body, json);
    if (!loader->state->lineage.len)
        return false;
    if (str_equal(row.key, OUTPUTS_KEY))
        return load_outputs(loader->state, json);
    if (str_find(row.key, STR("\t")) == STR_NOT_FOUND)
        return load_object(loader, row.key, json);
    return (loader->capture_is_next ? load_capture : load_step)(loader, row.key, json);
}

static bool load_row(void *context, Row row)
{
    Loader *loader = context;
    State *state = loader->state;
    const Json *json = json_parse(state->scratch, row.body, &(JsonError){0});
    if (!json || !load_parsed(loader, row, json)) {
        Str address = HEADER_KEY;
        if (state->lineage.len)
            str_next(&row.key, '\t', &address);
        report_damage(loader, address);
    }
    arena_reset(state->scratch);
    return !loader->failed;
}

bool state_load(State *state, Diags *diags)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(StepRecord));
    Loader loader = {.state = state, .diags = diags, .key = STR(""), .steps = steps};
    if (!state->store->load(state->store, load_row, &loader, diags))
        return false;
    finish_object(&loader);
    return !loader.failed;
}
