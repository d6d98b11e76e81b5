/* Applying: looks at a run of ensure steps, and changes what differs.
 *
 * One look serves one chain of changes. The chain ends where an earlier change may have outdated
 * what was seen of a later step, and the next look starts there. */
#include "comm/dispatch.h"
#include "steps/apply/edit_turns.h"
#include "steps/apply/outcome.h"
#include "steps/connection/target.h"
#include "steps/ensure/footprint.h"
#include "steps/ensure_step.h"

enum {
    /* A look takes in twice as many steps as the last was good for, so that all of an instance's
     * looks together grow no faster than its steps. */
    SMALLEST_LOOK = 16,
    /* For a file that something other than hclrun changes between the look and the write. */
    MAX_OUTDATED_EDITS = 5,
};

static Ensure *ensure_of(const Sequence *sequence, size_t index)
{
    return sequence->ensuring.survey.steps[index];
}

static void look_again_from(Sequence *sequence, const Attempt *attempt, int64_t attempts)
{
    Ensuring *ensuring = &sequence->ensuring;

    sequence->next = attempt->step.number;
    sequence->has_begun |= attempt->has_begun;
    ensuring->retried_step = attempt->step.number;
    ensuring->attempts = attempts;
}

/* A job with nothing to send stands for an edit that the job before it writes. So it has had that
 * one's effect, even if it is skipped. */
static void inherit_effect(const Sequence *sequence, Attempt *attempt)
{
    const JobCall *call = &attempt->job.call;

    if (attempt->has_begun || attempt->job.kind != JOB_CALL || call->uploads || call->opening.len ||
        call->closing.len)
        return;
    for (size_t i = 1; i < sequence->chain_length; i++) {
        if (sequence->chain[i] == attempt)
            attempt->has_begun = sequence->chain[i - 1]->has_begun;
    }
}

/* Asks about the attempt's step alone. `done` gets the attempt. */
static void look_after_change(Attempt *attempt, void (*done)(void *context))
{
    Sequence *sequence = attempt->context;
    Survey *survey = &sequence->ensuring.survey;
    Job *login = ARENA_NEW(attempt->step.arena, Job);

    *login = step_job(&attempt->step, attempt->job.target);
    *survey = (Survey){
        .arena = attempt->step.arena, .runner = sequence->runner, .done = done, .context = attempt};
    ARENA_APPEND(survey->arena, survey->steps, survey->count,
                 ensure_step_new(sequence->steps, &attempt->step, login));
    survey_start(survey);
}

static void settle(Attempt *attempt)
{
    Sequence *sequence = attempt->context;
    Ensuring *ensuring = &sequence->ensuring;

    sequence_settle_debts(sequence, attempt);
    if (attempt->wants_new_look)
        look_again_from(sequence, attempt, attempt->attempts);
    else if (attempt->result.error.kind == COMM_OUTDATED &&
             ++ensuring->outdated_count < MAX_OUTDATED_EDITS)
        look_again_from(sequence, attempt, attempt->attempts - 1);
    else
        outcome_finished(sequence, attempt);
    if (attempt->result.error.kind == COMM_OK)
        ensuring->outdated_count = 0;
    if (--sequence->running == 0) {
        edit_turns_end(sequence);
        sequence_advance(sequence);
    }
}

static bool finds_the_same(const Ensure *before, const Ensure *after)
{
    return !after->failure && !after->problem && g_strcmp0(before->why, after->why) == 0 &&
           g_string_equal(before->lines, after->lines) &&
           (!before->side_effects ||
            str_equal(before->side_effects->text, after->side_effects->text));
}

static void on_failure_seen(void *context)
{
    Attempt *attempt = context;
    Ensure *after = ensure_of(attempt->context, 0);

    survey_compare(after);
    attempt->has_begun = !finds_the_same(attempt->ensure, after);
    settle(attempt);
}

static bool has_incurred_debts(const Sequence *sequence, const Attempt *attempt)
{
    for (size_t i = 0; i < sequence->chain_length; i++) {
        if (sequence->chain[i] == attempt)
            return sequence->chain_debts[i].cause.len > 0;
    }
    return false;
}

/* Whether the step has failed for certain, and only its host can tell if its debts are owed. */
static bool may_owe_for_nothing(const Sequence *sequence, const Attempt *attempt)
{
    CommErrorKind kind = attempt->result.error.kind;

    return (kind == COMM_EXIT || kind == COMM_REMOTE || kind == COMM_TIMEOUT) &&
           attempt->has_begun && attempt->ensure && attempt->ensure->type->shows_all_effects &&
           !sequence->steps->stopped && has_incurred_debts(sequence, attempt);
}

