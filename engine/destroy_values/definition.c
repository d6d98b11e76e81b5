/* Finds the expression that gives one part of a value, by reading the configuration. */
#include "engine/destroy_values/internal.h"

#include "config/names.h"

typedef enum {
    SEARCH_GOES_ON,
    SEARCH_FOUND,
    SEARCH_FAILED,
} Search;

static bool search(Definition *definition, unsigned depth);

/* Goes on with `expr`, of whose value `key` is to be taken first. */
static Search select_from(Definition *definition, const Expr *expr, const Value *key)
{
    if (!key || !value_is_present(key))
        return SEARCH_FAILED;
    Trail *rest = ARENA_NEW(definition->site.arena, Trail);
    *rest = (Trail){definition->rest, key};
    definition->rest = rest;
    definition->expr = expr;
    return SEARCH_GOES_ON;
}

/* Goes on with `expr`, which gives the item at the first key. */
static Search enter_item(Definition *definition, const Expr *expr)
{
    definition->rest = definition->rest->next;
    definition->expr = expr;
    return SEARCH_GOES_ON;
}

static const Value *value_of_rest(const Definition *definition)
{
    const Value *value = site_evaluate(&definition->site, definition->expr);
    for (const Trail *at = definition->rest; at; at = at->next) {
        if (value && !value_is_known(value))
            return value;
        value = part_at(definition->site.arena, value, at->key);
    }
    return value;
}

/* For an expression that cannot be looked into. */
static Search stop_here(Definition *definition)
{
    const Value *value = definition->rest ? value_of_rest(definition) : NULL;
    definition->is_guess |= value && !value_is_known(value);
    return !definition->rest || (value && value_is_known(value)) ? SEARCH_FOUND : SEARCH_FAILED;
}

void site_leave_block(Site *site)
{
    site->scope = module_tree_scope(site->module);
    site->block = NULL;
    site->bindings = NULL;
}

void site_enter_caller(Site *site)
{
    const Address *address = &site->module->address;
    site->block = site->module->module->call;
    site->module = site->module->parent;
    site->scope = module_tree_block_scope(site->arena, site->module, site->block,
                                          address->modules[address->depth - 1].key);
    site->bindings = NULL;
    site->levels_up++;
}

static Search follow_reference(Definition *definition, const Reference *reference)
{
    Site *site = &definition->site;
    const Decl *decl = names_find(site->module->module, reference);
    if (decl && decl->kind == DECL_LOCAL) {
        site_leave_block(site);
        definition->expr = decl->local;
        return SEARCH_GOES_ON;
    }
    if (decl && decl->kind == DECL_VARIABLE && decl->variable.argument) {
        site_enter_caller(site);
        definition->marks |= decl_marks(decl);
        definition->expr = decl->variable.argument;
        return SEARCH_GOES_ON;
    }
    if (reference->kind == REFERENCE_EACH && str_is(reference->name, "value") && site->block &&
        site->block->for_each) {
        const Expr *for_each = site->block->for_each;
        const Value *key = site->scope.repetition.key;
        site_leave_block(site);
        return select_from(definition, for_each, key);
    }
    return stop_here(definition);
}

static Search follow_object(Definition *definition, const Expr *object)
{
    const Value *key = definition->rest->key;
    for (size_t i = object->object.count; key->type->kind == TYPE_STRING && i-- > 0;) {
        Str name;
        if (!expr_is_string(object->object.items[i].key, &name))
            break;
        if (str_equal(name, value_text(key)))
            return enter_item(definition, object->object.items[i].value);
    }
    return stop_here(definition);
}

/* Of { for k, v in var.hosts : k => ... }, the round that gives a key has that key as k. What else
 * it had is not known. */
static Search follow_loop(Definition *definition, const Loop *loop)
{
    Site *site = &definition->site;
    const Name *names[] = {&loop->key_name, &loop->value_name};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        bool is_key = loop->key->kind == EXPR_NAME && str_equal(loop->key->name, names[i]->text);
        Binding *binding = ARENA_NEW(site->arena, Binding);
        *binding = (Binding){
            .outer = site->bindings,
            .name = names[i]->text,
            .value = is_key ? definition->rest->key : value_unknown(site->arena, &type_dynamic),
        };
        site->bindings = binding;
    }
    return enter_item(definition, loop->value);
}

/* The last argument that has the key gives it. */
static Search follow_merge(Definition *definition, const Expr *call, unsigned depth)
{
    for (size_t i = call->call.count; i-- > 0;) {
        Definition argument = *definition;
        argument.expr = call->call.arguments[i];
        if (search(&argument, depth + 1)) {
            *definition = argument;
            return SEARCH_FOUND;
        }
        definition->is_guess |= argument.is_guess;
    }
    return SEARCH_FAILED;
}

static bool is_call_of(const Expr *expr, const char *function)
{
    return expr->kind == EXPR_CALL && !expr->call.expand && str_is(expr->call.name.text, function);
}

static Search follow(Definition *definition, unsigned depth)
{
    const Site *site = &definition->site;
    const Expr *expr = definition->expr = expr_unparenthesized(definition->expr);
    Reference reference;
    if (reference_of(expr, site->bindings, &reference))
        return follow_reference(definition, &reference);
    if (expr->kind == EXPR_ATTRIBUTE)
        return select_from(definition, expr->attribute.object,
                           value_string(site->arena, expr->attribute.name.text));
    if (expr->kind == EXPR_INDEX)
        return select_from(definition, expr->index.collection,
                           site_evaluate(site, expr->index.key));
    if (is_call_of(expr, "lookup") && expr->call.count == 2)
        return select_from(definition, expr->call.arguments[0],
                           site_evaluate(site, expr->call.arguments[1]));

    if (!definition->rest)
        return SEARCH_FOUND;
    if (expr->kind == EXPR_OBJECT)
        return follow_object(definition, expr);
    if (expr->kind == EXPR_FOR && expr->loop->key && !expr->loop->grouped)
        return follow_loop(definition, expr->loop);
    if (is_call_of(expr, "merge"))
        return follow_merge(definition, expr, depth);
    return stop_here(definition);
}

static bool search(Definition *definition, unsigned depth)
{
    Search result = SEARCH_GOES_ON;
    for (; result == SEARCH_GOES_ON && depth < MAX_DEFINITION_DEPTH; depth++)
        result = follow(definition, depth);
    return result == SEARCH_FOUND;
}

bool definition_find(Operand operand, const Trail *trail, Definition *definition)
{
    *definition = (Definition){.site = *operand.site, .expr = operand.expr};
    definition->site.bindings = NULL; /* a recordable operand uses none */
    for (; trail; trail = trail->next)
        select_from(definition, operand.expr, trail->key);
    return search(definition, 0);
}

bool definition_is_computed(const Definition *definition, const Expr *origin)
{
    Reference reference;
    return definition->expr != origin && !definition->rest && !definition->site.bindings &&
           !definition->marks && !definition->is_guess &&
           !reference_of(definition->expr, NULL, &reference);
}

const Value *definition_value(const Definition *definition)
{
    const Value *value = value_of_rest(definition);
    return value && value_is_wholly_known(value)
               ? value_add_marks(definition->site.arena, value, definition->marks)
               : NULL;
}
