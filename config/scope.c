#include "config/scope.h"

#include "config/names.h"
#include "value/number.h"

static const Value *path_value(const ModuleScope *scope, Arena *arena, Str name)
{
    if (str_is(name, "module"))
        return value_string(arena, scope->module->path);
    const Module *root = scope->module;
    while (root->parent)
        root = root->parent;
    if (str_is(name, "root"))
        return value_string(arena, root->path);
    return scope->cwd.len ? value_string(arena, scope->cwd) : value_unknown(arena, &type_string);
}

static const Value *terraform_value(const ModuleScope *scope, Evaluator *ev, Str name)
{
    if (str_is(name, "workspace"))
        return value_string(ev->arena, str_of(scope->module->workspace));
    /* Known at plan time, it would make the plan and the apply disagree. */
    if (ev->host && ev->host->phase == PHASE_APPLY)
        return value_bool(true);
    return value_unknown(ev->arena, &type_bool);
}

/* A resource as its own steps see it: the other instances may not be there yet. */
static const Value *owner_value(const ModuleScope *scope, Arena *arena)
{
    const Repetition *repetition = &scope->repetition;
    int64_t index;
    if (repetition->key && value_is_present(repetition->key)) {
        Entry *entry = ARENA_NEW(arena, Entry);
        *entry = (Entry){value_text(repetition->key), scope->self};
        return value_object(arena, entry, 1);
    }
    if (repetition->index && value_is_present(repetition->index) &&
        number_to_int(repetition->index, &index)) {
        const Value **items = ARENA_ARRAY(arena, const Value *, (size_t)index + 1);
        const Value *other = value_unknown(arena, &type_dynamic);
        for (int64_t i = 0; i <= index; i++)
            items[i] = i == index ? scope->self : other;
        return value_tuple(arena, items, (size_t)index + 1);
    }
    return repetition->key || repetition->index ? value_unknown(arena, &type_dynamic) : scope->self;
}

static const Value *resolve(Scope *base, Evaluator *ev, const Reference *reference)
{
    const ModuleScope *scope = (const ModuleScope *)base;
    const Repetition *repetition = &scope->repetition;

    const Decl *decl = names_find(scope->module, reference);
    if (decl && decl == scope->owner && scope->self) {
        ev->cache = NULL; /* unlike any other resource, it differs between the instances */
        return owner_value(scope, ev->arena);
    }
    if (decl)
        return scope->value_of(scope->context, decl);

    Surroundings around = {repetition->index != NULL, repetition->key != NULL, scope->self != NULL};
    if (!names_check(scope->module, reference, around, ev->diags))
        return &value_error;

    switch (reference->kind) {
    case REFERENCE_PATH:
        return path_value(scope, ev->arena, reference->name);
    case REFERENCE_TERRAFORM:
        return terraform_value(scope, ev, reference->name);
    case REFERENCE_COUNT:
        return repetition->index;
    case REFERENCE_EACH:
        return str_is(reference->name, "key") ? repetition->key : repetition->value;
    case REFERENCE_SELF:
        return scope->self;
    case REFERENCE_VARIABLE:
    case REFERENCE_LOCAL:
    case REFERENCE_RESOURCE:
    case REFERENCE_DATA:
    case REFERENCE_EPHEMERAL:
    case REFERENCE_MODULE:
    case REFERENCE_BARE:
        break;
    }
    return &value_error;
}

static const struct Function *find_function(Scope *base, Evaluator *ev, Name name,
                                            bool *has_provider)
{
    Str rest = str_from(name.text, strlen("provider::")), local = rest;
    str_next(&rest, ':', &local);
    const ProviderSchema *provider = module_find_provider(
        ev->arena, ((const ModuleScope *)base)->module, local, name.span, ev->diags);
    *has_provider = provider;
    return provider && rest.len ? provider->find_function(provider, str_from(rest, 1)) : NULL;
}

ModuleScope module_scope(const Module *module, Str cwd,
                         const Value *(*value_of)(void *context, const Decl *decl), void *context)
{
    return (ModuleScope){
        {.resolve = resolve, .find_function = find_function}, module, value_of, context, cwd};
}
