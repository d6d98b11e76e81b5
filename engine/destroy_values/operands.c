/* The expressions of steps, and what each is used for. Recording and recalling walk them alike. */
#include "engine/destroy_values/internal.h"

#include "config/evaluate.h"
#include "steps/types/provisioners.h"
#include "steps/types/step_type.h"

static bool is_one_of(Str name, const char *const *names)
{
    while (*names && !str_is(name, *names))
        names++;
    return *names;
}

static bool is_secret_argument(Str name)
{
    const Field *field = schema_field(&connection_schema, name);
    return field && (field->flags & FIELD_SENSITIVE);
}

static bool is_login_argument(Str name)
{
    static const char *const names[] = {
        "private_key_file",    "key_file", "bastion_key_file", "certificate",
        "bastion_certificate", "agent",    "agent_identity",   NULL,
    };
    return is_one_of(name, names);
}

/* Whatever is called "password" or the like is taken for one, in a connection or not. But a
 * collection is no credential: it may be the entry of a host called "agent". */
Role attribute_role(Role role, Str name, const Value *value)
{
    if (role_is_credential(role) || (value && value_has_items(value)))
        return role;
    if (is_secret_argument(name))
        return ROLE_SECRET;
    return role == ROLE_DEFAULTS && is_login_argument(name) ? ROLE_LOGIN : role;
}

typedef struct {
    Operand parent;
    OperandVisitor *visit;
    void *context;
} Walk;

/* `var.password` names a secret, just as an object's attribute does. */
static void visit_operand(const Walk *walk, const Site *site, const Expr *expr, Role role)
{
    if (expr->kind == EXPR_ATTRIBUTE && is_secret_argument(expr->attribute.name.text))
        role = ROLE_SECRET;
    const Operand *parent = &walk->parent;
    Operand operand = {
        .site = site,
        .expr = expr,
        .role = role,
        .is_command = parent->is_command && (!parent->expr || parent->expr->kind == EXPR_TUPLE),
        .has_secret_name = parent->has_secret_name,
    };
    if (expr->kind != EXPR_LITERAL)
        walk->visit(walk->context, operand);
}

static void visit_arguments(const Walk *walk, const Block *block, const Schema *schema)
{
    Role role = schema == &connection_schema ? ROLE_DEFAULTS : ROLE_PLAIN;
    for (size_t i = 0; block && i < block->body.attribute_count; i++) {
        const Attribute *argument = &block->body.attributes[i];
        const Field *field = schema_field(schema, argument->name.text);
        if (!field)
            continue;
        Walk own = *walk;
        own.parent.is_command = field->flags & FIELD_SHELL;
        visit_operand(&own, walk->parent.site, argument->value,
                      attribute_role(role, argument->name.text, NULL));
    }
}

/* Visits `for_each` and `if`, and has `walk` take `item` for the name of a loop. */
static void visit_control(Walk *walk, const Provisioner *step)
{
    const Site *outer = walk->parent.site;
    if (step->for_each) {
        visit_operand(walk, outer, step->for_each, ROLE_PLAIN);
        Site *inner = arena_copy(outer->arena, outer, sizeof *outer);
        Binding item = {.name = STR(ITEM_NAME), .value = step_item_unknown(outer->arena).object};
        inner->bindings = arena_copy(outer->arena, &item, sizeof item);
        walk->parent.site = inner;
    }
    if (step->condition)
        visit_operand(walk, walk->parent.site, step->condition, ROLE_PLAIN);
}

const Block *operands_of_steps(const Site *site, const Resource *resource, bool destroy_only,
                               OperandVisitor *visit, void *context)
{
    bool connects = false;
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        if (destroy_only && !step->on_destroy)
            continue;
        Walk walk = {.parent.site = site, .visit = visit, .context = context};
        visit_control(&walk, step);
        visit_arguments(&walk, step->block, step->schema);
        if (step->schema->needs_connection) {
            visit_arguments(&walk, step->connection, &connection_schema);
            connects = true;
        }
        if (step->on_destroy && step_type_of(step->schema)->writes_local && !site->follows_writer) {
            Site *later = arena_copy(site->arena, site, sizeof *site);
            later->follows_writer = true;
            site = later;
        }
    }
    return connects ? resource->connection : NULL;
}

