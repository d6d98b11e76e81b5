#include "steps/records.h"

#include "schema/facts.h"
#include "steps/capture.h"
#include "steps/pairing.h"

bool record_is_for_destroy(const StepRecord *record)
{
    return str_starts_with(record->key, STR(DESTROY_KEY_PREFIX));
}

static Str key_for(Arena *arena, const Provisioner *provisioner, size_t number)
{
    const char *prefix = provisioner->on_destroy ? DESTROY_KEY_PREFIX : "";
    return provisioner->name.len ? str_printf(arena, "%s%.*s", prefix, STR_ARG(provisioner->name))
                                 : str_printf(arena, "%s#%zu", prefix, number + 1);
}

const StepRecord *record_find(const StepRecord *records, size_t count,
                              const Provisioner *provisioner)
{
    size_t skipped = provisioner->on_destroy ? strlen(DESTROY_KEY_PREFIX) : 0;
    for (size_t i = 0; provisioner->name.len && i < count; i++) {
        if (record_is_for_destroy(&records[i]) == provisioner->on_destroy && !records[i].item.len &&
            str_equal(str_from(records[i].key, skipped), provisioner->name))
            return &records[i];
    }
    return NULL;
}

static const Value *with_captures(Arena *arena, const Value *value, Entry *entries, size_t count)
{
    if (!count || !value_is_present(value))
        return value;
    return value_with(arena, value, STR("steps"), value_object(arena, entries, count));
}

static const Value *recorded_capture(Arena *arena, const Provisioner *provisioner,
                                     const StepRecord *records, size_t count,
                                     const PlannedStep *planned)
{
    const Value *mock = provisioner->mock;
    if (mock && (value_is_known(mock) || count == 0))
        return mock;
    if (!provisioner->for_each)
        return capture_current(arena, record_find(records, count, provisioner), planned);

    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (record_is_item_of(&records[i], provisioner->name))
            g_ptr_array_add(found, (void *)&records[i]);
    }
    return capture_of_items(arena, found, planned);
}

const Value *steps_attach(Arena *arena, const Resource *resource, const Value *value,
                          const StepRecord *records, size_t record_count, const PlannedStep *due,
                          size_t due_count)
{
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *provisioner = &resource->provisioners[i];
        if (!provisioner->captures)
            continue;
        const PlannedStep *planned = NULL;
        for (size_t j = 0; j < due_count; j++) {
            if (due[j].number == i && !due[j].on_destroy)
                planned = &due[j];
        }
        Entry entry = {provisioner->name,
                       recorded_capture(arena, provisioner, records, record_count, planned)};
        ARENA_APPEND(arena, entries, count, entry);
    }
    return with_captures(arena, value, entries, count);
}

const Value *steps_attach_facts(Arena *arena, const Resource *resource, const Value *value,
                                const Value *facts)
{
    return resource->uses_facts ? facts_attach(arena, value, facts) : value;
}

/* Whether `paired` has run by the time that `reader` does. */
static bool comes_before(const PairedStep *paired, const PairedStep *reader)
{
    if (paired->provisioner->on_destroy != reader->provisioner->on_destroy)
        return reader->provisioner->on_destroy;
    return paired->provisioner < reader->provisioner;
}

/* The place of the next block. */
static size_t after_block(const StepRecords *records, size_t first)
{
    const ItemList *list = records->paired[first].items;
    return first + 1 + (list ? list->count : 0);
}

void records_set_self(StepRecords *records, uint32_t number)
{
    StepScope *scope = &records->scope;
    Entry *entries = NULL;
    size_t count = 0;

    for (size_t i = 0; records->has_captures && i < records->count; i = after_block(records, i)) {
        const PairedStep *paired = &records->paired[i];
        if (!paired->provisioner->captures || !comes_before(paired, &records->paired[number]))
            continue;
        Entry entry = {paired->provisioner->name,
                       paired->provisioner->mock ? paired->provisioner->mock
                       : paired->items
                           ? items_captured(scope->arena, paired)
                           : capture_current(scope->arena, &paired->record, paired->planned)};
        ARENA_APPEND(scope->arena, entries, count, entry);
    }
    scope->self = with_captures(scope->arena, records->value, entries, count);
    /* A removed block has no mark of what uses them. */
    const Value *facts = records->destroying ? records->prior->facts : records->owner.facts;
    if (facts || records->owner.resource->uses_facts)
        scope->self = facts_attach(scope->arena, scope->self, facts);
    if (count)
        scope->shared = (Connection){0};
}

bool records_evaluate(StepRecords *records, uint32_t number, Step *step, Diags *diags)
{
    const PairedStep *paired = &records->paired[number];
    *step = step_blank(&records->scope, paired->provisioner, paired->item);
    step->number = number;
    step->skipped = paired->items && paired->items->is_known;
    if (step->skipped)
        return false;
    records_set_self(records, number);
    return step_evaluate(&records->scope, step, diags);
}

void records_refresh(StepRecords *records, Arena *arena)
{
    records->scope.arena = arena;
    records->scope.shared = (Connection){0};
}

Str records_digest(StepRecords *records, const Step *step)
{
    Fingerprint print = step_fingerprint(step);
    return digest_text(step->arena, &print, records->salt);
}

