/* Applying: runs an instance's due steps in order, and keeps the state in step with them.
 *
 * Nothing is started before the commit that says so, and that commit also holds the end of the step
 * before and marks the later ones as due. A crash at any point then leaves the truth, or "outcome
 * unknown". */
#include "plan/plan_file.h"
#include "steps/attempt.h"
#include "steps/connection/target.h"
#include "steps/machine.h"

typedef struct Sequence Sequence;
struct Sequence {
    Steps *steps;
    Runner *runner;
    Diags *diags;
    StepsRequest request;
    Arena *arena;       /* holds the sequence itself */
    Arena *chain_arena; /* for the steps that are running */
    StepRecords records;
    const Object *recorded;
    uint32_t next; /* the first step that has not been looked at */
    Attempt **chain;
    size_t chain_length;
    size_t running;
    bool failed;
    bool is_complete;  /* no step is left to run, and none has failed */
    bool is_half_made; /* creation steps have begun, and not all have succeeded */
    bool was_cut_off;  /* some step of the instance may have ended without cleaning up */
    bool was_tainted;
    bool has_begun; /* some step has had an effect in this apply, or may have */
    bool queued;    /* for the next commit */
    void (*after_commit)(Sequence *sequence); /* or NULL */
};

static void advance(Sequence *sequence);

/* As in Terraform, a failure in a .tf file has the next apply replace the instance. But that would
 * repeat a step that runs once, so an instance that has run one resumes instead. */
static bool failure_taints(const Sequence *sequence)
{
    const StepsRequest *request = &sequence->request;
    return sequence->is_half_made && !request->owner.in_prov && !request->change->external &&
           !records_have_done_once(&sequence->records);
}

static void put(Sequence *sequence)
{
    Object *object = &sequence->request.object;
    object->tainted = sequence->was_tainted || failure_taints(sequence);
    if (!sequence->request.destroying &&
        (sequence->request.is_new || sequence->has_begun || sequence->is_complete))
        object->destroy_values = sequence->request.destroy_values;
    object->steps = records_for_state(&sequence->records, &object->step_count);
    sequence->recorded = state_put(sequence->steps->options.state, object);
}

static void do_nothing(G_GNUC_UNUSED void *data, G_GNUC_UNUSED int cancel_fd)
{
}

static void commit_all(void *data)
{
    Steps *steps = data;
    g_autoptr(GPtrArray) waiting = steps->committing;
    steps->committing = g_ptr_array_new();

    for (guint i = 0; i < waiting->len; i++)
        put(waiting->pdata[i]);
    bool ok = state_commit(steps->options.state, ((Sequence *)waiting->pdata[0])->diags);
    steps->stopped |= !ok;

    for (guint i = 0; i < waiting->len; i++) {
        Sequence *sequence = waiting->pdata[i];
        void (*then)(Sequence *) = sequence->after_commit;
        sequence->failed |= !ok;
        sequence->queued = false;
        sequence->after_commit = NULL;
        if (then)
            then(sequence);
    }
}

/* The commit goes behind the callbacks that are already due, so that hosts which answer together
 * share one sync. */
static void commit(Sequence *sequence, void (*then)(Sequence *sequence))
{
    GPtrArray *waiting = sequence->steps->committing;
    sequence->after_commit = then;
    if (sequence->queued)
        return;
    sequence->queued = true;
    g_ptr_array_add(waiting, sequence);
    if (waiting->len == 1)
        runner_call(sequence->runner, do_nothing, commit_all, sequence->steps);
}

static void conclude(Sequence *sequence)
{
    Sequence last = *sequence;
    arena_free(last.chain_arena);
    arena_free(last.arena);
    last.request.done(last.request.context, last.recorded, !last.failed);
}

static void finish(Sequence *sequence)
{
    sequence->is_half_made &= sequence->failed;
    sequence->is_complete = !sequence->failed;
    commit(sequence, conclude);
}

static PairedStep *paired_of(const Sequence *sequence, const Attempt *attempt)
{
    return &sequence->records.paired[attempt->step.number];
}

static void record(Sequence *sequence, const Attempt *attempt, StepStatus status)
{
    PairedStep *paired = paired_of(sequence, attempt);
    Str digest = records_digest(&sequence->records, &attempt->step);

    paired->has_record = true;
    paired->record.status = status;
    if (!attempt->step.type->is_remote)
        paired->record.machine = NULL;
    if (!str_equal(digest, paired->record.digest))
        paired->record.digest = str_copy(sequence->steps->options.arena, digest);
}

