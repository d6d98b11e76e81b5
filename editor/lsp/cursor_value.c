/* The values and types of the expressions at a cursor. */
#include "editor/lsp/cursor.h"

#include "analysis/inference.h"
#include "config/evaluate.h"
#include "editor/paths.h"

static const Binding *bind(Arena *arena, const Binding *outer, Str name, const Value *value)
{
    Binding *binding = ARENA_NEW(arena, Binding);
    *binding = (Binding){outer, name, value};
    return name.len ? binding : outer;
}

/* Each has the value that the first of its callers to pass it gives. */
static const Binding *template_bindings(const Cursor *cursor)
{
    Analysis *analysis = project_analysis(cursor->project);
    const Binding *bindings = NULL;
    size_t next = 0;
    for (const TemplateCall *call;
         (call = project_rendering(cursor->project, cursor->template->path, &next));) {
        const Value *given = analysis_evaluate(analysis, analysis_preview(analysis), call->decl,
                                               call->bindings, call->call->call.arguments[1]);
        bool is_shown =
            value_has_items(given) && type_is_mapping(given->type) && !value_is_sensitive(given);
        for (size_t i = 0; is_shown && i < given->length; i++) {
            if (!bindings_have(bindings, given->keys[i]))
                bindings = bind(cursor->arena, bindings, given->keys[i], given->items[i]);
        }
        const Value *unknown = value_add_marks(
            cursor->arena, value_unknown(cursor->arena, &type_dynamic), value_marks(given));
        const Type *type = call->variables;
        for (size_t i = 0; type->kind == TYPE_OBJECT && i < type->count; i++) {
            if (!bindings_have(bindings, type->members[i].name))
                bindings = bind(cursor->arena, bindings, type->members[i].name, unknown);
        }
    }
    return bindings;
}

/* What is bound outside the expression: by dynamic blocks, a step's for_each, or a caller. */
static const Binding *outer_bindings(const Cursor *cursor)
{
    if (cursor->template)
        return template_bindings(cursor);
    const Value *iterator = step_item_unknown(cursor->arena).object;
    bool in_for_each = cursor->attribute && str_is(cursor->attribute->name.text, "for_each");

    const Binding *bindings = NULL;
    for (size_t i = 0; i + in_for_each < cursor->block_count; i++)
        bindings = bind(cursor->arena, bindings, block_element_name(cursor->blocks[i]), iterator);
    return bindings;
}

const Binding *cursor_bindings(const Cursor *cursor)
{
    const Binding *bindings = outer_bindings(cursor);
    const Value *unknown = value_unknown(cursor->arena, &type_dynamic);
    for (size_t i = 0; i + 1 < cursor->depth; i++) {
        const Expr *expr = cursor->path[i];
        if ((expr->kind == EXPR_FOR || expr->kind == EXPR_TEMPLATE_FOR) &&
            cursor->path[i + 1] != expr->loop->collection) {
            bindings = bind(cursor->arena, bindings, expr->loop->key_name.text, unknown);
            bindings = bind(cursor->arena, bindings, expr->loop->value_name.text, unknown);
        }
    }
    return bindings;
}

bool bindings_have(const Binding *bindings, Str name)
{
    while (bindings && !str_equal(bindings->name, name))
        bindings = bindings->outer;
    return bindings;
}

typedef struct {
    Observer base;
    const Expr *wanted;
    Evaluation evaluation;
} Watch;

static void on_leave(Observer *observer, const Expr *expr, const Value *result)
{
    Watch *watch = (Watch *)observer;
    if (expr == watch->wanted && !value_is_error(result) && watch->evaluation.count++ == 0)
        watch->evaluation.value = result;
}

static bool starts_at_splat_item(const Expr *expr)
{
    while (expr_base(expr))
        expr = expr_base(expr);
    return expr->kind == EXPR_SPLAT_ITEM;
}

static void evaluate(const Cursor *cursor, const Expr *expr, const Binding *bindings,
                     Observer *observer, Diags *diags)
{
    if (!cursor->decl && !cursor->template)
        return;
    ModuleScope scope = {0};
    if (cursor->decl)
        scope = preview_scope(project_preview(cursor->project), cursor->decl);
    Host *host = ARENA_NEW(cursor->arena, Host);
    *host = config_host(cursor->arena, cursor->project->config);
    eval_expr(&(Evaluator){cursor->arena, diags, host, cursor->decl ? &scope.base : NULL,
                           .observer = observer, .bindings = bindings},
              expr);
}

