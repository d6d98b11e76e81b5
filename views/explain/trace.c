/* An observer that records an evaluation, and chooses the rounds that are worth showing. */
#include "views/explain/trace.h"

#include "config/names.h"
#include "parser/calls.h"
#include "value/number.h"
#include "views/explain/rule.h"

enum {
    MAX_ROUNDS_SHOWN = 4, /* of one loop, and also one that fails, is rejected or is picked out */
    MAX_PARTS_SHOWN = 4,  /* of those that one call converts */
    ROUNDS_WATCHED_CLOSELY = 200, /* of all loops together; see Observer.skips_repeats */
    /* Hidden rounds are held back while there is room, since one may be picked out later. */
    MAX_EVENTS_HELD_BACK = 100 * 1000,
    MAX_EVENTS = 2 * MAX_EVENTS_HELD_BACK,
};

#define NO_EVENT SIZE_MAX

/* A node that is being evaluated. */
typedef struct {
    const Expr *expr;
    size_t first_event;
    const Value *parts[3]; /* the values of its first parts */
    size_t part_count;
    bool met_unknown;
    bool met_sensitive;
    size_t conversions;

    /* Of its first part. */
    Referent base;
    size_t base_event;
    size_t base_end; /* the event after its last */
    bool base_is_loop;

    size_t failure; /* the event at which a part failed, or NO_EVENT */
    const Binding *bindings;
    bool is_fatal;

    /* Of a loop or splat. */
    size_t rounds;
    size_t rounds_yielding;
    size_t rounds_hidden;
    size_t rounds_rejected;
    size_t round_start; /* the first event of the current round */
    const Value *round_key;
    bool round_yields;
    bool is_private; /* its rounds would give away a secret's size or content */
} Frame;

typedef struct {
    Observer observer;
    Arena *arena;
    const TraceOptions *options;
    GArray *events;
    GArray *frames;
    unsigned depth;
    size_t rounds;
    bool is_cut_short;
} Tracer;

static Frame *frame_at(const Tracer *tracer, size_t index)
{
    return &g_array_index(tracer->frames, Frame, index);
}

static Frame *top(const Tracer *tracer)
{
    return frame_at(tracer, tracer->frames->len - 1);
}

/* NULL for one that there was no room for. */
static TraceEvent *event_at(const Tracer *tracer, size_t index)
{
    return index < tracer->events->len ? &g_array_index(tracer->events, TraceEvent, index) : NULL;
}