static void mark_later_due(Sequence *sequence, uint32_t number)
{
    for (size_t i = number + 1; i < sequence->records.count; i++) {
        PairedStep *paired = &sequence->records.paired[i];
        if (paired->planned && paired->record.status == STEP_DONE)
            paired->record.status = STEP_DUE;
    }
}

/* A step has ended. An instance that exists is as good as before until one has had an effect. */
static void note_effect(Sequence *sequence, const Attempt *attempt)
{
    sequence->has_begun |= attempt->has_begun;
    sequence->is_half_made &= sequence->has_begun || sequence->request.is_new;
}

static FailureOutcome outcome_of(const Sequence *sequence, const Attempt *attempt, bool unsettled)
{
    if (attempt->step.provisioner->continue_on_failure && attempt->step.evaluated &&
        !sequence->steps->stopped)
        return FAILURE_IGNORED;
    if (unsettled)
        return FAILURE_SETTLE;
    if (sequence->request.destroying)
        return FAILURE_DESTROY_AGAIN;
    return failure_taints(sequence) ? FAILURE_REPLACE : FAILURE_RESUME;
}

static void record_end(Sequence *sequence, const Attempt *attempt, StepStatus status)
{
    PairedStep *paired = paired_of(sequence, attempt);
    record(sequence, attempt, status);
    paired->record.captured = attempt_captured(sequence->steps->options.arena, attempt);
    paired->planned = NULL;
}

/* With on_failure = continue: whether the step is left for the next apply, since it never reached
 * its host. */
static bool stays_due(const Sequence *sequence, const Attempt *attempt)
{
    return attempt->step.type->is_remote && !attempt->has_begun && !attempt->host_key &&
           !step_lacks_source(&attempt->step) &&
           (sequence->request.owner.in_prov || attempt->result.error.kind == COMM_OTHER_MACHINE);
}

static void explain_other_machine(const Sequence *sequence, Diag *diag)
{
    const char *address = steps_quote(sequence->chain_arena, sequence->request.change->text);
    diag_hint(
        diag,
        "The earlier steps ran on a machine with other host keys, so nothing was run on this one.\n"
        "To start over, as -replace does but without destroy steps: hclrun state rm %s\n"
        "If it is the same machine with new keys: hclrun state same-machine %s",
        address, address);
}

static void record_failure(Sequence *sequence, Attempt *attempt)
{
    bool unknown = attempt_outcome_is_unknown(attempt);
    bool unsettled = attempt->runs_once && (unknown || attempt->overflowed);
    FailureOutcome outcome = outcome_of(sequence, attempt, unsettled);

    sequence->was_cut_off = true;
    if (outcome == FAILURE_IGNORED)
        record_end(sequence, attempt,
                   unsettled                      ? STEP_STARTED
                   : stays_due(sequence, attempt) ? STEP_DUE
                                                  : STEP_DONE);
    else
        record(sequence, attempt, unknown || unsettled ? STEP_STARTED : STEP_FAILED);
    if (sequence->failed)
        return; /* a lost connection ends the whole chain, and is told once */

    Diags found = {0};
    Diag *diag = attempt_report_failure(attempt, outcome, &found);
    if (attempt->result.error.kind == COMM_OTHER_MACHINE)
        explain_other_machine(sequence, diag);
    else if (outcome == FAILURE_IGNORED && stays_due(sequence, attempt) &&
             !sequence->request.destroying)
        diag_hint(diag, "It never reached its host, so it stays due.");
    steps_forward(sequence->steps, &found, sequence->diags, sequence->request.change->text,
                  outcome == FAILURE_IGNORED);
    sequence->failed = outcome != FAILURE_IGNORED;
}

static void on_finished(Attempt *attempt)
{
    Sequence *sequence = attempt->context;
    CommErrorKind kind = attempt->result.error.kind;

    note_effect(sequence, attempt);
    if (kind == COMM_OK) {
        record_end(sequence, attempt, STEP_DONE);
        attempt_report_success(attempt);
    } else if (kind == COMM_SKIPPED) {
        record(sequence, attempt, STEP_DUE);
    } else {
        record_failure(sequence, attempt);
    }
    if (attempt->host_key && !sequence->request.destroying)
        machine_learn(&sequence->records, &attempt->step, attempt->host_key);
    if (--sequence->running)
        commit(sequence, NULL);
    else
        advance(sequence);
}

/* The same for all steps of an instance, in every run. The state has a lineage by now. */
static char *instance_tag(const Sequence *sequence)
{
    Str lineage = state_lineage(sequence->steps->options.state);
    Str instance = str_printf(sequence->chain_arena, "%.*s %.*s", STR_ARG(lineage),
                              STR_ARG(sequence->request.change->text));
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, instance.ptr, -1);
}

