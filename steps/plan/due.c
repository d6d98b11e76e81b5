#include "steps/plan/due.h"

#include "schema/arguments.h"
#include "steps/plan/drift.h"

static const char *aspect_name(const Step *step, Aspects aspects)
{
    static const char *const names[ASPECT_COUNT] = {
        [ASPECT_COMMANDS] = "its commands",
        [ASPECT_ENVIRONMENT] = "its environment",
        [ASPECT_CONTENT] = "its content",
        [ASPECT_PLACE] = "its destination",
        [ASPECT_PERMISSIONS] = "its sudo, mode, owner or group",
        [ASPECT_HOST] = "its host, port or user",
    };
    Aspect aspect = (Aspect)g_bit_nth_lsf(aspects, -1);
    for (const TrackedField *field = step->type->tracked; field->name; field++) {
        if (field->aspect == aspect && field->called && step->evaluated &&
            arguments_present(&step->arguments, field->name))
            return field->called;
    }
    return names[aspect];
}

Str due_source_writer(Steps *steps, const Decl *decl, const Step *step)
{
    PendingWrites *pending_writes = steps->pending_writes;
    for (size_t i = 0; i < step->source_count; i++) {
        Str writer = pending_writes_writer(pending_writes, step->sources[i].path);
        if (writer.len)
            return writer;
    }
    return step->source_count ? pending_writes_upstream(pending_writes, decl) : STR("");
}

/* The aspects that have changed for certain. */
static Aspects known_changes(const PairedStep *paired)
{
    Aspects unknown = paired->unknown;
    if (step_lacks_source(&paired->step))
        unknown &= ~ASPECT_BIT(ASPECT_CONTENT);
    return records_changes(&paired->step, paired->digest, &paired->record) & ~unknown;
}

/* An ensure step may turn out to have nothing to change, so what it sets off is never certain. */
static Verdict judge_earlier_steps(const StepPlanner *planner, const Provisioner *step)
{
    Arena *arena = planner->steps->scratch;
    const Provisioner *possible = step->lists_triggers ? NULL : planner->first_ensure;

    for (size_t i = 0; i < step->trigger_count; i++) {
        const Provisioner *cause = step->triggers[i].cause;
        Likelihood likelihood = planner->likelihoods[cause->number];
        if (likelihood == ONE_RUNS && !cause->ensures)
            return (Verdict){.why = str_printf(arena, "%.*s runs", STR_ARG(cause->reference)).ptr};
        if (likelihood != NONE_RUNS && !possible)
            possible = cause;
    }
    if (!step->lists_triggers && planner->earlier == ONE_RUNS)
        return (Verdict){.why = "an earlier step runs"};
    if (possible)
        return (Verdict){.why = str_printf(arena, "if %.*s %s", STR_ARG(possible->reference),
                                           possible->ensures ? "changes something" : "runs")
                                    .ptr,
                         .conditional = true};
    return (Verdict){.why = !step->lists_triggers && planner->earlier ? "if an earlier step runs"
                                                                      : NULL,
                     .conditional = true};
}

static Verdict judge_changes(const StepPlanner *planner, const PairedStep *paired)
{
    const Step *step = &paired->step;
    Arena *arena = planner->steps->scratch;
    Aspects changes = known_changes(paired);

    if (changes)
        return (Verdict){str_printf(arena, "%s changed", aspect_name(step, changes)).ptr,
                         .changed = changes};
    if (paired->provisioner->captures && !paired->record.captured)
        return (Verdict){"its output is not captured yet"};
    if (paired->record.debt_count)
        return (Verdict){str_printf(arena, "%.*s changed in an earlier apply",
                                    STR_ARG(paired->record.debts[0].cause))
                             .ptr};
    Verdict set_off = judge_earlier_steps(planner, paired->provisioner);
    if (!set_off.conditional || !paired->record.digest.len)
        return set_off;

    changes = records_changes(step, paired->digest, &paired->record);
    Str writer = due_source_writer(planner->steps, planner->records.owner.decl, step);
    if (!step->evaluated)
        return (Verdict){"if it turns out to have changed", true};
    if (changes)
        return (Verdict){
            str_printf(arena, "if apply finds %s changed", aspect_name(step, changes)).ptr, true,
            changes};
    if (writer.len)
        return (Verdict){
            str_printf(arena, "if %.*s changes a file that it reads", STR_ARG(writer)).ptr, true};
    return set_off;
}

