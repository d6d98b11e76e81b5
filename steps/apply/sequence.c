/* Applying: runs an instance's due steps in order, and records each in the state.
 *
 * Nothing is started before the commit that says so, and that commit also holds the end of the step
 * before and marks the later ones as due. A crash at any point then leaves the truth, or "outcome
 * unknown". */
#include "steps/apply/edit_turns.h"
#include "steps/apply/outcome.h"
#include "steps/binding.h"
#include "steps/connection/target.h"
#include "steps/machine.h"
#include "steps/transfers.h"

static void put(Sequence *sequence)
{
    Object *object = &sequence->request.object;
    object->tainted = sequence->was_tainted || outcome_taints(sequence);
    if (!sequence->request.destroying &&
        (sequence->request.is_new || sequence->has_begun || sequence->is_complete))
        object->destroy_values = sequence->request.destroy_values;
    StepRecord *records = records_for_state(&sequence->records, &object->step_count);
    object->steps = records;
    sequence->recorded = state_put(sequence->steps->options.state, object);
    object->steps = sequence->recorded->steps;
    if (object->steps != records) {
        g_free(records);
        return;
    }
    sequence->stored_records = sequence->latest_records;
    sequence->latest_records = records;
}

static void keep_for_the_run(const Sequence *sequence, StepRecord *records)
{
    if (records)
        arena_defer(sequence->steps->options.arena, g_free, records);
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
        if (ok)
            g_free(g_steal_pointer(&sequence->stored_records));
        keep_for_the_run(sequence, g_steal_pointer(&sequence->stored_records));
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
    keep_for_the_run(sequence, last.latest_records);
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

static void mark_later_due(Sequence *sequence, uint32_t number)
{
    for (size_t i = number + 1; i < sequence->records.count; i++) {
        PairedStep *paired = &sequence->records.paired[i];
        bool follows_any = !paired->provisioner->ensures && !paired->provisioner->lists_triggers;
        if (paired->planned && paired->record.status == STEP_DONE && follows_any &&
            paired->provisioner != sequence->records.paired[number].provisioner)
            paired->record.status = STEP_DUE;
    }
}

void sequence_settle_debts(Sequence *sequence, const Attempt *attempt)
{
    for (size_t i = 0; !attempt->has_begun && i < sequence->chain_length; i++) {
        if (sequence->chain[i] == attempt)
            debts_cancel(&sequence->records, &sequence->chain_debts[i]);
    }
}

static void on_finished(Attempt *attempt)
{
    Sequence *sequence = attempt->context;
    sequence_settle_debts(sequence, attempt);
    outcome_finished(sequence, attempt);
    if (--sequence->running)
        commit(sequence, NULL);
    else
        sequence_advance(sequence);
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
    for (size_t i = 0; i < sequence->chain_length; i++) {
        outcome_set_status(sequence, sequence->chain[i], STEP_DUE);
        sequence_settle_debts(sequence, sequence->chain[i]);
    }
    sequence->failed = true;
    edit_turns_end(sequence);
    finish(sequence);
}

void sequence_launch(Sequence *sequence)
{
    commit(sequence, launch);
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

Attempt *sequence_attempt_for(Sequence *sequence, uint32_t number, bool decided, Diags *found)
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

    bool is_evaluated = records_evaluate(&sequence->records, number, step, found);
    /* A head that knows its items stands only for a planned one that is gone. */
    const ItemList *items = sequence->records.paired[number].items;
    step->skipped |= items && items->is_known;
    step->evaluated =
        !step->skipped && (is_evaluated || step->undecided) && step_is_known(step, found);
    /* The hash is needed at once only if it decides whether the step runs. */
    bool is_bound = sequence->records.paired[number].planned->binding;
    Runner *beside = decided && !is_bound && step->type->may_pipeline ? sequence->runner : NULL;
    transfers_refresh_sources(sequence->steps, step, beside);
    return attempt;
}

static bool prepare(Sequence *sequence, Attempt *attempt, Diags *found)
{
    const Step *step = &attempt->step;
    Target *target = step->type->schema.needs_connection ? ARENA_NEW(step->arena, Target) : NULL;

    if (!attempt_prepare(attempt, target, found))
        return false;
    transfers_prepare(sequence->steps, step, sequence->request.change->text,
                      &sequence->records.paired[attempt->step.number].record, &attempt->job);
    if (!target)
        return true;
    if (!target_resolve(&sequence->steps->connector, step->arena, &step->connection, target, found))
        return false;
    machine_expect(&sequence->records, step, &target->hop);
    return true;
}

bool sequence_is_as_planned(Sequence *sequence, const Attempt *attempt, Diags *found)
{
    const PairedStep *paired = paired_of(sequence, attempt);
    const PlannedStep *planned = paired->planned;
    if (attempt->step.skipped)
        return binding_allows_skip(sequence->steps, planned, &attempt->step, found);
    /* The plan could not ask about an item that it did not know. */
    if (paired->item && paired->maybe_renamed) {
        items_report_possible_edit(&sequence->records, paired, sequence->request.change->text,
                                   found);
        return false;
    }
    return binding_holds(sequence->steps, planned, &attempt->step, attempt->job.target, found);
}

/* Whether the step runs whatever its arguments turn out to be. */
static bool is_decided(const PairedStep *paired)
{
    return paired->record.status != STEP_DONE || paired->record.debt_count ||
           !paired->planned->conditional;
}

bool sequence_find_planned(Sequence *sequence, uint32_t *number)
{
    const StepRecords *records = &sequence->records;
    for (; *number < records->count; ++*number) {
        if (records->paired[*number].items)
            agenda_settle_items(sequence, *number);
        if (records->paired[*number].planned)
            return true;
    }
    return false;
}

static bool skip_to_planned(Sequence *sequence)
{
    return sequence_find_planned(sequence, &sequence->next);
}

void sequence_pass_over(PairedStep *paired)
{
    paired->planned = NULL;
    if (paired->prior) {
        paired->record.status = paired->prior->status;
        paired->record.debt_count = MIN(paired->record.debt_count, paired->prior->debt_count);
    } else if (!paired->items) {
        paired->has_record = paired->provisioner->on_destroy;
    }
}

void sequence_add_to_chain(Sequence *sequence, Attempt *attempt)
{
    attempt->job.may_find_leftovers = sequence->was_cut_off;
    sequence->was_cut_off |= attempt->job.command.expect_disconnect;
    sequence->is_half_made = !sequence->request.destroying;
    outcome_set_status(sequence, attempt, STEP_STARTED);
    on_event(attempt, &(Event){.kind = EVENT_STEP_QUEUED, .step = &attempt->shown});

    /* The items of a block set off the same steps, and the first runs before any other. */
    size_t count = sequence->chain_length;
    bool is_next_item =
        count && sequence->chain[count - 1]->step.provisioner == attempt->step.provisioner;
    ARENA_APPEND(sequence->chain_arena, sequence->chain_debts, count,
                 is_next_item ? (NewDebts){0}
                              : debts_incur(&sequence->records, attempt->step.number));
    ARENA_APPEND(sequence->chain_arena, sequence->chain, sequence->chain_length, attempt);
}

static void add_followers(Sequence *sequence, const Attempt *last)
{
    while (attempt_can_lead(last) && skip_to_planned(sequence)) {
        const PairedStep *paired = &sequence->records.paired[sequence->next];
        if (!step_type_of(paired->provisioner->schema)->may_pipeline || !is_decided(paired))
            return;

        Diags ignored = {0}; /* they come up again in the step's own turn */
        Attempt *attempt = sequence_attempt_for(sequence, sequence->next, true, &ignored);
        bool follows = attempt->step.evaluated && prepare(sequence, attempt, &ignored) &&
                       attempt_can_follow(last, attempt) &&
                       sequence_is_as_planned(sequence, attempt, &ignored);
        diags_clear(&ignored);
        if (!follows)
            return;
        sequence_add_to_chain(sequence, attempt);
        sequence->next++;
        last = attempt;
    }
}

static void empty_chain(Sequence *sequence)
{
    arena_reset(sequence->chain_arena);
    records_refresh(&sequence->records, sequence->chain_arena);
    sequence->chain = NULL;
    sequence->chain_debts = NULL;
    sequence->chain_length = 0;
}

/* Takes the next planned provisioner. True if that starts a chain. */
static bool take_step(Sequence *sequence)
{
    uint32_t number = sequence->next++;
    PairedStep *paired = &sequence->records.paired[number];
    Diags found = {0};

    /* One on standby has no entry in the plan for any change of its own. */
    if (paired->planned->is_standby && !is_decided(paired)) {
        paired->planned = NULL;
        return false;
    }
    Attempt *attempt = sequence_attempt_for(sequence, number, is_decided(paired), &found);
    const Step *step = &attempt->step;
    if (step->skipped) {
        if (sequence_is_as_planned(sequence, attempt, &found))
            sequence_pass_over(paired);
        else
            outcome_refused(sequence, attempt, &found);
    } else if (!is_decided(paired) && step->evaluated &&
               !records_changes(step, records_digest(&sequence->records, step), &paired->record)) {
        paired->planned = NULL;
    } else if (!step->evaluated || !prepare(sequence, attempt, &found)) {
        mark_later_due(sequence, number);
        outcome_unprepared(sequence, attempt, &found);
    } else if (!sequence_is_as_planned(sequence, attempt, &found)) {
        outcome_refused(sequence, attempt, &found);
    } else {
        mark_later_due(sequence, number);
        sequence_add_to_chain(sequence, attempt);
        add_followers(sequence, attempt);
    }
    diags_clear(&found); /* the plan has given the warnings */
    return sequence->chain_length > 0;
}

void sequence_advance(Sequence *sequence)
{
    while (!sequence->failed && skip_to_planned(sequence)) {
        bool ensures = sequence->records.paired[sequence->next].provisioner->ensures;
        empty_chain(sequence);
        if (sequence->steps->stopped) {
            sequence->failed = true;
        } else if (facts_are_due(sequence, sequence->records.paired[sequence->next].provisioner)) {
            commit(sequence, facts_read);
            return;
        } else if (ensures && converge_begin(sequence)) {
            commit(sequence, NULL); /* what has been done so far, since a look may take long */
            return;
        } else if (!ensures && take_step(sequence)) {
            sequence_launch(sequence);
            return;
        }
    }
    if (sequence->failed || !facts_are_due(sequence, NULL)) {
        finish(sequence);
        return;
    }
    sequence->is_half_made = false;
    commit(sequence, facts_read);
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
    agenda_open(sequence);
    object->steps_adopted &= request->destroying;
    if (!skip_to_planned(sequence) && !facts_are_due(sequence, NULL)) {
        sequence->is_complete = true;
        put(sequence);
        conclude(sequence);
        return;
    }
    sequence->is_half_made = request->is_new;
    sequence_advance(sequence);
}
