/* References to Decl.needs. */
#include "config/load/loader.h"
#include "config/names.h"
#include "config/walk.h"

typedef struct {
    Loader *loader;
    GArray *needs; /* of the declaration being linked */
    /* By Decl.order: who last needed it, and where in `needs`. */
    struct {
        const Decl *by;
        guint place;
    } * last;

    /* Where the references stand. */
    Decl *decl;     /* NULL where they are never evaluated, and so only make a Use */
    Module *module; /* whose names they see */
    Surroundings around;
    bool may_name_itself;
    bool explicit;
    bool misread;    /* the block has a mistake, which may be a misspelt for_each or provisioner */
    Span shell_text; /* the last that was reported */

    /* What the references since these were cleared came to. */
    size_t seen;
    bool named_itself;
} Linker;

static void add_need(Linker *linker, const Decl *needed, Span why)
{
    if (!linker->decl)
        return;
    if (linker->last[needed->order].by == linker->decl) {
        guint place = linker->last[needed->order].place;
        g_array_index(linker->needs, Need, place).explicit |= linker->explicit;
        return;
    }
    linker->last[needed->order].by = linker->decl;
    linker->last[needed->order].place = linker->needs->len;
    Need need = {needed, why, linker->explicit};
    g_array_append_val(linker->needs, need);
}

static void add_use(Linker *linker, const Decl *decl, Span span)
{
    Module *module = linker->module;
    ARENA_APPEND(linker->loader->arena, module->uses, module->use_count, ((Use){decl, span}));
    if (decl->kind == DECL_OUTPUT && decl->deprecation.len)
        diag_detail(diag_warning(linker->loader->diags, span, "Deprecated output"), "%.*s",
                    STR_ARG(decl->deprecation));
}

static const Decl *module_end(const Module *module)
{
    return module->decls[module->decl_count - 1];
}

/* An output that does not exist is left to evaluation, where try() can catch it. */
static void link_call(Linker *linker, const Decl *call, const Reference *reference)
{
    const Module *called = call->called;
    bool repeats = call->count || call->for_each;
    bool whole = reference->attribute.len == 0 || (repeats && !reference->indexed) ||
                 (!repeats && reference->key);
    const Decl *output =
        whole ? NULL : module_find(called, DECL_OUTPUT, STR(""), reference->attribute);

    if (output) {
        add_use(linker, output, reference->attribute_span);
        add_need(linker, output, reference->span);
    }
    /* As in Terraform, only an output named in full lets the rest of the module run on. */
    bool computed_key =
        reference->indexed && !(reference->key && reference->key->kind == EXPR_LITERAL);
    if (whole || computed_key)
        add_need(linker, module_end(called), reference->span);
}

static void check_resource(Linker *linker, const Decl *target, const Reference *reference)
{
    Diags *diags = linker->loader->diags;
    const Decl *check = target->resource->check;
    if (check && linker->decl != check && linker->decl != target) {
        Diag *diag = diag_error(diags, reference->span, "Data source of another block");
        diag_detail(diag, "It is declared inside a check block, and only that block can use it.");
        diag_related(diag, target->span, "declared here");
    }
    names_check_instance(target, reference, diags);
}

/* Whether a misspelt for_each or block may be all that is wrong with it. A bare name is then a
 * keyword, as in `when = destroy`. */
static bool rests_on_context(const Reference *reference)
{
    return reference->kind == REFERENCE_COUNT || reference->kind == REFERENCE_EACH ||
           reference->kind == REFERENCE_SELF || reference->kind == REFERENCE_BARE;
}

