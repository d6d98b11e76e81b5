#include "steps/pairing.h"

#include "schema/arguments.h"
#include "steps/capture.h"
#include "steps/digest_upgrade.h"
#include "steps/transfers.h"

static bool is_unnamed(const StepRecord *record)
{
    return str_starts_with(record->key, STR("#"));
}

void pair_compute_digest(StepRecords *records, uint32_t number)
{
    PairedStep *paired = &records->paired[number];
    Step *step = &paired->step;
    Diags ignored = {0}; /* they come up again if the step is due */

    if (paired->items) {
        Fingerprint print = items_head_fingerprint(paired->provisioner);
        *step = step_blank(&records->scope, paired->provisioner, NULL);
        paired->digest = digest_text(step->arena, &print, records->salt);
        return;
    }
    records_evaluate(records, number, step, &ignored);
    diags_clear(&ignored);
    transfers_find_sources(records->scope.steps, step);

    Fingerprint print = step_fingerprint(step);
    paired->digest = digest_text(step->arena, &print, records->salt);
    paired->unknown = print.unknown;
    digest_upgrade_prepare(records, paired);
}

void pair_take(PairedStep *paired, const StepRecord *record)
{
    StepRecord fresh = paired->record;
    paired->prior = record;
    paired->has_record = true;
    paired->record = *record;
    paired->record.key = fresh.key;
    paired->record.item = fresh.item;
    paired->record.removed = false;
    /* Only a destroy evaluates the `rerun` of destroy steps. */
    if (fresh.once != ONCE_UNKNOWN || !paired->provisioner->on_destroy)
        paired->record.once = fresh.once;
    if (!paired->provisioner->captures)
        paired->record.captured = NULL;
}

/* A step may have been made sensitive since it ran. */
static void mark_capture(const StepRecords *records, PairedStep *paired)
{
    const Step *step = &paired->step;
    if (paired->record.captured && step->evaluated &&
        arguments_bool(&step->arguments, "sensitive", false))
        paired->record.captured =
            capture_mark(records->scope.steps->options.arena, paired->record.captured);
}

/* The step that has taken `record`, or the head that holds it; or NULL. */
static const PairedStep *holder_of(const StepRecords *records, const StepRecord *record)
{
    for (size_t i = 0; i < records->count; i++) {
        const PairedStep *paired = &records->paired[i];
        if (paired->prior == record ||
            (paired->items &&
             record_is_item_of(record, (paired->prior ? paired->prior : &paired->record)->key)))
            return paired;
    }
    return NULL;
}

static bool has_same_digest(const PairedStep *paired, const StepRecord *record)
{
    StepRecord current = *record;
    current.digest = digest_upgrade(paired->step.arena, paired, record->digest);
    return record->digest.len && !records_changes(&paired->step, paired->digest, &current);
}

/* The creation steps and records that no name has paired, each in order. */
typedef struct {
    PairedStep **steps;
    size_t step_count;
    const StepRecord **records;
    size_t record_count;
} Unpaired;

static bool is_same(const PairedStep *paired, const StepRecord *record)
{
    /* A step that captures runs again under a new name, unless it runs once. */
    return !(record->captured && paired->provisioner->captures) && has_same_digest(paired, record);
}

/* Between two steps that are unchanged, the unnamed ones are taken as edited, one for one. */
static void pair_edited(const Unpaired *rest, size_t steps, size_t records)
{
    for (size_t i = 0, j = 0; i < steps && j < records;) {
        if (rest->steps[i]->provisioner->name.len)
            i++;
        else if (!is_unnamed(rest->records[j]))
            j++;
        else
            pair_take(rest->steps[i++], rest->records[j++]);
    }
}

static void drop_front(Unpaired *rest, size_t steps, size_t records)
{
    *rest = (Unpaired){rest->steps + steps, rest->step_count - steps, rest->records + records,
                       rest->record_count - records};
}

/* The common start and end go first, as in diff, so that a step which is written twice pairs with
 * its own record. */
