/* One pass over the declarations, with one instance standing for all. To validate, it knows no more
 * than Terraform's validate does, and so refuses nothing that some run could accept. To preview,
 * it knows whatever it can. */
#include "config/validate.h"

#include "config/evaluate.h"
#include "config/import.h"
#include "config/warnings.h"
#include "schema/facts.h"
#include "value/convert.h"

struct Preview {
    Arena *arena;
    Arena *scratch;
    Diags *diags;
    Host host;
    bool previews;
    const Value *inputs;  /* or NULL */
    const Value **values; /* by Decl.order; NULL until evaluated */
    GHashTable *blanks;   /* schema to an unknown object of its type */
};

/* A called module's outputs: one instance of it. */
static const Value *outputs_value(Preview *pass, const Module *module)
{
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        if (decl->kind != DECL_OUTPUT)
            continue;
        const Value *value = pass->previews ? pass->values[decl->order] : NULL;
        if (!value || value_is_error(value))
            value = value_unknown(pass->arena, type_plain(pass->arena, decl->output.type));
        ARENA_APPEND(pass->arena, entries, count, ((Entry){decl->name, value}));
    }
    return value_object(pass->arena, entries, count);
}

/* What a block with count or for_each is, given one instance. */
static const Value *repeated(Preview *pass, const Decl *decl, const Value *instance)
{
    if (!decl->count && !decl->for_each)
        return instance;
    return value_unknown(
        pass->arena,
        type_collection(pass->arena, decl->count ? TYPE_LIST : TYPE_MAP, instance->type));
}

static const Value *value_of(void *context, const Decl *decl)
{
    Preview *pass = context;
    const Value **value = &pass->values[decl->order];
    if (!*value && decl->kind == DECL_CALL && !decl->called->damaged)
        *value = repeated(pass, decl, outputs_value(pass, decl->called));
    return *value ? *value : &value_error;
}

static const TypeMember captured_members[] = {
    {STR_INIT("exit_code"), &type_number},
    {STR_INIT("stderr"), &type_string},
    {STR_INIT("stdout"), &type_string},
};

static const Type captured_type = {TYPE_OBJECT, 3, .members = captured_members};

static const Type captured_items_type = {TYPE_MAP, .element = &captured_type};

static const Type *with_member(Arena *arena, const Type *type, TypeMember member)
{
    TypeMember *members = ARENA_ARRAY(arena, TypeMember, type->count + 1);
    memcpy(members, type->members, type->count * sizeof *members);
    members[type->count] = member;
    return type_object(arena, members, type->count + 1);
}

/* `type` with the `steps` attribute that the first `visible` steps give. */
static const Type *with_steps(Arena *arena, const Type *type, const Resource *resource,
                              size_t visible)
{
    TypeMember *steps = NULL;
    size_t count = 0;
    bool any = false;
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        any |= step->captures;
        if (step->captures && i < visible && !step->on_destroy)
            ARENA_APPEND(
                arena, steps, count,
                ((TypeMember){step->name, step->for_each ? &captured_items_type : &captured_type}));
    }
    return any ? with_member(arena, type,
                             (TypeMember){STR("steps"), type_object(arena, steps, count)})
               : type;
}

/* An instance of which only the type is known, as it is once `visible` steps have run. */
static const Value *blank_instance(Preview *pass, Arena *arena, const Resource *resource,
                                   size_t visible)
{
    const Schema *schema = resource->schema;
    if (!schema)
        return value_unknown(arena, &type_dynamic);
    const Value *blank = g_hash_table_lookup(pass->blanks, schema);
    if (!blank) {
        blank = value_unknown(pass->arena, schema_type(pass->arena, schema));
        g_hash_table_insert(pass->blanks, (Schema *)schema, (Value *)blank);
    }
    const Type *type = with_steps(arena, blank->type, resource, visible);
    /* An editor offers them before they are used. */
    if ((pass->previews ? resource->connection != NULL : resource->uses_facts) &&
        !type_member(type, STR(FACTS_NAME)))
        type = with_member(arena, type, (TypeMember){STR(FACTS_NAME), &facts_type});
    return type == blank->type ? blank : value_unknown(arena, type);
}

