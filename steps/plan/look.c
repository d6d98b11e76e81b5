#include "steps/plan/look.h"

#include "base/path.h"
#include "steps/connection/target.h"
#include "steps/describe.h"
#include "steps/ensure/survey.h"
#include "steps/ensure_step.h"
#include "steps/plan/due.h"
#include "steps/transfers.h"

enum {
    /* A plan does not wait for a host to boot. */
    PATIENCE_MS = 10 * 1000
};

typedef struct {
    Step step;
    Job login;
} Subject;

struct Look {
    Steps *steps;
    LookRequest request;
    GHashTable *findings; /* by finding_key */

    /* Until the hosts have answered. */
    Arena *arena;
    StepRecords records;
    Subject **subjects;
    Survey survey;
    const Value *last_connection; /* most steps share one, which is resolved once */
    const Target *last_target;
};

static Str finding_key(Arena *arena, const Provisioner *provisioner, const StepItem *item)
{
    return item ? str_concat(arena, (Str[]){provisioner->name, item->label}, 2) : provisioner->name;
}

const Finding *look_finding(const Look *look, const PairedStep *paired)
{
    if (!look)
        return NULL;
    Str key = finding_key(look->steps->scratch, paired->provisioner, paired->item);
    return g_hash_table_lookup(look->findings, &key);
}

static bool key_is_to_come(const Steps *steps, const Step *step)
{
    const char *name = "private_key_file";
    Str path = arguments_text(connection_level(&step->connection, name), name);

    return path.len &&
           pending_writes_writer(steps->pending_writes, path_expand_home(step->arena, path)).len;
}

bool look_resolve(Steps *steps, const Step *step, Target *target)
{
    Diags found = {0};
    bool is_usable =
        !key_is_to_come(steps, step) &&
        target_resolve(&steps->connector, step->arena, &step->connection, target, &found) &&
        found.count == 0;
    diags_clear(&found);
    target->patience_ms = PATIENCE_MS;
    return is_usable;
}

/* NULL if there is no logging in yet. */
static const Target *target_of(Look *look, const Step *step)
{
    if (look->last_connection == step->connection.levels[0].value)
        return look->last_target;

    Target *target = ARENA_NEW(look->arena, Target);
    look->last_connection = step->connection.levels[0].value;
    return look->last_target = look_resolve(look->steps, step, target) ? target : NULL;
}

/* The steps of an instance that exists have been evaluated already, to find their records. */
static bool evaluate(Look *look, uint32_t number, Step *step)
{
    StepRecords *records = &look->records;
    Diags ignored = {0}; /* they come up again when the step is planned */

    *step = records->paired[number].step;
    if (!records->prior && records_evaluate(records, number, step, &ignored))
        transfers_find_sources(look->steps, step);
    bool is_known = step->evaluated && step_is_known(step, &ignored);
    diags_clear(&ignored);
    return is_known;
}

static void add_subject(Look *look, uint32_t number)
{
    Subject *subject = ARENA_NEW(look->arena, Subject);
    Step *step = &subject->step;
    const Target *target = evaluate(look, number, step) ? target_of(look, step) : NULL;
    size_t count = look->survey.count;

    if (!target)
        return;
    subject->login = step_job(step, target);
    Ensure *ensure = ensure_step_new(look->steps, step, &subject->login);
    ensure->is_planning = true;
    ARENA_APPEND(look->arena, look->subjects, count, subject);
    ARENA_APPEND(look->arena, look->survey.steps, look->survey.count, ensure);
}

static FindingKind kind_of_failure(CommErrorKind kind)
{
    if (kind == COMM_HOST_KEY || kind == COMM_PLATFORM)
        return FINDING_REFUSAL;
    return kind == COMM_SUDO || kind == COMM_REMOTE ? FINDING_PROBLEM : FINDING_SILENCE;
}

/* A fleet's hosts mostly differ alike, so each listing is kept once. */
static void keep_lines(Steps *steps, Str text, PlannedStep *heading)
{
    Arena *lasting = steps->options.arena;
    const PlannedStep *first = g_hash_table_lookup(steps->listings, &text);

    if (!first) {
        Str *key = ARENA_NEW(lasting, Str);
        PlannedStep *made = ARENA_NEW(lasting, PlannedStep);
        *key = str_copy(lasting, text);
        step_set_lines(lasting, *key, made);
        g_hash_table_insert(steps->listings, key, made);
        first = made;
    }
    heading->lines = first->lines;
    heading->line_count = first->line_count;
}

static void add_finding(Look *look, const Step *step, const Ensure *ensure)
{
    Arena *arena = look->request.arena;
    Finding *finding = ARENA_NEW(arena, Finding);
    const char *text = ensure->failure   ? ensure->failure->text
                       : ensure->problem ? ensure->problem
                                         : ensure->why;
    *finding = (Finding){
        .kind = ensure->failure   ? kind_of_failure(ensure->failure->kind)
                : ensure->problem ? FINDING_PROBLEM
                : ensure->why     ? FINDING_DIFFERS
                                  : FINDING_HOLDS,
        .text = text ? str_copy(arena, ensure_step_text(step, text)) : STR(""),
        .heading = step_heading(look->steps->options.arena, step),
        .endpoint = step_endpoint(arena, step),
        .source_writer = due_source_writer(look->steps, look->request.owner.decl, step),
        .drops_debts = ensure->drops_debts,
    };
    if (finding->kind == FINDING_DIFFERS && ensure->lines->len) {
        keep_lines(look->steps, ensure_step_lines(step, ensure), &finding->heading);
        finding->shown = privacy_shown_file(look->steps, step, ensure);
    }
    privacy_note_step(look->steps, step, ensure);

    Str key = finding_key(arena, step->provisioner, step->item);
    g_hash_table_insert(look->findings, arena_copy(arena, &key, sizeof key), finding);
}

static void on_answered(void *context)
{
    Look *look = context;

    for (size_t i = 0; i < look->survey.count; i++) {
        survey_compare(look->survey.steps[i]);
        add_finding(look, &look->subjects[i]->step, look->survey.steps[i]);
    }
    arena_free(look->arena);
    look->request.done(look->request.context);
}

const Look *steps_look(Steps *steps, const LookRequest *request)
{
    if (!request->owner.resource->has_ensure_steps)
        return NULL;

    Look *look = ARENA_NEW(request->arena, Look);
    Diags repeated = {0};
    *look = (Look){
        .steps = steps,
        .request = *request,
        .findings = str_table_new(request->arena),
        .arena = arena_new(),
        .records = {.owner = request->owner, .value = request->value, .prior = request->prior},
    };
    look->survey = (Survey){
        .arena = look->arena, .runner = request->runner, .done = on_answered, .context = look};
    records_open(&look->records, steps, look->arena, &repeated);
    diags_clear(&repeated);
    for (uint32_t i = 0; i < look->records.count; i++) {
        const PairedStep *paired = &look->records.paired[i];
        if (paired->provisioner->ensures && !paired->items)
            add_subject(look, i);
    }
    if (look->survey.count == 0) {
        arena_free(look->arena);
        return NULL;
    }
    survey_start(&look->survey);
    return look;
}
