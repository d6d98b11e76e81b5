#include "views/explain/describe.h"

#include "eval/rewrite.h"
#include "parser/calls.h"
#include "value/convert.h"
#include "views/explain/definition.h"
#include "views/explain/difference.h"

/* A step of a splat is shown as it would stand in the for expression. */
static const char *code_text(Arena *arena, const Expr *expr, const Expr *splat)
{
    const char *code = expr_quote(arena, expr);
    if (!splat || expr->span.source != splat->span.source ||
        expr->span.start != splat->splat.item->span.start)
        return code;
    size_t marker = MIN(strlen(expr_quote(arena, splat->splat.item)), strlen(code));
    return str_printf(arena, "%.*s%s", STR_ARG(rewrite_item_name(splat->splat.source, splat)),
                      code + marker)
        .ptr;
}

static void show_value(const Explanation *explanation, ExplanationItem *item, const Value *value)
{
    item->value = explanation_brief(explanation, value);
    item->type = type_name(explanation->arena, value->type).ptr;
}

static void set_note(ExplanationItem *item, Rule rule, const char *note)
{
    item->rule = rule;
    item->note = note;
}

static const char *why_unknown(Explanation *explanation, const Decl *decl)
{
    Lack lack = decl ? lack_behind(explanation, &(Need){.decl = decl}, 1) : (Lack){0};
    if (!lack.unset_variable)
        return "only apply can tell";
    if (lack.unset_variable == decl)
        return "it has no default, and nothing sets it";
    return str_printf(explanation->arena, "nothing sets %.*s%s",
                      STR_ARG(lack.unset_variable->address),
                      lack.needs_apply ? ", and only apply can tell the rest" : "")
        .ptr;
}

static void describe_value(Explanation *explanation, const TraceEvent *event, ExplanationItem *item)
{
    const Value *value = event->value;
    bool is_unknown = !value_is_wholly_known(value);
    bool is_sensitive = value_has_sensitive(value);
    item->kind = ITEM_VALUE;
    show_value(explanation, item, value);

    if (event->is_passed_over)
        set_note(item, RULE_CONDITIONAL, "not chosen, but its type counts");
    else if (is_unknown && !event->met_unknown && is_sensitive && !event->met_sensitive)
        set_note(item, RULE_UNKNOWN_SOURCE, "unknown and sensitive from here on");
    else if (is_unknown && !event->met_unknown)
        set_note(item, RULE_UNKNOWN_SOURCE,
                 str_printf(explanation->arena, "unknown from here on: %s",
                            why_unknown(explanation, event->referent.decl))
                     .ptr);
    else if (is_sensitive && !event->met_sensitive)
        set_note(item, RULE_SENSITIVE_SOURCE, "sensitive from here on");
    else if (!is_unknown && event->met_unknown)
        set_note(item, RULE_UNKNOWN_IGNORED, "known, as the unknown part does not matter");
    else if (is_unknown && item->rule == RULE_TRY)
        item->note = "what is unknown may yet fail";
    else if (is_unknown || is_sensitive)
        item->rule = is_unknown ? RULE_UNKNOWN_SPREADS : RULE_SENSITIVE_SPREADS;
    else if (item->rule == RULE_EQUALITY && event->parts[1])
        item->note = why_unequal(explanation, event->parts[0], event->parts[1]);
}

/* A failure that is dropped has no message, so it is brought about again to get one. */
static const char *failure_reason(const Evaluator *traced, const TraceEvent *event)
{
    Diags diags = {0};
    Evaluator ev = *traced;
    ev.diags = &diags;
    ev.bindings = event->bindings;
    eval_expr(&ev, event->expr);

    const char *reason = "";
    if (diags.count) {
        Str rest =
            str_of(diags.items[0]->detail ? diags.items[0]->detail : diags.items[0]->summary);
        Str line = rest;
        str_next(&rest, '\n', &line);
        reason = str_printf(ev.arena, ": %.*s", STR_ARG(line)).ptr;
    }
    diags_clear(&diags);
    return reason;
}

static const char *why_dropped(const Expr *by)
{
    if (expr_calls(by, "try"))
        return "try passes over it";
    if (by->kind == EXPR_CALL)
        return "so can is false";
    return by->kind == EXPR_BINARY ? "the other side decides, so that does not matter"
                                   : "this branch is not chosen, so that does not matter";
}

static bool is_plain_null(const Value *value)
{
    return value && value_is_null(value) && !value_is_sensitive(value);
}

static void describe_failure(const Evaluator *ev, const TraceEvent *event, ExplanationItem *item)
{
    item->kind = ITEM_FAILURE;
    if (event->is_fatal && event->referent.decl)
        set_note(item, RULE_FATAL_ERROR, "it has an error, which counts wherever it is used");
    else if (event->is_fatal)
        item->rule = RULE_FATAL_ERROR;
    else if (event->dropped_by)
        set_note(
            item, rule_of(event->dropped_by),
            str_printf(ev->arena, "%s%s", why_dropped(event->dropped_by), failure_reason(ev, event))
                .ptr);
    else if (event->expr->kind != EXPR_CALL && event->expr->kind != EXPR_CONDITIONAL &&
             (is_plain_null(event->parts[0]) || is_plain_null(event->parts[1])))
        item->rule = RULE_NULL_USE;
}

