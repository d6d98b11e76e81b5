/* Planning: which steps are due, why, and what to warn of. */
#include "base/path.h"
#include "schema/arguments.h"
#include "steps/connection/target.h"
#include "steps/describe.h"
#include "steps/records.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    Steps *steps;
    StepRecords records;
    Change *change;
    Diags found; /* not yet masked */
    PlannedStep *planned;
    size_t planned_count;
    /* Of the steps before the one being judged. */
    enum {
        NONE_RUNS,
        ONE_MAY_RUN,
        ONE_RUNS
    } earlier;
    bool earlier_writes; /* one that is due may write local files */
    bool resuming;       /* some step of the instance is unfinished */
} StepPlanner;

typedef struct {
    const char *why; /* NULL if the step is not due */
    bool doubtful;   /* apply decides, once it knows more; `why` starts with "if" to say so */
} Verdict;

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
    if (aspect == ASPECT_CONTENT && step->source_count)
        return step->type->kind == JOB_UPLOAD ? "its source" : "its script";
    if (aspect == ASPECT_PLACE && step->type->kind == JOB_DOWNLOAD)
        return "its source or destination";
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
static Aspects known_changes(const RecordedStep *line)
{
    Aspects unknown = line->unknown;
    if (step_lacks_source(&line->step))
        unknown &= ~ASPECT_BIT(ASPECT_CONTENT);
    return records_changes(&line->step, line->digest, &line->record) & ~unknown;
}