static void pair_by_digest(Unpaired rest)
{
    while (rest.step_count && rest.record_count && is_same(rest.steps[0], rest.records[0])) {
        pair_take(rest.steps[0], rest.records[0]);
        drop_front(&rest, 1, 1);
    }
    while (rest.step_count && rest.record_count &&
           is_same(rest.steps[rest.step_count - 1], rest.records[rest.record_count - 1]))
        pair_take(rest.steps[--rest.step_count], rest.records[--rest.record_count]);

    for (size_t i = 0; i < rest.step_count;) {
        size_t j = 0;
        while (j < rest.record_count && !is_same(rest.steps[i], rest.records[j]))
            j++;
        if (j == rest.record_count) {
            i++;
            continue;
        }
        pair_take(rest.steps[i], rest.records[j]);
        pair_edited(&rest, i, j);
        drop_front(&rest, i + 1, j + 1);
        i = 0;
    }
    pair_edited(&rest, rest.step_count, rest.record_count);
}

static void adopt(const StepRecords *records, PairedStep *paired)
{
    paired->has_record = true;
    paired->record.status = STEP_DONE;
    if (paired->provisioner->captures)
        paired->record.captured = capture_current(records->scope.steps->options.arena, NULL, NULL);
}

void pair_item(StepRecords *records, const PairedStep *head, PairedStep *paired)
{
    pair_compute_digest(records, (uint32_t)(paired - records->paired));
    /* The block may have had no for_each, and have done then what this item does. */
    if (!paired->has_record && head->prior && has_same_digest(paired, head->prior)) {
        pair_take(paired, head->prior);
        paired->record.digest =
            digest_upgrade(records->scope.steps->options.arena, paired, paired->record.digest);
    } else if (!paired->has_record && records->prior->steps_adopted) {
        adopt(records, paired);
    }
    mark_capture(records, paired);
}

static void hold_items(StepRecords *records)
{
    for (size_t i = 0; i < records->count; i++) {
        if (records->paired[i].items)
            items_hold_records(records, &records->paired[i]);
    }
}

static void pair_by_name(StepRecords *records, Arena *arena)
{
    const Object *prior = records->prior;
    GHashTable *by_key = str_table_new(arena);

    for (size_t i = prior->step_count; i-- > 0;) {
        const StepRecord *record = &prior->steps[i];
        if (!record->item.len)
            g_hash_table_insert(by_key, (Str *)&record->key, (StepRecord *)record);
    }
    for (size_t i = 0; i < records->count; i++) {
        PairedStep *paired = &records->paired[i];
        const StepRecord *record =
            paired->provisioner->name.len ? g_hash_table_lookup(by_key, &paired->record.key) : NULL;
        if (record)
            pair_take(paired, record);
        else if (prior->steps_adopted && !paired->provisioner->on_destroy)
            adopt(records, paired);
    }
}

/* Pairs the creation steps that are left with the records that are left, keeping their order. */
static void pair_in_order(StepRecords *records, Arena *arena)
{
    const Object *prior = records->prior;
    Unpaired rest = {.steps = ARENA_ARRAY(arena, PairedStep *, records->count),
                     .records = ARENA_ARRAY(arena, const StepRecord *, prior->step_count)};

    for (size_t i = 0; i < records->count; i++) {
        if (!records->paired[i].has_record)
            rest.steps[rest.step_count++] = &records->paired[i];
    }
    for (size_t i = 0; i < prior->step_count; i++) {
        const StepRecord *record = &prior->steps[i];
        if (!record_is_for_destroy(record) && record->once != ONCE_YES && !record->removed &&
            !record->item.len && (is_unnamed(record) || !holder_of(records, record)))
            rest.records[rest.record_count++] = record;
    }
    pair_by_digest(rest);
}

/* Whether it is a step of the kind that is about to run, and has found no record. */
static bool is_new(const StepRecords *records, const PairedStep *paired)
{
    return paired->provisioner->on_destroy == records->destroying && !paired->prior &&
           paired->record.status == STEP_DUE;
}

