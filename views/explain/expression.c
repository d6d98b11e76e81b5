/* An observer that turns an evaluation into items. It holds no rule of the language. */
#include "views/explain/explanation.h"

#include "config/names.h"
#include "eval/rewrite.h"
#include "views/masking.h"

enum {
    MAX_ROUNDS_SHOWN = 4, /* of one loop; a later one is shown only if it fails */
    MAX_EVENTS = 2000,
    VALUE_WIDTH = 60,
    /* A larger result is elided like any other value. */
    MAX_PARTS_PRINTED = 40,
    MAX_BYTES_PRINTED = 4000,
};

#define NO_EVENT SIZE_MAX

/* A item whose text has yet to be made, as most of a long loop's never is. */
typedef struct {
    ItemKind kind;
    unsigned depth;
    const Expr *expr;
    const Value *value;
    const Value *other; /* what was converted, or a round's key */
    size_t number;      /* of a round; for a remark, the rounds left out */
    const char *note;
} Event;

/* A node that is being evaluated. */
typedef struct {
    const Expr *expr;
    bool met_unknown;
    bool met_sensitive;
    const Value *first; /* the value of its first part */
    size_t failure;     /* the event at which a part failed, or NO_EVENT */
    size_t rounds;
    size_t rounds_hidden;
    size_t round_start; /* the first event of the current round */
    bool private;       /* its rounds would give away a secret's size or content */
} Frame;

typedef struct {
    Observer observer;
    GArray *events;
    GArray *frames;
    unsigned depth; /* the loops and splats that are in a round */
} Tracer;

static Frame *top(const Tracer *tracer)
{
    return &g_array_index(tracer->frames, Frame, tracer->frames->len - 1);
}

static size_t record(Tracer *tracer, Event event)
{
    if (tracer->events->len >= MAX_EVENTS) {
        if (event.kind != ITEM_FAILURE)
            return NO_EVENT;
        /* There is always room for the latest failure. */
        g_array_set_size(tracer->events, MAX_EVENTS);
    }
    event.depth = tracer->depth;
    g_array_append_val(tracer->events, event);
    return tracer->events->len - 1;
}

static void on_enter(Observer *observer, const Expr *expr)
{
    Frame frame = {expr, .failure = NO_EVENT};
    g_array_append_val(((Tracer *)observer)->frames, frame);
}

/* Takes back the round just ended, unless it is one of the first or the one that failed. */
static void end_round(Tracer *tracer, Frame *frame)
{
    tracer->depth--;
    bool failed_here = frame->failure != NO_EVENT && frame->failure >= frame->round_start;
    if (!frame->private && (frame->rounds <= MAX_ROUNDS_SHOWN || failed_here))
        return;
    g_array_set_size(tracer->events, (guint)frame->round_start);
    frame->rounds_hidden++;
    if (failed_here)
        frame->failure = NO_EVENT;
}

static void on_round(Observer *observer, const Expr *expr, const Value *key, const Value *item)
{
    Tracer *tracer = (Tracer *)observer;
    Frame *frame = top(tracer);
    if (frame->rounds)
        end_round(tracer, frame);
    frame->private |= value_is_sensitive(key);
    frame->round_start = tracer->events->len;
    record(tracer, (Event){ITEM_ROUND, .expr = expr, item, key, ++frame->rounds});
    tracer->depth++;
}

static void end_rounds(Tracer *tracer, Frame *frame)
{
    end_round(tracer, frame);
    if (frame->rounds_hidden)
        record(tracer, (Event){ITEM_REMARK, .expr = frame->expr,
                               .number = frame->private ? 0 : frame->rounds_hidden});
}

static bool is_conditional(const Expr *expr)
{
    return expr && (expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_TEMPLATE_IF);
}

static void on_convert(Observer *observer, const Expr *expr, const Value *from, const Value *to)
{
    Tracer *tracer = (Tracer *)observer;
    Frame *frame = top(tracer);
    /* Which branch is converted tells which was chosen. */
    if (is_conditional(frame->expr) && frame->first && value_is_sensitive(frame->first))
        return;
    if (is_conditional(frame->expr) && expr == frame->expr->conditional.condition)
        frame->first = to;
    if (value_is_known(from) || from->type->kind != TYPE_DYNAMIC)
        record(tracer, (Event){ITEM_CONVERSION, .expr = expr, to, from});
}

static bool is_passed_over(const Frame *parent, const Expr *branch)
{
    const Value *truth = parent->first;
    if (!is_conditional(parent->expr) || !truth || !value_is_present(truth) ||
        value_is_sensitive(truth) || truth->type->kind != TYPE_BOOL)
        return false;
    return branch !=
           (truth->boolean ? parent->expr->conditional.then : parent->expr->conditional.otherwise);
}

