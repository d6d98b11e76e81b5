#include "workdir/recorder.h"

#include "engine/apply/apply.h"
#include "state/history.h"
#include "state/store/git.h"

#include <time.h>

enum {
    /* Enough to see why a step failed. The log keeps this for each step of a hundred runs. */
    TAIL_LINES = 20,
    TAIL_BYTES = 2048,
    /* A long step causes no commit, so its latest output is saved this often. */
    SAVE_INTERVAL_MS = 5000,
};

/* A step that has not ended. */
typedef struct {
    size_t number;
    const Change *change;
    char *label;
    char *host;
    int64_t time;
    int64_t began_ms; /* 0 while it is only queued */
    GString *tail;
    size_t line_count;
    bool has_new_output;
} OpenStep;

typedef struct {
    Reporter base;
    Reporter *next;
    Workdir *workdir;
    PastRun run;
    size_t step_count;
    GHashTable *open;   /* of OpenStep, by Event.step */
    GHashTable *blamed; /* the changes that have a step which failed them */
    int64_t next_save_ms;
    bool was_interrupted;
} Recorder;

static int64_t now_ms(void)
{
    return g_get_monotonic_time() / 1000;
}

static void open_step_free(void *data)
{
    OpenStep *step = data;
    g_free(step->label);
    g_free(step->host);
    g_string_free(step->tail, true);
    g_free(step);
}

static void put_step(const Recorder *recorder, OpenStep *step, Outcome outcome, Str error)
{
    PastStep past = {
        .address = step->change->text,
        .step = str_of(step->label),
        .host = str_of(step->host),
        .time = step->time,
        .duration_ms = step->began_ms ? now_ms() - step->began_ms : 0,
        .outcome = outcome,
        .error = error,
        .output = {step->tail->str, step->tail->len},
    };
    history_put_step(recorder->workdir->state, recorder->run.number, step->number, &past);
    step->has_new_output = false;
}

static char *label_of(const PlannedStep *step)
{
    const char *when = step->on_destroy ? ", on destroy" : "";
    if (step->name.len)
        return g_strdup_printf("\"%.*s\"%.*s (%.*s%s)", STR_ARG(step->name), STR_ARG(step->item),
                               STR_ARG(step->type), when);
    return g_strdup_printf("%u%.*s (%.*s%s)", (unsigned)step->number + 1, STR_ARG(step->item),
                           STR_ARG(step->type), when);
}

static OpenStep *open_step(Recorder *recorder, const Event *event)
{
    const OpenStep *unstarted = g_hash_table_lookup(recorder->open, event->step);
    if (unstarted)
        history_put_step(recorder->workdir->state, recorder->run.number, unstarted->number, NULL);

    OpenStep *step = g_new(OpenStep, 1);
    *step = (OpenStep){
        .number = ++recorder->step_count,
        .change = event->change,
        .label = label_of(event->step),
        .host = g_strdup_printf("%.*s", STR_ARG(event->step->host)),
        .time = time(NULL),
        .tail = g_string_new(NULL),
    };
    g_hash_table_insert(recorder->open, (PlannedStep *)event->step, step);
    put_step(recorder, step, OUTCOME_UNFINISHED, STR(""));
    return step;
}

static void start_step(Recorder *recorder, const Event *event)
{
    OpenStep *step = g_hash_table_lookup(recorder->open, event->step);
    if (!step || step->change != event->change)
        step = open_step(recorder, event);
    step->time = time(NULL);
    step->began_ms = now_ms();
}

static void add_line(OpenStep *step, Str line)
{
    GString *tail = step->tail;
    while (line.len >= TAIL_BYTES || (line.len && (line.ptr[0] & 0xC0) == 0x80))
        line = str_from(line, line.len >= TAIL_BYTES ? line.len - TAIL_BYTES + 1 : 1);
    str_append(tail, line);
    g_string_append_c(tail, '\n');
    step->line_count++;
    step->has_new_output = true;
    while (step->line_count > 1 && (step->line_count > TAIL_LINES || tail->len > TAIL_BYTES)) {
        g_string_erase(tail, 0, (char *)memchr(tail->str, '\n', tail->len) - tail->str + 1);
        step->line_count--;
    }
}

static void end_step(Recorder *recorder, OpenStep *step, const Event *event)
{
    bool failed = event->kind == EVENT_STEP_FAILED;
    if (failed && event->outcome != FAILURE_IGNORED)
        g_hash_table_add(recorder->blamed, (Change *)event->change);
    put_step(recorder, step,
             !failed                     ? OUTCOME_SUCCEEDED
             : recorder->was_interrupted ? OUTCOME_INTERRUPTED
                                         : OUTCOME_FAILED,
             failed ? event->text : STR(""));
    g_hash_table_remove(recorder->open, event->step);
}