static void launch(Sequence *sequence)
{
    if (!sequence->steps->stopped) {
        sequence->running = sequence->chain_length;
        g_autofree char *tag = instance_tag(sequence);
        attempts_start(sequence->chain, sequence->chain_length, tag);
        return;
    }
    for (size_t i = 0; i < sequence->chain_length; i++)
        record(sequence, sequence->chain[i], STEP_DUE);
    sequence->failed = true;
    finish(sequence);
}

static void on_event(const Attempt *attempt, Event *event)
{
    const Sequence *sequence = attempt->context;
    const StepsRequest *request = &sequence->request;
    Reporter *reporter = sequence->steps->reporter;

    event->change = request->change;
    event->action = request->destroying                       ? ACTION_DELETE
                    : action_creates(request->change->action) ? ACTION_CREATE
                                                              : ACTION_UPDATE;
    event->value = request->object.value;
    reporter->report(reporter, event);
}

/* Evaluates a step and looks at its sources. */
static Attempt *attempt_for(Sequence *sequence, uint32_t number, bool decided, Diags *found)
{
    Attempt *attempt = ARENA_NEW(sequence->chain_arena, Attempt);
    Step *step = &attempt->step;

    attempt->runner = sequence->runner;
    attempt->runs_once = sequence->records.paired[number].rerun == RERUN_ONCE;
    attempt->label = sequence->request.change->text;
    attempt->stopped = &sequence->steps->stopped;
    attempt->report = on_event;
    attempt->finished = on_finished;
    attempt->context = sequence;

    if (records_evaluate(&sequence->records, number, step, found))
        step->evaluated = step_is_known(step, found);
    /* The hash is needed at once only if it decides whether the step runs. */
    Runner *beside = decided && step->type->may_pipeline ? sequence->runner : NULL;
    for (size_t i = 0; i < step->source_count; i++)
        step->sources[i].tree =
            source_hash_refresh(sequence->steps->sources, step->sources[i].path, beside);
    return attempt;
}

static bool prepare(Sequence *sequence, Attempt *attempt, Diags *found)
{
    const Step *step = &attempt->step;
    Target *target = step->type->is_remote ? ARENA_NEW(step->arena, Target) : NULL;

    if (!attempt_prepare(attempt, target, found))
        return false;
    attempt->job.transfer.omitted = sequence->steps->own_files;
    attempt->job.transfer.omitted_opening = PLAN_MAGIC;
    if (!target)
        return true;
    if (!target_resolve(&sequence->steps->connector, step->arena, &step->connection, target, found))
        return false;
    machine_expect(&sequence->records, step, &target->hop);
    return true;
}

/* Whether the step runs whatever its arguments turn out to be. */
static bool is_decided(const PairedStep *paired)
{
    return paired->record.status != STEP_DONE || !paired->planned->conditional;
}

static bool skip_to_planned(Sequence *sequence)
{
    const StepRecords *records = &sequence->records;
    while (sequence->next < records->count && !records->paired[sequence->next].planned)
        sequence->next++;
    return sequence->next < records->count;
}

static void add_to_chain(Sequence *sequence, Attempt *attempt)
{
    attempt->job.may_find_leftovers = sequence->was_cut_off;
    sequence->was_cut_off |= attempt->job.command.expect_disconnect;
    sequence->is_half_made = !sequence->request.destroying;
    record(sequence, attempt, STEP_STARTED);
    ARENA_APPEND(sequence->chain_arena, sequence->chain, sequence->chain_length, attempt);
}

static void add_followers(Sequence *sequence, const Attempt *last)
{
    while (attempt_can_lead(last) && skip_to_planned(sequence)) {
        const Provisioner *provisioner = sequence->records.paired[sequence->next].provisioner;
        if (!step_type_of(provisioner->schema)->may_pipeline)
            return;

        Diags ignored = {0}; /* they come up again in the step's own turn */
        Attempt *attempt = attempt_for(sequence, sequence->next, true, &ignored);
        bool follows = attempt->step.evaluated && prepare(sequence, attempt, &ignored) &&
                       attempt_can_follow(last, attempt);
        diags_clear(&ignored);
        if (!follows)
            return;
        add_to_chain(sequence, attempt);
        sequence->next++;
        last = attempt;
    }
}

