/* Planning: lists the steps that are due, and warns of what they would meet. */
#include "base/path.h"
#include "schema/arguments.h"
#include "steps/binding.h"
#include "steps/connection/target.h"
#include "steps/debts.h"
#include "steps/describe.h"
#include "steps/plan/due.h"
#include "steps/plan/host_changes.h"
#include "steps/transfers.h"

#include <errno.h>
#include <unistd.h>

static void warn_of_sources(StepPlanner *planner, const Step *step, bool due)
{
    for (size_t i = 0; i < step->source_count; i++) {
        const StepSource *source = &step->sources[i];
        int error = source->tree ? source->tree->error : access(source->path, R_OK) ? errno : 0;
        if (!error || pending_writes_writer(planner->steps->pending_writes, source->path).len)
            continue;

        g_autoptr(GString) path = g_string_new(NULL);
        step_show(step, path, source->written, source->sensitive);
        diag_detail(diag_warning(&planner->found, source->span, "Missing source"),
                    "Cannot read %s: %s. %s", path->str, file_error(error),
                    due ? "The step will fail, unless an earlier one makes it."
                        : "The step has run before, and is left as it is.");
    }
}

/* Whether something that may write local files runs before the step that is being planned. */
static bool follows_writer(const StepPlanner *planner)
{
    return planner->earlier_writes ||
           pending_writes_upstream(planner->steps->pending_writes, planner->records.owner.decl).len;
}

/* An expression that fails now may succeed once a file has been written. Terraform does not
 * evaluate provisioners when it plans, so in a .tf file apply always has the last word. */
static bool may_yet_evaluate(const StepPlanner *planner)
{
    return !planner->records.owner.in_prov || follows_writer(planner) ||
           pending_writes_have_paths(planner->steps->pending_writes);
}

/* Evaluates a step and reports its faults. Returns its binding, or NULL. */
static const StepBinding *inspect(StepPlanner *planner, uint32_t number, Step *step)
{
    Steps *steps = planner->steps;
    Diags found = {0};
    Target target;

    if (!records_evaluate(&planner->records, number, step, &found)) {
        bool tentative = !step->lacks_host && may_yet_evaluate(planner);
        steps_forward(steps, &found, &planner->found, planner->change->text, tentative);
        return NULL;
    }
    diags_append(&planner->found, &found);
    diags_clear(&found);
    warn_of_sources(planner, step, true);
    if (step->type->schema.needs_connection &&
        !target_resolve(&steps->connector, step->arena, &step->connection, &target,
                        &planner->found))
        return NULL;
    return steps->options.binds
               ? binding_new(steps, step, step->type->schema.needs_connection ? &target : NULL,
                             follows_writer(planner))
               : NULL;
}

static void note_writes_of_step(StepPlanner *planner, const Step *step)
{
    PendingWrites *pending_writes = planner->steps->pending_writes;
    const Decl *decl = planner->records.owner.decl;
    if (!step->type->writes_local)
        return;

    planner->earlier_writes = true;
    if (planner->records.destroying)
        return;
    const char *name = step->type->written_path;
    const Value *path = name && step->evaluated ? arguments_present(&step->arguments, name) : NULL;
    if (path)
        pending_writes_add_path(pending_writes, path_expand_home(step->arena, value_text(path)),
                                planner->change->text);
    else
        pending_writes_add_anything(pending_writes, decl, planner->change->text);
}

/* What the steps after it, and the instances that depend on this one, are judged by. */
static void note_step(StepPlanner *planner, const Step *step, Verdict verdict)
{
    const Provisioner *provisioner = step->provisioner;
    const Decl *decl = planner->records.owner.decl;
    Likelihood likelihood = verdict.conditional || verdict.undecided ? ONE_MAY_RUN : ONE_RUNS;
    Likelihood *own = &planner->likelihoods[provisioner->number];

    *own = MAX(*own, likelihood);
    planner->so_far = MAX(planner->so_far, provisioner->ensures ? ONE_MAY_RUN : likelihood);
    planner->captures_change |= provisioner->captures;
    if (provisioner->ensures && !planner->first_ensure)
        planner->first_ensure = provisioner;
    if (decl && step->type->schema.needs_connection && !step->type->writes_local)
        host_changes_add(planner->steps, step_endpoint(step->arena, step), decl,
                         planner->change->text);
}

/* Whether the step is listed only because of those that are listed before it. */
static bool only_follows(const StepPlanner *planner, const Step *step, Verdict verdict)
{
    return planner->planned_count && verdict.conditional && !verdict.changed &&
           (!step->provisioner->ensures || verdict.finding);
}

