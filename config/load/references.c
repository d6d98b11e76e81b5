/* References to Decl.needs. */
#include "config/evaluate.h"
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
} Resolver;

static void add_need(Resolver *resolver, const Decl *needed, Span why)
{
    if (!resolver->decl)
        return;
    if (resolver->last[needed->order].by == resolver->decl) {
        guint place = resolver->last[needed->order].place;
        g_array_index(resolver->needs, Need, place).explicit |= resolver->explicit;
        return;
    }
    resolver->last[needed->order].by = resolver->decl;
    resolver->last[needed->order].place = resolver->needs->len;
    Need need = {needed, why, resolver->explicit};
    g_array_append_val(resolver->needs, need);
}

static void add_use(Resolver *resolver, const Decl *decl, Span span)
{
    Module *module = resolver->module;
    ARENA_APPEND(resolver->loader->arena, module->uses, module->use_count, ((Use){decl, span}));
    if (decl->kind == DECL_OUTPUT && decl->deprecation.len)
        diag_detail(diag_warning(resolver->loader->diags, span, "Deprecated output"), "%.*s",
                    STR_ARG(decl->deprecation));
}

static const Decl *module_end(const Module *module)
{
    return module->decls[module->decl_count - 1];
}

/* An output that does not exist is left to evaluation, where try() can catch it. */
static void resolve_call(Resolver *resolver, const Decl *call, const Reference *reference)
{
    const Module *called = call->called;
    bool repeats = call->count || call->for_each;
    bool whole = reference->attribute.len == 0 || (repeats && !reference->indexed) ||
                 (!repeats && reference->key);
    const Decl *output =
        whole ? NULL : module_find(called, DECL_OUTPUT, STR(""), reference->attribute);

    if (output) {
        add_use(resolver, output, reference->attribute_span);
        add_need(resolver, output, reference->span);
    }
    /* As in Terraform, only an output named in full lets the rest of the module run on. */
    bool computed_key =
        reference->indexed && !(reference->key && reference->key->kind == EXPR_LITERAL);
    if (whole || computed_key)
        add_need(resolver, module_end(called), reference->span);
}

