/* The steps of an expression, and of the declarations that it refers to.
 *
 * A declaration is stepped into by evaluating it again, once the steps around it are known to be
 * shown. What it refers to has its value already, so each costs only its own expression. */
#include "views/explain/expression.h"

#include "value/convert.h"
#include "views/explain/describe.h"
#include "views/explain/difference.h"

enum {
    MAX_ITEMS = 2000,
    MAX_ITEMS_OF_ALL = 100 * 1000,
    MAX_LEVELS = 2, /* of declarations inside each other, unless the way leads to an error */
    MAX_LEVELS_OF_ALL = 100, /* each is indented further */
};

/* One expression whose steps are being added. */
typedef struct {
    Explanation *explanation;
    Evaluator *ev;
    ModuleInstance *module; /* or NULL, if nothing can be stepped into */
    const Expr *expr;
    unsigned depth;
    unsigned level;
    bool is_subject;
} Walk;

static const Value *add_steps(const Walk *walk);

static size_t room_left(const Explanation *explanation)
{
    size_t most = explanation->all ? MAX_ITEMS_OF_ALL : MAX_ITEMS;
    return most - MIN(most, explanation->count);
}

/* True the first time that it is asked of a name. */
static bool is_first_visit(Explanation *explanation, const char *name)
{
    if (!explanation->visited)
        explanation->visited = table_new(explanation->arena, g_str_hash, g_str_equal);
    return g_hash_table_add(explanation->visited, (char *)name);
}

static bool was_visited(const Explanation *explanation, const char *name)
{
    return explanation->visited && g_hash_table_contains(explanation->visited, name);
}

/* `inner` has all but the evaluator and the expression. Errors go to `diags`, unless it is NULL. */
static const Value *add_definition(Walk inner, Definition *definition, unsigned depth, Diags *diags)
{
    Explanation *explanation = inner.explanation;
    Arena *arena = explanation->arena;
    Span span = definition->expr->span;
    bool is_argument =
        definition->decl->kind == DECL_VARIABLE || decl_is_resource(definition->decl);
    is_first_visit(explanation, definition->name);
    explanation_add(explanation,
                    (ExplanationItem){.kind = ITEM_REMARK,
                                      .depth = depth,
                                      .text = str_printf(arena, "%s is %s at %s", definition->name,
                                                         is_argument ? "set" : "defined",
                                                         place_text(arena, span))
                                                  .ptr,
                                      .span = span,
                                      .context = span,
                                      .decl = definition->decl,
                                      .rule = RULE_REFERENCE});

    Diags dropped = {0};
    Evaluator ev = {.arena = arena,
                    .diags = diags ? diags : &dropped,
                    .host = definition->module->tree->run->host,
                    .scope = &definition->scope.base};
    inner.ev = &ev;
    inner.module = definition->module;
    inner.expr = definition->expr;
    const Value *value = add_steps(&inner);
    diags_clear(&dropped);
    return value;
}

void explain_definition(Explanation *explanation, Definition *definition, unsigned depth)
{
    if (room_left(explanation))
        add_definition((Walk){.explanation = explanation, .depth = depth + 1, .level = 1},
                       definition, depth, NULL);
}

static bool is_whole_subject(const Walk *walk, const TraceEvent *event)
{
    return walk->is_subject && event->expr == expr_unparenthesized(walk->expr);
}

/* The value that the definition gives, or NULL if it is not stepped into. */
static const Value *step_into(const Walk *walk, const TraceEvent *event, unsigned depth)
{
    Explanation *explanation = walk->explanation;
    bool has_error = event->kind == TRACED_FAILURE && event->is_fatal;
    bool is_whole = is_whole_subject(walk, event);
    Definition definition;
    if (!walk->module || (event->kind == TRACED_FAILURE && !has_error) ||
        !definition_of_referent(explanation->arena, walk->module, event->referent, &definition) ||
        was_visited(explanation, definition.name) ||
        (!is_whole && definition.decl->kind == DECL_LOCAL && expr_is_written_out(definition.expr)))
        return NULL;
    if (walk->level >= (explanation->all || has_error ? MAX_LEVELS_OF_ALL : MAX_LEVELS)) {
        explanation->has_deeper_levels = true;
        return NULL;
    }
    Walk inner = {
        .explanation = explanation, .depth = depth + !is_whole, .level = walk->level + !is_whole};
    return add_definition(inner, &definition, depth, has_error ? walk->ev->diags : NULL);
}

/* Why a reference has another value than its definition gives, conversions aside; or NULL. */
static const char *why_changed(Arena *arena, const Decl *decl, const Value *given,
                               const Value *value)
{
    const Value *converted = value_convert(arena, given, value->type, NULL);
    if (decl->kind == DECL_VARIABLE && value_is_null(given) && !value_is_null(value) &&
        !value_is_sensitive(given))
        return "from its default, as null is given and it is not nullable";
    if (!value_is_wholly_known(given) || (converted && value_identical(converted, value)))
        return NULL;
    if (decl_is_resource(decl))
        return value_is_known(value)
                   ? "as the state has it"
                   : "the state has no record of it yet; -plan shows it as planned";
    return decl->kind == DECL_LOCAL ? "its definition gives another value each time" : NULL;
}