static void warn_of_edit(StepPlanner *planner, const PairedStep *paired)
{
    Aspects changes =
        paired->has_record && paired->record.status == STEP_DONE ? known_changes(paired) : 0;
    if (paired->has_record && !changes)
        return;

    Diag *diag = diag_warning(&planner->found, paired->provisioner->block->header,
                              "%s step will not run", changes ? "Changed" : "New");
    diag_detail(diag,
                "In a .tf file, steps run only when their resource is created, and %s %s since.",
                changes ? aspect_name(&paired->step, changes) : "this one",
                changes ? "changed" : "was added");
    diag_hint(diag, "Set rerun = \"on_change\" to run it%s.",
              planner->change->external ? "" : ", or start over with -replace");
}

/* Where the state has the instance, until a move is applied. */
static Str recorded_address(const StepPlanner *planner)
{
    const Change *change = planner->change;
    return change->moved_from ? address_text(planner->steps->scratch, change->moved_from)
                              : change->text;
}

/* The start of a command that edits the record with `key`. */
static const char *step_command(const StepPlanner *planner, Str key)
{
    Arena *arena = planner->steps->scratch;
    return str_printf(arena, "hclrun state step %s %s",
                      steps_quote(arena, recorded_address(planner)),
                      steps_quote(arena, str_from(key, str_starts_with(key, STR("#")))))
        .ptr;
}

static void report_unknown_outcome(StepPlanner *planner, const Provisioner *provisioner,
                                   const StepRecord *record)
{
    Str address = recorded_address(planner);
    Diag *diag = diag_error(&planner->found, provisioner->block->header,
                            "Step \"%.*s\"%.*s of %.*s: outcome unknown",
                            STR_ARG(provisioner->name), STR_ARG(record->item), STR_ARG(address));
    diag_detail(diag, "It must run only once, and an earlier apply lost sight of it while it ran.");
    diag_hint(diag, "Find out whether it finished, then say so: %s done|due",
              step_command(planner, record->key));
}

static void report_possible_rename(StepPlanner *planner, const PairedStep *paired)
{
    Str address = recorded_address(planner), old_key = paired->maybe_renamed->key;
    const char *for_old = step_command(planner, old_key);
    const char *for_new = step_command(planner, paired->record.key);
    Diag *diag = diag_error(&planner->found, paired->provisioner->block->header,
                            "Step \"%.*s\" of %.*s may have run under another name",
                            STR_ARG(paired->provisioner->name), STR_ARG(address));
    diag_detail(diag,
                "It must run only once. It has no record, but that of \"%.*s\" may be its own.",
                STR_ARG(old_key));
    diag_hint(diag, "If it was renamed: %s rename %s\nIf it is another step: %s new", for_old,
              steps_quote(planner->steps->scratch, paired->record.key), for_new);
}

static const char *why_unfinished(const PairedStep *paired)
{
    if (!paired->has_record)
        return "it is new";
    switch (paired->record.status) {
    case STEP_DUE:
        return "it is still due";
    case STEP_STARTED:
        return "outcome unknown last time";
    case STEP_FAILED:
        return "it failed last time";
    case STEP_DONE:
        break;
    }
    return NULL;
}

static Verdict judge_wanted(StepPlanner *planner, const PairedStep *paired)
{
    const char *unfinished = why_unfinished(paired);
    if (!planner->records.prior)
        return (Verdict){""};

    switch (paired->rerun) {
    case RERUN_NEVER:
        /* Any other instance was tainted by its failure, and the user has accepted it as it is. */
        if (unfinished && planner->resuming &&
            (planner->change->external || planner->records.owner.resource->has_ensure_steps ||
             records_have_done_once(&planner->records)))
            return (Verdict){unfinished};
        warn_of_edit(planner, paired);
        return (Verdict){0};
    case RERUN_ONCE:
        if (paired->record.status == STEP_STARTED)
            report_unknown_outcome(planner, paired->provisioner, paired->prior);
        if (paired->maybe_renamed && paired->item)
            items_report_possible_edit(&planner->records, paired, recorded_address(planner),
                                       &planner->found);
        else if (paired->maybe_renamed)
            report_possible_rename(planner, paired);
        break;
    case RERUN_ALWAYS:
        if (!unfinished && !planner->records.destroying)
            return (Verdict){"it always runs"};
        unfinished = unfinished ? unfinished : "";
        break;
    case RERUN_ON_CHANGE:
        if (!unfinished)
            return judge_changes(planner, paired);
        break;
    }
    return (Verdict){unfinished && planner->records.destroying ? "" : unfinished};
}

