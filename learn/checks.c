#include "learn/checks.h"

#include "config/reachable.h"
#include "parser/parse.h"
#include "value/json.h"
#include "views/explain/subject.h"
#include "views/masking.h"

enum {
    VALUE_WIDTH = 200
};

typedef struct {
    const Expr *variables;
    const Expr *value;
    const Expr *equals;
    const Expr *condition;
    const Expr *error;
    const Expr *message;
} Check;

static void decode(const Block *block, Check *check, Diags *diags)
{
    const Body *body = &block->body;
    *check = (Check){
        .variables = body_argument(body, "variables"),
        .value = body_argument(body, "value"),
        .equals = body_argument(body, "equals"),
        .condition = body_argument(body, "condition"),
        .error = body_argument(body, "error"),
        .message = body_argument(body, "message"),
    };
    size_t tests = !!check->equals + !!check->condition + !!check->error;
    size_t others = !!check->variables + (check->value && !check->condition) + !!check->message;
    if (str_is(block->type.text, "check") && tests == 1 && !body->block_count &&
        body->attribute_count == tests + others && (check->message || !check->condition))
        return;
    diag_detail(
        diag_error(diags, block->header, "Invalid check"),
        "A check block has one of these: equals or error, perhaps with value; or condition, "
        "with message. It may also have variables and message.");
}

static Str as_json(Arena *arena, const Value *value)
{
    JsonWriter json = {.out = g_string_new(NULL)};
    value_to_json(&json, value);
    return str_take(arena, json.out);
}

static const char *brief(Arena *arena, const Value *value)
{
    return masked_value_brief(arena, value, VALUE_WIDTH).ptr;
}

static const Value *resources_waited_for(Arena *arena, NeedSearch *search, const Decl *decl)
{
    const Value **names = NULL;
    size_t count = 0;
    needs_search(search, decl->needs, decl->need_count, true);
    for (size_t i = 0; i < search->count; i++) {
        const Decl *other = search->reached[i].need->decl;
        if (decl_is_resource(other))
            ARENA_APPEND(arena, names, count, value_string(arena, other->address));
    }
    return value_set(arena, &type_string, names, count);
}

static const Value *step_lines(Arena *arena, const Change *change)
{
    const Value **lines = NULL;
    size_t count = 0;
    for (size_t number = 0; number < change->step_count; number++) {
        const PlannedStep *step = &change->steps[number];
        for (size_t i = 0; i < step->line_count; i++)
            ARENA_APPEND(arena, lines, count, value_string(arena, step->lines[i]));
    }
    return value_tuple(arena, lines, count);
}

/* What a check sees as `plan`. */
static const Value *plan_value(Arena *arena, const Trial *trial)
{
    const Config *config = trial->workdir.config;
    size_t count = trial->plan ? trial->plan->change_count : 0;
    const Value **instances = ARENA_ARRAY(arena, const Value *, count);
    Entry *steps = ARENA_ARRAY(arena, Entry, count);
    for (size_t i = 0; i < count; i++) {
        const Change *change = &trial->plan->changes[i];
        instances[i] = value_string(arena, change->text);
        steps[i] = (Entry){.key = change->text, .value = step_lines(arena, change)};
    }

    NeedSearch search = needs_prepare(arena, config);
    Entry *waits = NULL;
    size_t wait_count = 0;
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (decl_is_resource(decl))
            ARENA_APPEND(arena, waits, wait_count,
                         ((Entry){.key = decl->address,
                                  .value = resources_waited_for(arena, &search, decl)}));
    }
    Entry parts[] = {
        {.key = STR("instances"), .value = value_tuple(arena, instances, count)},
        {.key = STR("steps"), .value = value_object(arena, steps, count)},
        {.key = STR("waits_for"), .value = value_object(arena, waits, wait_count)},
    };
    return value_object(arena, parts, G_N_ELEMENTS(parts));
}

/* "Invalid index: There is no element 3." NULL if there is no error. */
static const char *first_error(Arena *arena, const Diags *diags)
{
    for (size_t i = 0; i < diags->count; i++) {
        const Diag *diag = diags->items[i];
        if (diag->severity == SEVERITY_ERROR)
            return str_printf(arena, "%s%s%s", diag->summary, diag->detail ? ": " : ".",
                              diag->detail ? diag->detail : "")
                .ptr;
    }
    return NULL;
}

/* A list passes for a tuple, and a map for an object. */
static const char *judge_equality(Evaluator *ev, const Check *check, const Value *answer)
{
    Arena *arena = ev->arena;
    const Value *actual = check->value ? eval_expr(ev, check->value) : answer;
    const Value *wanted = eval_expr(ev, check->equals);
    if (value_is_wholly_known(actual) && value_is_wholly_known(wanted) &&
        str_equal(as_json(arena, actual), as_json(arena, wanted)))
        return NULL;
    Str subject = check->value ? span_text(check->value->span) : STR("the expression");
    return str_printf(arena, "%.*s is %s, and should be %s.", STR_ARG(subject),
                      brief(arena, actual), brief(arena, wanted))
        .ptr;
}

