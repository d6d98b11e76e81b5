#include "views/history.h"

#include "views/masking.h"
#include "views/terminal.h"

#include <inttypes.h>
#include <time.h>

enum {
    SHORT_COMMIT_LENGTH = 10
};

typedef struct {
    char text[40];
} Words;

static Words time_words(int64_t seconds, bool for_people)
{
    Words words = {0};
    struct tm parts;
    if (gmtime_r(&(time_t){seconds}, &parts))
        strftime(words.text, sizeof words.text,
                 for_people ? "%Y-%m-%d %H:%M:%S UTC" : "%Y-%m-%dT%H:%M:%SZ", &parts);
    return words;
}

static Words duration_words(int64_t ms)
{
    Words words;
    if (ms < 60 * INT64_C(1000))
        snprintf(words.text, sizeof words.text, "%.1fs", (double)ms / 1000);
    else
        snprintf(words.text, sizeof words.text, "%" PRId64 "m%02ds", ms / 60000,
                 (int)(ms / 1000 % 60));
    return words;
}

static void append_outcome(GString *out, Outcome outcome, int64_t duration_ms, bool color)
{
    const char *style = outcome == OUTCOME_SUCCEEDED ? STYLE_GREEN
                        : outcome == OUTCOME_FAILED  ? STYLE_RED
                                                     : STYLE_YELLOW;
    g_string_append_printf(out, "%s%s%s", styled(color, style), outcome_names[outcome],
                           styled(color, STYLE_RESET));
    if (outcome != OUTCOME_UNFINISHED)
        g_string_append_printf(out, " after %s", duration_words(duration_ms).text);
}

/* Nothing if `text` is empty. */
static void append_part(GString *out, const char *before, Str text)
{
    if (!text.len)
        return;
    g_string_append(out, before);
    terminal_append(out, text);
}

static void append_run(GString *out, const PastRun *run, bool color)
{
    g_string_append_printf(out, "%sRun %" PRId64 "%s  %s", styled(color, STYLE_BOLD), run->number,
                           styled(color, STYLE_RESET), time_words(run->time, true).text);
    append_part(out, "  ", run->user);
    append_part(out, "@", run->machine);
    append_part(out, "  commit ",
                str_slice(run->commit, 0, MIN(run->commit.len, SHORT_COMMIT_LENGTH)));
    append_part(out, "\n  ", run->command);
    g_string_append(out, ": ");
    append_outcome(out, run->outcome, run->duration_ms, color);
    if (run->outcome != OUTCOME_UNFINISHED)
        g_string_append_printf(out,
                               "; %" PRId64 " added, %" PRId64 " changed, %" PRId64 " destroyed",
                               run->added, run->changed, run->destroyed);
    append_part(out, "\n  Error: ", run->error);
    g_string_append_c(out, '\n');
}

static void append_step(GString *out, const PastStep *step, bool color)
{
    g_string_append_printf(out, "\n  %s", styled(color, STYLE_BOLD));
    terminal_append_unmasked(out, step->address);
    g_string_append(out, styled(color, STYLE_RESET));
    append_part(out, ", step ", step->step);
    append_part(out, " on ", step->host);
    g_string_append(out, ": ");
    append_outcome(out, step->outcome, step->duration_ms, color);
    append_part(out, ": ", step->error);
    g_string_append_c(out, '\n');
    Str rest = step->output;
    for (Str line; str_next(&rest, '\n', &line);) {
        g_string_append(out, "    | ");
        terminal_append(out, line);
        g_string_append_c(out, '\n');
    }
}

void history_view_text(const HistoryEntry *entry, bool color)
{
    g_autoptr(GString) out = g_string_new(NULL);
    append_run(out, entry->run, color);
    for (size_t i = 0; i < entry->step_count; i++) {
        append_step(out, &entry->steps[i], color);
        terminal_write(stdout, out);
    }
    if (entry->has_steps && entry->step_count == 0)
        g_string_append(out, "\n  No step ran.\n");
    terminal_write(stdout, g_string_append_c(out, '\n'));
}

static void text_or_null(JsonWriter *json, const char *name, Str text)
{
    if (text.len) {
        masked_json_field(json, name, text);
        return;
    }
    json_key(json, str_of(name));
    json_null(json);
}

static void write_outcome(JsonWriter *json, int64_t time, int64_t duration_ms, Outcome outcome)
{
    json_field(json, "time", str_of(time_words(time, false).text));
    json_field(json, "outcome", str_of(outcome_names[outcome]));
    json_key(json, STR("duration_ms"));
    if (outcome == OUTCOME_UNFINISHED)
        json_null(json);
    else
        json_int(json, duration_ms);
}

static void write_step(JsonWriter *json, const PastStep *step)
{
    json_open(json, '{');
    json_field(json, "address", step->address);
    text_or_null(json, "step", step->step);
    text_or_null(json, "host", step->host);
    write_outcome(json, step->time, step->duration_ms, step->outcome);
    text_or_null(json, "error", step->error);
    masked_json_field(json, "output", step->output);
    json_close(json, '}');
}

void history_view_json(const HistoryEntry *entry)
{
    const PastRun *run = entry->run;
    g_autoptr(GString) line = g_string_new(NULL);
    JsonWriter json = {.out = line};
    json_open(&json, '{');
    json_field_int(&json, "run", run->number);
    text_or_null(&json, "command", run->command);
    text_or_null(&json, "user", run->user);
    text_or_null(&json, "machine", run->machine);
    text_or_null(&json, "commit", run->commit);
    write_outcome(&json, run->time, run->duration_ms, run->outcome);
    text_or_null(&json, "error", run->error);
    json_field_int(&json, "added", run->added);
    json_field_int(&json, "changed", run->changed);
    json_field_int(&json, "destroyed", run->destroyed);
    if (entry->has_steps) {
        json_field_open(&json, "steps", '[');
        for (size_t i = 0; i < entry->step_count; i++)
            write_step(&json, &entry->steps[i]);
        json_close(&json, ']');
    }
    json_close(&json, '}');
    terminal_write(stdout, g_string_append_c(line, '\n'));
}
