#include "steps/apply/outcome.h"

#include "steps/machine.h"
#include "steps/transfers.h"

/* As in Terraform, a failure in a .tf file has the next apply replace the instance. But that would
 * repeat a step that runs once, so an instance that has run one resumes instead. So does one with
 * ensure steps, whose failure is no reason to lose a machine. */
bool outcome_taints(const Sequence *sequence)
{
    const StepsRequest *request = &sequence->request;
    return sequence->is_half_made && !request->owner.in_prov && !request->change->external &&
           !request->owner.resource->has_ensure_steps &&
           !records_have_done_once(&sequence->records);
}

void outcome_set_status(Sequence *sequence, const Attempt *attempt, StepStatus status)
{
    PairedStep *paired = paired_of(sequence, attempt);
    Str digest = records_digest(&sequence->records, &attempt->step);

    paired->has_record = true;
    paired->record.status = status;
    if (!attempt->step.type->schema.needs_connection)
        paired->record.machine = NULL;
    if (!str_equal(digest, paired->record.digest))
        paired->record.digest = str_copy(sequence->steps->options.arena, digest);
}

/* A step has ended. An instance that exists is as good as before until one has had an effect. */
static void note_effect(Sequence *sequence, const Attempt *attempt)
{
    sequence->steps->may_have_written |= attempt->has_begun && attempt->step.type->writes_local;
    sequence->has_begun |= attempt->has_begun;
    sequence->is_half_made &= sequence->has_begun || sequence->request.is_new;
}

static FailureOutcome outcome_of_stop(const Sequence *sequence)
{
    if (sequence->request.destroying)
        return FAILURE_DESTROY_AGAIN;
    return outcome_taints(sequence) ? FAILURE_REPLACE : FAILURE_RESUME;
}

static FailureOutcome outcome_of(const Sequence *sequence, const Attempt *attempt, bool must_ask)
{
    if (attempt->step.provisioner->continue_on_failure && attempt->step.evaluated &&
        !sequence->steps->stopped)
        return FAILURE_IGNORED;
    return must_ask ? FAILURE_SETTLE : outcome_of_stop(sequence);
}

static void record_end(Sequence *sequence, const Attempt *attempt, StepStatus status)
{
    PairedStep *paired = paired_of(sequence, attempt);
    outcome_set_status(sequence, attempt, status);
    paired->record.captured = attempt_captured(sequence->steps->options.arena, attempt);
    paired->record.debt_count = 0;
    paired->planned = NULL;
}

/* With on_failure = continue a step that failed counts as done, unless it never reached its host.
 */
static StepStatus status_if_ignored(const Sequence *sequence, const Attempt *attempt)
{
    const Step *step = &attempt->step;
    bool unreached = step->type->schema.needs_connection && !attempt->has_begun &&
                     !attempt->host_key && !step_lacks_source(step);
    return (unreached && sequence->request.owner.in_prov) ||
                   attempt->result.error.kind == COMM_OTHER_MACHINE
               ? STEP_DUE
               : STEP_DONE;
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
    /* Whether it has run is then for the user to say. */
    bool must_ask = attempt->runs_once && (unknown || attempt->overflowed);
    FailureOutcome outcome = outcome_of(sequence, attempt, must_ask);

    sequence->was_cut_off = true;
    if (outcome == FAILURE_IGNORED)
        record_end(sequence, attempt,
                   must_ask ? STEP_STARTED : status_if_ignored(sequence, attempt));
    else
        outcome_set_status(sequence, attempt, unknown || must_ask ? STEP_STARTED : STEP_FAILED);
    if (sequence->failed)
        return; /* a lost connection ends the whole chain, and is reported once */

    Diags found = {0};
    Diag *diag = attempt_report_failure(attempt, outcome, &found);
    if (attempt->result.error.kind == COMM_OTHER_MACHINE)
        explain_other_machine(sequence, diag);
    else if (outcome == FAILURE_IGNORED &&
             paired_of(sequence, attempt)->record.status == STEP_DUE &&
             !sequence->request.destroying)
        diag_hint(diag, "It never reached its host, so it stays due.");
    steps_forward(sequence->steps, &found, sequence->diags, sequence->request.change->text,
                  outcome == FAILURE_IGNORED);
    sequence->failed = outcome != FAILURE_IGNORED;
}

void outcome_finished(Sequence *sequence, Attempt *attempt)
{
    CommErrorKind kind = attempt->result.error.kind;

    note_effect(sequence, attempt);
    transfers_record_placement(sequence->steps, &attempt->job,
                               &sequence->records.paired[attempt->step.number].record);
    if (kind == COMM_OK) {
        record_end(sequence, attempt, STEP_DONE);
        attempt_report_success(attempt);
    } else if (kind == COMM_SKIPPED) {
        outcome_set_status(sequence, attempt, STEP_DUE);
    } else {
        record_failure(sequence, attempt);
    }
    if (attempt->host_key && !sequence->request.destroying && !attempt->step.type->converges)
        machine_learn(&sequence->records, &attempt->step, attempt->host_key);
}

/* Reports a step that ends without a job. `found` says why. */
static void report_not_run(Sequence *sequence, Attempt *attempt, FailureOutcome outcome,
                           Diags *found)
{
    const char *reason = "a value that it needs could not be found";
    for (size_t i = found->count; i-- > 0;) {
        if (found->items[i]->severity == SEVERITY_ERROR)
            reason = found->items[i]->summary;
    }
    attempt->result.exit_code = -1;
    attempt_report_unprepared(attempt, outcome, reason);
    sequence->failed = outcome != FAILURE_IGNORED;
    steps_forward(sequence->steps, found, sequence->diags, sequence->request.change->text,
                  !sequence->failed);
}

void outcome_unprepared(Sequence *sequence, Attempt *attempt, Diags *found)
{
    report_not_run(sequence, attempt, outcome_of(sequence, attempt, false), found);
    if (sequence->failed)
        outcome_set_status(sequence, attempt, STEP_FAILED);
    else
        record_end(sequence, attempt, status_if_ignored(sequence, attempt));
}

/* It is no failure of the step's own, so on_failure does not apply, and the record stays. */
void outcome_refused(Sequence *sequence, Attempt *attempt, Diags *found)
{
    report_not_run(sequence, attempt, outcome_of_stop(sequence), found);
}