/* An instance with its arguments as written, and its results unknown. */
static const Value *previewed_instance(Arena *arena, const Type *type, const Arguments *arguments)
{
    Entry *entries = ARENA_ARRAY(arena, Entry, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const TypeMember *member = &type->members[i];
        const Field *field = schema_field(arguments->schema, member->name);
        const Value *value = value_get(arguments->value, member->name);
        if (!field || ((field->flags & FIELD_COMPUTED) && value_is_null(value)))
            value = value_mark_if(arena, value_unknown(arena, member->type),
                                  field && (field->flags & FIELD_SENSITIVE));
        entries[i] = (Entry){member->name, value};
    }
    return value_object(arena, entries, type->count);
}

static ModuleScope scope_in(Preview *pass, const Module *module)
{
    return module_scope(module, STR(""), value_of, pass);
}

static Evaluator evaluator(Preview *pass, ModuleScope *scope)
{
    return (Evaluator){pass->scratch, pass->diags, &pass->host, &scope->base, .lint = true};
}

/* Editors complete each.value from the type that all of for_each's elements have. */
static const Type *each_type(Preview *pass, Arena *arena, const Decl *decl)
{
    Diags dropped = {0};
    ModuleScope scope = scope_in(pass, decl->module);
    const Type *type =
        eval_expr(&(Evaluator){arena, &dropped, &pass->host, &scope.base}, decl->for_each)->type;
    diags_clear(&dropped);
    if (type->kind != TYPE_OBJECT || type->count == 0)
        return type_is_collection(type) ? type->element : &type_dynamic;

    const Type **types = ARENA_ARRAY(arena, const Type *, type->count);
    for (size_t i = 0; i < type->count; i++)
        types[i] = type->members[i].type;
    type = type_unify(arena, types, type->count);
    return type ? type : &type_dynamic;
}

static ModuleScope instance_scope(Preview *pass, Arena *arena, const Decl *decl)
{
    ModuleScope scope = scope_in(pass, decl->module);
    if (decl->count)
        scope.repetition.index = value_unknown(arena, &type_number);
    if (decl->for_each) {
        scope.repetition.key = value_unknown(arena, &type_string);
        scope.repetition.value =
            value_unknown(arena, pass->previews ? each_type(pass, arena, decl) : &type_dynamic);
    }
    return scope;
}

/* For their errors only: whether they hold matters only where there is an instance. */
static void try_conditions(Evaluator *ev, const Conditions *conditions)
{
    for (size_t i = 0; i < conditions->count; i++) {
        eval_expr(ev, conditions->items[i].condition);
        eval_expr(ev, conditions->items[i].message);
    }
}

static bool names_host(const Block *connection)
{
    return connection && (body_attribute(&connection->body, "host") ||
                          body_attribute(&connection->body, "defaults"));
}

static void check_host(const Resource *resource, const Provisioner *step, Diags *diags)
{
    if (!step->schema->needs_connection || names_host(step->connection) ||
        names_host(resource->connection))
        return;
    const Block *connection = step->connection ? step->connection : resource->connection;
    const char *host = resource->external ? "self.public_ip" : "\"HOST\"";
    if (connection) {
        Diag *diag = diag_error(diags, connection->header, "Missing required argument \"host\"");
        diag_detail(diag, "A connection block must say which host to reach.");
        diag_hint(diag, "Add host = %s", host);
    } else {
        /* Terraform's validate accepts it, and it does no harm until the step is due. */
        Diag *diag = diag_warning(diags, step->block->header, "Missing connection block");
        diag_detail(diag, "This %s step cannot run without a host.", step->schema->name);
        diag_hint(diag, "Add connection { host = %s } to the resource or the step.", host);
    }
}

static bool may_have_no_instance(const Decl *decl)
{
    return decl && (decl->count || decl->for_each || may_have_no_instance(decl->module->call));
}

/* `arguments` with an unknown for each value that is computed, rather than written out. */
static Arguments as_written(Arena *arena, Arguments arguments)
{
    for (size_t i = 0; i < arguments.body->attribute_count; i++) {
        const Attribute *attribute = &arguments.body->attributes[i];
        const Value *value = value_get(arguments.value, attribute->name.text);
        if (value && attribute->value->kind != EXPR_LITERAL && attribute->value->kind != EXPR_TUPLE)
            arguments.value = value_with(arena, arguments.value, attribute->name.text,
                                         value_unknown(arena, value->type));
    }
    return arguments;
}