Aspects records_changes(const Step *step, Str digest, const StepRecord *record)
{
    /* One that was adopted, or settled by hand, is done as it stands. */
    if (!record->digest.len)
        return record->status == STEP_DONE ? 0 : ALL_ASPECTS;

    Aspects changes = digest_compare(digest, record->digest);
    /* A source that has gone was often a temporary file, and the host still has it. */
    if (step_lacks_source(step) && !(changes & ASPECT_BIT(ASPECT_SOURCE_NAMES)))
        changes &= ~ASPECT_BIT(ASPECT_CONTENT);
    return changes & ~ASPECT_BIT(ASPECT_SOURCE_NAMES);
}

static Str any_digest(const Object *object)
{
    for (size_t i = 0; object && i < object->step_count; i++) {
        if (object->steps[i].digest.len)
            return object->steps[i].digest;
    }
    return STR("");
}

static void open_items(StepRecords *records)
{
    bool follows_captures = false;
    for (uint32_t i = 0; i < records->count; i = (uint32_t)after_block(records, i)) {
        const Provisioner *provisioner = records->paired[i].provisioner;
        if (provisioner->on_destroy != records->destroying)
            continue;
        if (provisioner->for_each)
            items_open(records, i);
        /* It was compared with what all recorded items had captured, and some may have left. */
        else if (follows_captures && records->prior && !records->destroying)
            pair_compute_digest(records, i);
        follows_captures |= provisioner->for_each && provisioner->captures;
    }
}

void records_open(StepRecords *records, Steps *steps, Arena *arena, Diags *diags)
{
    const Resource *resource = records->owner.resource;
    records->scope = (StepScope){steps, &records->owner, arena, records->value};
    records->arena = arena;
    records->salt = digest_salt(arena, any_digest(records->prior));
    records->count = resource->provisioner_count;
    records->paired = ARENA_ARRAY(arena, PairedStep, records->count);

    for (uint32_t i = 0; i < records->count; i++) {
        PairedStep *paired = &records->paired[i];
        paired->provisioner = &resource->provisioners[i];
        records->has_captures |= paired->provisioner->captures;
        paired->record =
            (StepRecord){.key = key_for(arena, paired->provisioner, i), .status = STEP_DUE};
        if (paired->provisioner->for_each)
            paired->items = ARENA_NEW(arena, ItemList);
        /* A destroy step is on record before it runs, so that a plan notices if its block goes. */
        paired->has_record = paired->provisioner->on_destroy;
        if (paired->provisioner->on_destroy != records->destroying)
            continue;
        paired->rerun = step_rerun(&records->scope, i, diags);
        if (paired->provisioner->name.len)
            paired->record.once = paired->rerun == RERUN_ONCE ? ONCE_YES : ONCE_NO;
    }
    if (records->prior)
        pair_with_records(records, arena);
    open_items(records);
}

static bool is_superseded(const StepRecords *records, const StepRecord *record)
{
    return !records->destroying || record_is_for_destroy(record);
}

/* The record of an item that has run once outlives the item. */
static size_t add_held(const ItemList *list, StepRecord *kept)
{
    size_t count = 0;
    for (size_t i = 0; i < list->held_count; i++) {
        StepRecord record = list->held[i].record;
        record.removed |= list->is_settled && !list->is_in_doubt;
        if (!list->is_settled || (record.once == ONCE_YES && record_has_run(&record)))
            kept[count++] = record;
    }
    return count;
}

StepRecord *records_for_state(const StepRecords *records, size_t *count)
{
    const Object *prior = records->prior;
    size_t prior_count = prior && records->destroying ? prior->step_count : 0;
    size_t room = prior_count + records->count + records->removed_count;
    for (size_t i = 0; i < records->count; i++)
        room += records->paired[i].items ? records->paired[i].items->held_count : 0;
    StepRecord *kept = g_new(StepRecord, room);

    *count = 0;
    for (size_t i = 0; i < prior_count; i++) {
        if (!is_superseded(records, &prior->steps[i]))
            kept[(*count)++] = prior->steps[i];
    }
    for (size_t i = 0; i < records->count; i++) {
        const PairedStep *paired = &records->paired[i];
        if (paired->has_record && is_superseded(records, &paired->record))
            kept[(*count)++] = paired->record;
        if (paired->items && is_superseded(records, &paired->record))
            *count += add_held(paired->items, kept + *count);
    }
    for (size_t i = 0; i < records->removed_count; i++)
        kept[(*count)++] = records->removed[i];
    return kept;
}

static bool is_done_once(const StepRecord *record)
{
    return record->once == ONCE_YES && record->status == STEP_DONE &&
           !record_is_for_destroy(record);
}

bool records_have_done_once(const StepRecords *records)
{
    bool found = false;
    for (size_t i = 0; i < records->count; i++) {
        const ItemList *list = records->paired[i].items;
        found |= !list && is_done_once(&records->paired[i].record);
        for (size_t j = 0; list && j < list->held_count; j++)
            found |= is_done_once(&list->held[j].record);
    }
    for (size_t i = 0; i < records->removed_count; i++)
        found |= is_done_once(&records->removed[i]);
    return found;
}