static const char *judge_condition(Evaluator *ev, const Check *check)
{
    const Value *truth = eval_as(ev, check->condition, &type_bool, "the condition");
    return value_is_present(truth) && truth->boolean ? NULL : "";
}

static void find_answer(void *found, const Reference *reference)
{
    *(bool *)found |= str_is(reference->root.text, "answer");
}

/* In an exercise on files, the expression is the student's own to try things with. */
static bool needs_answer(const Check *check)
{
    bool found = check->equals && !check->value;
    const Expr *parts[] = {check->value, check->equals, check->condition};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            references_walk(parts[i], NULL, find_answer, &found);
    }
    return found;
}

/* The errors of the expression join those of the files. */
static const Value *answer_of(Trial *trial, const Work *work)
{
    const Source *source = work_find(work, WORK_EXPRESSION);
    if (!trial->root || !source || !str_trim(source->text).len)
        return value_null(trial->workdir.arena, &type_dynamic);
    Evaluator ev = trial_evaluator(trial, &trial->diags);
    const Expr *expr = subject_parse(&ev, trial->root->module, source, true);
    return expr ? eval_expr(&ev, expr) : &value_error;
}

/* What is wrong, which may be empty if the check's own message is all; or NULL. */
static const char *judge(Trial *trial, const Work *work, const Check *check, Str wanted_error)
{
    Arena *arena = trial->workdir.arena;
    Binding answer = {.name = STR("answer"),
                      .value = needs_answer(check) ? answer_of(trial, work) : NULL};
    const char *error = first_error(arena, &trial->diags);
    if (check->error && !error)
        return "this should be an error, and is none.";
    if (check->error && str_find(str_of(error), wanted_error) != STR_NOT_FOUND)
        return NULL;

    const char *verdict = NULL;
    if (!error) {
        Binding plan = {.outer = &answer, .name = STR("plan"), .value = plan_value(arena, trial)};
        Evaluator ev = trial_evaluator(trial, &trial->diags);
        ev.bindings = &plan;
        verdict =
            check->equals ? judge_equality(&ev, check, answer.value) : judge_condition(&ev, check);
        error = first_error(arena, &trial->diags);
    }
    return error ? str_printf(arena, "there is an error. %s", error).ptr : verdict;
}

static Str constant_text(Evaluator *ev, const Expr *expr, const char *what)
{
    const Value *value = expr ? eval_as(ev, expr, &type_string, what) : NULL;
    return value && value_is_present(value) ? value_text(value) : STR("");
}

static const char *failure_text(Arena *arena, const Value *variables, const char *why, Str message)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; variables && *why && i < variables->length; i++)
        g_string_append_printf(text, "%s var.%.*s = %s, ", i ? "and" : "With",
                               STR_ARG(variables->keys[i]), brief(arena, variables->items[i]));
    bool starts_with_word = !text->len && g_regex_match_simple("^(the|this|there) ", why, 0, 0);
    g_string_append(text, why);
    if (starts_with_word)
        text->str[0] = 'T';
    g_string_append(text, text->len && message.len ? "\n" : "");
    str_append(text, message);
    return masked_text(arena, str_take(arena, text)).ptr;
}

static const char *run_check(Arena *arena, Secrets *secrets, const Work *work, const Check *check,
                             Diags *diags)
{
    Host host = {.arena = arena, .phase = PHASE_CONSOLE};
    Evaluator constants = {.arena = arena, .diags = diags, .host = &host};
    Str message = constant_text(&constants, check->message, "the message");
    Str error = constant_text(&constants, check->error, "the error");
    const Value *variables = check->variables ? eval_expr(&constants, check->variables) : NULL;
    if (variables && !(value_has_items(variables) && type_is_mapping(variables->type)))
        diag_error(diags, check->variables->span, "The variables must be an object");
    if (diags->error_count)
        return NULL;

    const Source *file =
        variables ? source_new(arena, "check.tfvars.json", as_json(arena, variables)) : NULL;
    const char *why = judge(trial_run(arena, secrets, work, file), work, check, error);
    return why ? failure_text(arena, variables, why, message) : NULL;
}

const char *checks_run(Arena *arena, Secrets *secrets, const Work *work, const Source *checks,
                       Diags *diags)
{
    const Body *body = parse_file(arena, checks, false, diags);
    if (!diags->error_count && (body->attribute_count || !body->block_count))
        diag_error(diags, body->attribute_count ? body->attributes[0].span : NO_SPAN,
                   "The checks must be one or more check blocks");
    Check *decoded = ARENA_ARRAY(arena, Check, body->block_count);
    for (size_t i = 0; i < body->block_count; i++)
        decode(&body->blocks[i], &decoded[i], diags);

    const char *failure = NULL;
    for (size_t i = 0; i < body->block_count && !failure && !diags->error_count; i++)
        failure = run_check(arena, secrets, work, &decoded[i], diags);
    return failure;
}