static Verdict judge_changes(const StepPlanner *planner, const RecordedStep *line)
{
    const Step *step = &line->step;
    Arena *arena = planner->steps->scratch;
    Aspects changes = known_changes(line);

    if (changes)
        return (Verdict){str_printf(arena, "%s changed", aspect_name(step, changes)).ptr};
    if (line->provisioner->captures && !line->record.captured)
        return (Verdict){"its output is not captured yet"};
    if (planner->earlier == ONE_RUNS)
        return (Verdict){"an earlier step runs"};
    if (!line->record.digest.len)
        return (Verdict){planner->earlier ? "if an earlier step runs" : NULL, true};

    changes = records_changes(step, line->digest, &line->record);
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

static void warn_of_edit(StepPlanner *planner, const RecordedStep *line)
{
    Aspects changes = line->recorded && line->record.status == STEP_DONE ? known_changes(line) : 0;
    if (line->recorded && !changes)
        return;

    Diag *diag = diag_warning(&planner->found, line->provisioner->block->header,
                              "%s step will not run", changes ? "Changed" : "New");
    diag_detail(diag,
                "In a .tf file, steps run only when their resource is created, and %s %s since.",
                changes ? aspect_name(&line->step, changes) : "this one",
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

static void demand_settling(StepPlanner *planner, const Provisioner *provisioner)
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

static const char *why_unfinished(const RecordedStep *line)
{
    if (!line->recorded)
        return "it is new";
    switch (line->record.status) {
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

static Verdict judge(StepPlanner *planner, const RecordedStep *line)
{
    const char *unfinished = why_unfinished(line);
    if (!planner->records.prior)
        return (Verdict){""};

    switch (line->rerun) {
    case RERUN_NEVER:
        /* Any other resource was tainted, and it is the user who said that it is whole. */
        if (unfinished && planner->change->external && planner->resuming)
            return (Verdict){unfinished};
        warn_of_edit(planner, line);
        return (Verdict){0};
    case RERUN_ONCE:
        if (line->record.status == STEP_STARTED)
            demand_settling(planner, line->provisioner);
        break;
    case RERUN_ALWAYS:
        if (!unfinished && !planner->records.destroying)
            return (Verdict){"it always runs"};
        unfinished = unfinished ? unfinished : "";
        break;
    case RERUN_ON_CHANGE:
        if (!unfinished)
            return judge_changes(planner, line);
        break;
    }
    return (Verdict){unfinished && planner->records.destroying ? "" : unfinished};
}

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

/* An expression that fails now may succeed once a file has been written. Terraform does not
 * evaluate provisioners when it plans, so in a .tf file apply always has the last word. */
static bool may_yet_evaluate(const StepPlanner *planner)
{
    const StepOwner *owner = &planner->records.owner;
    return !owner->in_prov || planner->earlier_writes ||
           pending_writes_upstream(planner->steps->pending_writes, owner->decl).len ||
           pending_writes_have_paths(planner->steps->pending_writes);
}

static void inspect(StepPlanner *planner, uint32_t number, Step *step)
{
    Steps *steps = planner->steps;
    Diags found = {0};
    Target target;

    if (!records_evaluate(&planner->records, number, step, &found)) {
        bool tentative = !step->lacks_host && may_yet_evaluate(planner);
        steps_forward(steps, &found, &planner->found, planner->change->text, tentative);
        return;
    }
    diags_append(&planner->found, &found);
    diags_clear(&found);
    warn_of_sources(planner, step, true);
    if (step->connection.count)
        target_resolve(steps, step->arena, &step->connection, &target, &planner->found);
}

static void note_writes_of_step(StepPlanner *planner, const Step *step)
{
    PendingWrites *pending_writes = planner->steps->pending_writes;
    const Decl *decl = planner->records.owner.decl;
    if (step->type->kind != JOB_LOCAL && step->type->kind != JOB_DOWNLOAD)
        return;

    planner->earlier_writes = true;
    if (planner->records.destroying)
        return;
    const Value *path = step->evaluated ? arguments_present(&step->arguments, "destination") : NULL;
    if (path)
        pending_writes_add_path(pending_writes, path_expand_home(step->arena, value_text(path)),
                                planner->change->text);
    else
        pending_writes_add_anything(pending_writes, decl, planner->change->text);
}

static void add_step(StepPlanner *planner, uint32_t number, Verdict verdict)
{
    Arena *lasting = planner->steps->options.arena;
    Step step;
    inspect(planner, number, &step);
    note_writes_of_step(planner, &step);

    PlannedStep *planned = &planner->planned[planner->planned_count++];
    *planned = step_heading(lasting, &step);
    planned->why = verdict.why[0] ? str_copy(lasting, str_of(verdict.why)) : STR("");
    step_add_lines(lasting, &step, planned);
    planner->records.lines[number].planned = planned;
    planner->earlier = MAX(planner->earlier, verdict.doubtful ? ONE_MAY_RUN : ONE_RUNS);
}

static void add_due_steps(StepPlanner *planner)
{
    StepRecords *records = &planner->records;
    for (size_t i = 0; records->prior && i < records->prior->step_count; i++) {
        const StepRecord *record = &records->prior->steps[i];
        planner->resuming |= record->status != STEP_DONE && !record_is_for_destroy(record);
    }
    for (uint32_t i = 0; i < records->count; i++) {
        const RecordedStep *line = &records->lines[i];
        if (line->provisioner->on_destroy != records->destroying)
            continue;
        Verdict verdict = judge(planner, line);
        if (verdict.why)
            add_step(planner, i, verdict);
        else if (line->rerun == RERUN_ON_CHANGE)
            warn_of_sources(planner, &line->step, false);
    }
}

/* A killed run leaves a .tf resource tainted. Replacing it would repeat what must run once. */
static void check_tainted(StepPlanner *planner)
{
    Str address = recorded_address(planner);
    const Object *old = state_find(planner->steps->options.state, address, STR(""));

    for (size_t i = 0; old && i < old->step_count; i++) {
        if (old->steps[i].status != STEP_STARTED || record_is_for_destroy(&old->steps[i]))
            continue;
        for (size_t j = 0; j < planner->records.count; j++) {
            const RecordedStep *line = &planner->records.lines[j];
            if (!str_equal(line->record.key, old->steps[i].key))
                continue;
            if (line->rerun == RERUN_ONCE)
                demand_settling(planner, line->provisioner);
            else
                diag_detail(diag_warning(&planner->found, line->provisioner->block->header,
                                         "Step %zu: outcome unknown", j + 1),
                            "An earlier apply lost sight of it, so its resource starts over.");
        }
    }
}

/* `records->prior`, or a copy that has the marks which its captures have gained. */
static const Object *with_new_marks(Arena *arena, const StepRecords *records)
{
    const Object *prior = records->prior;

    for (size_t i = 0; prior && i < prior->step_count; i++) {
        for (size_t j = 0; prior->steps[i].captured && j < records->count; j++) {
            const StepRecord *now = &records->lines[j].record;
            if (!now->captured || now->captured == prior->steps[i].captured ||
                !str_equal(now->key, prior->steps[i].key))
                continue;
            StepRecord *marked =
                arena_copy(arena, prior->steps, prior->step_count * sizeof *marked);
            Object *copy = arena_copy(arena, prior, sizeof *prior);
            marked[i].captured = now->captured;
            copy->steps = marked;
            prior = copy;
        }
    }
    return prior;
}

static bool plan_steps(Steps *steps, StepRecords *records, Change *change, Diags *diags)
{
    StepPlanner planner = {steps, *records, change};
    size_t errors = diags->error_count;

    records_open(&planner.records, steps, steps->scratch, &planner.found);
    planner.planned =
        ARENA_ARRAY(steps->scratch, PlannedStep, change->step_count + planner.records.count);
    for (size_t i = 0; i < change->step_count; i++)
        planner.planned[planner.planned_count++] = change->steps[i];

    if (!records->prior && change->reason == REASON_TAINTED)
        check_tainted(&planner);
    add_due_steps(&planner);
    if (planner.planned_count > change->step_count) {
        change->steps = arena_copy(steps->options.arena, planner.planned,
                                   planner.planned_count * sizeof(PlannedStep));
        change->step_count = planner.planned_count;
    }
    records->prior = with_new_marks(steps->options.arena, &planner.records);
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

static void warn_of_lost_steps(Steps *steps, const Object *prior, Diags *diags)
{
    for (size_t i = 0; i < prior->step_count; i++) {
        if (!record_is_for_destroy(&prior->steps[i]))
            continue;
        Str block = address_block(steps->scratch, &prior->address);
        Diag *diag =
            diag_warning(diags, NO_SPAN, "The destroy steps of %.*s will not run", STR_ARG(block));
        diag_detail(diag, "They went with its block, and the state holds no step's text.");
        diag_hint(diag, "Put the block back with count = 0, or its steps in a removed block.");
        return;
    }
}

bool steps_plan_destroy(Steps *steps, const StepOwner *owner, const Object *prior, Change *change,
                        Diags *diags)
{
    /* As in Terraform: what was never fully made is not unmade. */
    if (prior->tainted)
        return true;
    if (!owner || !owner->resource->provisioner_count) {
        warn_of_lost_steps(steps, prior, diags);
        return true;
    }
    StepRecords records = {
        .owner = *owner, .value = prior->value, .prior = prior, .destroying = true};
    return plan_steps(steps, &records, change, diags);
}

void steps_rehearse_destroy(Steps *steps, const StepOwner *owner, const Object *prior,
                            const Change *change, Diags *diags)
{
    StepRecords records = {
        .owner = *owner, .value = prior->value, .prior = prior, .destroying = true};
    Diags found = {0}, repeated = {0};
    records_open(&records, steps, steps->scratch, &repeated);
    for (size_t i = 0; i < change->step_count; i++) {
        Step step;
        if (records_evaluate(&records, change->steps[i].number, &step, &repeated))
            step_is_known(&step, &found);
    }
    diags_clear(&repeated);
    steps_forward(steps, &found, diags, change->text, false);
    arena_reset(steps->scratch);
}

void steps_note_writes(Steps *steps, const Decl *decl, const Change *change)
{
    Str type = change->address.type;
    if (!action_creates(change->action) ||
        !(str_is(type, "local_file") || str_is(type, "local_sensitive_file")))
        return;

    const Value *name = value_get(change->after, STR("filename"));
    if (!value_is_present(name)) {
        pending_writes_add_anything(steps->pending_writes, decl, change->text);
        return;
    }
    g_autofree char *path = g_strndup(name->text, name->length);
    pending_writes_add_path(steps->pending_writes, path, change->text);
}
