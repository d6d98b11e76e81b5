#include "steps/pairing.h"

#include "schema/arguments.h"
#include "steps/capture.h"

static bool is_unnamed(const StepRecord *record)
{
    return str_starts_with(record->key, STR("#"));
}

/* Evaluates a step as it now stands, to compare it with records. */
static void compute_digest(StepRecords *records, uint32_t number)
{
    PairedStep *paired = &records->paired[number];
    Step *step = &paired->step;
    Diags ignored = {0}; /* they come up again if the step is due */

    records_evaluate(records, number, step, &ignored);
    diags_clear(&ignored);
    for (size_t i = 0; i < step->source_count; i++)
        step->sources[i].tree =
            source_hash_cached(records->scope.steps->sources, step->sources[i].path);

    Fingerprint print = step_fingerprint(step);
    paired->digest = digest_text(step->arena, &print, records->salt);
    paired->unknown = print.unknown;

    /* A step may have been made sensitive since it ran. */
    if (paired->record.captured && step->evaluated &&
        arguments_bool(&step->arguments, "sensitive", false))
        paired->record.captured =
            capture_mark(records->scope.steps->options.arena, paired->record.captured);
}

static void take(PairedStep *paired, const StepRecord *record)
{
    Str key = paired->record.key;
    paired->record = *record;
    paired->record.key = key;
    paired->has_record = true;
    if (!paired->provisioner->captures)
        paired->record.captured = NULL;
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
    /* What was captured is looked up by name, so it cannot move to another. */
    return record->digest.len && !(record->captured && paired->provisioner->captures) &&
           !records_changes(&paired->step, paired->digest, record);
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
            take(rest->steps[i++], rest->records[j++]);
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
        take(rest.steps[0], rest.records[0]);
        drop_front(&rest, 1, 1);
    }
    while (rest.step_count && rest.record_count &&
           is_same(rest.steps[rest.step_count - 1], rest.records[rest.record_count - 1]))
        take(rest.steps[--rest.step_count], rest.records[--rest.record_count]);

    for (size_t i = 0; i < rest.step_count;) {
        size_t j = 0;
        while (j < rest.record_count && !is_same(rest.steps[i], rest.records[j]))
            j++;
        if (j == rest.record_count) {
            i++;
            continue;
        }
        take(rest.steps[i], rest.records[j]);
        pair_edited(&rest, i, j);
        drop_front(&rest, i + 1, j + 1);
        i = 0;
    }
    pair_edited(&rest, rest.step_count, rest.record_count);
}

/* Marks in `taken` the records that it pairs. */
static void pair_by_name(StepRecords *records, bool *taken)
{
    const Object *prior = records->prior;
    for (size_t i = 0; i < records->count; i++) {
        PairedStep *paired = &records->paired[i];
        const StepRecord *record =
            record_find(prior->steps, prior->step_count, paired->provisioner);
        if (record) {
            take(paired, record);
            taken[record - prior->steps] = true;
        } else if (prior->steps_adopted && !paired->provisioner->on_destroy) {
            const Value *nothing = capture_current(records->scope.steps->options.arena, NULL, NULL);
            take(paired, &(StepRecord){.status = STEP_DONE, .captured = nothing});
        }
    }
}

void pair_with_records(StepRecords *records, Arena *arena)
{
    const Object *prior = records->prior;
    bool *taken = ARENA_ARRAY(arena, bool, prior->step_count);
    pair_by_name(records, taken);
    if (records->destroying)
        return;

    Unpaired rest = {ARENA_ARRAY(arena, PairedStep *, records->count), 0,
                     ARENA_ARRAY(arena, const StepRecord *, prior->step_count), 0};
    for (uint32_t i = 0; i < records->count; i++) {
        if (records->paired[i].provisioner->on_destroy)
            continue;
        compute_digest(records, i);
        if (!records->paired[i].has_record)
            rest.steps[rest.step_count++] = &records->paired[i];
    }
    for (size_t i = 0; i < prior->step_count; i++) {
        if (!taken[i] && !record_is_for_destroy(&prior->steps[i]))
            rest.records[rest.record_count++] = &prior->steps[i];
    }
    pair_by_digest(rest);
}
