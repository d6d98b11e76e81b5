/* Planning: which steps are due, why, and what to warn of. */
#include "steps/types/fields.h"
#include "steps/describe.h"
#include "steps/records.h"
#include "steps/connection/target.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    Steps *steps;
    Ledger ledger;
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
} Planner;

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
static Str writer_of_sources(const Planner *planner, const Step *step)
{
    Foresight *foresight = planner->steps->foresight;
    for (size_t i = 0; i < step->source_count; i++) {
        Str writer = foresight_writer(foresight, step->sources[i].path);
        if (writer.len)
            return writer;
    }
    return step->source_count ? foresight_upstream(foresight, planner->ledger.owner.decl) : STR("");
}

/* The aspects that have changed for certain. */
static Aspects known_changes(const LedgerLine *line)
{
    Aspects unknown = line->unknown;
    if (step_lacks_source(&line->step))
        unknown &= ~ASPECT_BIT(ASPECT_CONTENT);
    return ledger_changes(&line->step, line->digest, &line->record) & ~unknown;
}

static Verdict judge_changes(const Planner *planner, const LedgerLine *line)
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

    changes = ledger_changes(step, line->digest, &line->record);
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

static void warn_of_edit(Planner *planner, const LedgerLine *line)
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
static Str recorded_address(const Planner *planner)
{
    const Change *change = planner->change;
    return change->moved_from ? address_text(planner->steps->scratch, change->moved_from)
                              : change->text;
}

static void demand_settling(Planner *planner, const Provisioner *provisioner)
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

static const char *why_unfinished(const LedgerLine *line)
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

static Verdict judge(Planner *planner, const LedgerLine *line)
{
    const char *unfinished = why_unfinished(line);
    if (!planner->ledger.prior)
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
        if (!unfinished && !planner->ledger.destroying)
            return (Verdict){"it always runs"};
        unfinished = unfinished ? unfinished : "";
        break;
    case RERUN_ON_CHANGE:
        if (!unfinished)
            return judge_changes(planner, line);
        break;
    }
    return (Verdict){unfinished && planner->ledger.destroying ? "" : unfinished};
}

