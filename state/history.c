#include "state/history.h"

#include "state/codec.h"
#include "state/run_log.h"

#include <inttypes.h>

/* Of a fixed width, so that they sort by number. */
#define RUN_PREFIX "run/"
#define RUN_KEY RUN_PREFIX "%010" PRId64
#define STEP_PREFIX "step/%010" PRId64 "/"
#define STEP_KEY STEP_PREFIX "%09zu"

const char *const outcome_names[] = {
    [OUTCOME_UNFINISHED] = "unfinished",
    [OUTCOME_SUCCEEDED] = "succeeded",
    [OUTCOME_FAILED] = "failed",
    [OUTCOME_INTERRUPTED] = "interrupted",
};

static void write_text(JsonWriter *json, const char *name, Str text)
{
    if (text.len)
        json_field(json, name, text);
}

static void put(State *state, const char *key, const GString *body)
{
    run_log_put(state, (RunLogEntry){.key = str_of(key), .body = {body->str, body->len}});
}

void history_put_run(State *state, const PastRun *run)
{
    g_autofree char *key = g_strdup_printf(RUN_KEY, run->number);
    g_autoptr(GString) body = g_string_new(NULL);
    JsonWriter json = {.out = body};
    json_open(&json, '{');
    json_field_int(&json, "number", run->number);
    json_field_int(&json, "time", run->time);
    json_field_int(&json, "ms", run->duration_ms);
    write_text(&json, "command", run->command);
    write_text(&json, "user", run->user);
    write_text(&json, "machine", run->machine);
    write_text(&json, "commit", run->commit);
    json_field(&json, "outcome", str_of(outcome_names[run->outcome]));
    write_text(&json, "error", run->error);
    json_field_int(&json, "added", run->added);
    json_field_int(&json, "changed", run->changed);
    json_field_int(&json, "destroyed", run->destroyed);
    json_close(&json, '}');
    put(state, key, body);
}

void history_put_step(State *state, int64_t run, size_t number, const PastStep *step)
{
    g_autofree char *key = g_strdup_printf(STEP_KEY, run, number);
    g_autoptr(GString) body = g_string_new(NULL);
    JsonWriter json = {.out = body};
    if (step) {
        json_open(&json, '{');
        json_field(&json, "address", step->address);
        write_text(&json, "step", step->step);
        write_text(&json, "host", step->host);
        json_field_int(&json, "time", step->time);
        json_field_int(&json, "ms", step->duration_ms);
        json_field(&json, "outcome", str_of(outcome_names[step->outcome]));
        write_text(&json, "error", step->error);
        write_text(&json, "output", step->output);
        json_close(&json, '}');
    }
    put(state, key, body);
}

static int64_t read_int(const Json *json, const char *name)
{
    int64_t number;
    return json_to_int(json_get(json, name), &number) ? number : 0;
}

static Outcome read_outcome(const Json *json)
{
    int index =
        name_decode(outcome_names, G_N_ELEMENTS(outcome_names), json_get_text(json, "outcome"));
    return index < 0 ? OUTCOME_UNFINISHED : (Outcome)index;
}

bool history_runs(State *state, Arena *arena, PastRun **runs, size_t *count, Diags *diags)
{
    RunLogEntry *entries;
    size_t entry_count;
    *count = 0;
    if (!run_log_read(state, arena, STR(RUN_PREFIX), &entries, &entry_count, diags))
        return false;
    *runs = ARENA_ARRAY(arena, PastRun, entry_count);
    for (size_t i = 0; i < entry_count; i++) {
        const Json *json = json_parse(arena, entries[i].body, &(JsonError){0});
        PastRun run = {
            .number = read_int(json, "number"),
            .time = read_int(json, "time"),
            .duration_ms = read_int(json, "ms"),
            .command = json_get_text(json, "command"),
            .user = json_get_text(json, "user"),
            .machine = json_get_text(json, "machine"),
            .commit = json_get_text(json, "commit"),
            .outcome = read_outcome(json),
            .error = json_get_text(json, "error"),
            .added = read_int(json, "added"),
            .changed = read_int(json, "changed"),
            .destroyed = read_int(json, "destroyed"),
        };
        if (run.number > 0 && run.number < INT32_MAX)
            (*runs)[(*count)++] = run;
    }
    return true;
}

bool history_steps(State *state, Arena *arena, int64_t run, PastStep **steps, size_t *count,
                   Diags *diags)
{
    RunLogEntry *entries;
    size_t entry_count;
    *count = 0;
    if (!run_log_read(state, arena, str_printf(arena, STEP_PREFIX, run), &entries, &entry_count,
                      diags))
        return false;
    *steps = ARENA_ARRAY(arena, PastStep, entry_count);
    for (size_t i = 0; i < entry_count; i++) {
        const Json *json = json_parse(arena, entries[i].body, &(JsonError){0});
        PastStep step = {
            .address = json_get_text(json, "address"),
            .step = json_get_text(json, "step"),
            .host = json_get_text(json, "host"),
            .time = read_int(json, "time"),
            .duration_ms = read_int(json, "ms"),
            .outcome = read_outcome(json),
            .error = json_get_text(json, "error"),
            .output = json_get_text(json, "output"),
        };
        if (step.address.len)
            (*steps)[(*count)++] = step;
    }
    return true;
}

static bool drop_run(State *state, Arena *arena, int64_t run, Diags *diags)
{
    RunLogEntry *steps;
    size_t count;
    if (!run_log_read(state, arena, str_printf(arena, STEP_PREFIX, run), &steps, &count, diags))
        return false;
    for (size_t i = 0; i < count; i++)
        run_log_put(state, (RunLogEntry){.key = steps[i].key, .body = STR("")});
    run_log_put(state, (RunLogEntry){.key = str_printf(arena, RUN_KEY, run), .body = STR("")});
    return true;
}

bool history_begin_run(State *state, PastRun *run, Diags *diags)
{
    Arena *arena = arena_new();
    PastRun *runs;
    size_t count;
    bool ok = history_runs(state, arena, &runs, &count, diags);
    run->number = count ? runs[count - 1].number + 1 : 1;
    for (size_t i = 0; ok && i + HISTORY_LENGTH <= count; i++)
        ok = drop_run(state, arena, runs[i].number, diags);
    arena_free(arena);
    return ok;
}