static void join_note(Arena *arena, ExplanationItem *item, Rule rule, const char *note)
{
    item->rule = item->note ? item->rule : rule;
    item->note = item->note ? str_printf(arena, "%s; %s", item->note, note).ptr : note;
}

/* Says where a variable's value came from, the first time. Returns what was given, or NULL. */
static const Value *note_origin(const Walk *walk, const Decl *decl, ExplanationItem *item)
{
    Explanation *explanation = walk->explanation;
    const Value *given = NULL;
    const char *origin =
        decl->kind == DECL_VARIABLE ? variable_origin(explanation, decl, &given) : NULL;
    if (!origin || !is_first_visit(explanation, str_copy(explanation->arena, decl->address).ptr))
        return NULL;
    join_note(explanation->arena, item, RULE_VARIABLE_SOURCE, origin);
    return given;
}

static void add_reference(const Walk *walk, const TraceEvent *event, ExplanationItem item)
{
    Explanation *explanation = walk->explanation;
    Arena *arena = explanation->arena;
    const Decl *decl = event->referent.decl;
    const Value *value = event->value;
    const Value *given = step_into(walk, event, item.depth);
    bool is_told = given && is_whole_subject(walk, event);
    if (!value || (given && value_is_error(given))) {
        if (!is_told || !value_is_error(given) || value)
            explanation_add(explanation, item);
        return;
    }

    /* The steps of the definition have shown where an unknown or a secret starts. */
    if (given && !event->is_passed_over) {
        item.rule = RULE_REFERENCE;
        item.note = NULL;
    }
    const char *change = given ? why_changed(arena, decl, given, value) : NULL;
    if (change)
        join_note(arena, &item, decl->kind == DECL_VARIABLE ? RULE_VARIABLE_SOURCE : RULE_REFERENCE,
                  change);
    given = change ? NULL : given ? given : note_origin(walk, decl, &item);

    bool is_converted = given && value_is_known(value) && !value_is_sensitive(value) &&
                        !type_equal(given->type, value->type);
    if (is_converted)
        join_note(arena, &item, conversion_rule(given, value),
                  conversion_note(arena, given, value));
    if (item.note || !is_told)
        explanation_add(explanation, item);
    item.depth++;
    if (given && (is_converted || decl->kind == DECL_VARIABLE))
        add_converted_parts(explanation, item, item.text, given, value);
}

static void add_event(const Walk *walk, const TraceEvent *event, const Expr *splat)
{
    Explanation *explanation = walk->explanation;
    Span span = event->expr->span;
    Span whole = walk->expr->span;
    ExplanationItem item = {
        .depth = walk->depth + event->depth,
        .span = span,
        .context = span.source == whole.source
                       ? whole
                       : (Span){span.source, 0, (uint32_t)span.source->text.len},
        .decl = event->referent.decl,
    };
    if (!describe_event(explanation, walk->ev, event, splat, &item))
        return;
    if (event->referent.decl) {
        add_reference(walk, event, item);
        return;
    }
    explanation_add(explanation, item);
    item.depth++;
    if (event->kind == TRACED_CONVERSION)
        add_converted_parts(explanation, item, NULL, event->parts[0], event->value);
}

static const Value *add_steps(const Walk *walk)
{
    Explanation *explanation = walk->explanation;
    TraceOptions options = {
        .module = walk->module ? walk->module->module : explanation->config->root,
        .all = explanation->all,
        .most_events = room_left(explanation),
    };
    Trace trace = trace_expression(walk->ev, walk->expr, &options);
    explanation->is_cut_short |= trace.is_cut_short;

    /* By depth: the loop or splat that is in a round there. */
    const Expr **loops = ARENA_ARRAY(explanation->arena, const Expr *, trace.count + 1);
    for (size_t i = 0; i < trace.count; i++) {
        const TraceEvent *event = &trace.events[i];
        const Expr *loop = event->depth <= trace.count ? loops[event->depth] : NULL;
        if (room_left(explanation) || (value_is_error(trace.result) && i + 1 == trace.count))
            add_event(walk, event, loop && loop->kind == EXPR_SPLAT ? loop : NULL);
        else
            explanation->is_cut_short = true;
        if (event->kind == TRACED_ROUND && event->depth < trace.count)
            loops[event->depth + 1] = event->expr;
    }
    return trace.result;
}

static void add_root(void *context, const Reference *reference)
{
    Explanation *explanation = context;
    Need need = {.decl = decl_referred_to(explanation->config->root, reference),
                 .why = reference->span};
    if (need.decl)
        ARENA_APPEND(explanation->arena, explanation->roots, explanation->root_count, need);
}

void explain_expression(Explanation *explanation, Evaluator *ev, const Expr *expr)
{
    references_walk(expr, NULL, add_root, explanation);
    Lack lack = lack_behind(explanation, explanation->roots, explanation->root_count);
    explanation->lacks_only_inputs = lack.unset_variable && !lack.needs_apply;

    const Value *result = add_steps(&(Walk){.explanation = explanation,
                                            .ev = ev,
                                            .module = explanation->root,
                                            .expr = expr,
                                            .is_subject = true});
    if (!value_is_error(result)) {
        explanation_remark_on_omissions(explanation);
        explanation->result = explanation_result_text(explanation, result);
    } else if (ev->diags->error_count == 0) {
        diag_detail(diag_error(ev->diags, expr->span, "No value"),
                    "This rests on a declaration that has an error.");
    }
}