static void add_step(StepPlanner *planner, uint32_t number, Verdict verdict)
{
    Arena *lasting = planner->steps->options.arena;
    Step step;
    const StepBinding *binding = inspect(planner, number, &step);
    note_writes_of_step(planner, &step);
    transfers_check_download(planner->steps, &step, planner->change->text, true, &planner->found);

    PlannedStep *planned = ARENA_NEW(planner->steps->scratch, PlannedStep);
    *planned = step_heading(lasting, &step);
    planned->why = verdict.why[0] ? str_copy(lasting, str_of(verdict.why)) : STR("");
    planned->binding = binding;
    planned->conditional = verdict.conditional;
    planned->changed = verdict.changed;
    planned->is_seen = verdict.finding != NULL;
    if (verdict.finding && verdict.finding->heading.line_count) {
        planned->lines = verdict.finding->heading.lines;
        planned->line_count = verdict.finding->heading.line_count;
    } else {
        step_add_lines(lasting, &step, planned);
    }
    if (!verdict.finding)
        privacy_note_step(planner->steps, &step, NULL);
    else if (verdict.finding->shown)
        privacy_note_diff(planner->steps, planner->change->text, planned, verdict.finding->shown);
    planner->records.paired[number].planned = planned;
    planner->change->has_step_work |= !verdict.is_routine && !only_follows(planner, &step, verdict);
    ARENA_APPEND(planner->steps->scratch, planner->planned, planner->planned_count, *planned);
    note_step(planner, &step, verdict);
}

static void note_recheck(StepPlanner *planner, Str endpoint)
{
    Change *change = planner->change;
    if (!change->rechecks_after.len)
        change->rechecks_after =
            host_changes_upstream(planner->steps, endpoint, planner->records.owner.decl);
}

/* An apply checks every ensure step, and so may set off a provisioner that was not due. */
static void add_standby(StepPlanner *planner, uint32_t number, const Finding *finding)
{
    Arena *scratch = planner->steps->scratch;
    const PairedStep *paired = &planner->records.paired[number];
    size_t count = planner->standby_count;
    PlannedStep standby =
        finding ? finding->heading : step_heading(planner->steps->options.arena, &paired->step);

    standby.is_standby = standby.conditional = true;
    standby.is_seen = finding != NULL;
    ARENA_APPEND(scratch, planner->standby_numbers, count, number);
    ARENA_APPEND(scratch, planner->standby, planner->standby_count, standby);
    if (standby.ensures)
        note_recheck(planner, finding ? finding->endpoint : step_endpoint(scratch, &paired->step));
}

static void keep_standby(StepPlanner *planner)
{
    Change *change = planner->change;
    bool is_applied =
        change->action != ACTION_NONE || planner->planned_count || change->rechecks_after.len;

    for (size_t i = 0; is_applied && planner->steps->options.binds && i < planner->standby_count;
         i++)
        planner->standby[i].binding = inspect(planner, planner->standby_numbers[i], &(Step){0});
    change->standby = arena_copy(planner->steps->options.arena, planner->standby,
                                 planner->standby_count * sizeof(PlannedStep));
    change->standby_count = planner->standby_count;
}

static void add_due_steps(StepPlanner *planner)
{
    StepRecords *records = &planner->records;
    for (size_t i = 0; records->prior && i < records->prior->step_count; i++) {
        const StepRecord *record = &records->prior->steps[i];
        planner->resuming |=
            record->status != STEP_DONE && !record->removed && !record_is_for_destroy(record);
    }
    for (uint32_t i = 0; i < records->count; i++) {
        if (records->paired[i].provisioner->on_destroy != records->destroying)
            continue;
        if (records->paired[i].items)
            items_settle(records, i);
        const PairedStep *paired = &records->paired[i];
        if (!paired->item)
            planner->earlier = planner->so_far;
        Verdict verdict = due_judge(planner, paired);
        if (verdict.skipped)
            continue;
        if (verdict.why) {
            add_step(planner, i, verdict);
            continue;
        }
        if (records->owner.resource->has_ensure_steps && paired->rerun == RERUN_ON_CHANGE)
            add_standby(planner, i, verdict.finding);
        transfers_check_download(planner->steps, &paired->step, planner->change->text, false,
                                 &planner->found);
        if (paired->rerun == RERUN_ON_CHANGE)
            warn_of_sources(planner, &paired->step, false);
    }
}

