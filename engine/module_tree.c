#include "engine/module_tree.h"

#include "engine/ephemeral.h"

/* Each holds a slot for every declaration of its module, and nested counts multiply. */
enum {
    MAX_MODULE_SLOTS = 10 * 1000 * 1000
};

static ModuleInstances *instances_of(const ModuleTree *tree, const Module *module)
{
    return &tree->by_call[module->call ? module->call->order + 1 : 0];
}

const ModuleInstances *module_tree_instances(const ModuleTree *tree, const Module *module)
{
    return instances_of(tree, module);
}

static ModuleInstance *add_instance(ModuleTree *tree, const Module *module, ModuleInstance *parent,
                                    Address address)
{
    Arena *arena = tree->run->arena;
    ModuleInstance *instance = ARENA_NEW(arena, ModuleInstance);
    address.modules = arena_copy(arena, address.modules, address.depth * sizeof(ModuleStep));
    *instance = (ModuleInstance){
        .tree = tree,
        .module = module,
        .parent = parent,
        .address = address,
        .text = address_text(arena, &address),
        .first_slot = tree->slot_count,
        .slots = ARENA_ARRAY(arena, Slot, module->decl_count),
    };
    tree->slot_count += (uint32_t)module->decl_count;
    g_hash_table_insert(tree->by_address, &instance->text, instance);
    const Run *run = tree->run;
    if (parent && run->overridden_outputs)
        instance->overridden_outputs =
            parent->overridden_outputs ? parent->overridden_outputs
                                       : run->overridden_outputs(run->overrides, module, &address);
    if (instance->overridden_outputs)
        return instance;
    ModuleInstances *all = instances_of(tree, module);
    ARENA_APPEND(arena, all->items, all->count, instance);
    if (parent) {
        Slot *call = module_tree_slot(parent, module->call);
        instance->older_sibling = call->newest_child;
        call->newest_child = instance;
    }
    return instance;
}

static void release_scratch(void *scratch)
{
    arena_free(scratch);
}

ModuleTree *module_tree_new(const Run *run, const Value *inputs, Diags *diags)
{
    ModuleTree *tree = ARENA_NEW(run->arena, ModuleTree);
    *tree = (ModuleTree){
        .run = run,
        .diags = diags,
        .scratch = arena_new(),
        .inputs = inputs,
        .by_address = str_table_new(run->arena),
        .by_call = ARENA_ARRAY(run->arena, ModuleInstances, run->config->decl_count + 1),
    };
    arena_defer(run->arena, release_scratch, tree->scratch);
    tree->root = add_instance(tree, run->config->root, NULL, (Address){0});
    return tree;
}

static ModuleInstance *child_instance(ModuleInstance *parent, const Decl *call, InstanceKey key)
{
    ModuleTree *tree = parent->tree;
    uint32_t depth = parent->address.depth;
    ModuleStep *steps = ARENA_ARRAY(tree->scratch, ModuleStep, depth + 1);
    for (uint32_t i = 0; i < depth; i++)
        steps[i] = parent->address.modules[i];
    steps[depth] = (ModuleStep){call->name, key};

    Address address = {steps, depth + 1};
    Str text = address_text(tree->scratch, &address);
    ModuleInstance *known = g_hash_table_lookup(tree->by_address, &text);
    return known ? known : add_instance(tree, call->called, parent, address);
}

ModuleInstance *module_tree_enter(ModuleTree *tree, const Address *address)
{
    ModuleInstance *instance = tree->root;
    for (uint32_t i = 0; i < address->depth; i++) {
        const Decl *call =
            module_find(instance->module, DECL_CALL, STR(""), address->modules[i].name);
        if (!call)
            return NULL;
        instance = child_instance(instance, call, address->modules[i].key);
    }
    return instance;
}

bool decl_conditions(const Decl *decl, Conditions sets[2])
{
    sets[0] = sets[1] = (Conditions){0};
    if (decl->kind == DECL_VARIABLE) {
        sets[0] = decl->variable.validations;
    } else if (decl->kind == DECL_OUTPUT) {
        sets[0] = decl->output.preconditions;
    } else if (decl->kind == DECL_CHECK) {
        sets[0] = decl->assertions;
    } else if (decl_is_resource(decl)) {
        sets[0] = decl->resource->lifecycle.preconditions;
        sets[1] = decl->resource->lifecycle.postconditions;
    }
    return sets[0].count || sets[1].count;
}

