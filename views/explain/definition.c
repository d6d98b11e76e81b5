#include "views/explain/definition.h"

#include "parser/calls.h"
#include "value/convert.h"
#include "value/number.h"

static const char *name_in(Arena *arena, const ModuleInstance *module, const char *kind, Str name)
{
    return str_printf(arena, "%.*s%s%s.%.*s", STR_ARG(module->text), module->parent ? "." : "",
                      kind, STR_ARG(name))
        .ptr;
}

static bool define(Definition *definition, const char *name, const Decl *decl, const Expr *expr,
                   ModuleInstance *module)
{
    *definition = (Definition){.name = name,
                               .decl = decl,
                               .expr = expr,
                               .module = module,
                               .scope = module_tree_scope(module)};
    return expr && !expr_holds_call(expr, "sensitive");
}

static bool define_output(Arena *arena, ModuleInstance *module, const Decl *decl,
                          Definition *definition)
{
    return decl && !decl_marks(decl) &&
           define(definition, name_in(arena, module, "output", decl->name), decl,
                  decl->output.value, module);
}

static bool define_input(Arena *arena, ModuleInstance *module, const Decl *decl,
                         Definition *definition)
{
    if (!module->parent || decl_marks(decl) ||
        !define(definition, name_in(arena, module, "var", decl->name), decl,
                decl->variable.argument, module->parent))
        return false;
    definition->scope = module_tree_block_scope(arena, module->parent, module->module->call,
                                                address_last_key(&module->address));
    return true;
}

bool definition_of_argument(Arena *arena, ModuleInstance *module, const Decl *decl, InstanceKey key,
                            Str name, Definition *definition)
{
    /* With no schema, nothing says which arguments are secrets. */
    const Schema *schema = decl->resource->schema;
    const Field *field = schema ? schema_field(schema, name) : NULL;
    if (!field || (field->flags & FIELD_SENSITIVE))
        return false;

    Address address = module_tree_address(module, decl, key);
    Str text = str_printf(arena, "%s.%s", address_text(arena, &address).ptr, field->name);
    if (!define(definition, text.ptr, decl, body_argument(decl->resource->body, field->name),
                module))
        return false;
    definition->scope = module_tree_block_scope(arena, module, decl, key);
    return true;
}

/* False if it does not say which instance is meant. */
static bool read_key(Arena *arena, const ModuleInstance *module, Referent referent,
                     InstanceKey *key)
{
    const Expansion *expansion = &module_tree_slot(module, referent.decl)->expansion;
    *key = (InstanceKey){.kind = expansion->kind};
    if (!expansion->known || !referent.key)
        return expansion->known && key->kind == KEY_NONE;

    const Value *value = value_convert(arena, referent.key,
                                       key->kind == KEY_INDEX ? &type_number : &type_string, NULL);
    if (!value || !value_is_present(value) || value_is_sensitive(value))
        return false;
    if (key->kind == KEY_INDEX)
        return number_to_int(value, &key->index);
    key->name = value_text(value);
    return true;
}

static ModuleInstance *called_instance(const ModuleInstance *caller, const Decl *call,
                                       InstanceKey key)
{
    ModuleInstance *child = module_tree_slot(caller, call)->newest_child;
    while (child && key_compare(address_last_key(&child->address), key) != 0)
        child = child->older_sibling;
    return child;
}

bool definition_of_referent(Arena *arena, ModuleInstance *module, Referent referent,
                            Definition *definition)
{
    const Decl *decl = referent.decl;
    InstanceKey key;
    switch (decl->kind) {
    case DECL_LOCAL:
        return define(definition, name_in(arena, module, "local", decl->name), decl, decl->local,
                      module);
    case DECL_VARIABLE:
        return define_input(arena, module, decl, definition);
    case DECL_OUTPUT:
        return define_output(arena, module, decl, definition);
    case DECL_CALL:
        module = referent.attribute.len && read_key(arena, module, referent, &key)
                     ? called_instance(module, decl, key)
                     : NULL;
        return module &&
               define_output(arena, module,
                             module_find(decl->called, DECL_OUTPUT, STR(""), referent.attribute),
                             definition);
    case DECL_RESOURCE:
    case DECL_DATA:
        return referent.attribute.len && read_key(arena, module, referent, &key) &&
               definition_of_argument(arena, module, decl, key, referent.attribute, definition);
    case DECL_EPHEMERAL:
    case DECL_PROVIDER:
    case DECL_END:
    case DECL_CHECK:
        break;
    }
    return false;
}

static const char *default_origin(Arena *arena, const Decl *variable, const char *because,
                                  const Value **given)
{
    const Expr *written = body_argument(&variable->block->body, "default");
    if (!written)
        return NULL;
    *given = eval_quietly(&(Evaluator){.arena = arena}, written);
    return str_printf(arena, "from its default at %s%s", place_text(arena, written->span), because)
        .ptr;
}

const char *variable_origin(const Explanation *explanation, const Decl *variable,
                            const Value **given)
{
    Arena *arena = explanation->arena;
    *given = NULL;
    if (variable->module->parent)
        return variable->variable.argument ? NULL : default_origin(arena, variable, "", given);
    if (!explanation->given_at)
        return NULL;

    Span place = explanation->given_at[variable->slot];
    if (!place.source)
        return default_origin(arena, variable, "", given);
    const char *name = place.source->name;
    bool is_text = g_str_has_prefix(name, "-var ") || g_str_has_prefix(name, "TF_VAR_") ||
                   strcmp(name, "your answer") == 0;
    const char *where = is_text ? name : place_text(arena, place);

    *given = explanation->as_given[variable->slot];
    if (value_is_null(*given) && !variable->variable.nullable && !decl_marks(variable))
        return default_origin(
            arena, variable,
            str_printf(arena, ", as %s gives null and it is not nullable", where).ptr, given);
    return str_printf(arena, "from %s", where).ptr;
}

static bool is_unset(const Explanation *explanation, const Decl *decl)
{
    return decl->kind == DECL_VARIABLE && !decl->module->parent && explanation->given_at &&
           !explanation->given_at[decl->slot].source && !decl->variable.fallback;
}

Lack lack_behind(Explanation *explanation, const Need *needs, size_t count)
{
    const NeedSearch *search = explanation_search(explanation, needs, count);
    Lack lack = {0};
    for (size_t i = 0; i < search->count; i++) {
        const Decl *decl = search->reached[i].need->decl;
        lack.needs_apply |= decl_is_resource(decl);
        if (!lack.unset_variable && is_unset(explanation, decl))
            lack.unset_variable = decl;
    }
    return lack;
}