void operands_of_connection(const Site *site, const Block *connection, OperandVisitor *visit,
                            void *context)
{
    Walk walk = {.parent.site = site, .visit = visit, .context = context};
    visit_arguments(&walk, connection, &connection_schema);
}

static Role argument_role(const Expr *call, const Expr *argument, Role role)
{
    Str function = call->call.name.text;
    if (str_is(function, "sensitive") || str_is(function, "core::sensitive"))
        return ROLE_SECRET;
    if (str_is(function, "file") && role == ROLE_SECRET)
        return ROLE_LOGIN;
    bool is_key = (str_is(function, "lookup") || str_is(function, "element")) &&
                  call->call.count > 1 && argument == call->call.arguments[1];
    return is_key ? ROLE_PLAIN : role;
}

/* A key is plain even in var.passwords[var.host]: the old host needs its own password. */
static void visit_child(void *context, const Expr *child)
{
    const Walk *walk = context;
    const Expr *parent = walk->parent.expr;
    Role role = walk->parent.role;
    if (parent->kind == EXPR_CALL)
        role = argument_role(parent, child, role);
    else if (parent->kind == EXPR_INDEX && child == parent->index.key)
        role = ROLE_PLAIN;
    visit_operand(walk, walk->parent.site, child, role);
}

static void visit_items(const Walk *walk)
{
    Operand object = walk->parent;
    for (size_t i = 0; i < object.expr->object.count; i++) {
        const ObjectItem *item = &object.expr->object.items[i];
        Str name;
        bool is_named = expr_is_string(item->key, &name);
        Walk own = *walk;
        own.parent.has_secret_name |= is_named && text_names_secret(name);
        visit_operand(walk, object.site, item->key, object.role);
        visit_operand(&own, object.site, item->value,
                      is_named ? attribute_role(object.role, name, NULL) : object.role);
    }
}

static void visit_loop(const Walk *walk)
{
    const Site *outer = walk->parent.site;
    const Loop *loop = walk->parent.expr->loop;
    Binding *names = ARENA_ARRAY(outer->arena, Binding, 2);
    names[0] = (Binding){.outer = outer->bindings, .name = loop->key_name.text};
    names[1] = (Binding){.outer = &names[0], .name = loop->value_name.text};
    Site *inner = arena_copy(outer->arena, outer, sizeof *outer);
    inner->bindings = &names[1];

    visit_operand(walk, outer, loop->collection, walk->parent.role);
    const Expr *parts[] = {loop->key, loop->value, loop->condition};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            visit_operand(walk, inner, parts[i], walk->parent.role);
    }
}

void operand_each_child(Operand operand, OperandVisitor *visit, void *context)
{
    Walk walk = {.parent = operand, .visit = visit, .context = context};
    Reference reference;
    if (reference_of(operand.expr, operand.site->bindings, &reference))
        return;
    if (operand.expr->kind == EXPR_OBJECT)
        visit_items(&walk);
    else if (operand.expr->kind == EXPR_FOR || operand.expr->kind == EXPR_TEMPLATE_FOR)
        visit_loop(&walk);
    else
        expr_each_child(operand.expr, visit_child, &walk);
}

void operand_each_key(Operand input, OperandVisitor *visit, void *context)
{
    Walk walk = {.parent = input, .visit = visit, .context = context};
    for (const Expr *expr = input.expr; expr; expr = expr_base(expr)) {
        if (expr->kind == EXPR_INDEX)
            visit_operand(&walk, input.site, expr->index.key, ROLE_PLAIN);
    }
}

bool operand_is_input(Operand operand, Reference *input)
{
    const Expr *expr = operand.expr;
    while (!reference_of(expr, operand.site->bindings, input)) {
        if (expr->kind != EXPR_ATTRIBUTE && expr->kind != EXPR_INDEX)
            return false;
        expr = expr_base(expr);
    }
    switch (input->kind) {
    case REFERENCE_VARIABLE:
    case REFERENCE_LOCAL:
    case REFERENCE_RESOURCE:
    case REFERENCE_DATA:
    case REFERENCE_EPHEMERAL:
    case REFERENCE_MODULE:
        return true;
    case REFERENCE_EACH:
        return str_is(input->name, "value");
    case REFERENCE_PATH:
    case REFERENCE_TERRAFORM:
    case REFERENCE_COUNT:
    case REFERENCE_SELF:
    case REFERENCE_BARE:
        break;
    }
    return false;
}