static size_t record(Tracer *tracer, TraceEvent event)
{
    if (tracer->events->len >= MAX_EVENTS) {
        tracer->is_cut_short = true;
        if (event.kind != TRACED_FAILURE)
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
    Tracer *tracer = (Tracer *)observer;
    Frame frame = {.expr = expr, .first_event = tracer->events->len, .failure = NO_EVENT};
    g_array_append_val(tracer->frames, frame);
}

static bool is_round_shown(const Tracer *tracer, const Frame *frame)
{
    const Value *collection = frame->parts[0];
    if (tracer->options->all ||
        (value_has_items(collection) && collection->length <= MAX_ROUNDS_SHOWN))
        return true;
    return frame->round_yields ? frame->rounds_yielding <= MAX_ROUNDS_SHOWN
                               : frame->rounds - frame->rounds_yielding == 1;
}

static void end_round(Tracer *tracer, Frame *frame)
{
    tracer->depth--;
    bool failed_here = frame->failure != NO_EVENT && frame->failure >= frame->round_start;
    if (!frame->is_private && (failed_here || is_round_shown(tracer, frame)))
        return;
    frame->rounds_hidden++;
    frame->rounds_rejected += !frame->round_yields;
    if (failed_here)
        frame->failure = NO_EVENT;
    if (frame->is_private || tracer->events->len > MAX_EVENTS_HELD_BACK)
        g_array_set_size(tracer->events, (guint)frame->round_start);
    else
        event_at(tracer, frame->round_start)->is_hidden = true;
}

static void on_round(Observer *observer, const Expr *expr, const Value *key, const Value *item)
{
    Tracer *tracer = (Tracer *)observer;
    Frame *frame = top(tracer);
    if (frame->rounds)
        end_round(tracer, frame);
    observer->skips_repeats = ++tracer->rounds > ROUNDS_WATCHED_CLOSELY;
    frame->is_private |= value_is_sensitive(key);
    frame->round_start = tracer->events->len;
    frame->round_key = key;
    frame->round_yields = false;
    record(tracer, (TraceEvent){.kind = TRACED_ROUND,
                                .expr = expr,
                                .value = item,
                                .parts = {key},
                                .round = {.number = ++frame->rounds}});
    tracer->depth++;
}

static void end_rounds(Tracer *tracer, Frame *frame)
{
    end_round(tracer, frame);
    TraceEvent event = {.kind = TRACED_OMITTED_ROUNDS, .expr = frame->expr};
    if (!frame->is_private) {
        event.omitted.count = frame->rounds_hidden;
        event.omitted.rejected = frame->rounds_rejected;
    }
    if (frame->rounds_hidden)
        record(tracer, event);
}

/* `expr` has given `value` in the current round of `loop`. */
static void note_in_round(const Tracer *tracer, Frame *loop, const Expr *expr, const Value *value)
{
    bool is_splat = loop->expr->kind == EXPR_SPLAT;
    TraceEvent unrecorded;
    TraceEvent *event = event_at(tracer, loop->round_start);
    if (!event || event->kind != TRACED_ROUND)
        event = &unrecorded;

    if (expr == (is_splat ? loop->expr->splat.each : loop->expr->loop->value)) {
        loop->round_yields = true;
        event->round.yield = value;
        event->round.position = loop->rounds_yielding++;
    } else if (!is_splat && expr == loop->expr->loop->key) {
        event->round.yield_key = value;
    } else {
        loop->is_private |= value_is_sensitive(value);
    }
}

/* Whether `consumer`, whose first part is a loop, takes its `result` from `round`. */
static bool takes_from(const Frame *consumer, const Value *result, const TraceEvent *round)
{
    const Expr *expr = consumer->expr;
    const Value *key = round->round.yield_key;
    const Value *second = consumer->parts[1];
    int64_t position;
    if (expr->kind == EXPR_ATTRIBUTE)
        return key && value_is_present(key) && key->type->kind == TYPE_STRING &&
               str_equal(value_text(key), expr->attribute.name.text);
    if (expr->kind == EXPR_INDEX && key)
        return value_identical(key, second);
    if (expr->kind == EXPR_INDEX)
        return value_is_present(second) && second->type->kind == TYPE_NUMBER &&
               number_to_int(second, &position) && (size_t)position == round->round.position;
    bool searches = second && (expr_calls(expr, "contains") || expr_calls(expr, "index"));
    return expr->kind == EXPR_CALL &&
           value_identical(round->round.yield, searches ? second : result);
}

/* Shows the round that an index or a call such as max or alltrue picks out of a loop's result. */
static void show_picked_round(const Tracer *tracer, const Frame *consumer, const Value *result)
{
    TraceEvent *picked = NULL;
    for (size_t i = consumer->first_event; i < MIN(consumer->base_end, tracer->events->len); i++) {
        TraceEvent *event = event_at(tracer, i);
        if (event->depth != tracer->depth)
            continue;
        /* The rounds of a loop in the collection come first. */
        if (event->kind == TRACED_ROUND && event->round.number == 1)
            picked = NULL;
        if (!picked && event->kind == TRACED_ROUND && event->round.yield &&
            takes_from(consumer, result, event))
            picked = event;
        if (picked && picked->is_hidden && event->kind == TRACED_OMITTED_ROUNDS &&
            event->expr == picked->expr) {
            picked->is_hidden = false;
            event->is_hidden = --event->omitted.count == 0;
        }
    }
}

static bool is_conditional(const Expr *expr)
{
    return expr && (expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_TEMPLATE_IF);
}

/* A function may convert an argument twice, to find its result's type and to find its result. */
static bool repeats_last_event(const Tracer *tracer, const TraceEvent *event)
{
    const TraceEvent *last = event_at(tracer, tracer->events->len - 1);
    return last && last->kind == event->kind && last->expr == event->expr && !event->is_of_part &&
           type_equal(last->value->type, event->value->type);
}

static void on_convert(Observer *observer, const Expr *expr, const Value *from, const Value *to)
{
    Tracer *tracer = (Tracer *)observer;
    Frame *frame = top(tracer);
    /* Which branch is converted tells which was chosen. */
    if (is_conditional(frame->expr) && frame->parts[0] && value_is_sensitive(frame->parts[0]))
        return;
    if (is_conditional(frame->expr) && expr == frame->expr->conditional.condition)
        frame->parts[0] = to;

    TraceEvent event = {.kind = TRACED_CONVERSION,
                        .expr = expr,
                        .value = to,
                        .parts = {from},
                        .is_of_part = expr == frame->expr};
    if (event.is_of_part && ++frame->conversions > MAX_PARTS_SHOWN && !tracer->options->all)
        return;
    if ((value_is_known(from) || from->type->kind != TYPE_DYNAMIC) &&
        !repeats_last_event(tracer, &event))
        record(tracer, event);
}

static void on_fail(Observer *observer, const Binding *bindings, bool is_fatal)
{
    Tracer *tracer = (Tracer *)observer;
    Frame *frame = top(tracer);
    frame->is_fatal = is_fatal;
    /* They are on the evaluator's stack, and only the place where a failure starts needs them. */
    const Binding **copy = &frame->bindings;
    for (; bindings && frame->failure == NO_EVENT; bindings = bindings->outer) {
        Binding *binding = arena_copy(tracer->arena, bindings, sizeof *bindings);
        *copy = binding;
        copy = &binding->outer;
    }
}

static bool is_passed_over(const Frame *parent, const Expr *branch)
{
    const Value *truth = parent->parts[0];
    if (!is_conditional(parent->expr) || !truth || !value_is_present(truth) ||
        value_is_sensitive(truth) || truth->type->kind != TYPE_BOOL)
        return false;
    return branch !=
           (truth->boolean ? parent->expr->conditional.then : parent->expr->conditional.otherwise);
}

/* The loop or splat whose current key or item `expr` names, or NULL. */
static const Frame *loop_binding(const Tracer *tracer, const Expr *expr)
{
    bool is_name = expr->kind == EXPR_NAME;
    for (size_t i = tracer->frames->len; (is_name || expr->kind == EXPR_SPLAT_ITEM) && i-- > 1;) {
        const Frame *frame = frame_at(tracer, i);
        ExprKind kind = frame->expr->kind;
        if (!frame->part_count)
            continue;
        if (is_name ? (kind == EXPR_FOR || kind == EXPR_TEMPLATE_FOR) &&
                          (str_equal(frame->expr->loop->key_name.text, expr->name) ||
                           str_equal(frame->expr->loop->value_name.text, expr->name))
                    : kind == EXPR_SPLAT)
            return frame;
    }
    return NULL;
}

static bool lacks_key(Referent referent)
{
    return referent.decl && (referent.decl->count || referent.decl->for_each) && !referent.key;
}

static Referent referent_of(const Tracer *tracer, const Frame *frame)
{
    const Expr *expr = frame->expr;
    Reference reference;
    /* Of a name that a loop hides, the parts have been evaluated. */
    if (!frame->part_count && reference_of(expr, NULL, &reference) &&
        reference.kind != REFERENCE_BARE)
        return (Referent){decl_referred_to(tracer->options->module, &reference)};

    const Frame *loop = loop_binding(tracer, expr);
    if (loop && loop->rounds && lacks_key(loop->base) &&
        (expr->kind != EXPR_NAME || str_equal(expr->name, loop->expr->loop->value_name.text)))
        return (Referent){loop->base.decl, loop->round_key};

    Referent base = frame->base;
    if (expr->kind == EXPR_PARENS)
        return base;
    if (expr->kind == EXPR_INDEX && lacks_key(base))
        return (Referent){base.decl, frame->parts[1]};
    if (expr->kind == EXPR_ATTRIBUTE && lacks_key(base))
        return (Referent){base.decl, value_string(tracer->arena, expr->attribute.name.text)};
    if (expr->kind == EXPR_ATTRIBUTE && base.decl && !base.attribute.len &&
        (base.decl->kind == DECL_CALL || decl_is_resource(base.decl)))
        return (Referent){base.decl, base.key, expr->attribute.name.text};
    return (Referent){0};
}

const Decl *decl_referred_to(const Module *module, const Reference *reference)
{
    const Decl *decl = names_find(module, reference);
    if (decl || module->parent || reference->kind != REFERENCE_RESOURCE ||
        !str_is(reference->type, "output"))
        return decl;
    return module_find(module, DECL_OUTPUT, STR(""), reference->name);
}

static void note_computed(void *computed, const Expr *child)
{
    *(bool *)computed = *(bool *)computed || !expr_is_written_out(child);
}

bool expr_is_written_out(const Expr *expr)
{
    bool computed =
        expr->kind != EXPR_LITERAL && expr->kind != EXPR_TUPLE && expr->kind != EXPR_OBJECT;
    if (!computed)
        expr_each_child(expr, note_computed, &computed);
    return !computed;
}

/* Whether a line for it would repeat the source or another line. */
static bool is_redundant(const Tracer *tracer, const Expr *expr)
{
    const Expr *parent = top(tracer)->expr;
    if (expr->kind == EXPR_PARENS || expr->kind == EXPR_INTERPOLATION || loop_binding(tracer, expr))
        return true;
    return parent && parent->kind != EXPR_PARENS && expr_is_written_out(expr);
}

static void drop_failure(const Tracer *tracer, size_t failure, const Expr *by)
{
    TraceEvent *event = event_at(tracer, failure);
    if (event && event->kind == TRACED_FAILURE)
        event->dropped_by = by;
}

static void report_failure(Tracer *tracer, const Frame *frame, Frame *parent, Referent referent)
{
    size_t failure = frame->failure;
    if (failure == NO_EVENT)
        failure = record(tracer, (TraceEvent){.kind = TRACED_FAILURE,
                                              .expr = frame->expr,
                                              .parts = {frame->parts[0], frame->parts[1]},
                                              .referent = referent,
                                              .bindings = frame->bindings,
                                              .is_fatal = frame->is_fatal});
    if (parent->is_fatal)
        return;
    parent->is_fatal = frame->is_fatal;
    if (!frame->is_fatal && is_passed_over(parent, frame->expr)) {
        drop_failure(tracer, failure, parent->expr);
        return;
    }
    /* Of try's alternatives, it is the last whose error is reported. */
    bool trying = expr_calls(parent->expr, "try");
    if (trying)
        drop_failure(tracer, parent->failure, parent->expr);
    if (parent->failure == NO_EVENT || trying || frame->is_fatal)
        parent->failure = failure;
}

static size_t report_value(Tracer *tracer, const Frame *frame, Frame *parent, Referent referent,
                           const Value *value)
{
    const Expr *expr = frame->expr;
    drop_failure(tracer, frame->failure, expr);
    if (frame->base_is_loop && !value_has_sensitive(value))
        show_picked_round(tracer, frame, value);
    parent->met_unknown |= !value_is_wholly_known(value);
    parent->met_sensitive |= value_has_sensitive(value);

    bool passed_over = is_passed_over(parent, expr) && parent->expr->kind == EXPR_CONDITIONAL;
    if (!passed_over && is_redundant(tracer, expr))
        return NO_EVENT;
    /* The line of the block, which has told where such a value starts, makes way for this one. */
    bool continues = referent.decl && expr->kind != EXPR_PARENS;
    return record(tracer, (TraceEvent){.kind = TRACED_VALUE,
                                       .expr = expr,
                                       .value = value,
                                       .parts = {frame->parts[0], frame->parts[1]},
                                       .referent = continues ? referent : (Referent){0},
                                       .is_passed_over = passed_over,
                                       .met_unknown = frame->met_unknown && !continues,
                                       .met_sensitive = frame->met_sensitive && !continues});
}

/* What follows from the value of a part, before the whole has one. */
static void report_part(Tracer *tracer, Frame *parent, const Expr *expr, const Value *value)
{
    const Expr *outer = parent->expr;
    if (parent->part_count < G_N_ELEMENTS(parent->parts))
        parent->parts[parent->part_count] = value;
    parent->part_count++;
    if (parent->rounds)
        note_in_round(tracer, parent, expr, value);
    if (!outer || value_is_error(value))
        return;

    if (outer->kind == EXPR_SPLAT && expr == outer->splat.source)
        record(tracer, (TraceEvent){.kind = TRACED_SPLAT, .expr = outer, .value = value});
    if (outer->kind == EXPR_CONDITIONAL && parent->part_count == 3)
        record(tracer, (TraceEvent){.kind = TRACED_UNIFICATION,
                                    .expr = outer,
                                    .parts = {parent->parts[1], value}});
}

static void on_leave(Observer *observer, const Expr *expr, const Value *result)
{
    Tracer *tracer = (Tracer *)observer;
    Frame frame = *top(tracer);
    g_array_set_size(tracer->frames, tracer->frames->len - 1);
    if (frame.rounds)
        end_rounds(tracer, &frame);
    if (frame.conversions > MAX_PARTS_SHOWN && !tracer->options->all)
        record(tracer, (TraceEvent){.kind = TRACED_OMITTED_CONVERSIONS,
                                    .expr = expr,
                                    .omitted = {frame.conversions - MAX_PARTS_SHOWN}});

    Frame *parent = top(tracer);
    Referent referent = referent_of(tracer, &frame);
    TraceEvent *base = frame.base.decl ? event_at(tracer, frame.base_event) : NULL;
    if (base && referent.decl && expr->kind != EXPR_PARENS &&
        (!value_is_error(result) || frame.is_fatal))
        base->is_hidden = true;

    size_t event = NO_EVENT;
    if (value_is_error(result))
        report_failure(tracer, &frame, parent, referent);
    else
        event = report_value(tracer, &frame, parent, referent, result);
    if (!parent->part_count) {
        parent->base = referent;
        parent->base_event = event;
        parent->base_end = tracer->events->len;
        parent->base_is_loop = frame.rounds || (expr->kind == EXPR_PARENS && frame.base_is_loop);
    }
    report_part(tracer, parent, expr, result);
}

/* Copies the events that are shown, up to the failure if there is one. */
static void collect(const Tracer *tracer, Trace *trace)
{
    const TraceEvent *failure = event_at(tracer, top(tracer)->failure);
    TraceEvent *events = NULL;
    unsigned hidden_below = UINT_MAX;
    const TraceEvent *event;
    for (size_t i = 0; (event = event_at(tracer, i)) && event != failure; i++) {
        if (event->depth > hidden_below)
            continue;
        hidden_below = event->is_hidden && event->kind == TRACED_ROUND ? event->depth : UINT_MAX;
        if (!event->is_hidden && trace->count >= tracer->options->most_events)
            trace->is_cut_short = true;
        else if (!event->is_hidden)
            ARENA_APPEND(tracer->arena, events, trace->count, *event);
    }
    if (failure)
        ARENA_APPEND(tracer->arena, events, trace->count, *failure);
    trace->events = events;
}

Trace trace_expression(const Evaluator *ev, const Expr *expr, const TraceOptions *options)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(TraceEvent));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    Tracer tracer = {
        .observer = {.enter = on_enter,
                     .leave = on_leave,
                     .convert = on_convert,
                     .round = on_round,
                     .fail = on_fail},
        .arena = ev->arena,
        .options = options,
        .events = events,
        .frames = frames,
    };
    on_enter(&tracer.observer, NULL);
    Evaluator watched = *ev;
    watched.observer = &tracer.observer;

    Trace trace = {.result = eval_expr(&watched, expr)};
    trace.is_cut_short = tracer.is_cut_short && options->all;
    collect(&tracer, &trace);
    return trace;
}