Address module_tree_address(const ModuleInstance *instance, const Decl *decl, InstanceKey key)
{
    Address address = instance->address;
    address.is_data = decl->kind == DECL_DATA;
    address.type = decl->resource->type;
    address.name = decl->name;
    address.key = key;
    return address;
}

/* A block with count is a tuple of its instances, and one with for_each an object. */
static const Value *gather(Arena *arena, const Expansion *expansion, const Value **values)
{
    if (!expansion->known)
        return value_unknown(arena, &type_dynamic);
    if (expansion->kind == KEY_NONE)
        return values[0];
    if (expansion->kind == KEY_INDEX)
        return value_tuple(arena, values, expansion->count);

    Entry *entries = ARENA_ARRAY(arena, Entry, expansion->count);
    for (size_t i = 0; i < expansion->count; i++)
        entries[i] = (Entry){expansion_key(expansion, i).name, values[i]};
    return value_object(arena, entries, expansion->count);
}

/* Whatever loses its mark is masked all the same. */
static void unmark_instances(const Run *run, const ResourceType *type, const Value **values,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!value_has_items(values[i]) || !value_has_sensitive(values[i]))
            continue;
        if (run->host->saw_sensitive)
            run->host->saw_sensitive(run->host->context, values[i]);
        values[i] = type->unmark_for_expressions(run->arena, values[i]);
    }
}

void module_tree_set_resource(ModuleInstance *instance, const Decl *decl, const Value **values)
{
    Slot *slot = module_tree_slot(instance, decl);
    const ResourceType *type = decl->resource->descriptor;
    if (type && type->unmark_for_expressions)
        unmark_instances(instance->tree->run, type, values, slot->expansion.count);
    slot->value = gather(instance->tree->run->arena, &slot->expansion, values);
}

/* Outputs that have no value yet are unknown. Whoever refers to one has waited for it. */
static const Value *outputs_of(Arena *arena, const ModuleInstance *instance)
{
    if (instance->overridden_outputs)
        return instance->overridden_outputs;
    Entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < instance->module->decl_count; i++) {
        const Decl *decl = instance->module->decls[i];
        if (decl->kind != DECL_OUTPUT)
            continue;
        const Value *value = instance->slots[i].value;
        Entry entry = {decl->name, value ? value : value_unknown(arena, &type_dynamic)};
        ARENA_APPEND(arena, entries, count, entry);
    }
    return value_object(arena, entries, count);
}

static const Value *value_of(void *context, const Decl *decl)
{
    ModuleInstance *instance = context;
    Arena *arena = instance->tree->run->arena;
    Slot *slot = module_tree_slot(instance, decl);
    if (!slot->value && decl->kind == DECL_CALL) {
        const Value **values = ARENA_ARRAY(arena, const Value *, slot->expansion.count);
        for (size_t i = 0; i < slot->expansion.count; i++)
            values[i] = outputs_of(arena, slot->children[i]);
        slot->value = gather(arena, &slot->expansion, values);
    }
    return slot->value ? slot->value : value_unknown(arena, &type_dynamic);
}

void module_tree_publish_outputs(ModuleInstance *caller, const Decl *call)
{
    module_tree_slot(caller, call)->value = NULL;
}

ModuleScope module_tree_scope(ModuleInstance *instance)
{
    return module_scope(instance->module, instance->tree->run->cwd, value_of, instance);
}

ModuleScope module_tree_block_scope(Arena *arena, ModuleInstance *instance, const Decl *decl,
                                    InstanceKey key)
{
    const Expansion *expansion = &module_tree_slot(instance, decl)->expansion;
    ModuleScope scope = module_tree_scope(instance);
    scope.repetition =
        expansion_repetition(arena, expansion->kind == key.kind ? expansion : NULL, key);
    scope.owner = decl_is_resource(decl) ? decl : NULL;
    if (expansion->count > 1 && !instance->cache)
        instance->cache = eval_cache_new(instance->tree->run->arena);
    return scope;
}

Evaluator module_tree_evaluator(ModuleInstance *instance, ModuleScope *scope)
{
    const ModuleTree *tree = instance->tree;
    bool repeats = scope->repetition.index || scope->repetition.key;
    return (Evaluator){
        .arena = tree->scratch,
        .diags = tree->diags,
        .host = tree->run->host,
        .scope = &scope->base,
        .cache = repeats ? instance->cache : NULL,
    };
}