/* With count = var.command == "" ? 0 : 1, the empty command is never run. So where a block may have
 * no instance, a computed argument that fails its check gets only a warning. */
static void validate_step(Evaluator *ev, const Provisioner *step, bool may_not_run)
{
    const Schema *schema = step->schema;
    Schema unchecked = *schema;
    unchecked.check = NULL;
    Arguments arguments;
    if (!arguments_eval(ev, &unchecked, &step->block->body, step->block->header, &arguments))
        return;
    arguments.schema = schema;

    Diags found = {0}, certain = {0};
    schema->check(ev->arena, &arguments, &found);
    if (found.error_count && may_not_run) {
        arguments = as_written(ev->arena, arguments);
        schema->check(ev->arena, &arguments, &certain);
        if (certain.error_count == 0)
            diags_soften(&found);
    }
    diags_append(ev->diags, &found);
    diags_clear(&found);
    diags_clear(&certain);
}

static void validate_step_block(Evaluator ev, const Provisioner *step,
                                const Schema *connection_schema, bool may_not_run)
{
    Binding item = {.name = STR(ITEM_NAME), .value = step_item_unknown(ev.arena).object};
    if (step->for_each) {
        StepItems items;
        if (step_items_eval(&ev, step->for_each, &items) && items.known && !items.count)
            return;
        ev.bindings = &item;
    }
    const Value *wanted = step_condition_eval(&ev, step->condition);
    if (value_is_present(wanted) && !wanted->boolean)
        return;

    validate_step(&ev, step, may_not_run || step->for_each || !value_is_known(wanted));
    if (step->connection)
        arguments_eval(&ev, connection_schema, &step->connection->body, step->connection->header,
                       &(Arguments){0});
}

static void validate_steps(Preview *pass, ModuleScope *scope, const Resource *resource,
                           const Schema *connection_schema, bool may_not_run)
{
    Evaluator ev = evaluator(pass, scope);
    const Block *shared = resource->connection;
    Arguments arguments;
    if (resource->provisioner_count == 0)
        return;

    const Value *at_end = blank_instance(pass, pass->scratch, resource, SIZE_MAX);
    const Value *so_far = blank_instance(pass, pass->scratch, resource, 0);
    scope->self = at_end;
    if (shared)
        arguments_eval(&ev, connection_schema, &shared->body, shared->header, &arguments);
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        scope->self = step->on_destroy ? at_end : so_far;
        validate_step_block(ev, step, connection_schema, may_not_run);
        check_host(resource, step, pass->diags);
        if (step->captures)
            so_far = blank_instance(pass, pass->scratch, resource, i + 1);
    }
}

static void validate_repetition(Preview *pass, const Decl *decl)
{
    ModuleScope scope = scope_in(pass, decl->module);
    Evaluator ev = evaluator(pass, &scope);
    Expansion expansion;
    expansion_eval(&ev, decl, false, &expansion);
    rollout_eval(&ev, decl, false, &NO_ROLLOUT);
}

static void ask_provider(Evaluator *ev, const ProviderSchema *provider, const ResourceType *type,
                         const Arguments *arguments)
{
    if (provider && provider->validate)
        provider->validate(provider, type, ev->arena, arguments, ev->diags);
}

/* As in Terraform, an empty block is not checked, so that a module can be validated by itself. */
static void validate_provider(Evaluator *ev, const Decl *decl)
{
    const Body *body = decl->provider.body;
    Arguments arguments;
    if ((body->attribute_count || body->block_count) &&
        provider_arguments_eval(ev, decl, &arguments))
        ask_provider(ev, decl->provider.installed, NULL, &arguments);
}

static void validate_resource(Preview *pass, const Decl *decl, const Catalog *catalog)
{
    const Resource *resource = decl->resource;
    validate_repetition(pass, decl);

    ModuleScope scope = instance_scope(pass, pass->scratch, decl);
    Evaluator ev = evaluator(pass, &scope);
    Arguments arguments;
    if (!resource->schema)
        arguments_try(&ev, resource->body);
    else if (resource_arguments_eval(&ev, decl, &arguments))
        ask_provider(&ev, resource->descriptor->installed, resource->descriptor, &arguments);

    try_conditions(&ev, &resource->lifecycle.preconditions);
    if (resource->lifecycle.postconditions.count)
        scope.self = blank_instance(pass, pass->scratch, resource, SIZE_MAX);
    try_conditions(&ev, &resource->lifecycle.postconditions);
    validate_steps(pass, &scope, resource, catalog->connection, may_have_no_instance(decl));
}

