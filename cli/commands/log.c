#include "cli/commands/state_command.h"
#include "views/history.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    int64_t run; /* 0 for all */
    bool has_address;
    Address address;
} Query;

static bool read_query(Invocation *call, Query *query)
{
    const char *run = flag_text(call, "run", NULL);
    *query = (Query){.has_address = call->operand_count > 0};
    if (run && !g_ascii_string_to_signed(run, 10, 1, INT64_MAX, &query->run, NULL)) {
        diag_error(&call->diags, NO_SPAN, "-run=%s is not a whole number from 1 up", run);
        return false;
    }
    return !query->has_address ||
           address_parse(call->arena, str_of(call->operands[0]), &query->address, &call->diags);
}

static bool is_asked_for(Arena *arena, const Query *query, const PastStep *step)
{
    Address address;
    Diags ignored = {0};
    bool found = !query->has_address || (address_parse(arena, step->address, &address, &ignored) &&
                                         address_matches(&query->address, &address));
    diags_clear(&ignored);
    return found;
}

/* Returns whether the run has anything that is asked for. */
static bool show_run(Invocation *call, State *state, const Query *query, const PastRun *run)
{
    Arena *arena = arena_new();
    PastStep *steps = NULL;
    size_t count = 0;
    HistoryEntry entry = {.run = run, .has_steps = query->run || query->has_address};
    bool is_read =
        !entry.has_steps || history_steps(state, arena, run->number, &steps, &count, &call->diags);
    for (size_t i = 0; i < count; i++) {
        if (is_asked_for(arena, query, &steps[i]))
            steps[entry.step_count++] = steps[i];
    }
    entry.steps = steps;

    bool is_shown = is_read && (entry.step_count || !query->has_address || query->run);
    if (is_shown && flag_on(call, "json", false))
        history_view_json(&entry);
    else if (is_shown)
        history_view_text(&entry, call->color);
    arena_free(arena);
    return is_shown;
}

static void report_no_run(Invocation *call, int64_t number, const PastRun *runs, size_t count)
{
    Diag *diag = diag_error(&call->diags, NO_SPAN, "The log has no run %" PRId64, number);
    if (count)
        diag_detail(diag, "It has those from %" PRId64 " to %" PRId64 ", and keeps the last %d.",
                    runs[0].number, runs[count - 1].number, HISTORY_LENGTH);
}

static bool show_log(Invocation *call, State *state)
{
    Query query;
    PastRun *runs;
    size_t count;
    if (!read_query(call, &query) || !history_runs(state, call->arena, &runs, &count, &call->diags))
        return false;
    size_t shown = 0;
    for (size_t i = count; i-- > 0 && !call->diags.error_count;) {
        if (!query.run || runs[i].number == query.run)
            shown += show_run(call, state, &query, &runs[i]);
    }
    if (shown || call->diags.error_count)
        return !call->diags.error_count;
    if (query.run)
        report_no_run(call, query.run, runs, count);
    else if (!flag_on(call, "json", false))
        puts(count ? "No step of that address is in the log." : "No apply is in the log.");
    return !query.run;
}

static int run_log(Invocation *call)
{
    return state_command_run(call, NULL, show_log);
}

static const Option own_options[] = {
    {"run", "N", "Show the steps of this run."},
    {"json", NULL, "Print a line of JSON for each run."},
    {0},
};

const Command command_log = {
    .name = "log",
    .operands = "[ADDRESS]",
    .max_operands = 1,
    .summary = "List past applies, newest first; or the steps of one, or of an address.",
    .example = "hclrun log 'task.web[\"a\"]'",
    .options = {own_options, state_options},
    .run = run_log,
};
