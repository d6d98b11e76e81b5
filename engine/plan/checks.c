/* The result of each declaration's conditions, for a saved plan. Nothing is reported here. */
#include "engine/plan/internal.h"

static void judge(Arena *arena, Evaluator *ev, const Conditions *conditions, CheckResult *result)
{
    for (size_t i = 0; i < conditions->count; i++) {
        const Condition *condition = &conditions->items[i];
        CheckStatus status = condition_judge(ev, condition);
        result->status = MAX(result->status, status);
        if (status != CHECK_FAIL)
            continue;
        const Value *message = eval_as(ev, condition->message, &type_string, "the error message");
        Str *problems = (Str *)result->problems;
        if (value_is_present(message) && !value_is_sensitive(message))
            ARENA_APPEND(arena, problems, result->problem_count,
                         str_copy(arena, str_trim(value_text(message))));
        result->problems = problems;
    }
}

void plan_note_checks(Planner *planner, const Decl *decl, const Address *where, ModuleScope *scope)
{
    const Run *run = planner->run;
    Conditions sets[2];
    if (!planner->options->for_saving || !decl_conditions(decl, sets))
        return;
    Diags dropped = {0};
    Evaluator ev = {
        .arena = planner->tree->scratch,
        .diags = &dropped,
        .host = run->host,
        .scope = &scope->base,
    };
    CheckResult result = {.decl = decl->address, .where = *where};
    judge(run->arena, &ev, &sets[0], &result);
    judge(run->arena, &ev, &sets[1], &result);
    diags_clear(&dropped);
    arena_reset(planner->tree->scratch);
    DeclProgress *progress = &planner->progress[decl->order];
    ARENA_APPEND(run->arena, progress->checks, progress->check_count, result);
}