/* Steps that were queued behind one that failed have never run. A failure outside any step, as of a
 * provider, gets an entry with no step. */
static void end_instance(Recorder *recorder, const Event *event)
{
    State *state = recorder->workdir->state;
    GHashTableIter open;
    g_hash_table_iter_init(&open, recorder->open);
    for (void *data; g_hash_table_iter_next(&open, NULL, &data);) {
        const OpenStep *step = data;
        if (step->change != event->change)
            continue;
        if (!step->began_ms)
            history_put_step(state, recorder->run.number, step->number, NULL);
        g_hash_table_iter_remove(&open);
    }
    if (event->kind == EVENT_INSTANCE_FAILED &&
        !g_hash_table_remove(recorder->blamed, event->change))
        history_put_step(
            state, recorder->run.number, ++recorder->step_count,
            &(PastStep){
                .address = event->change->text,
                .time = time(NULL),
                .outcome = recorder->was_interrupted ? OUTCOME_INTERRUPTED : OUTCOME_FAILED,
            });
}

static void save_output(Recorder *recorder)
{
    if (now_ms() < recorder->next_save_ms)
        return;
    recorder->next_save_ms = now_ms() + SAVE_INTERVAL_MS;
    bool has_news = false;
    GHashTableIter open;
    g_hash_table_iter_init(&open, recorder->open);
    for (void *data; g_hash_table_iter_next(&open, NULL, &data);) {
        OpenStep *step = data;
        has_news |= step->has_new_output;
        if (step->has_new_output)
            put_step(recorder, step, OUTCOME_UNFINISHED, STR(""));
    }
    /* After a failure the apply's next commit fails too, and stops it. */
    if (has_news)
        state_commit(recorder->workdir->state, recorder->workdir->diags);
}

static void report(Reporter *reporter, const Event *event)
{
    Recorder *recorder = (Recorder *)reporter;
    OpenStep *step = event->step ? g_hash_table_lookup(recorder->open, event->step) : NULL;
    recorder->next->report(recorder->next, event);

    if (event->kind == EVENT_STEP_OUTPUT && step)
        add_line(step, event->text);
    else if (event->kind == EVENT_STEP_QUEUED)
        open_step(recorder, event);
    else if (event->kind == EVENT_STEP_STARTED)
        start_step(recorder, event);
    else if ((event->kind == EVENT_STEP_DONE || event->kind == EVENT_STEP_FAILED) && step)
        end_step(recorder, step, event);
    else if (event->kind == EVENT_INSTANCE_DONE || event->kind == EVENT_INSTANCE_FAILED)
        end_instance(recorder, event);
    else if (event->kind == EVENT_INTERRUPTED)
        recorder->was_interrupted = true;
    else if (event->kind == EVENT_TICK)
        save_output(recorder);
}

static Str first_error(const Workdir *workdir)
{
    for (size_t i = 0; i < workdir->diags->count; i++) {
        const Diag *diag = workdir->diags->items[i];
        if (diag->severity == SEVERITY_ERROR)
            return secrets_mask(workdir->options.secrets, workdir->arena, str_of(diag->summary));
    }
    return STR("");
}

bool recorder_apply(Workdir *workdir, const Plan *plan, Str command, Reporter *reporter,
                    Tally *done)
{
    g_autofree char *commit = git_head();
    g_autoptr(GHashTable) open = g_hash_table_new_full(NULL, NULL, NULL, open_step_free);
    g_autoptr(GHashTable) blamed = g_hash_table_new(NULL, NULL);
    int64_t began_ms = now_ms();
    Recorder recorder = {
        .base.report = report,
        .next = reporter,
        .workdir = workdir,
        .run = {.time = time(NULL),
                .command = secrets_mask(workdir->options.secrets, workdir->arena, command),
                .user = str_of(g_get_user_name()),
                .machine = str_of(g_get_host_name()),
                .commit = str_of(commit ? commit : "")},
        .open = open,
        .blamed = blamed,
        .next_save_ms = began_ms + SAVE_INTERVAL_MS,
    };
    PastRun *run = &recorder.run;
    *done = (Tally){0};
    if (!history_begin_run(workdir->state, run, workdir->diags))
        return false;
    history_put_run(workdir->state, run);

    bool succeeded = apply_plan(workdir_run(workdir), plan, &recorder.base, done);
    run->duration_ms = now_ms() - began_ms;
    run->outcome = succeeded                  ? OUTCOME_SUCCEEDED
                   : recorder.was_interrupted ? OUTCOME_INTERRUPTED
                                              : OUTCOME_FAILED;
    run->error = first_error(workdir);
    run->added = (int64_t)done->add;
    run->changed = (int64_t)done->change;
    run->destroyed = (int64_t)done->destroy;
    history_put_run(workdir->state, run);
    return state_commit(workdir->state, workdir->diags) && succeeded;
}