const Value *module_tree_keep(const ModuleTree *tree, const Value *value)
{
    return value_keep(tree->run->arena, tree->scratch, value);
}

bool module_tree_expand(ModuleInstance *instance, const Decl *decl)
{
    ModuleTree *tree = instance->tree;
    ModuleScope scope = module_tree_scope(instance);
    Evaluator ev = module_tree_evaluator(instance, &scope);
    Slot *slot = module_tree_slot(instance, decl);

    bool ok = expansion_eval(&ev, decl, !tree->keys_may_be_unknown, &slot->expansion);
    if (!ok)
        slot->expansion = (Expansion){0};
    if (slot->expansion.each)
        slot->expansion.each = module_tree_keep(tree, slot->expansion.each);
    return ok;
}

static bool expand_call(ModuleInstance *instance, const Decl *call)
{
    ModuleTree *tree = instance->tree;
    Slot *slot = module_tree_slot(instance, call);
    if (!module_tree_expand(instance, call))
        return false;
    if (tree->slot_count + slot->expansion.count * call->called->decl_count > MAX_MODULE_SLOTS) {
        diag_detail(diag_error(tree->diags, call->span, "Too many module instances"),
                    "Their declarations together would pass the limit of %d.", MAX_MODULE_SLOTS);
        slot->expansion = (Expansion){0};
        return false;
    }
    slot->children = ARENA_ARRAY(tree->run->arena, ModuleInstance *, slot->expansion.count);
    for (size_t i = 0; i < slot->expansion.count; i++)
        slot->children[i] = child_instance(instance, call, expansion_key(&slot->expansion, i));
    return true;
}

static const Value *variable_value(ModuleInstance *instance, const Decl *decl)
{
    ModuleTree *tree = instance->tree;
    if (!instance->parent) {
        const Value *input = value_get(tree->inputs, decl->name);
        return input ? input : value_unknown(tree->scratch, &type_dynamic);
    }
    const Decl *call = instance->module->call;
    const Expr *argument = decl->variable.argument;
    InstanceKey key = instance->address.modules[instance->address.depth - 1].key;
    ModuleScope scope = module_tree_block_scope(tree->scratch, instance->parent, call, key);
    Evaluator ev = module_tree_evaluator(instance->parent, &scope);
    return variable_accept(&ev, decl, argument ? eval_expr(&ev, argument) : NULL,
                           argument ? argument->span : call->span);
}

static bool evaluate(ModuleInstance *instance, const Decl *decl)
{
    ModuleTree *tree = instance->tree;
    Slot *slot = module_tree_slot(instance, decl);
    ModuleScope scope = module_tree_scope(instance);
    Evaluator ev = module_tree_evaluator(instance, &scope);

    switch (decl->kind) {
    case DECL_VARIABLE:
        slot->value = module_tree_keep(tree, variable_value(instance, decl));
        return !value_is_error(slot->value) &&
               variable_check(&ev, decl,
                              decl->variable.argument ? decl->variable.argument->span : NO_SPAN);
    case DECL_LOCAL:
        slot->value = value_keep_last(tree->run->arena, tree->scratch, eval_expr(&ev, decl->local));
        return !value_is_error(slot->value);
    case DECL_OUTPUT:
        slot->value = module_tree_keep(tree, output_eval(&ev, decl));
        return !value_is_error(slot->value);
    case DECL_CALL:
        return expand_call(instance, decl);
    case DECL_CHECK:
        conditions_check(&ev, &decl->assertions, SEVERITY_WARNING, "Check block assertion failed");
        return true;
    case DECL_EPHEMERAL:
        return ephemeral_open(instance, decl);
    case DECL_PROVIDER: {
        Arguments arguments;
        bool ok = provider_arguments_eval(&ev, decl, &arguments);
        slot->value = module_tree_keep(tree, arguments.value);
        return ok;
    }
    case DECL_RESOURCE:
    case DECL_DATA:
    case DECL_END:
        break;
    }
    return true;
}

bool module_tree_evaluate(ModuleInstance *instance, const Decl *decl)
{
    ModuleTree *tree = instance->tree;
    size_t first_diag = tree->diags->count;
    bool ok = evaluate(instance, decl);
    if (!ok)
        module_tree_slot(instance, decl)->value = &value_error;
    if (instance->parent)
        diags_set_address(tree->diags, first_diag, instance->text);
    arena_reset(tree->scratch);
    return ok;
}