static void link_reference(void *context, const Reference *reference)
{
    Linker *linker = context;
    const Decl *target = names_find(linker->module, reference);
    linker->seen++;
    if (target)
        add_use(linker, target, reference->name_span);
    bool doubtful = linker->misread && rests_on_context(reference);
    if (!target && linker->decl &&
        (doubtful || reference_continues_shell_text(reference, &linker->shell_text) ||
         !names_check(linker->module, reference, linker->around, linker->loader->diags)))
        linker->decl->broken = true;
    if (!target)
        return;

    if (linker->decl && (target->kind == DECL_RESOURCE || target->kind == DECL_DATA))
        check_resource(linker, target, reference);
    if (target == linker->decl && linker->may_name_itself)
        linker->named_itself = true;
    else
        add_need(linker, target, reference->span);
    if (target->kind == DECL_CALL)
        link_call(linker, target, reference);
}

static void link_expr(Linker *linker, const Expr *expr)
{
    if (expr)
        references_walk(expr, NULL, link_reference, linker);
}

static void link_conditions(Linker *linker, const Conditions *conditions)
{
    const Decl *decl = linker->decl;
    for (size_t i = 0; i < conditions->count; i++) {
        const Expr *condition = conditions->items[i].condition;
        linker->seen = 0;
        linker->named_itself = false;
        link_expr(linker, condition);

        bool is_variable = decl->kind == DECL_VARIABLE;
        if (!decl->broken && condition->kind != EXPR_ERROR &&
            (is_variable ? !linker->named_itself : linker->seen == 0))
            diag_detail(
                diag_error(linker->loader->diags, condition->span, "Condition checks nothing"),
                "It must refer to %s%.*s.", is_variable ? "var." : "some value",
                is_variable ? (int)decl->name.len : 0, decl->name.ptr);
        link_expr(linker, conditions->items[i].message);
    }
}

/* Whether it is such as task.a.id or task.a[0].id. A module's output counts as whole. */
static bool names_part(const Expr *expr)
{
    Reference reference;
    if (expr->kind != EXPR_ATTRIBUTE || reference_of(expr, NULL, &reference))
        return false;
    while (expr && !reference_of(expr, NULL, &reference))
        expr = expr_base(expr);
    return expr && reference.kind != REFERENCE_MODULE && reference.kind != REFERENCE_BARE;
}

static void link_dependency(Linker *linker, const Expr *item)
{
    Loader *loader = linker->loader;
    bool written_out = constant_path(loader->arena, item, &(AttributePath){0}) != NULL;
    if (item->kind == EXPR_ERROR || (written_out && !names_part(item))) {
        link_expr(linker, item);
        return;
    }
    Diag *diag = diag_error(loader->diags, item->span, "Invalid entry in depends_on");
    diag_detail(diag, "It must name a whole resource or module, with nothing computed.");
    if (written_out) {
        Str whole = span_text(expr_base(item)->span);
        diag_hint(diag, "Write %.*s.", STR_ARG(whole));
        diag_fix(diag, item->span, whole);
    }
}

static void link_depends_on(Linker *linker)
{
    Loader *loader = linker->loader;
    size_t count;
    const Expr *const *items =
        constant_list(loader, &linker->decl->block->body, "depends_on", &count);

    linker->explicit = linker->may_name_itself = true;
    for (size_t i = 0; i < count; i++)
        link_dependency(linker, constant_unquote(loader, items[i]));
    linker->explicit = linker->may_name_itself = false;
}

/* Takes TYPE.NAME[KEY].path apart. False if it has another form. */
static bool read_trigger(const Linker *linker, const Expr *expr, ReplaceTrigger *trigger)
{
    Arena *arena = linker->loader->arena;
    Reference reference;
    if (reference_of(expr, NULL, &reference)) {
        trigger->resource = names_find(linker->module, &reference);
        return trigger->resource && trigger->resource->kind == DECL_RESOURCE;
    }
    if (!expr_base(expr) || !read_trigger(linker, expr_base(expr), trigger))
        return false;

    /* Terraform takes task.a[*].id for task.a. */
    if (expr->kind == EXPR_SPLAT)
        return true;
    if (expr->kind == EXPR_INDEX && !trigger->key && trigger->step_count == 0) {
        trigger->key = expr->index.key;
        return true;
    }
    const Expr *step = expr->kind == EXPR_INDEX
                           ? expr->index.key
                           : expr_literal(arena, value_string(arena, expr->attribute.name.text),
                                          expr->attribute.name.span);
    ARENA_APPEND(arena, trigger->steps, trigger->step_count, step);
    return step->kind != EXPR_LITERAL || step->literal->type->kind == TYPE_STRING ||
           step->literal->type->kind == TYPE_NUMBER;
}