static const Value *resource_value(Preview *pass, const Decl *decl)
{
    const Resource *resource = decl->resource;
    const Value *instance = blank_instance(pass, pass->arena, resource, SIZE_MAX);
    if (!pass->previews)
        return decl->count || decl->for_each ? value_unknown(pass->arena, &type_dynamic) : instance;

    ModuleScope scope = instance_scope(pass, pass->scratch, decl);
    Evaluator ev = evaluator(pass, &scope);
    Arguments arguments;
    if (resource->schema &&
        arguments_eval(&ev, resource->schema, resource->body, decl->span, &arguments))
        instance = value_keep(pass->arena, pass->scratch,
                              previewed_instance(pass->scratch, instance->type, &arguments));
    return repeated(pass, decl, instance);
}

/* What the module block or the inputs give a variable. */
static const Value *given_value(Preview *pass, const Decl *decl, const Value *unknown)
{
    const Decl *call = decl->module->call;
    if (!call) {
        const Value *input = pass->inputs ? value_get(pass->inputs, decl->name) : NULL;
        const Value *fallback = pass->previews ? decl->variable.fallback : NULL;
        input = input ? input : fallback;
        return input ? value_add_marks(pass->scratch, input, decl_marks(decl)) : unknown;
    }

    ModuleScope scope = instance_scope(pass, pass->scratch, call);
    Evaluator ev = evaluator(pass, &scope);
    const Expr *argument = decl->variable.argument;
    const Value *given = argument ? eval_expr(&ev, argument) : NULL;
    const Value *value = variable_accept(&ev, decl, given, argument ? argument->span : call->span);
    size_t first = pass->diags->count;
    if (argument && !value_is_error(value))
        warn_dropped_attributes(given, argument, decl->variable.type, pass->diags);
    hide_lines_if(pass->diags, first, decl_marks(decl));
    return value;
}

/* Only its own validations see a variable's value, even if that is written out. */
static const Value *variable_value(Preview *pass, const Decl *decl)
{
    const Variable *variable = &decl->variable;
    const Value *unknown = value_unknown(pass->scratch, type_plain(pass->scratch, variable->type));
    unknown = value_add_marks(pass->scratch, unknown, decl_marks(decl));
    const Value *given = given_value(pass, decl, unknown);
    if (value_is_error(given))
        return unknown;
    if (pass->previews)
        return given;

    pass->values[decl->order] = given;
    ModuleScope scope = scope_in(pass, decl->module);
    Evaluator ev = evaluator(pass, &scope);
    variable_check(&ev, decl, variable->argument ? variable->argument->span : NO_SPAN);
    pass->values[decl->order] = unknown;
    for (size_t i = 0; i < variable->validations.count; i++)
        eval_expr(&ev, variable->validations.items[i].message);
    return unknown;
}

/* NULL for a declaration that has no value, or whose value is made on demand. */
static const Value *evaluate(Preview *pass, const Decl *decl, const Catalog *catalog)
{
    ModuleScope scope = scope_in(pass, decl->module);
    Evaluator ev = evaluator(pass, &scope);
    bool skipped = decl->broken && !pass->previews;
    bool checked = !decl->broken && !pass->previews;

    switch (decl->kind) {
    case DECL_VARIABLE:
        return skipped ? NULL : variable_value(pass, decl);
    case DECL_LOCAL:
        return skipped ? NULL : eval_expr(&ev, decl->local);
    case DECL_OUTPUT:
        if (pass->previews && decl->module->parent)
            pass->values[decl->module->call->order] = NULL;
        return skipped ? NULL : output_eval(&ev, decl);
    case DECL_RESOURCE:
    case DECL_DATA:
        if (checked)
            validate_resource(pass, decl, catalog);
        return skipped ? NULL : resource_value(pass, decl);
    case DECL_EPHEMERAL:
        if (checked)
            validate_resource(pass, decl, catalog);
        return skipped
                   ? NULL
                   : value_add_marks(pass->scratch, resource_value(pass, decl), VALUE_EPHEMERAL);
    case DECL_PROVIDER:
        if (checked)
            validate_provider(&ev, decl);
        break;
    case DECL_CALL:
        if (checked)
            validate_repetition(pass, decl);
        break;
    case DECL_CHECK:
        if (checked)
            try_conditions(&ev, &decl->assertions);
        break;
    case DECL_END:
        break;
    }
    return NULL;
}