/* `records->prior`, or a copy whose captures have the names and marks that their steps have now. */
static const Object *with_current_captures(Arena *arena, const StepRecords *records)
{
    const Object *prior = records->prior;
    StepRecord *steps = NULL;

    for (size_t i = 0; i < records->count; i++) {
        const StepRecord *now = &records->paired[i].record, *old = records->paired[i].prior;
        if (!old || !old->captured || !now->captured ||
            (now->captured == old->captured && str_equal(now->key, old->key) && !old->removed))
            continue;
        if (!steps)
            steps = arena_copy(arena, prior->steps, prior->step_count * sizeof *steps);
        steps[old - prior->steps].captured = now->captured;
        steps[old - prior->steps].key = str_copy(arena, now->key);
        steps[old - prior->steps].item = str_copy(arena, now->item);
        steps[old - prior->steps].removed = false;
    }
    for (size_t i = 0; i < records->count; i++) {
        const ItemList *list = records->paired[i].items;
        for (size_t j = 0; list && list->is_settled && !list->is_in_doubt && j < list->held_count;
             j++) {
            const StepRecord *old = list->held[j].prior;
            if (!old || !old->captured)
                continue;
            if (!steps)
                steps = arena_copy(arena, prior->steps, prior->step_count * sizeof *steps);
            steps[old - prior->steps].removed = true;
        }
    }
    if (!steps)
        return prior;
    Object *copy = arena_copy(arena, prior, sizeof *prior);
    copy->steps = steps;
    return copy;
}

static void list_planned_steps(StepPlanner *planner, const Change *change)
{
    for (size_t i = 0; i < change->step_count; i++)
        ARENA_APPEND(planner->steps->scratch, planner->planned, planner->planned_count,
                     change->steps[i]);
}

static bool plan_steps(Steps *steps, StepRecords *records, Change *change, Diags *diags)
{
    StepPlanner planner = {.steps = steps, .records = *records, .change = change};
    size_t errors = diags->error_count;

    records_open(&planner.records, steps, steps->scratch, &planner.found);
    /* The change may have its destroy steps already. They are listed in the order that they run. */
    bool destroys_last = change->action == ACTION_CREATE_THEN_DELETE;
    if (!destroys_last)
        list_planned_steps(&planner, change);

    planner.likelihoods =
        ARENA_ARRAY(steps->scratch, Likelihood, records->owner.resource->provisioner_count);
    if (!records->prior && action_replaces(change->action))
        debts_inherit(&planner.records, state_find(steps->options.state, change->text, STR("")));
    if (!records->prior && change->reason == REASON_TAINTED)
        due_check_tainted(&planner);
    add_due_steps(&planner);
    if (planner.standby_count)
        keep_standby(&planner);
    if (destroys_last)
        list_planned_steps(&planner, change);
    if (planner.planned_count > change->step_count) {
        change->steps = arena_copy(steps->options.arena, planner.planned,
                                   planner.planned_count * sizeof(PlannedStep));
        change->step_count = planner.planned_count;
    }
    records->prior = with_current_captures(steps->options.arena, &planner.records);
    steps_forward(steps, &planner.found, diags, change->text, false);
    arena_reset(steps->scratch);
    return diags->error_count == errors;
}

bool steps_plan(Steps *steps, const StepOwner *owner, const Object **prior, Change *change,
                Diags *diags)
{
    StepRecords records = {.owner = *owner, .value = change->after, .prior = *prior};
    bool ok = !owner->resource->provisioner_count || plan_steps(steps, &records, change, diags);
    *prior = records.prior;
    return ok;
}

bool steps_plan_destroy(Steps *steps, const StepOwner *owner, const Object *prior, Change *change,
                        Diags *diags)
{
    StepRecords records = {
        .owner = *owner, .value = prior->value, .prior = prior, .destroying = true};
    return plan_steps(steps, &records, change, diags);
}

static bool is_listed(const Change *change, const Provisioner *provisioner)
{
    for (size_t i = 0; i < change->step_count; i++) {
        if (change->steps[i].number == provisioner->number)
            return provisioner->on_destroy;
    }
    return false;
}

void steps_rehearse_destroy(Steps *steps, const StepOwner *owner, const Object *prior,
                            const Change *change, Diags *diags)
{
    StepRecords records = {
        .owner = *owner, .value = prior->value, .prior = prior, .destroying = true};
    Diags found = {0}, repeated = {0};
    records_open(&records, steps, steps->scratch, &repeated);
    for (uint32_t i = 0; i < records.count; i++) {
        Step step;
        if (is_listed(change, records.paired[i].provisioner) &&
            (records_evaluate(&records, i, &step, &repeated) || step.undecided))
            step_is_known(&step, &found);
    }
    diags_clear(&repeated);
    steps_forward(steps, &found, diags, change->text, false);
    arena_reset(steps->scratch);
}

void steps_note_writes(Steps *steps, const Decl *decl, const Change *change)
{
    const ResourceType *type = decl->resource->descriptor;
    if (!action_creates(change->action) || !type || !type->written_file)
        return;
    if (steps->options.host->phase == PHASE_APPLY) {
        steps->may_have_written = true;
        return;
    }

    const Value *name = value_get(change->after, str_of(type->written_file));
    if (!value_is_present(name)) {
        pending_writes_add_anything(steps->pending_writes, decl, change->text);
        return;
    }
    g_autofree char *path = g_strndup(name->text, name->length);
    pending_writes_add_path(steps->pending_writes, path, change->text);
}
