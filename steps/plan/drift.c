#include "steps/plan/drift.h"

#include "steps/transfers.h"

#include <stdarg.h>

G_GNUC_PRINTF(2, 3)
static Verdict unseen(const StepPlanner *planner, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (Verdict){.why = str_printf(planner->steps->scratch, NOT_LOOKED_AT ": %s", reason).ptr,
                     .conditional = true};
}

static Str first_line(Str text)
{
    Str line = STR("");
    str_next(&text, '\n', &line);
    return line;
}

static void add_detail(Diag *diag, const Finding *finding, const char *ending)
{
    Str advice = finding->text, cause = STR("");

    str_next(&advice, '\n', &cause);
    diag_detail(diag, "On %.*s: %.*s.%s%s%.*s", STR_ARG(finding->heading.host), STR_ARG(cause),
                ending, advice.len ? "\n" : "", STR_ARG(advice));
}

/* What is wrong with a host is said once, at its first step. */
static bool is_news(StepPlanner *planner, const Finding *finding)
{
    bool is_new = !planner->last_trouble || !str_equal(planner->last_trouble->text, finding->text);

    planner->last_trouble = finding;
    return is_new;
}

static Verdict judge_silence(StepPlanner *planner, const PairedStep *paired, const Finding *finding)
{
    if (is_news(planner, finding))
        add_detail(diag_warning(&planner->found, paired->provisioner->block->header,
                                "The host of %.*s was not looked at",
                                STR_ARG(planner->change->text)),
                   finding, " Its ensure steps are " NOT_LOOKED_AT ".");
    return unseen(planner, "the plan had no answer from its host");
}

static Verdict refuse(StepPlanner *planner, const PairedStep *paired, const Finding *finding)
{
    const PlannedStep *shown = &finding->heading;

    if (is_news(planner, finding))
        add_detail(diag_error(&planner->found, paired->provisioner->block->header,
                              "Step \"%.*s\"%.*s (ensure %.*s) of %.*s cannot be planned",
                              STR_ARG(shown->name), STR_ARG(shown->item), STR_ARG(shown->type),
                              STR_ARG(planner->change->text)),
                   finding, "");
    return (Verdict){.skipped = true};
}

static bool may_be_cured(const StepPlanner *planner)
{
    return planner->so_far != NONE_RUNS || planner->records.owner.follows_changes ||
           action_replaces(planner->change->action);
}

static const char *owed(const StepPlanner *planner, const StepRecord *record)
{
    const Debt *debt = &record->debts[0];

    return str_printf(planner->steps->scratch,
                      "a %.*s is owed, since %.*s changed in an earlier apply",
                      STR_ARG(debt->action), STR_ARG(debt->cause))
        .ptr;
}

/* Such as "restart, since ensure.file.env and ensure.file.unit change". */
static void add_causes(GString *text, const StepPlanner *planner, const Provisioner *step,
                       Str action)
{
    g_autoptr(GString) names = g_string_new(NULL);
    size_t count = 0;
    bool is_certain = false;

    for (size_t i = 0; i < step->trigger_count; i++) {
        const Provisioner *cause = step->triggers[i].cause;
        Likelihood likelihood = planner->likelihoods[cause->number];
        if (likelihood == NONE_RUNS || !str_equal(step->triggers[i].action, action))
            continue;
        g_string_append_printf(names, "%s%.*s", count++ ? ", " : "", STR_ARG(cause->reference));
        is_certain |= likelihood == ONE_RUNS;
    }
    if (count)
        g_string_append_printf(text, "%s%.*s, %s %s change%s", text->len ? "; " : "",
                               STR_ARG(action), is_certain ? "since" : "if", names->str,
                               count == 1 ? "s" : "");
}

/* What the step owes, or will. */
static Verdict judge_debts(const StepPlanner *planner, const PairedStep *paired)
{
    const Provisioner *step = paired->provisioner;
    GString *text = g_string_new(paired->record.debt_count ? owed(planner, &paired->record) : "");
    bool is_certain = paired->record.debt_count > 0;

    for (size_t i = 0; i < step->trigger_count; i++) {
        is_certain |= planner->likelihoods[step->triggers[i].cause->number] == ONE_RUNS;
        if (i == 0 || !str_equal(step->triggers[i].action, step->triggers[i - 1].action))
            add_causes(text, planner, step, step->triggers[i].action);
    }
    Str why = str_take(planner->steps->scratch, text);
    return (Verdict){.why = why.len ? why.ptr : NULL, .conditional = !is_certain};
}