static void validate_imports(Preview *pass, const Config *config, const Resource *resource)
{
    ModuleScope scope = scope_in(pass, config->root);
    Evaluator ev = evaluator(pass, &scope);
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(ImportRequest));
    for (size_t i = 0; i < resource->import_count; i++)
        import_eval(&ev, &scope, &resource->imports[i], false, requests);
}

static void validate_removed(Preview *pass, const Module *module, const Catalog *catalog)
{
    for (size_t i = 0; i < module->removed_count; i++) {
        const Value *unknown = value_unknown(pass->scratch, &type_dynamic);
        ModuleScope scope = scope_in(pass, module);
        scope.repetition = (Repetition){unknown, unknown, unknown};
        validate_steps(pass, &scope, &module->removed[i].steps, catalog->connection, false);
    }
}

Host config_host(Arena *arena, const Config *config)
{
    return (Host){
        .arena = arena,
        .phase = PHASE_VALIDATE,
        .folder = config->options.folder,
        .overlay = config->options.overlay,
        .overlay_count = config->options.overlay_count,
    };
}

static Preview *run_pass(Arena *arena, const Config *config, Preview settings)
{
    Preview *pass = arena_copy(arena, &settings, sizeof settings);
    pass->arena = arena;
    pass->scratch = arena_new();
    pass->host = config_host(arena, config);
    pass->values = ARENA_ARRAY(arena, const Value *, config->decl_count);
    pass->blanks = table_new(arena, NULL, NULL);

    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        if (decl->kind == DECL_RESOURCE && decl->resource->import_count && !decl->broken &&
            !pass->previews)
            validate_imports(pass, config, decl->resource);
        const Value *value = evaluate(pass, decl, config->catalog);
        pass->values[i] = value ? value_keep_last(arena, pass->scratch, value) : NULL;
        arena_reset(pass->scratch);
    }
    for (size_t i = 0; i < config->module_count && !pass->previews; i++)
        validate_removed(pass, config->modules[i], config->catalog);
    arena_free(pass->scratch);
    pass->scratch = NULL;
    return pass;
}

static bool is_settled(const Decl *decl, const Value *const *values)
{
    const Value *value = values[decl->order];
    if (decl->kind != DECL_LOCAL || !value || !value_is_wholly_known(value) ||
        value_has_sensitive(value))
        return false;
    for (size_t i = 0; i < decl->need_count; i++) {
        const Decl *need = decl->needs[i].decl;
        if (need != decl->module->call && !values[need->order])
            return false;
    }
    return true;
}

Preview *config_validation(Arena *arena, const Config *config, Diags *diags)
{
    return run_pass(arena, config, (Preview){.diags = diags});
}

const Value *const *config_validate(Arena *arena, const Config *config, Diags *diags)
{
    const Value **values = config_validation(arena, config, diags)->values;
    for (size_t i = 0; i < config->decl_count; i++) {
        if (!is_settled(config->decls[i], values))
            values[i] = NULL;
    }
    return values;
}

Preview *config_preview(Arena *arena, const Config *config, const Value *inputs)
{
    Diags dropped = {0};
    Preview *preview =
        run_pass(arena, config, (Preview){.diags = &dropped, .previews = true, .inputs = inputs});
    diags_clear(&dropped);
    preview->diags = NULL;
    return preview;
}

const Value *preview_value(Preview *preview, const Decl *decl)
{
    return value_of(preview, decl);
}

ModuleScope preview_scope(Preview *preview, const Decl *decl)
{
    ModuleScope scope = instance_scope(preview, preview->arena, decl);
    if (decl_has_type(decl))
        scope.self = decl->count || decl->for_each
                         ? blank_instance(preview, preview->arena, decl->resource, SIZE_MAX)
                         : value_of(preview, decl);
    return scope;
}