static void link_triggers(Linker *linker, const Body *body, Lifecycle *lifecycle)
{
    Loader *loader = linker->loader;
    size_t count;
    const Expr *const *items = constant_list(loader, body, "replace_triggered_by", &count);

    for (size_t i = 0; i < count; i++) {
        size_t errors = loader->diags->error_count;
        link_expr(linker, items[i]);

        ReplaceTrigger trigger = {.span = items[i]->span};
        if (read_trigger(linker, items[i], &trigger)) {
            ARENA_APPEND(loader->arena, lifecycle->triggers, lifecycle->trigger_count, trigger);
        } else if (items[i]->kind != EXPR_ERROR && loader->diags->error_count == errors &&
                   !linker->module->damaged) {
            Diag *diag =
                diag_error(loader->diags, trigger.span, "Invalid entry in replace_triggered_by");
            diag_detail(diag, "It must name a resource, an instance or an attribute of one.");
            diag_hint(diag, "To follow a plain value, set it as the input of a task resource, and "
                            "name that resource here.");
        }
    }
}

static void link_steps(Linker *linker, const Resource *resource)
{
    Decl *decl = linker->decl;
    linker->around.self = linker->may_name_itself = true;
    for (size_t i = 0; i < resource->provisioner_count; i++)
        step_references_walk(&resource->provisioners[i], link_reference, linker);

    if (resource->provisioner_count == 0)
        linker->decl = NULL;
    if (resource->connection)
        body_references_walk(&resource->connection->body, link_reference, linker);
    linker->decl = decl;
}

static Surroundings surroundings_of(const Decl *decl)
{
    return (Surroundings){decl->count != NULL, decl->for_each != NULL};
}

static void link_repetition(Linker *linker)
{
    link_expr(linker, linker->decl->count);
    link_expr(linker, linker->decl->for_each);
    link_depends_on(linker);
}

/* They are written in the root module, and the resource waits for what they name. */
static void link_imports(Linker *linker, const Resource *resource)
{
    Module *own = linker->module;
    linker->module = (Module *)linker->loader->config->root;
    for (size_t i = 0; i < resource->import_count; i++) {
        const Import *import = &resource->imports[i];
        link_expr(linker, import->for_each);
        linker->around.each = import->for_each != NULL;
        link_expr(linker, import->id);
        for (const Expr *part = import->to; part; part = expr_base(part))
            link_expr(linker, part->kind == EXPR_INDEX ? part->index.key : NULL);
        linker->around.each = false;
    }
    linker->module = own;
}

static void link_resource(Linker *linker, const Decl *decl)
{
    Resource *resource = decl->resource;
    Lifecycle *lifecycle = &resource->lifecycle;
    link_repetition(linker);
    link_expr(linker, lifecycle->parallelism);
    link_imports(linker, resource);

    linker->around = surroundings_of(decl);
    body_references_walk(resource->body, link_reference, linker);
    link_conditions(linker, &lifecycle->preconditions);
    const Block *block = body_block(&decl->block->body, "lifecycle");
    if (block)
        link_triggers(linker, &block->body, lifecycle);

    linker->around.self = true;
    link_conditions(linker, &lifecycle->postconditions);
    link_steps(linker, resource);
}