typedef struct {
    const Binding *bindings;
    bool found;
} LoopNameSearch;

static void look_for_loop_name(void *context, const Reference *reference)
{
    LoopNameSearch *search = context;
    for (const Binding *binding = search->bindings; binding; binding = binding->outer)
        search->found |= str_equal(binding->name, reference->root.text);
}

bool operand_is_recordable(Operand operand)
{
    const Expr *root = operand.expr;
    while (expr_base(root))
        root = expr_base(root);
    /* A template is the step's own text, which may be edited and stays out of the state. */
    bool is_value = root != operand.expr || root->kind == EXPR_CALL || root->kind == EXPR_FOR;
    if (!is_value || root->kind == EXPR_SPLAT_ITEM)
        return false;

    LoopNameSearch search = {.bindings = operand.site->bindings};
    if (search.bindings)
        references_walk(operand.expr, NULL, look_for_loop_name, &search);
    return !search.found;
}

/* What `expr` only selects from or decodes; or NULL. */
static const Expr *subject_of(const Expr *expr)
{
    if (expr->kind != EXPR_CALL)
        return expr->kind == EXPR_SPLAT ? NULL : expr_base(expr);
    const Expr *first = expr->call.count ? expr->call.arguments[0] : NULL;
    bool selects =
        str_is(expr->call.name.text, "lookup") || str_is(expr->call.name.text, "element");
    return first && (expr->call.count == 1 || selects) &&
                   argument_role(expr, first, ROLE_PLAIN) == ROLE_PLAIN
               ? first
               : NULL;
}

static void look_for_secret(void *context, Operand operand)
{
    bool *found = context;
    *found |= operand.role != ROLE_PLAIN || operand.has_secret_name;
    operand_each_child(operand, look_for_secret, found);
}

/* Its rounds cannot be recorded one by one. */
static bool is_loop_over_files(const Site *site, const Expr *expr)
{
    bool has_secret = false;
    if (expr->kind != EXPR_FOR || !site_calls_file_function(site, expr->loop->value))
        return false;
    look_for_secret(&has_secret, (Operand){site, expr, ROLE_PLAIN});
    return !has_secret;
}

const Expr *operand_file_call(Operand operand)
{
    const Expr *expr = operand.expr;
    while (expr && !site_file_function(operand.site, expr) &&
           !is_loop_over_files(operand.site, expr))
        expr = subject_of(expr);
    return expr && operand_is_recordable(operand) ? expr : NULL;
}

static void visit_file_argument(void *context, Operand operand)
{
    const Walk *walk = context;
    const Expr *parent = walk->parent.expr;
    if (operand.expr == subject_of(parent) && !site_file_function(operand.site, parent))
        operand_each_file_argument(operand, walk->visit, walk->context);
    else
        walk->visit(walk->context, operand);
}

void operand_each_file_argument(Operand operand, OperandVisitor *visit, void *context)
{
    operand_each_child(operand, visit_file_argument,
                       &(Walk){.parent = operand, .visit = visit, .context = context});
}

/* Without the white space outside strings, which fmt may change. A module's argument is written in
 * the calling module, whose names start with "../". */
Str operand_name(Operand operand)
{
    GString *name = g_string_new(NULL);
    for (uint32_t i = 0; i < operand.site->levels_up; i++)
        g_string_append(name, "../");

    Str text = span_text(operand.expr->span);
    bool in_string = false;
    for (size_t i = 0; i < text.len; i++) {
        in_string ^= text.ptr[i] == '"';
        if (in_string || !g_ascii_isspace(text.ptr[i]))
            g_string_append_c(name, text.ptr[i]);
    }
    /* An object's keys are in NFC, as a string is. */
    Arena *arena = operand.site->arena;
    return value_text(value_string(arena, str_take(arena, name)));
}

Evaluator site_evaluator(const Site *site, ModuleScope *scope)
{
    *scope = site->scope;
    Evaluator ev = module_tree_evaluator(site->module, scope);
    ev.arena = site->arena;
    ev.cache = site->may_cache ? ev.cache : NULL;
    ev.bindings = site->bindings;
    return ev;
}

const Value *site_evaluate(const Site *site, const Expr *expr)
{
    ModuleScope scope;
    Evaluator ev = site_evaluator(site, &scope);
    return eval_quietly(&ev, expr);
}