void cursor_observe(const Cursor *cursor, Observer *observer)
{
    Diags ignored = {0};
    evaluate(cursor, cursor->path[0], outer_bindings(cursor), observer, &ignored);
    diags_clear(&ignored);
}

Evaluation cursor_evaluate(const Cursor *cursor, const Expr *expr)
{
    Watch watch = {{.leave = on_leave}, expr};
    Diags ignored = {0};
    cursor_observe(cursor, &watch.base);
    /* The evaluation passed it by, as it does the body of a loop over nothing. */
    if (!watch.evaluation.value && !starts_at_splat_item(expr))
        evaluate(cursor, expr, cursor_bindings(cursor), &watch.base, &ignored);
    diags_clear(&ignored);
    return watch.evaluation;
}

void cursor_foresee(const Cursor *cursor, Diags *diags)
{
    if (cursor->attribute && !cursor_in_constant(cursor))
        evaluate(cursor, cursor->attribute->value, outer_bindings(cursor), NULL, diags);
}

const char *cursor_path(const Cursor *cursor, const Expr *expr)
{
    const Value *value =
        expr->kind == EXPR_LITERAL ? expr->literal : cursor_evaluate(cursor, expr).value;
    const char *path = value && !cursor->project->only ? value_as_path(cursor->arena, value) : NULL;
    return path ? path_absolute(cursor->arena, cursor->project->folder, path) : NULL;
}

/* Where callers differ, the first that knows a variable's type decides. */
static void bind_template_types(const Cursor *cursor, Inference *inference)
{
    size_t next = 0;
    for (const TemplateCall *call;
         (call = project_rendering(cursor->project, cursor->template->path, &next));) {
        const Type *variables = call->variables;
        for (size_t i = 0; variables->kind == TYPE_OBJECT && i < variables->count; i++) {
            const TypeMember *member = &variables->members[i];
            if (member->type->kind != TYPE_DYNAMIC &&
                !bindings_have(inference->bindings, member->name))
                inference_bind(inference, member->name, member->type);
        }
    }
}

static void infer_at(const Cursor *cursor, TypeObserver *observer)
{
    if (cursor->depth == 0)
        return;
    Inference inference = inference_new(project_analysis(cursor->project), cursor->arena,
                                        cursor->template ? NULL : cursor->module, cursor->decl);
    if (cursor->template)
        bind_template_types(cursor, &inference);
    for (size_t i = 0; i < cursor->block_count; i++)
        inference_enter(&inference, cursor->blocks[i]);
    inference.observer = observer;
    infer(&inference, cursor->path[0]);
}

typedef struct {
    TypeObserver base;
    const Expr *wanted;
    const Type *type;
} TypeWatch;

static void note_type(TypeObserver *observer, const Expr *expr, const Type *type)
{
    TypeWatch *watch = (TypeWatch *)observer;
    if (expr == watch->wanted)
        watch->type = type;
}

const Type *cursor_type(const Cursor *cursor, const Expr *expr)
{
    TypeWatch watch = {.base.leave = note_type, .wanted = expr, .type = &type_dynamic};
    infer_at(cursor, &watch.base);
    return watch.type;
}

typedef struct {
    TypeObserver base;
    uint32_t offset;
    const Decl *output;
    Span name;
} OutputWatch;

static void note_output(TypeObserver *observer, Name name, const Module *instance_of)
{
    OutputWatch *watch = (OutputWatch *)observer;
    if (instance_of && span_touches(name.span, watch->offset)) {
        watch->output = module_find(instance_of, DECL_OUTPUT, STR(""), name.text);
        watch->name = name.span;
    }
}

const Decl *cursor_inferred_output(const Cursor *cursor, Span *name)
{
    OutputWatch watch = {.base.read = note_output, .offset = cursor->offset};
    infer_at(cursor, &watch.base);
    *name = watch.name;
    return watch.output;
}
