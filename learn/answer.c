#include "learn/answer.h"

#include "learn/checks.h"
#include "parser/parse.h"
#include "views/diagnostics.h"
#include "views/explain/explanation.h"
#include "views/explain/subject.h"
#include "views/syntax.h"
#include "views/text/plan.h"

#include <stdlib.h>

enum {
    MAX_PROBLEMS = 50
};

static void write_problems(JsonWriter *json, const Diags *diags)
{
    json_field_open(json, "problems", '[');
    for (size_t i = 0; i < MIN(diags->count, MAX_PROBLEMS); i++) {
        const Diag *diag = diags->items[i];
        g_autoptr(GString) text = g_string_new(NULL);
        diagnostic_text(text, diag, false);
        json_open(json, '{');
        json_field_bool(json, "is_error", diag->severity == SEVERITY_ERROR);
        json_field(json, "text", (Str){text->str, text->len});
        if (diag->span.source)
            range_json(json, diag->span);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_syntax(JsonWriter *json, Arena *arena, const Source *source)
{
    bool is_expression = strcmp(source->name, WORK_EXPRESSION) == 0;
    bool is_hcl = config_is_file(source->name) || inputs_is_file(source->name);
    if (g_str_has_suffix(source->name, ".json") || !str_trim(source->text).len)
        return;
    SyntaxInput input = {
        .source = source,
        .syntax = is_expression ? SYNTAX_EXPRESSION
                  : is_hcl      ? SYNTAX_FILE
                                : SYNTAX_TEMPLATE,
        .prov = !is_hcl || path_is_prov(source->name),
    };
    Diags repeated = {0};
    g_autoptr(GString) out = g_string_new(NULL);
    tokens_view(out, arena, &input, true, &repeated);
    json_field_open(json, source->name, '{');
    json_key(json, STR("tokens"));
    json_raw(json, (Str){out->str, out->len});
    tree_view(g_string_truncate(out, 0), arena, &input, true, &repeated);
    json_key(json, STR("tree"));
    json_raw(json, (Str){out->str, out->len});
    json_close(json, '}');
    diags_clear(&repeated);
}

static void write_plan(JsonWriter *json, const Trial *trial)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    plan_view(stream, trial->plan, trial->workdir.config, false);
    fclose(stream);
    json_field(json, "plan", str_trim((Str){text, size}));
    free(text);
}

static void write_graph(JsonWriter *json, Arena *arena, const Config *config)
{
    Explanation whole = {.arena = arena, .config = config};
    for (size_t i = 0; i < config->decl_count; i++)
        ARENA_APPEND(arena, whole.roots, whole.root_count, ((Need){.decl = config->decls[i]}));
    explanation_graph_json(json, &whole);
}

static void write_explanation(JsonWriter *json, Trial *trial, const Source *subject, bool all)
{
    Workdir *workdir = &trial->workdir;
    Explanation explanation = {
        .arena = workdir->arena,
        .config = workdir->config,
        .root = trial->root,
        .given_at = workdir->given_at,
        .as_given = workdir->as_given,
        .all = all,
    };
    Address address;
    Evaluator ev = trial_evaluator(trial, &trial->diags);
    const Expr *expr = subject_parse(&ev, trial->root->module, subject, true);
    if (expr && trial->plan && subject_is_address(ev.arena, subject->text, &address) &&
        !address_leads_to_output(workdir->config, &address))
        explain_address(&explanation, trial->plan, workdir->state, &address, ev.diags);
    else if (expr)
        explain_expression(&explanation, &ev, expr);
    json_key(json, STR("explanation"));
    explanation_json(json, &explanation, &(Diags){0}, true);
}

static void write_check(JsonWriter *json, Arena *arena, Secrets *secrets, const Question *question)
{
    Diags diags = {0};
    const char *failure = checks_run(arena, secrets, &question->work, question->checks, &diags);
    g_autoptr(GString) message = g_string_new(failure);
    if (diags.error_count) {
        g_string_assign(message, "The lesson's checks have a mistake.\n");
        for (size_t i = 0; i < diags.count; i++)
            diagnostic_short(message, diags.items[i]);
    }
    json_field_open(json, "check", '{');
    json_field_bool(json, "passed", !failure && !diags.error_count);
    json_field(json, "message", str_trim((Str){message->str, message->len}));
    json_close(json, '}');
    diags_clear(&diags);
}

void answer_write(JsonWriter *json, Arena *arena, Secrets *secrets, const Question *question)
{
    const Work *work = &question->work;
    const Source *focus = question->focus ? work_find(work, question->focus) : NULL;
    const Source *subject = work_find(work, WORK_EXPRESSION);
    Trial *trial = trial_run(arena, secrets, work, NULL);

    json_open(json, '{');
    json_field_open(json, "syntax", '{');
    if (focus && focus != subject)
        write_syntax(json, arena, focus);
    if (subject)
        write_syntax(json, arena, subject);
    json_close(json, '}');
    if (trial->plan)
        write_plan(json, trial);
    if (trial->root)
        write_graph(json, arena, trial->workdir.config);
    if (trial->root && subject && str_trim(subject->text).len)
        write_explanation(json, trial, subject, question->all);
    write_problems(json, &trial->diags);
    if (question->checks)
        write_check(json, arena, secrets, question);
    json_close(json, '}');
}