static void on_finished(Attempt *attempt)
{
    inherit_effect(attempt->context, attempt);
    if (may_owe_for_nothing(attempt->context, attempt))
        look_after_change(attempt, on_failure_seen);
    else
        settle(attempt);
}

/* Ends the attempt with the step's failure or problem. False if it has neither. */
static bool fail_as_found(Attempt *attempt, const Ensure *ensure)
{
    if (ensure->failure)
        attempt_fail(attempt, ensure->failure->kind, ensure->failure->text);
    else if (ensure->problem)
        attempt_fail(attempt, COMM_REMOTE, ensure->problem);
    return ensure->failure || ensure->problem;
}

/* An interrupt leaves the question to the next plan: the change itself was made. */
static void on_confirmed(void *context)
{
    Attempt *attempt = context;
    Ensure *ensure = ensure_of(attempt->context, 0);

    survey_compare(ensure);
    if (ensure->failure && ensure->failure->kind == COMM_CANCELLED) {
        attempt->finished(attempt);
        return;
    }
    if (ensure->why)
        ensure_fail(ensure, "it ran, but afterwards %s", ensure->why);
    if (!fail_as_found(attempt, ensure))
        attempt->finished(attempt);
}

static void confirm(Attempt *attempt)
{
    look_after_change(attempt, on_confirmed);
}

static void note_holding(Sequence *sequence, Attempt *attempt)
{
    outcome_set_status(sequence, attempt, STEP_DONE);
    paired_of(sequence, attempt)->record.debt_count = 0;
    if (attempt->announced)
        attempt_report_success(attempt);
}

static void describe_change(Attempt *attempt, const Ensure *ensure)
{
    const Step *step = &attempt->step;
    const Debt *debt = ensure->debts; /* a change with no reason of its own pays one */
    Str lines = ensure_step_lines(step, ensure);

    attempt->shown.why = ensure->why ? ensure_step_text(step, ensure->why)
                                     : str_printf(step->arena, "%.*s, since %.*s changed",
                                                  STR_ARG(debt->action), STR_ARG(debt->cause));
    if (ensure->why)
        str_next(&lines, '\n', &attempt->announcement);
}

static void add_change(Sequence *sequence, Attempt *attempt, Ensure *ensure)
{
    attempt->ensure = ensure;
    describe_change(attempt, ensure);
    ensure->type->change(ensure, &attempt->job);
    attempt->confirm = ensure->type->confirms_change ? confirm : NULL;
    sequence_add_to_chain(sequence, attempt);
}

/* A chain is sent at once and ends at its first failure, so only its last step may be tried again
 * or run a command. */
static bool can_lead(const Attempt *attempt)
{
    return attempt->job.kind == JOB_CALL && attempt->job.call.kind == CALL_CHANGES &&
           !arguments_int(&attempt->step.arguments, "retries", 0);
}

/* Has the step fail, or wait, if nothing comes before it. Otherwise its turn is in the next look.
 * Returns whether it has taken over the sequence. */
static bool stop_at(Sequence *sequence, Attempt *attempt, const Ensure *ensure, TurnAnswer turn)
{
    if (sequence->chain_length > 0 || turn == TURN_STALE)
        return false;
    if (turn == TURN_BUSY) {
        edit_turns_wait(sequence, ensure);
        return true;
    }
    sequence->next = attempt->step.number + 1;
    sequence->running = 1;
    attempt->attempts++;
    return fail_as_found(attempt, ensure);
}

static bool is_due(const Sequence *sequence, const Attempt *attempt, Ensure *ensure)
{
    const StepRecord *record = &paired_of(sequence, attempt)->record;

    ensure->debts = record->debts;
    ensure->debt_count = ensure->drops_debts ? 0 : record->debt_count;
    return ensure->why || ensure->debt_count;
}

/* Makes the chain. Returns whether the sequence now waits for something else. */
static bool take_findings(Sequence *sequence)
{
    Ensuring *ensuring = &sequence->ensuring;
    Footprint *footprint = footprint_new(sequence->chain_arena);
    const Ensure *previous = NULL;

    for (size_t i = 0; i < ensuring->survey.count; i++) {
        Attempt *attempt = ensuring->attempts_seen[i];
        Ensure *ensure = ensure_of(sequence, i);
        if (previous && (footprint_reaches(footprint, ensure) ||
                         !job_can_follow(previous->login, ensure->login)))
            break;
        ensuring->look_size = MAX(SMALLEST_LOOK, 2 * (i + 1));
        survey_compare(ensure);
        if (ensure->failure || ensure->problem)
            return stop_at(sequence, attempt, ensure, TURN_TAKEN);
        if (!is_due(sequence, attempt, ensure)) {
            note_holding(sequence, attempt);
            sequence->next = attempt->step.number + 1;
            continue;
        }
        TurnAnswer turn = ensure->edits ? edit_turns_take(sequence, ensure) : TURN_TAKEN;
        if (turn != TURN_TAKEN)
            return stop_at(sequence, attempt, ensure, turn);
        ensure->previous = previous;
        ensure->is_in_new_folder = footprint_makes_folder_of(footprint, ensure);
        add_change(sequence, attempt, ensure);
        sequence->next = attempt->step.number + 1;
        if (!can_lead(attempt))
            break;
        footprint_add(footprint, previous = ensure);
    }
    return false;
}

