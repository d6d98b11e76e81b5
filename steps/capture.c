#include "steps/capture.h"

#include "base/base64.h"
#include "base/unicode.h"
#include "schema/arguments.h"
#include "steps/describe.h"
#include "value/convert.h"

/* The record's list of the secrets that unmarked streams hold. Expressions do not see it. */
#define FOUND_SECRETS "secrets"

/* Likewise hidden: the key under which an item's capture stands in its step's map. */
#define ITEM_KEY "key"

typedef struct {
    Arena *arena;
    const Step *step;
    Entry *entries;
    size_t count;
    const Value **secrets;
    size_t secret_count;
} Capture;

static void add(Capture *capture, const char *name, const char *suffix, const Value *value)
{
    Entry entry = {str_printf(capture->arena, "%s%s", name, suffix), value};
    ARENA_APPEND(capture->arena, capture->entries, capture->count, entry);
}

/* A step that was given no secret may still print one. To mark its output would make an apply fail
 * at any plain output that uses it, so the secrets are only noted, for later runs to mask. */
static void note_secrets(Capture *capture, Str text)
{
    Arena *arena = capture->arena;
    g_auto(Ranges) found = {0};
    g_autoptr(GHashTable) noted =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    secrets_find(capture->step->secrets, text, &found);
    for (size_t i = 0; i < found.count; i++) {
        Str secret = str_slice(text, found.items[i].start, found.items[i].end);
        if (g_hash_table_add(noted, g_bytes_new_static(secret.ptr, secret.len)))
            ARENA_APPEND(
                arena, capture->secrets, capture->secret_count,
                value_mark(arena,
                           value_string(arena, unicode_repair(arena, str_copy(arena, secret)))));
    }
}

static void add_stream(Capture *capture, const char *name, Str bytes)
{
    Arena *arena = capture->arena;
    if (step_reveals_ephemeral(capture->step, bytes)) {
        add(capture, name, "_ephemeral", value_bool(true));
        return;
    }
    bool is_sensitive = step_may_reveal(capture->step, bytes);
    if (!is_sensitive)
        note_secrets(capture, bytes);

    const Value *text = NULL;
    if (unicode_valid_length(bytes) == bytes.len) {
        text = value_string(arena, str_copy(arena, bytes));
        add(capture, name, "", value_mark_if(arena, text, is_sensitive));
    }
    /* In any other case eval/capture.c makes it of the text. */
    if (!text || !str_equal(value_text(text), bytes) ||
        str_find(bytes, STR("\ufffd")) != STR_NOT_FOUND)
        add(capture, name, "_base64",
            value_mark_if(arena, value_string(arena, base64_encode(arena, bytes)), is_sensitive));
}

const Value *capture_new(Arena *arena, const Step *step, Str out, Str err, int exit_code)
{
    Capture capture = {.arena = arena, .step = step};
    add_stream(&capture, "stdout", out);
    add_stream(&capture, "stderr", err);
    add(&capture, "exit_code", "",
        exit_code < 0 ? value_null(arena, &type_number) : value_int(arena, exit_code));
    if (capture.secret_count)
        add(&capture, FOUND_SECRETS, "", value_tuple(arena, capture.secrets, capture.secret_count));

    const Value *captured = value_object(arena, capture.entries, capture.count);
    if (step->item)
        captured = capture_with_key(arena, captured, step->item);
    return arguments_bool(&step->arguments, "sensitive", false) ? capture_mark(arena, captured)
                                                                : captured;
}

const Value *capture_with_key(Arena *arena, const Value *captured, const StepItem *item)
{
    Arena *scratch = arena_new();
    const Value *old = value_get(captured, STR(ITEM_KEY));
    const Value *key =
        value_convert(scratch, value_get(item->object, STR("key")), &type_string, NULL);
    if (!old || !value_identical(old, key) || value_is_sensitive(old) != value_is_sensitive(key))
        captured =
            value_with(arena, captured, STR(ITEM_KEY),
                       value_mark_if(arena, value_string(arena, str_copy(arena, value_text(key))),
                                     value_is_sensitive(key)));
    arena_free(scratch);
    return captured;
}

static const Value *without_hidden(Arena *arena, const Value *captured)
{
    if (!value_get(captured, STR(FOUND_SECRETS)) && !value_get(captured, STR(ITEM_KEY)))
        return captured;
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < captured->length; i++) {
        if (!str_is(captured->keys[i], FOUND_SECRETS) && !str_is(captured->keys[i], ITEM_KEY))
            ARENA_APPEND(arena, entries, count, ((Entry){captured->keys[i], captured->items[i]}));
    }
    return value_object(arena, entries, count);
}

const Value *capture_current(Arena *arena, const StepRecord *record, const PlannedStep *planned)
{
    if (!planned && record && record->captured)
        return without_hidden(arena, record->captured);
    const Value *(*make)(Arena *, const Type *) = planned ? value_unknown : value_null;
    const Value *text = make(arena, &type_string);
    Entry entries[] = {{STR("exit_code"), make(arena, &type_number)},
                       {STR("stderr"), text},
                       {STR("stdout"), text}};
    const Value *captured = value_object(arena, entries, G_N_ELEMENTS(entries));
    return planned && planned->sensitive ? capture_mark(arena, captured) : captured;
}

const Value *capture_of_items(Arena *arena, const GPtrArray *records, const PlannedStep *planned)
{
    if (planned)
        return value_unknown_not_null(arena, &type_dynamic);

    Entry *entries = NULL;
    size_t count = 0;
    bool has_secret_key = false;
    for (guint i = 0; i < records->len; i++) {
        const StepRecord *record = records->pdata[i];
        const Value *key = record->captured ? value_get(record->captured, STR(ITEM_KEY)) : NULL;
        if (!key || record->removed)
            continue;
        has_secret_key |= value_is_sensitive(key);
        Entry entry = {value_text(key), without_hidden(arena, record->captured)};
        ARENA_APPEND(arena, entries, count, entry);
    }
    return value_mark_if(arena, value_object(arena, entries, count), has_secret_key);
}

const Value *capture_mark(Arena *arena, const Value *captured)
{
    for (size_t i = 0; i < captured->length; i++) {
        if (!value_is_sensitive(captured->items[i]) && !str_is(captured->keys[i], ITEM_KEY))
            captured = value_with(arena, captured, captured->keys[i],
                                  value_mark(arena, captured->items[i]));
    }
    return captured;
}