/* The apply judges each of the items that it finds. */
static Verdict judge_unknown_items(StepPlanner *planner, const PairedStep *head)
{
    const ItemList *list = head->items;
    for (size_t i = 0; head->rerun == RERUN_ONCE && i < list->held_count; i++) {
        if (list->held[i].record.status == STEP_STARTED)
            report_unknown_outcome(planner, head->provisioner, list->held[i].prior);
    }
    if (head->rerun == RERUN_NEVER && planner->records.prior && !planner->resuming)
        return (Verdict){0};
    return (Verdict){.why = "for the items that the apply finds",
                     .conditional = head->rerun != RERUN_ALWAYS,
                     .undecided = true};
}

Verdict due_judge(StepPlanner *planner, const PairedStep *paired)
{
    Step step = {0};
    if (paired->items && paired->maybe_renamed)
        report_possible_rename(planner, paired);
    if (paired->items || paired->provisioner->condition) {
        Diags ignored = {0}; /* they come up again if the step is due */
        records_evaluate(&planner->records, (uint32_t)(paired - planner->records.paired), &step,
                         &ignored);
        diags_clear(&ignored);
    }
    if (step.skipped)
        return (Verdict){.skipped = true};
    if (paired->items && paired->provisioner->ensures)
        return (Verdict){.why = NOT_LOOKED_AT ": its items are not known yet", .conditional = true};
    if (paired->items)
        return judge_unknown_items(planner, paired);
    if (paired->provisioner->ensures)
        return drift_judge(planner, paired);

    Verdict verdict = judge_wanted(planner, paired);
    verdict.undecided = verdict.why && step.undecided;
    if (verdict.undecided)
        verdict.why = str_printf(planner->steps->scratch, "%s%sif its condition holds", verdict.why,
                                 !verdict.why[0]       ? ""
                                 : verdict.conditional ? ", and "
                                                       : ", ")
                          .ptr;
    return verdict;
}

static void report_tainted_once(StepPlanner *planner, const Provisioner *provisioner,
                                const StepRecord *record)
{
    Str address = recorded_address(planner);
    Diag *diag = diag_error(&planner->found, provisioner->block->header,
                            "Step \"%.*s\" of %.*s would run again", STR_ARG(provisioner->name),
                            STR_ARG(address));
    diag_detail(diag, "It must run only once, but its instance is tainted, and would be replaced.");
    diag_hint(diag, "To keep the instance and go on: hclrun untaint %s\nTo start over: %s due",
              steps_quote(planner->steps->scratch, address), step_command(planner, record->key));
}

/* The step that has the record's key, or else a new one that runs once and may be it renamed. */
static const PairedStep *step_of(const StepRecords *records, const Object *old,
                                 const StepRecord *record)
{
    const PairedStep *renamed = NULL;
    for (size_t i = 0; i < records->count; i++) {
        const PairedStep *paired = &records->paired[i];
        if (str_equal(paired->record.key, record->key))
            return paired;
        if (paired->rerun == RERUN_ONCE && !paired->item &&
            !record_find(old->steps, old->step_count, paired->provisioner))
            renamed = paired;
    }
    return record->once == ONCE_YES ? renamed : NULL;
}

void due_check_tainted(StepPlanner *planner)
{
    const StepRecords *records = &planner->records;
    const Object *old =
        state_find(planner->steps->options.state, recorded_address(planner), STR(""));

    for (size_t i = 0; old && i < old->step_count; i++) {
        const StepRecord *record = &old->steps[i];
        const PairedStep *paired =
            record_is_for_destroy(record) ? NULL : step_of(records, old, record);
        if (!paired)
            continue;
        bool once = paired->rerun == RERUN_ONCE;

        if (record->status == STEP_STARTED && once)
            report_unknown_outcome(planner, paired->provisioner, record);
        else if (record->status == STEP_STARTED)
            diag_detail(diag_warning(&planner->found, paired->provisioner->block->header,
                                     "Step %u: outcome unknown", paired->provisioner->number + 1),
                        "An earlier apply lost sight of it, so its resource starts over.");
        /* No failure taints an instance whose record says ONCE_YES, so that taint is the user's. */
        else if (record->status == STEP_DONE && once && record->once != ONCE_YES &&
                 !records->owner.in_prov)
            report_tainted_once(planner, paired->provisioner, record);
    }
}