static void describe_conversion(const Explanation *explanation, const TraceEvent *event,
                                ExplanationItem *item)
{
    const Value *from = event->parts[0];
    item->kind = ITEM_CONVERSION;
    if (event->is_of_part)
        item->text = explanation_brief(explanation, from);
    show_value(explanation, item, event->value);
    set_note(item, conversion_rule(from, event->value),
             conversion_note(explanation->arena, from, event->value));
}

/* A null with no type takes that of the other result, which its conversion shows. */
static bool describe_unification(Arena *arena, const TraceEvent *event, ExplanationItem *item)
{
    const Value *a = event->parts[0];
    const Value *b = event->parts[1];
    if (a->type->kind == TYPE_DYNAMIC || b->type->kind == TYPE_DYNAMIC ||
        type_equal(a->type, b->type))
        return false;

    const Type *type = type_unify(arena, (const Type *[]){a->type, b->type}, 2);
    item->kind = ITEM_UNIFICATION;
    item->text = str_printf(arena, "%s and %s", type_text(arena, a), type_text(arena, b)).ptr;
    item->value = type ? type_text(arena, value_add_marks(arena, value_unknown(arena, type),
                                                          value_marks(a) | value_marks(b)))
                       : "no type";
    set_note(item,
             type_is_primitive(a->type) && type_is_primitive(b->type) ? RULE_UNIFY_PRIMITIVES
                                                                      : RULE_UNIFY_COLLECTIONS,
             "both results must have one type");
    return true;
}

/* False where no one expression has the same value, or it would tell whether a secret is null. */
static bool describe_splat(Arena *arena, const TraceEvent *event, const Expr *outer,
                           ExplanationItem *item)
{
    const Expr *expr = event->expr;
    const Value *source = event->value;
    bool is_single = !type_is_sequence(source->type);
    if (is_single ? !value_is_known(source) || value_is_sensitive(source) : value_is_null(source))
        return false;

    Str name = rewrite_item_name(expr->splat.source, expr);
    Span steps = {expr->span.source, MIN(expr->splat.item->span.end, expr->span.end),
                  expr->span.end};
    Str loop = str_printf(arena, "[for %.*s in %s%s%s : %.*s%.*s]", STR_ARG(name),
                          is_single ? "[" : "", code_text(arena, expr->splat.source, outer),
                          is_single ? "]" : "", STR_ARG(name), STR_ARG(span_text(steps)));
    if (value_is_null(source)) {
        loop = STR("[]");
        item->note = "null counts as no elements";
    } else if (is_single) {
        item->note = "one value counts as a list of one";
    } else if (source->type->kind != TYPE_TUPLE) {
        loop = str_printf(arena, "tolist(%s)", loop.ptr);
    }
    item->kind = ITEM_SPLAT;
    item->value = text_quote(arena, loop);
    return true;
}

static void describe_round(const Explanation *explanation, const TraceEvent *event,
                           ExplanationItem *item)
{
    const Expr *expr = event->expr;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "round %zu: ", event->round.number);
    if (expr->kind == EXPR_SPLAT) {
        str_append(text, rewrite_item_name(expr->splat.source, expr));
    } else {
        if (expr->loop->key_name.text.len)
            g_string_append_printf(text, "%.*s = %s, ", STR_ARG(expr->loop->key_name.text),
                                   explanation_brief(explanation, event->parts[0]));
        str_append(text, expr->loop->value_name.text);
    }
    g_string_append_printf(text, " = %s", explanation_brief(explanation, event->value));
    item->kind = ITEM_ROUND;
    item->text = str_take(explanation->arena, text).ptr;
    item->type = type_name(explanation->arena, event->value->type).ptr;
}

static void describe_omission(Arena *arena, const TraceEvent *event, ExplanationItem *item)
{
    size_t count = event->omitted.count;
    item->kind = ITEM_REMARK;
    item->rule = count ? RULE_NONE : RULE_SENSITIVE_SPREADS;
    item->text = count ? str_printf(arena, "%zu other %s%s not shown", count,
                                    event->kind == TRACED_OMITTED_ROUNDS ? "round" : "conversion",
                                    count == 1 ? " is" : "s are")
                             .ptr
                       : "the rounds are not shown, as they would tell a secret";
    if (event->omitted.rejected && event->expr->kind == EXPR_FOR && event->expr->loop->condition)
        set_note(item, RULE_FOR,
                 str_printf(arena, "%zu of them did not pass the if", event->omitted.rejected).ptr);
}

bool describe_event(Explanation *explanation, const Evaluator *ev, const TraceEvent *event,
                    const Expr *splat, ExplanationItem *item)
{
    Arena *arena = explanation->arena;
    item->text = code_text(arena, event->expr, splat);
    item->rule = event->referent.decl ? RULE_REFERENCE : rule_of(event->expr);
    switch (event->kind) {
    case TRACED_VALUE:
        describe_value(explanation, event, item);
        break;
    case TRACED_FAILURE:
        describe_failure(ev, event, item);
        break;
    case TRACED_CONVERSION:
        describe_conversion(explanation, event, item);
        break;
    case TRACED_UNIFICATION:
        return describe_unification(arena, event, item);
    case TRACED_SPLAT:
        return describe_splat(arena, event, splat, item);
    case TRACED_ROUND:
        describe_round(explanation, event, item);
        break;
    case TRACED_OMITTED_ROUNDS:
    case TRACED_OMITTED_CONVERSIONS:
        describe_omission(arena, event, item);
        break;
    }
    return true;
}