static void on_looked(void *context)
{
    Sequence *sequence = context;

    if (sequence->steps->stopped)
        sequence->failed = true;
    else if (take_findings(sequence))
        return;
    for (size_t i = 0; i < sequence->chain_length; i++) {
        Ensure *ensure = sequence->chain[i]->ensure;
        if (ensure->type->complete)
            ensure->type->complete(ensure);
    }
    if (sequence->chain_length)
        sequence_launch(sequence);
    else
        sequence_advance(sequence);
}

/* Most steps share the resource's connection, which is then resolved once. */
static bool prepare(Sequence *sequence, Attempt *attempt, Diags *found)
{
    const Step *step = &attempt->step;
    size_t count = sequence->ensuring.survey.count;
    const Attempt *last = count ? sequence->ensuring.attempts_seen[count - 1] : NULL;

    if (last && last->step.connection.levels[0].value == step->connection.levels[0].value)
        return attempt_prepare(attempt, last->job.target, found);
    Target *target = ARENA_NEW(step->arena, Target);
    return attempt_prepare(attempt, target, found) &&
           target_resolve(&sequence->steps->connector, step->arena, &step->connection, target,
                          found);
}

static void add_to_look(Sequence *sequence, Attempt *attempt)
{
    Ensuring *ensuring = &sequence->ensuring;
    Survey *survey = &ensuring->survey;
    size_t count = survey->count;

    attempt->finished = on_finished;
    if (attempt->step.number == ensuring->retried_step)
        attempt->attempts = ensuring->attempts;
    attempt->announced = attempt->attempts > 0;
    ARENA_APPEND(survey->arena, ensuring->attempts_seen, count, attempt);
    ARENA_APPEND(survey->arena, survey->steps, survey->count,
                 ensure_step_new(sequence->steps, &attempt->step, &attempt->job));
}

/* False if the step ends the look's run of steps. It is reported only when it comes first. */
static bool try_to_add(Sequence *sequence, uint32_t number)
{
    Diags found = {0};
    Attempt *attempt = sequence_attempt_for(sequence, number, true, &found);
    bool is_prepared = attempt->step.evaluated && prepare(sequence, attempt, &found);
    bool is_skipped = attempt->step.skipped;
    bool is_ready =
        (is_prepared || is_skipped) && sequence_is_as_planned(sequence, attempt, &found);

    if (is_ready && is_skipped)
        sequence_pass_over(paired_of(sequence, attempt));
    else if (is_ready)
        add_to_look(sequence, attempt);
    else if (sequence->ensuring.survey.count == 0)
        (is_prepared || is_skipped ? outcome_refused : outcome_unprepared)(sequence, attempt,
                                                                           &found);
    diags_clear(&found); /* the plan has given the warnings */
    return is_ready;
}

static bool is_confined(const PairedStep *paired)
{
    return ensure_type_of(step_type_of(paired->provisioner->schema))->is_confined;
}

/* The look ends before the first step that a change which the plan expects would outdate. */
static void choose_steps(Sequence *sequence)
{
    Ensuring *ensuring = &sequence->ensuring;
    bool expects_change = false;

    for (uint32_t number = sequence->next; sequence_find_planned(sequence, &number); number++) {
        const PairedStep *paired = &sequence->records.paired[number];
        bool is_listed = paired->planned->why.len && !paired->planned->conditional;
        if (!paired->provisioner->ensures || (expects_change && !is_confined(paired)) ||
            (ensuring->look_size && ensuring->survey.count >= ensuring->look_size) ||
            !try_to_add(sequence, number))
            return;
        expects_change |= is_listed && ensuring->survey.count > 0;
        if (expects_change && !is_confined(paired))
            return;
    }
}

bool converge_begin(Sequence *sequence)
{
    Ensuring *ensuring = &sequence->ensuring;

    ensuring->attempts_seen = NULL;
    ensuring->survey = (Survey){.arena = sequence->chain_arena,
                                .runner = sequence->runner,
                                .done = on_looked,
                                .context = sequence};
    choose_steps(sequence);
    if (ensuring->survey.count == 0)
        return false;
    edit_turns_begin_look(sequence);
    survey_start(&ensuring->survey);
    return true;
}
