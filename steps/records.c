#include "steps/records.h"

#include "schema/arguments.h"
#include "steps/capture.h"

bool record_is_for_destroy(const StepRecord *record)
{
    return str_starts_with(record->key, STR(DESTROY_KEY_PREFIX));
}

static bool is_unnamed(const StepRecord *record)
{
    return str_starts_with(record->key, STR("#"));
}

static Str key_for(Arena *arena, const Provisioner *provisioner, size_t number)
{
    const char *prefix = provisioner->on_destroy ? DESTROY_KEY_PREFIX : "";
    return provisioner->name.len ? str_printf(arena, "%s%.*s", prefix, STR_ARG(provisioner->name))
                                 : str_printf(arena, "%s#%zu", prefix, number + 1);
}

static const StepRecord *find_record(const StepRecord *records, size_t count,
                                     const Provisioner *provisioner)
{
    size_t skipped = provisioner->on_destroy ? strlen(DESTROY_KEY_PREFIX) : 0;
    for (size_t i = 0; provisioner->name.len && i < count; i++) {
        if (record_is_for_destroy(&records[i]) == provisioner->on_destroy &&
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
        const StepRecord *record = find_record(records, record_count, provisioner);
        Entry entry = {provisioner->name, capture_current(arena, record, planned)};
        ARENA_APPEND(arena, entries, count, entry);
    }
    return with_captures(arena, value, entries, count);
}

/* Whether `line` has run by the time that `reader` does. */
static bool comes_before(const RecordedStep *line, const RecordedStep *reader)
{
    if (line->provisioner->on_destroy != reader->provisioner->on_destroy)
        return reader->provisioner->on_destroy;
    return line < reader;
}

static void enter(StepRecords *records, uint32_t number)
{
    StepScope *scope = &records->scope;
    Entry *entries = NULL;
    size_t count = 0;

    for (size_t i = 0; i < records->count; i++) {
        const RecordedStep *line = &records->lines[i];
        if (!line->provisioner->captures || !comes_before(line, &records->lines[number]))
            continue;
        Entry entry = {line->provisioner->name,
                       capture_current(scope->arena, &line->record, line->planned)};
        ARENA_APPEND(scope->arena, entries, count, entry);
    }
    scope->self = with_captures(scope->arena, records->value, entries, count);
    if (count)
        scope->shared = (Connection){0};
}

bool records_evaluate(StepRecords *records, uint32_t number, Step *step, Diags *diags)
{
    enter(records, number);
    return step_evaluate(&records->scope, number, step, diags);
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

static void survey(StepRecords *records, uint32_t number)
{
    RecordedStep *line = &records->lines[number];
    Step *step = &line->step;
    Diags ignored = {0}; /* they come up again if the step is due */

    records_evaluate(records, number, step, &ignored);
    diags_clear(&ignored);
    for (size_t i = 0; i < step->source_count; i++)
        step->sources[i].tree = source_hash_cached(step->steps->sources, step->sources[i].path);

    Fingerprint print = step_fingerprint(step);
    line->digest = digest_text(step->arena, &print, records->salt);
    line->unknown = print.unknown;

    /* A step may have been made sensitive since it ran. */
    if (line->record.captured && step->evaluated &&
        arguments_bool(&step->arguments, "sensitive", false))
        line->record.captured = capture_mark(step->steps->options.arena, line->record.captured);
}

static void take(RecordedStep *line, const StepRecord *record)
{
    Str key = line->record.key;
    line->record = *record;
    line->record.key = key;
    line->recorded = true;
    if (!line->provisioner->captures)
        line->record.captured = NULL;
}

/* The creation steps and records that no name has paired, each in order. */
typedef struct {
    RecordedStep **lines;
    size_t line_count;
    const StepRecord **records;
    size_t record_count;
} Unpaired;

static bool is_same(const RecordedStep *line, const StepRecord *record)
{
    /* What was captured is looked up by name, so it cannot move to another. */
    return record->digest.len && !(record->captured && line->provisioner->captures) &&
           !records_changes(&line->step, line->digest, record);
}

/* Between two steps that are unchanged, the unnamed ones are taken as edited, one for one. */
static void pair_edited(const Unpaired *rest, size_t lines, size_t records)
{
    for (size_t i = 0, j = 0; i < lines && j < records;) {
        if (rest->lines[i]->provisioner->name.len)
            i++;
        else if (!is_unnamed(rest->records[j]))
            j++;
        else
            take(rest->lines[i++], rest->records[j++]);
    }
}

static void drop_front(Unpaired *rest, size_t lines, size_t records)
{
    *rest = (Unpaired){rest->lines + lines, rest->line_count - lines, rest->records + records,
                       rest->record_count - records};
}

/* The common start and end go first, as in diff, so that a step which is written twice pairs with
 * its own record. */
static void pair_by_digest(Unpaired rest)
{
    while (rest.line_count && rest.record_count && is_same(rest.lines[0], rest.records[0])) {
        take(rest.lines[0], rest.records[0]);
        drop_front(&rest, 1, 1);
    }
    while (rest.line_count && rest.record_count &&
           is_same(rest.lines[rest.line_count - 1], rest.records[rest.record_count - 1]))
        take(rest.lines[--rest.line_count], rest.records[--rest.record_count]);

    for (size_t i = 0; i < rest.line_count;) {
        size_t j = 0;
        while (j < rest.record_count && !is_same(rest.lines[i], rest.records[j]))
            j++;
        if (j == rest.record_count) {
            i++;
            continue;
        }
        take(rest.lines[i], rest.records[j]);
        pair_edited(&rest, i, j);
        drop_front(&rest, i + 1, j + 1);
        i = 0;
    }
    pair_edited(&rest, rest.line_count, rest.record_count);
}

/* Marks in `taken` the records that it pairs. */
static void pair_by_name(StepRecords *records, bool *taken)
{
    const Object *prior = records->prior;
    for (size_t i = 0; i < records->count; i++) {
        RecordedStep *line = &records->lines[i];
        const StepRecord *record = find_record(prior->steps, prior->step_count, line->provisioner);
        if (record) {
            take(line, record);
            taken[record - prior->steps] = true;
        } else if (prior->steps_adopted && !line->provisioner->on_destroy) {
            const Value *nothing = capture_current(records->scope.steps->options.arena, NULL, NULL);
            take(line, &(StepRecord){.status = STEP_DONE, .captured = nothing});
        }
    }
}

static void pair(StepRecords *records, Arena *arena)
{
    const Object *prior = records->prior;
    bool *taken = ARENA_ARRAY(arena, bool, prior->step_count);
    pair_by_name(records, taken);
    if (records->destroying)
        return;

    Unpaired rest = {ARENA_ARRAY(arena, RecordedStep *, records->count), 0,
                     ARENA_ARRAY(arena, const StepRecord *, prior->step_count), 0};
    for (uint32_t i = 0; i < records->count; i++) {
        if (records->lines[i].provisioner->on_destroy)
            continue;
        survey(records, i);
        if (!records->lines[i].recorded)
            rest.lines[rest.line_count++] = &records->lines[i];
    }
    for (size_t i = 0; i < prior->step_count; i++) {
        if (!taken[i] && !record_is_for_destroy(&prior->steps[i]))
            rest.records[rest.record_count++] = &prior->steps[i];
    }
    pair_by_digest(rest);
}

static Str any_digest(const Object *object)
{
    for (size_t i = 0; object && i < object->step_count; i++) {
        if (object->steps[i].digest.len)
            return object->steps[i].digest;
    }
    return STR("");
}

void records_open(StepRecords *records, Steps *steps, Arena *arena, Diags *diags)
{
    const Resource *resource = records->owner.resource;
    records->scope = (StepScope){steps, &records->owner, arena, records->value};
    records->salt = digest_salt(arena, any_digest(records->prior));
    records->count = resource->provisioner_count;
    records->lines = ARENA_ARRAY(arena, RecordedStep, records->count);

    for (uint32_t i = 0; i < records->count; i++) {
        RecordedStep *line = &records->lines[i];
        line->provisioner = &resource->provisioners[i];
        line->record = (StepRecord){key_for(arena, line->provisioner, i), STEP_DUE};
        line->recorded = line->provisioner->on_destroy; /* to be missed if its block goes */
        if (line->provisioner->on_destroy == records->destroying)
            line->rerun = step_rerun(&records->scope, i, diags);
    }
    if (records->prior)
        pair(records, arena);
}

static bool is_superseded(const StepRecords *records, const StepRecord *record)
{
    return !records->destroying || record_is_for_destroy(record);
}

const StepRecord *records_for_state(const StepRecords *records, size_t *count)
{
    const Object *prior = records->prior;
    size_t prior_count = prior && records->destroying ? prior->step_count : 0;
    StepRecord *kept =
        ARENA_ARRAY(records->scope.steps->options.arena, StepRecord, prior_count + records->count);

    *count = 0;
    for (size_t i = 0; i < prior_count; i++) {
        if (!is_superseded(records, &prior->steps[i]))
            kept[(*count)++] = prior->steps[i];
    }
    for (size_t i = 0; i < records->count; i++) {
        const RecordedStep *line = &records->lines[i];
        if (line->recorded && is_superseded(records, &line->record))
            kept[(*count)++] = line->record;
    }
    return kept;
}