static Verdict judge_seen(StepPlanner *planner, const PairedStep *paired, const Finding *finding)
{
    Verdict verdict = finding->drops_debts ? (Verdict){0} : judge_debts(planner, paired);

    if (finding->kind == FINDING_DIFFERS)
        verdict =
            (Verdict){.why = str_printf(planner->steps->scratch, "%s%s%s", finding->text.ptr,
                                        verdict.why ? "; " : "", verdict.why ? verdict.why : "")
                                 .ptr};
    verdict.finding = finding;
    return verdict;
}

static Verdict judge_finding(StepPlanner *planner, const PairedStep *paired, const Finding *finding)
{
    switch (finding->kind) {
    case FINDING_SILENCE:
        return judge_silence(planner, paired, finding);
    case FINDING_REFUSAL:
        return refuse(planner, paired, finding);
    case FINDING_PROBLEM:
        if (!may_be_cured(planner))
            return refuse(planner, paired, finding);
        return unseen(planner, "for now, %.*s", STR_ARG(first_line(finding->text)));
    case FINDING_HOLDS:
        if (finding->source_writer.len)
            return unseen(planner, "%.*s may change its source", STR_ARG(finding->source_writer));
        break;
    case FINDING_DIFFERS:
        break;
    }
    return judge_seen(planner, paired, finding);
}

/* What can be told without the host. */
static Verdict judge_record(StepPlanner *planner, const PairedStep *paired, Step *step)
{
    const StepRecord *record = &paired->record;

    if (!paired->has_record)
        return unseen(planner, "it is new");
    if (record->status != STEP_DONE || !record->digest.len)
        return unseen(planner, "it did not hold when it was last looked at");
    transfers_find_sources(planner->steps, step);
    if (records_changes(step, records_digest(&planner->records, step), record))
        return unseen(planner, "its arguments have changed");
    Str writer = due_source_writer(planner->steps, planner->records.owner.decl, step);
    return writer.len ? unseen(planner, "%.*s may change its source", STR_ARG(writer))
                      : (Verdict){0};
}

static bool source_is_to_come(const StepPlanner *planner, const Step *step)
{
    return step->source_count &&
           pending_writes_writer(planner->steps->pending_writes, step->sources[0].path).len;
}

Verdict drift_judge(StepPlanner *planner, const PairedStep *paired)
{
    const Finding *finding = look_finding(planner->records.owner.look, paired);

    /* The look went by what earlier steps last captured, and by the files as they are. */
    if (finding && finding->kind != FINDING_SILENCE && !planner->captures_change &&
        !finding->source_writer.len)
        return judge_finding(planner, paired, finding);

    Step step;
    Diags ignored = {0}; /* they come up again when the step is listed */
    records_evaluate(&planner->records, (uint32_t)(paired - planner->records.paired), &step,
                     &ignored);
    bool is_known = step.evaluated && step_is_known(&step, &ignored);
    diags_clear(&ignored);

    if (step.undecided)
        return unseen(planner, "its condition is not known yet");
    if (!is_known)
        return unseen(planner, "%s not known yet",
                      step.evaluated && !step.destination.host ? "its host is"
                                                               : "some of its arguments are");
    if (!planner->records.owner.refreshes) {
        Verdict verdict = judge_record(planner, paired, &step);
        return verdict.why ? verdict : judge_debts(planner, paired);
    }
    if (!finding)
        return unseen(planner, "its key cannot be used yet");
    if (finding->kind <= FINDING_PROBLEM && source_is_to_come(planner, &step))
        return unseen(planner, "%.*s will write its source", STR_ARG(finding->source_writer));

    Verdict verdict = judge_finding(planner, paired, finding);
    verdict.is_routine = finding->kind == FINDING_SILENCE && !paired->record.debt_count &&
                         !judge_record(planner, paired, &step).why;
    return verdict;
}