static void fail_unprepared(Sequence *sequence, Attempt *attempt, Diags *found)
{
    FailureOutcome outcome = outcome_of(sequence, attempt, false);
    const char *reason = "a value that it needs could not be found";
    for (size_t i = found->count; i-- > 0;) {
        if (found->items[i]->severity == SEVERITY_ERROR)
            reason = found->items[i]->summary;
    }
    attempt->result.exit_code = -1;
    attempt_report_unprepared(attempt, outcome, reason);

    sequence->failed = outcome != FAILURE_IGNORED;
    if (sequence->failed)
        record(sequence, attempt, STEP_FAILED);
    else
        record_end(sequence, attempt, stays_due(sequence, attempt) ? STEP_DUE : STEP_DONE);
    steps_forward(sequence->steps, found, sequence->diags, sequence->request.change->text,
                  !sequence->failed);
}

/* Takes the next planned step. True if that starts a chain. */
static bool take_step(Sequence *sequence)
{
    uint32_t number = sequence->next++;
    PairedStep *paired = &sequence->records.paired[number];
    Diags found = {0};

    arena_reset(sequence->chain_arena);
    records_refresh(&sequence->records, sequence->chain_arena);
    sequence->chain = NULL;
    sequence->chain_length = 0;

    Attempt *attempt = attempt_for(sequence, number, is_decided(paired), &found);
    const Step *step = &attempt->step;
    if (!is_decided(paired) && step->evaluated &&
        !records_changes(step, records_digest(&sequence->records, step), &paired->record)) {
        paired->planned = NULL;
    } else if (step->evaluated && prepare(sequence, attempt, &found)) {
        mark_later_due(sequence, number);
        add_to_chain(sequence, attempt);
        add_followers(sequence, attempt);
    } else {
        mark_later_due(sequence, number);
        fail_unprepared(sequence, attempt, &found);
    }
    diags_clear(&found); /* the plan has given the warnings */
    return sequence->chain_length > 0;
}

static void advance(Sequence *sequence)
{
    while (!sequence->failed && skip_to_planned(sequence)) {
        if (sequence->steps->stopped) {
            sequence->failed = true;
        } else if (take_step(sequence)) {
            commit(sequence, launch);
            return;
        }
    }
    finish(sequence);
}

/* Gives a record what it has learnt without running, and moves it to the run's arena. */
static void update_record(Sequence *sequence, PairedStep *paired)
{
    Arena *lasting = sequence->steps->options.arena;
    StepRecord *record = &paired->record;

    record->key = str_copy(lasting, record->key);
    paired->has_record |= paired->planned != NULL;
    sequence->was_cut_off |= record->status == STEP_STARTED || record->status == STEP_FAILED;
    if (record->status != STEP_DONE || !paired->step.evaluated)
        return;
    if (!record->digest.len && !paired->unknown)
        record->digest = str_copy(lasting, paired->digest);
}

static void open_records(Sequence *sequence)
{
    const StepsRequest *request = &sequence->request;
    StepRecords *records = &sequence->records;
    Diags repeated = {0};

    *records = (StepRecords){
        .owner = request->owner,
        .value = request->change->external ? request->change->after : request->object.value,
        .prior =
            request->is_new ? NULL : arena_copy(sequence->arena, &request->object, sizeof(Object)),
        .destroying = request->destroying,
    };
    records_open(records, sequence->steps, sequence->arena, &repeated);
    diags_clear(&repeated);

    for (size_t i = 0; i < request->change->step_count; i++) {
        const PlannedStep *planned = &request->change->steps[i];
        if (planned->on_destroy != request->destroying || planned->number >= records->count)
            continue;
        /* A step that runs once may find its record only now, when more of its text is known. */
        PairedStep *paired = &records->paired[planned->number];
        if (paired->rerun != RERUN_ONCE || paired->record.status != STEP_DONE)
            paired->planned = planned;
    }
    machines_open(records);
    for (size_t i = 0; i < records->count; i++)
        update_record(sequence, &records->paired[i]);
}

void steps_run(Steps *steps, Runner *runner, Reporter *reporter, const StepsRequest *request,
               Diags *diags)
{
    Arena *arena = arena_new();
    Sequence *sequence = ARENA_NEW(arena, Sequence);
    *sequence = (Sequence){
        .steps = steps,
        .runner = runner,
        .diags = diags,
        .request = *request,
        .was_tainted = request->object.tainted,
        .arena = arena,
        .chain_arena = arena_new(),
    };
    Object *object = &sequence->request.object;

    steps->reporter = steps->connector.reporter = reporter;
    sequence->was_cut_off = request->change->reason == REASON_TAINTED;
    open_records(sequence);
    object->steps_adopted &= request->destroying;
    if (!skip_to_planned(sequence)) {
        sequence->is_complete = true;
        put(sequence);
        conclude(sequence);
        return;
    }
    sequence->is_half_made = request->is_new;
    advance(sequence);
}