/* The argument is written in the caller, and the validations in the module itself. */
static void link_variable(Linker *linker, const Decl *decl)
{
    if (decl->module->call) {
        linker->module = (Module *)decl->module->parent;
        linker->around = surroundings_of(decl->module->call);
        linker->misread = decl->module->call->broken;
        link_expr(linker, decl->variable.argument);
    }
    linker->module = (Module *)decl->module;
    linker->around = (Surroundings){0};
    linker->may_name_itself = true;
    link_conditions(linker, &decl->variable.validations);
}

static void link_end(Linker *linker, const Module *module)
{
    for (size_t i = 0; i + 1 < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        add_need(linker, decl->kind == DECL_CALL ? module_end(decl->called) : decl, decl->span);
    }
}

/* Arguments that reached no variable, as those of a module that is not installed. */
static void link_stray_arguments(Linker *linker, const Decl *call)
{
    Layout file = layout_of_file(linker->loader->config->catalog);
    Layout layout = layout_of_block(&file, call->block);
    const Body *body = &call->block->body;
    linker->decl = NULL;
    for (size_t i = 0; i < body->attribute_count; i++) {
        Str name = body->attributes[i].name.text;
        if (!module_find(call->called, DECL_VARIABLE, STR(""), name) &&
            (!layout_field(&layout, name) || str_is(name, "source") || str_is(name, "version")))
            link_expr(linker, body->attributes[i].value);
    }
}

static void link_parts(Linker *linker, Decl *decl)
{
    switch (decl->kind) {
    case DECL_VARIABLE:
        link_variable(linker, decl);
        break;
    case DECL_LOCAL:
        link_expr(linker, decl->local);
        break;
    case DECL_OUTPUT:
        link_expr(linker, decl->output.value);
        link_conditions(linker, &decl->output.preconditions);
        link_depends_on(linker);
        break;
    case DECL_RESOURCE:
    case DECL_DATA:
        link_resource(linker, decl);
        break;
    case DECL_CALL:
        link_repetition(linker);
        link_stray_arguments(linker, decl);
        break;
    case DECL_END:
        link_end(linker, decl->module);
        break;
    case DECL_CHECK:
        link_conditions(linker, &decl->assertions);
        break;
    }
}

static Linker linker_for(const Linker *shared, const Module *module, Decl *decl)
{
    return (Linker){shared->loader, shared->needs, shared->last, decl, (Module *)module};
}

static void link_declaration(const Linker *shared, Decl *decl)
{
    Loader *loader = shared->loader;
    Linker linker = linker_for(shared, decl->module, decl);
    size_t errors = loader->diags->error_count;

    linker.misread = decl->broken;
    g_array_set_size(linker.needs, 0);
    if (decl->module->call)
        add_need(&linker, decl->module->call, decl->module->call->span);
    link_parts(&linker, decl);
    decl->need_count = linker.needs->len;
    decl->needs = arena_copy(loader->arena, linker.needs->data, decl->need_count * sizeof(Need));
    decl->broken |= loader->diags->error_count > errors;
}

/* Blocks that declare nothing, and so need nothing. */
static void link_other_blocks(const Linker *shared, const Module *module)
{
    Linker linker = linker_for(shared, module, NULL);
    for (size_t i = 0; i < module->provider_count; i++)
        body_references_walk(&module->providers[i]->body, link_reference, &linker);
    for (size_t i = 0; i < module->removed_count; i++)
        link_steps(&linker, &module->removed[i].steps);
}

void link_modules(Loader *loader)
{
    Linker shared = {loader, g_array_new(FALSE, FALSE, sizeof(Need))};
    shared.last = arena_alloc(loader->arena, loader->decl_count, sizeof *shared.last);
    for (size_t i = 0; i < loader->decl_count; i++)
        link_declaration(&shared, loader->decls[i]);
    for (size_t i = 0; i < loader->config->module_count; i++)
        link_other_blocks(&shared, loader->config->modules[i]);
    g_array_unref(shared.needs);
}