static bool may_have_run_once(const StepRecord *record)
{
    return record->once != ONCE_NO && record_has_run(record) && !is_unnamed(record) &&
           !str_starts_with(record->key, STR(DESTROY_KEY_PREFIX "#"));
}

static bool ran_once(const StepRecord *record)
{
    return record->once == ONCE_YES && record_has_run(record);
}

/* Gives a new step a free record that `qualifies` and has its digest, wherever that stands. */
static void pair_renamed(StepRecords *records, PairedStep *paired,
                         bool (*qualifies)(const StepRecord *record))
{
    const Object *prior = records->prior;
    for (size_t i = 0; i < prior->step_count && is_new(records, paired); i++) {
        const StepRecord *record = &prior->steps[i];
        if (record_is_for_destroy(record) == records->destroying && qualifies(record) &&
            !record->item.len && has_same_digest(paired, record) && !holder_of(records, record))
            pair_take(paired, record);
    }
}

/* Either a step has gone just as this one came, or another has taken a name whose record has this
 * one's text. */
static const StepRecord *find_possible_rename(const StepRecords *records, const PairedStep *paired)
{
    const Object *prior = records->prior;
    for (size_t i = 0; i < prior->step_count; i++) {
        const StepRecord *record = &prior->steps[i];
        if (record_is_for_destroy(record) != records->destroying || !may_have_run_once(record) ||
            record->item.len)
            continue;
        const PairedStep *holder = holder_of(records, record);
        if (holder ? !records->destroying && has_same_digest(paired, record) &&
                         !has_same_digest(holder, record)
                   : !record->removed)
            return record;
    }
    return NULL;
}

static void keep_removed(StepRecords *records, Arena *arena)
{
    const Object *prior = records->prior;
    bool in_doubt = false;
    for (size_t i = 0; i < records->count; i++)
        in_doubt |= records->paired[i].maybe_renamed != NULL;

    for (size_t i = 0; i < prior->step_count; i++) {
        StepRecord record = prior->steps[i];
        bool is_for_destroy = record_is_for_destroy(&record);
        if ((records->destroying && !is_for_destroy) || !may_have_run_once(&record) ||
            holder_of(records, &prior->steps[i]))
            continue;
        /* A refresh, or an apply that does not look at destroy steps, leaves the question open. */
        record.removed |= !in_doubt && is_for_destroy == records->destroying;
        ARENA_APPEND(arena, records->removed, records->removed_count, record);
    }
}

void pair_with_records(StepRecords *records, Arena *arena)
{
    pair_by_name(records, arena);
    hold_items(records);

    /* In order, since a step's text may depend on what a renamed one before it has captured. */
    for (uint32_t i = 0; i < records->count; i++) {
        PairedStep *paired = &records->paired[i];
        if (records->destroying ? paired->rerun != RERUN_ONCE || paired->prior
                                : paired->provisioner->on_destroy)
            continue;
        pair_compute_digest(records, i);
        if (paired->rerun == RERUN_ONCE)
            pair_renamed(records, paired, may_have_run_once);
        if (paired->items)
            items_hold_records(records, paired);
        mark_capture(records, paired);
    }
    if (!records->destroying)
        pair_in_order(records, arena);

    /* `rerun` may have changed along with the name. */
    for (size_t i = 0; i < records->count; i++) {
        PairedStep *paired = &records->paired[i];
        if (!is_new(records, paired) || !paired->digest.len)
            continue;
        pair_renamed(records, paired, paired->rerun == RERUN_ONCE ? record_has_run : ran_once);
        mark_capture(records, paired);
        if (paired->rerun == RERUN_ONCE && !paired->prior)
            paired->maybe_renamed = find_possible_rename(records, paired);
    }
    hold_items(records);
    keep_removed(records, arena);

    for (size_t i = 0; i < records->count; i++) {
        PairedStep *paired = &records->paired[i];
        paired->record.digest =
            digest_upgrade(records->scope.steps->options.arena, paired, paired->record.digest);
    }
}