static void warn_of_sources(Planner *planner, const Step *step, bool due)
{
    for (size_t i = 0; i < step->source_count; i++) {
        const StepSource *source = &step->sources[i];
        int error = source->tree ? source->tree->error : access(source->path, R_OK) ? errno : 0;
        if (!error || foresight_writer(planner->steps->foresight, source->path).len)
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
static bool may_yet_evaluate(const Planner *planner)
{
    const StepOwner *owner = &planner->ledger.owner;
    return !owner->in_prov || planner->earlier_writes ||
           foresight_upstream(planner->steps->foresight, owner->decl).len ||
           foresight_has_paths(planner->steps->foresight);
}

static void inspect(Planner *planner, uint32_t number, Step *step)
{
    Steps *steps = planner->steps;
    Diags found = {0};
    Target target;

    if (!ledger_evaluate(&planner->ledger, number, step, &found)) {
        bool tentative = !step->lacks_host && may_yet_evaluate(planner);
        steps_forward(steps, &found, &planner->found, planner->change->text, tentative);
        return;
    }
    diags_append(&planner->found, &found);
    diags_clear(&found);
    warn_of_sources(planner, step, true);
    if (step->connection.count)
        route_target(steps, step->arena, &step->connection, &target, &planner->found);
}

static void foresee_step(Planner *planner, const Step *step)
{
    Foresight *foresight = planner->steps->foresight;
    const Decl *decl = planner->ledger.owner.decl;
    if (step->type->kind != JOB_LOCAL && step->type->kind != JOB_DOWNLOAD)
        return;

    planner->earlier_writes = true;
    if (planner->ledger.destroying)
        return;
    const Value *path = step->evaluated ? field_value(&step->arguments, "destination") : NULL;
    if (path)
        foresight_add_path(foresight, local_path(step->arena, value_text(path)),
                           planner->change->text);
    else
        foresight_add_anything(foresight, decl, planner->change->text);
}

static void add_step(Planner *planner, uint32_t number, Verdict verdict)
{
    Arena *lasting = planner->steps->options.arena;
    Step step;
    inspect(planner, number, &step);
    foresee_step(planner, &step);

    PlannedStep *planned = &planner->planned[planner->planned_count++];
    *planned = step_heading(lasting, &step);
    planned->why = verdict.why[0] ? str_copy(lasting, str_of(verdict.why)) : STR("");
    step_add_lines(lasting, &step, planned);
    planner->ledger.lines[number].planned = planned;
    planner->earlier = MAX(planner->earlier, verdict.doubtful ? ONE_MAY_RUN : ONE_RUNS);
}

static void add_due_steps(Planner *planner)
{
    Ledger *ledger = &planner->ledger;
    for (size_t i = 0; ledger->prior && i < ledger->prior->step_count; i++) {
        const StepRecord *record = &ledger->prior->steps[i];
        planner->resuming |= record->status != STEP_DONE && !record_is_for_destroy(record);
    }
    for (uint32_t i = 0; i < ledger->count; i++) {
        const LedgerLine *line = &ledger->lines[i];
        if (line->provisioner->on_destroy != ledger->destroying)
            continue;
        Verdict verdict = judge(planner, line);
        if (verdict.why)
            add_step(planner, i, verdict);
        else if (line->rerun == RERUN_ON_CHANGE)
            warn_of_sources(planner, &line->step, false);
    }
}

/* A killed run leaves a .tf resource tainted. Replacing it would repeat what must run once. */
static void check_tainted(Planner *planner)
{
    Str address = recorded_address(planner);
    const Object *old = state_find(planner->steps->options.state, address, STR(""));

    for (size_t i = 0; old && i < old->step_count; i++) {
        if (old->steps[i].status != STEP_STARTED || record_is_for_destroy(&old->steps[i]))
            continue;
        for (size_t j = 0; j < planner->ledger.count; j++) {
            const LedgerLine *line = &planner->ledger.lines[j];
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

/* `ledger->prior`, or a copy that has the marks which its captures have gained. */
static const Object *with_new_marks(Arena *arena, const Ledger *ledger)
{
    const Object *prior = ledger->prior;

    for (size_t i = 0; prior && i < prior->step_count; i++) {
        for (size_t j = 0; prior->steps[i].captured && j < ledger->count; j++) {
            const StepRecord *now = &ledger->lines[j].record;
            if (!now->captured || now->captured == prior->steps[i].captured ||
                !str_equal(now->key, prior->steps[i].key))
                continue;
            StepRecord *records =
                arena_copy(arena, prior->steps, prior->step_count * sizeof *records);
            Object *copy = arena_copy(arena, prior, sizeof *prior);
            records[i].captured = now->captured;
            copy->steps = records;
            prior = copy;
        }
    }
    return prior;
}

static bool plan_steps(Steps *steps, Ledger *ledger, Change *change, Diags *diags)
{
    Planner planner = {steps, *ledger, change};
    size_t errors = diags->error_count;

    ledger_open(&planner.ledger, steps, steps->scratch, &planner.found);
    planner.planned =
        ARENA_ARRAY(steps->scratch, PlannedStep, change->step_count + planner.ledger.count);
    for (size_t i = 0; i < change->step_count; i++)
        planner.planned[planner.planned_count++] = change->steps[i];

    if (!ledger->prior && change->reason == REASON_TAINTED)
        check_tainted(&planner);
    add_due_steps(&planner);
    if (planner.planned_count > change->step_count) {
        change->steps = arena_copy(steps->options.arena, planner.planned,
                                   planner.planned_count * sizeof(PlannedStep));
        change->step_count = planner.planned_count;
    }
    ledger->prior = with_new_marks(steps->options.arena, &planner.ledger);
    steps_forward(steps, &planner.found, diags, change->text, false);
    arena_reset(steps->scratch);
    return diags->error_count == errors;
}

bool steps_plan(Steps *steps, const StepOwner *owner, const Object **prior, Change *change,
                Diags *diags)
{
    Ledger ledger = {.owner = *owner, .value = change->after, .prior = *prior};
    bool ok = !owner->resource->provisioner_count || plan_steps(steps, &ledger, change, diags);
    *prior = ledger.prior;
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
    Ledger ledger = {.owner = *owner, .value = prior->value, .prior = prior, .destroying = true};
    return plan_steps(steps, &ledger, change, diags);
}

void steps_rehearse_destroy(Steps *steps, const StepOwner *owner, const Object *prior,
                            const Change *change, Diags *diags)
{
    Ledger ledger = {.owner = *owner, .value = prior->value, .prior = prior, .destroying = true};
    Diags found = {0}, repeated = {0};
    ledger_open(&ledger, steps, steps->scratch, &repeated);
    for (size_t i = 0; i < change->step_count; i++) {
        Step step;
        if (ledger_evaluate(&ledger, change->steps[i].number, &step, &repeated))
            step_is_known(&step, &found);
    }
    diags_clear(&repeated);
    steps_forward(steps, &found, diags, change->text, false);
    arena_reset(steps->scratch);
}

void steps_foresee(Steps *steps, const Decl *decl, const Change *change)
{
    Str type = change->address.type;
    if (!action_creates(change->action) ||
        !(str_is(type, "local_file") || str_is(type, "local_sensitive_file")))
        return;

    const Value *name = value_get(change->after, STR("filename"));
    if (!value_is_present(name)) {
        foresight_add_anything(steps->foresight, decl, change->text);
        return;
    }
    g_autofree char *path = g_strndup(name->text, name->length);
    foresight_add_path(steps->foresight, path, change->text);
}
