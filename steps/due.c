#include "steps/due.h"

#include "schema/arguments.h"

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

/* Who may rewrite a file that the step reads before it runs; or empty. */
static Str writer_of_sources(const StepPlanner *planner, const Step *step)
{
    PendingWrites *pending_writes = planner->steps->pending_writes;
    for (size_t i = 0; i < step->source_count; i++) {
        Str writer = pending_writes_writer(pending_writes, step->sources[i].path);
        if (writer.len)
            return writer;
    }
    return step->source_count ? pending_writes_upstream(pending_writes, planner->records.owner.decl)
                              : STR("");
}

/* The aspects that have changed for certain. */
static Aspects known_changes(const PairedStep *paired)
{
    Aspects unknown = paired->unknown;
    if (step_lacks_source(&paired->step))
        unknown &= ~ASPECT_BIT(ASPECT_CONTENT);
    return records_changes(&paired->step, paired->digest, &paired->record) & ~unknown;
}

static Verdict judge_changes(const StepPlanner *planner, const PairedStep *paired)
{
    const Step *step = &paired->step;
    Arena *arena = planner->steps->scratch;
    Aspects changes = known_changes(paired);

    if (changes)
        return (Verdict){str_printf(arena, "%s changed", aspect_name(step, changes)).ptr};
    if (paired->provisioner->captures && !paired->record.captured)
        return (Verdict){"its output is not captured yet"};
    if (planner->earlier == ONE_RUNS)
        return (Verdict){"an earlier step runs"};
    if (!paired->record.digest.len)
        return (Verdict){planner->earlier ? "if an earlier step runs" : NULL, true};

    changes = records_changes(step, paired->digest, &paired->record);
    Str writer = writer_of_sources(planner, step);
    if (!step->evaluated)
        return (Verdict){"if it turns out to have changed", true};
    if (changes)
        return (Verdict){
            str_printf(arena, "if apply finds %s changed", aspect_name(step, changes)).ptr, true};
    if (writer.len)
        return (Verdict){
            str_printf(arena, "if %.*s changes a file that it reads", STR_ARG(writer)).ptr, true};
    return (Verdict){planner->earlier ? "if an earlier step runs" : NULL, true};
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

static void report_unknown_outcome(StepPlanner *planner, const Provisioner *provisioner)
{
    Str address = recorded_address(planner);
    g_autofree char *plain = g_strndup(address.ptr, address.len);
    g_autofree char *quoted = strchr(plain, '[') ? g_shell_quote(plain) : g_strdup(plain);

    Diag *diag =
        diag_error(&planner->found, provisioner->block->header,
                   "Step \"%.*s\" of %s: outcome unknown", STR_ARG(provisioner->name), plain);
    diag_detail(diag, "It must run only once, and an earlier apply lost sight of it while it ran.");
    diag_hint(diag, "Find out whether it finished, then say so: hclrun state step %s %.*s done|due",
              quoted, STR_ARG(provisioner->name));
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

Verdict due_judge(StepPlanner *planner, const PairedStep *paired)
{
    const char *unfinished = why_unfinished(paired);
    if (!planner->records.prior)
        return (Verdict){""};

    switch (paired->rerun) {
    case RERUN_NEVER:
        /* A failure taints a resource of hclrun's own. If one has unfinished steps and is not
         * tainted, the user has accepted it with `untaint`. */
        if (unfinished && planner->change->external && planner->resuming)
            return (Verdict){unfinished};
        warn_of_edit(planner, paired);
        return (Verdict){0};
    case RERUN_ONCE:
        if (paired->record.status == STEP_STARTED)
            report_unknown_outcome(planner, paired->provisioner);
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

/* A killed run leaves a .tf resource tainted. Replacing it would repeat what must run once. */
void due_check_tainted(StepPlanner *planner)
{
    Str address = recorded_address(planner);
    const Object *old = state_find(planner->steps->options.state, address, STR(""));

    for (size_t i = 0; old && i < old->step_count; i++) {
        if (old->steps[i].status != STEP_STARTED || record_is_for_destroy(&old->steps[i]))
            continue;
        for (size_t j = 0; j < planner->records.count; j++) {
            const PairedStep *paired = &planner->records.paired[j];
            if (!str_equal(paired->record.key, old->steps[i].key))
                continue;
            if (paired->rerun == RERUN_ONCE)
                report_unknown_outcome(planner, paired->provisioner);
            else
                diag_detail(diag_warning(&planner->found, paired->provisioner->block->header,
                                         "Step %zu: outcome unknown", j + 1),
                            "An earlier apply lost sight of it, so its resource starts over.");
        }
    }
}