static const char *note_on_value(const Frame *frame, const Value *value)
{
    if (frame->failure != NO_EVENT)
        return "the failure above does not count here";
    bool unknown = !value_is_wholly_known(value) && !frame->met_unknown;
    bool sensitive = value_has_sensitive(value) && !frame->met_sensitive;
    if (unknown && sensitive)
        return "unknown and sensitive from here on";
    if (unknown)
        return "unknown from here on: only apply can tell";
    if (sensitive)
        return "sensitive from here on";
    return frame->met_unknown && value_is_wholly_known(value)
               ? "known, as the unknown part does not matter"
               : NULL;
}

static bool is_loop_name(const Tracer *tracer, const Expr *expr)
{
    for (guint i = 0; expr->kind == EXPR_NAME && i < tracer->frames->len; i++) {
        const Expr *outer = g_array_index(tracer->frames, Frame, i).expr;
        if (outer && (outer->kind == EXPR_FOR || outer->kind == EXPR_TEMPLATE_FOR) &&
            (str_equal(outer->loop->key_name.text, expr->name) ||
             str_equal(outer->loop->value_name.text, expr->name)))
            return true;
    }
    return false;
}

static bool is_written_out(const Expr *expr);

static void note_computed(void *computed, const Expr *child)
{
    *(bool *)computed |= !is_written_out(child);
}

static bool is_written_out(const Expr *expr)
{
    bool computed =
        expr->kind != EXPR_LITERAL && expr->kind != EXPR_TUPLE && expr->kind != EXPR_OBJECT;
    if (!computed)
        expr_each_child(expr, note_computed, &computed);
    return !computed;
}

/* Whether a line for it would repeat the source or another line. */
static bool goes_without_saying(const Tracer *tracer, const Expr *expr)
{
    const Expr *parent = top(tracer)->expr;
    if (expr->kind == EXPR_PARENS || expr->kind == EXPR_INTERPOLATION ||
        expr->kind == EXPR_SPLAT_ITEM || is_loop_name(tracer, expr))
        return true;
    return parent && parent->kind != EXPR_PARENS && is_written_out(expr);
}

static void report_failure(Tracer *tracer, const Frame *frame, Frame *parent)
{
    size_t failure = frame->failure;
    if (failure == NO_EVENT)
        failure = record(tracer, (Event){ITEM_FAILURE, .expr = frame->expr});
    if (is_passed_over(parent, frame->expr)) {
        g_array_index(tracer->events, Event, failure).note =
            "this branch is not chosen, so that does not matter";
        return;
    }
    /* Of try's alternatives, it is the last whose error is reported. */
    bool trying = parent->expr && parent->expr->kind == EXPR_CALL &&
                  str_is(parent->expr->call.name.text, "try");
    if (parent->failure == NO_EVENT || trying)
        parent->failure = failure;
}

static void report_value(Tracer *tracer, const Frame *frame, Frame *parent, const Value *value)
{
    const Expr *expr = frame->expr;
    bool passed_over = is_passed_over(parent, expr) && parent->expr->kind == EXPR_CONDITIONAL;
    const char *note =
        passed_over ? "not chosen, but its type counts" : note_on_value(frame, value);
    if (passed_over || !goes_without_saying(tracer, expr))
        record(tracer, (Event){ITEM_VALUE, .expr = expr, value, .note = note});
    parent->met_unknown |= !value_is_wholly_known(value);
    parent->met_sensitive |= value_has_sensitive(value);

    const Expr *outer = parent->expr;
    if (outer && outer->kind == EXPR_SPLAT && expr == outer->splat.source)
        record(tracer, (Event){ITEM_SPLAT, .expr = outer, value});
    if (outer && outer->kind == EXPR_FOR && expr == outer->loop->condition)
        parent->private |= value_is_sensitive(value);
}

static void on_leave(Observer *observer, const Expr *expr, const Value *result)
{
    (void)expr;
    Tracer *tracer = (Tracer *)observer;
    Frame frame = *top(tracer);
    g_array_set_size(tracer->frames, tracer->frames->len - 1);
    if (frame.rounds)
        end_rounds(tracer, &frame);

    Frame *parent = top(tracer);
    if (value_is_error(result))
        report_failure(tracer, &frame, parent);
    else
        report_value(tracer, &frame, parent, result);
    if (!parent->first)
        parent->first = result;
}

static const char *brief(Arena *arena, const Value *value)
{
    return masked_value_brief(arena, value, VALUE_WIDTH).ptr;
}

static const char *round_text(Arena *arena, const Event *event)
{
    const Expr *expr = event->expr;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "round %zu: ", event->number);
    if (expr->kind == EXPR_SPLAT) {
        str_append(text, rewrite_item_name(expr->splat.source, expr));
    } else {
        if (expr->loop->key_name.text.len)
            g_string_append_printf(text, "%.*s = %s, ", STR_ARG(expr->loop->key_name.text),
                                   brief(arena, event->other));
        str_append(text, expr->loop->value_name.text);
    }
    g_string_append_printf(text, " = %s", brief(arena, event->value));
    return str_take(arena, text).ptr;
}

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