static void check_resource(Resolver *resolver, const Decl *target, const Reference *reference)
{
    Diags *diags = resolver->loader->diags;
    const Decl *check = target->resource->check;
    if (check && resolver->decl != check && resolver->decl != target) {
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

static void resolve_reference(void *context, const Reference *reference)
{
    Resolver *resolver = context;
    const Decl *target = names_find(resolver->module, reference);
    resolver->seen++;
    if (target)
        add_use(resolver, target, reference->name_span);
    bool doubtful = resolver->misread && rests_on_context(reference);
    if (!target && resolver->decl &&
        (doubtful || reference_continues_shell_text(reference, &resolver->shell_text) ||
         !names_check(resolver->module, reference, resolver->around, resolver->loader->diags)))
        resolver->decl->broken = true;
    if (!target)
        return;

    if (resolver->decl && decl_has_type(target))
        check_resource(resolver, target, reference);
    if (target == resolver->decl && resolver->may_name_itself)
        resolver->named_itself = true;
    else
        add_need(resolver, target, reference->span);
    if (target->kind == DECL_CALL)
        resolve_call(resolver, target, reference);
}

static void resolve_expr(Resolver *resolver, const Expr *expr)
{
    if (expr)
        references_walk(expr, NULL, resolve_reference, resolver);
}

static void resolve_conditions(Resolver *resolver, const Conditions *conditions)
{
    const Decl *decl = resolver->decl;
    for (size_t i = 0; i < conditions->count; i++) {
        const Expr *condition = conditions->items[i].condition;
        resolver->seen = 0;
        resolver->named_itself = false;
        resolve_expr(resolver, condition);

        bool is_variable = decl->kind == DECL_VARIABLE;
        if (!decl->broken && condition->kind != EXPR_ERROR &&
            (is_variable ? !resolver->named_itself : resolver->seen == 0))
            diag_detail(
                diag_error(resolver->loader->diags, condition->span, "Condition checks nothing"),
                "It must refer to %s%.*s.", is_variable ? "var." : "some value",
                is_variable ? (int)decl->name.len : 0, decl->name.ptr);
        resolve_expr(resolver, conditions->items[i].message);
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

static void resolve_dependency(Resolver *resolver, const Expr *item)
{
    Loader *loader = resolver->loader;
    bool written_out = constant_path(loader->arena, item, &(AttributePath){0}) != NULL;
    if (item->kind == EXPR_ERROR || (written_out && !names_part(item))) {
        resolve_expr(resolver, item);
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

static void resolve_depends_on(Resolver *resolver)
{
    Loader *loader = resolver->loader;
    size_t count;
    const Expr *const *items =
        constant_list(loader, &resolver->decl->block->body, "depends_on", &count);

    resolver->explicit = resolver->may_name_itself = true;
    for (size_t i = 0; i < count; i++)
        resolve_dependency(resolver, constant_unquote(loader, items[i]));
    resolver->explicit = resolver->may_name_itself = false;
}

/* Takes TYPE.NAME[KEY].path apart. False if it has another form. */
static bool read_trigger(const Resolver *resolver, const Expr *expr, ReplaceTrigger *trigger)
{
    Arena *arena = resolver->loader->arena;
    Reference reference;
    if (reference_of(expr, NULL, &reference)) {
        trigger->resource = names_find(resolver->module, &reference);
        return trigger->resource && trigger->resource->kind == DECL_RESOURCE;
    }
    if (!expr_base(expr) || !read_trigger(resolver, expr_base(expr), trigger))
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

static void resolve_triggers(Resolver *resolver, const Body *body, Lifecycle *lifecycle)
{
    Loader *loader = resolver->loader;
    size_t count;
    const Expr *const *items = constant_list(loader, body, "replace_triggered_by", &count);

    for (size_t i = 0; i < count; i++) {
        size_t errors = loader->diags->error_count;
        resolve_expr(resolver, items[i]);

        ReplaceTrigger trigger = {.span = items[i]->span};
        if (read_trigger(resolver, items[i], &trigger)) {
            ARENA_APPEND(loader->arena, lifecycle->triggers, lifecycle->trigger_count, trigger);
        } else if (items[i]->kind != EXPR_ERROR && loader->diags->error_count == errors &&
                   !resolver->module->damaged) {
            Diag *diag =
                diag_error(loader->diags, trigger.span, "Invalid entry in replace_triggered_by");
            diag_detail(diag, "It must name a resource, an instance or an attribute of one.");
            diag_hint(diag, "To follow a plain value, set it as the input of a task resource, and "
                            "name that resource here.");
        }
    }
}

static void resolve_steps(Resolver *resolver, const Resource *resource)
{
    Decl *decl = resolver->decl;
    resolver->around.self = resolver->may_name_itself = true;
    for (size_t i = 0; i < resource->provisioner_count; i++)
        step_references_walk(&resource->provisioners[i], resolve_reference, resolver);

    if (resource->provisioner_count == 0 && !resource->uses_facts)
        resolver->decl = NULL;
    if (resource->connection)
        body_references_walk(&resource->connection->body, resolve_reference, resolver);
    resolver->decl = decl;
}

static Surroundings surroundings_of(const Decl *decl)
{
    return (Surroundings){decl->count != NULL, decl->for_each != NULL};
}

static void resolve_repetition(Resolver *resolver)
{
    resolve_expr(resolver, resolver->decl->count);
    resolve_expr(resolver, resolver->decl->for_each);
    resolve_expr(resolver, rollout_argument(resolver->decl, "parallelism"));
    resolve_expr(resolver, rollout_argument(resolver->decl, "canary"));
    resolve_expr(resolver, rollout_argument(resolver->decl, "max_failures"));
    resolve_depends_on(resolver);
}

/* They are written in the root module, and the resource waits for what they name. */
static void resolve_imports(Resolver *resolver, const Resource *resource)
{
    Module *own = resolver->module;
    resolver->module = (Module *)resolver->loader->config->root;
    for (size_t i = 0; i < resource->import_count; i++) {
        const Import *import = &resource->imports[i];
        resolve_expr(resolver, import->for_each);
        resolver->around.each = import->for_each != NULL;
        resolve_expr(resolver, import->id);
        resolve_expr(resolver, import->identity);
        for (const Expr *part = import->to; part; part = expr_base(part))
            resolve_expr(resolver, part->kind == EXPR_INDEX ? part->index.key : NULL);
        resolver->around.each = false;
    }
    resolver->module = own;
}

static void resolve_resource(Resolver *resolver, const Decl *decl)
{
    Resource *resource = decl->resource;
    Lifecycle *lifecycle = &resource->lifecycle;
    resolve_repetition(resolver);
    if (resource->provider)
        add_need(resolver, resource->provider, decl->span);
    resolve_imports(resolver, resource);

    resolver->around = surroundings_of(decl);
    body_references_walk(resource->body, resolve_reference, resolver);
    resolve_conditions(resolver, &lifecycle->preconditions);
    const Block *block = body_block(&decl->block->body, "lifecycle");
    if (block)
        resolve_triggers(resolver, &block->body, lifecycle);

    resolver->around.self = true;
    resolve_conditions(resolver, &lifecycle->postconditions);
    resolve_steps(resolver, resource);
}

/* The argument is written in the caller, and the validations in the module itself. */
static void resolve_variable(Resolver *resolver, const Decl *decl)
{
    if (decl->module->call) {
        resolver->module = (Module *)decl->module->parent;
        resolver->around = surroundings_of(decl->module->call);
        resolver->misread = decl->module->call->broken;
        resolve_expr(resolver, decl->variable.argument);
    }
    resolver->module = (Module *)decl->module;
    resolver->around = (Surroundings){0};
    resolver->may_name_itself = true;
    resolve_conditions(resolver, &decl->variable.validations);
}

static void resolve_end(Resolver *resolver, const Module *module)
{
    for (size_t i = 0; i + 1 < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        add_need(resolver, decl->kind == DECL_CALL ? module_end(decl->called) : decl, decl->span);
    }
}

/* Arguments that reached no variable, as those of a module that is not installed. */
static void resolve_stray_arguments(Resolver *resolver, const Decl *call)
{
    Layout file = layout_of_file(resolver->loader->config->catalog);
    Layout layout = layout_of_block(&file, call->block);
    const Body *body = &call->block->body;
    resolver->decl = NULL;
    for (size_t i = 0; i < body->attribute_count; i++) {
        Str name = body->attributes[i].name.text;
        if (!module_find(call->called, DECL_VARIABLE, STR(""), name) &&
            (!layout_field(&layout, name) || str_is(name, "source") || str_is(name, "version")))
            resolve_expr(resolver, body->attributes[i].value);
    }
}

static void resolve_parts(Resolver *resolver, Decl *decl)
{
    switch (decl->kind) {
    case DECL_VARIABLE:
        resolve_variable(resolver, decl);
        break;
    case DECL_LOCAL:
        resolve_expr(resolver, decl->local);
        break;
    case DECL_OUTPUT:
        resolve_expr(resolver, decl->output.value);
        resolve_conditions(resolver, &decl->output.preconditions);
        resolve_depends_on(resolver);
        break;
    case DECL_RESOURCE:
    case DECL_DATA:
    case DECL_EPHEMERAL:
        resolve_resource(resolver, decl);
        break;
    case DECL_PROVIDER:
        body_references_walk(decl->provider.body, resolve_reference, resolver);
        break;
    case DECL_CALL:
        resolve_repetition(resolver);
        resolve_stray_arguments(resolver, decl);
        break;
    case DECL_END:
        resolve_end(resolver, decl->module);
        break;
    case DECL_CHECK:
        resolve_conditions(resolver, &decl->assertions);
        break;
    }
}

static Resolver linker_for(const Resolver *shared, const Module *module, Decl *decl)
{
    return (Resolver){shared->loader, shared->needs, shared->last, decl, (Module *)module};
}

static void resolve_declaration(const Resolver *shared, Decl *decl)
{
    Loader *loader = shared->loader;
    Resolver resolver = linker_for(shared, decl->module, decl);
    size_t errors = loader->diags->error_count;

    resolver.misread = decl->broken;
    g_array_set_size(resolver.needs, 0);
    if (decl->module->call)
        add_need(&resolver, decl->module->call, decl->module->call->span);
    resolve_parts(&resolver, decl);
    decl->need_count = resolver.needs->len;
    decl->needs = arena_copy(loader->arena, resolver.needs->data, decl->need_count * sizeof(Need));
    decl->broken |= loader->diags->error_count > errors;
}

static bool is_declared(const Module *module, const Block *provider)
{
    for (size_t i = 0; i < module->decl_count; i++) {
        if (module->decls[i]->block == provider)
            return true;
    }
    return false;
}

/* Blocks that declare nothing, and so need nothing. */
static void resolve_other_blocks(const Resolver *shared, const Module *module)
{
    Resolver resolver = linker_for(shared, module, NULL);
    for (size_t i = 0; i < module->provider_count; i++) {
        if (!is_declared(module, module->providers[i]))
            body_references_walk(&module->providers[i]->body, resolve_reference, &resolver);
    }
    for (size_t i = 0; i < module->removed_count; i++)
        resolve_steps(&resolver, &module->removed[i].steps);
}

void references_resolve(Loader *loader)
{
    Resolver shared = {loader, g_array_new(FALSE, FALSE, sizeof(Need))};
    shared.last = arena_alloc(loader->arena, loader->decl_count, sizeof *shared.last);
    facts_find_uses(loader);
    for (size_t i = 0; i < loader->decl_count; i++)
        resolve_declaration(&shared, loader->decls[i]);
    for (size_t i = 0; i < loader->config->module_count; i++)
        resolve_other_blocks(&shared, loader->config->modules[i]);
    g_array_unref(shared.needs);
}