static const char *note_on_splat(const Value *source)
{
    if (type_is_sequence(source->type) || !value_is_known(source) || value_is_sensitive(source))
        return NULL;
    return value_is_null(source) ? "null counts as no elements"
                                 : "one value counts as a list of one";
}

/* `splat` is the one whose round the event belongs to, or NULL. */
static ExplanationItem describe(Arena *arena, const Event *event, const Expr *splat)
{
    const Expr *expr = event->expr;
    ExplanationItem item = {event->kind, event->depth, code_text(arena, expr, splat),
                            .note = event->note, .span = expr->span};
    if (event->kind == ITEM_VALUE || event->kind == ITEM_CONVERSION)
        item.value = brief(arena, event->value);
    if (item.value || event->kind == ITEM_ROUND)
        item.type = type_name(arena, event->value->type).ptr;

    if (event->kind == ITEM_CONVERSION) {
        item.note = str_printf(arena, "converted from %s",
                               value_is_null(event->other) && !value_is_sensitive(event->other)
                                   ? "null"
                                   : type_phrase(arena, event->other->type))
                        .ptr;
    } else if (event->kind == ITEM_SPLAT) {
        Str loop = rewrite_as_for(arena, expr, expr);
        item.value = text_quote(arena, loop);
        item.note = note_on_splat(event->value);
    } else if (event->kind == ITEM_ROUND) {
        item.text = round_text(arena, event);
    } else if (event->kind == ITEM_REMARK) {
        item.text = event->number ? str_printf(arena, "%zu other round%s not shown", event->number,
                                               event->number == 1 ? " is" : "s are")
                                        .ptr
                                  : "the rounds are not shown, as they would tell a secret";
    }
    return item;
}

static const Decl *decl_named(const Explanation *explanation, const Expr *expr)
{
    Reference reference;
    return reference_of(expr, NULL, &reference) ? names_find(explanation->config->root, &reference)
                                                : NULL;
}

static void add_items(Explanation *explanation, const Expr *root, const Event *events, size_t count)
{
    /* By depth: the loop or splat that is in a round there. */
    const Expr **loops = ARENA_ARRAY(explanation->arena, const Expr *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Event *event = &events[i];
        const Expr *loop = event->depth <= count ? loops[event->depth] : NULL;
        const Expr *splat = loop && loop->kind == EXPR_SPLAT ? loop : NULL;
        ExplanationItem *item =
            explanation_add(explanation, describe(explanation->arena, event, splat));
        const Source *source = item->span.source;
        item->context = source == root->span.source ? root->span
                                                    : (Span){source, 0, (uint32_t)source->text.len};
        item->decl = decl_named(explanation, event->expr);
        if (event->kind == ITEM_ROUND)
            loops[event->depth + 1] = event->expr;
    }
}

static void add_root(void *context, const Reference *reference)
{
    Explanation *explanation = context;
    Need need = {names_find(explanation->config->root, reference), reference->span};
    if (need.decl)
        ARENA_APPEND(explanation->arena, explanation->roots, explanation->root_count, need);
}

/* For a local's name alone, its definition has the more to tell. That of a sensitive one may spell
 * the secret out. */
static const Expr *definition_of(Explanation *explanation, Evaluator *ev, const Expr *expr)
{
    const Decl *decl = decl_named(explanation, expr);
    if (!decl || decl->kind != DECL_LOCAL || value_has_sensitive(eval_expr(ev, expr)))
        return expr;
    explanation_add(explanation,
                    (ExplanationItem){ITEM_REMARK, 0,
                                      str_printf(explanation->arena, "%.*s is defined at %s",
                                                 STR_ARG(decl->address),
                                                 place_text(explanation->arena, decl->span))
                                          .ptr,
                                      .span = decl->local->span, decl->local->span, decl});
    return decl->local;
}

void explain_expression(Explanation *explanation, Evaluator *ev, const Expr *expr)
{
    references_walk(expr, NULL, add_root, explanation);
    expr = definition_of(explanation, ev, expr);

    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    Tracer tracer = {{on_enter, on_leave, on_convert, on_round}, events, frames};
    on_enter(&tracer.observer, NULL);
    Evaluator watched = *ev;
    watched.observer = &tracer.observer;
    const Value *result = eval_expr(&watched, expr);

    size_t failure = top(&tracer)->failure;
    size_t count = failure == NO_EVENT ? events->len : failure + 1;
    add_items(explanation, expr, (const Event *)(void *)events->data, count);
    if (count >= MAX_EVENTS && failure == NO_EVENT)
        explanation_add(explanation,
                        (ExplanationItem){ITEM_REMARK, 0, "the remaining steps are not shown"});
    if (!value_is_error(result))
        explanation->result = result->parts > MAX_PARTS_PRINTED || result->bytes > MAX_BYTES_PRINTED
                                  ? brief(explanation->arena, result)
                                  : masked_value_text(explanation->arena, result).ptr;
}
