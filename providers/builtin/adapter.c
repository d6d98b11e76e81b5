/* The provider interface over the built-in types. It does for all of them what their schemas can
 * say: defaults, and which changes replace an object. */
#include "base/unicode.h"
#include "providers/builtin/types.h"
#include "providers/provider.h"
#include "value/convert.h"

static const BuiltinActions *actions_of(const ProviderCall *call)
{
    return call->type->implementation;
}

static ResourceCall call_on(const ProviderCall *call, const Value *object, int cancel_fd)
{
    Arguments arguments = call->config;
    arguments.schema = &call->type->schema;
    arguments.value = object;
    return (ResourceCall){
        .arena = call->arena,
        .diags = call->diags,
        .arguments = arguments,
        .prior = call->proposed ? call->prior : NULL,
        .successor = call->successor,
        .cancel_fd = cancel_fd,
    };
}

/* An action that a type does not have leaves the object as it is. */
static void act(ProviderCall *call, ResourceAction *action, const Value *object, int cancel_fd)
{
    ResourceCall resource_call = call_on(call, object, cancel_fd);
    call->result = action ? action(&resource_call) : object;
}

static bool is_slow(const ProviderCall *call)
{
    return actions_of(call)->is_slow &&
           (call->operation == PROVIDER_APPLY || call->operation == PROVIDER_READ_DATA);
}

static void read_resource(ProviderCall *call, int cancel_fd)
{
    act(call, actions_of(call)->refresh, call->prior, cancel_fd);
}

/* Whether the map `after` is `before`, which may be null or NULL, with only null entries added. */
static bool adds_only_nulls(const Value *before, const Value *after)
{
    if (!value_has_items(after))
        return false;
    bool had_entries = before && value_has_items(before);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < after->length; i++) {
        const Value *old = had_entries ? value_get(before, after->keys[i]) : NULL;
        if (old ? !value_identical(old, after->items[i]) : !value_is_null(after->items[i]))
            return false;
        kept += old != NULL;
    }
    return !had_entries || kept == before->length;
}

static bool requires_replace(const Schema *schema, Str name, const Value *before,
                             const Value *after)
{
    if (value_is_null(after) ? !before || value_is_null(before)
                             : before && value_identical(before, after))
        return false;
    const Field *field = schema_field(schema, name);
    return field && (field->flags & FIELD_REPLACES) &&
           !((field->flags & FIELD_SPARSE) && adds_only_nulls(before, after));
}

static void plan_change(ProviderCall *call, int cancel_fd)
{
    act(call, actions_of(call)->plan, call->proposed, cancel_fd);
    const Value *planned = call->result;
    for (uint32_t i = 0; call->prior && planned && i < planned->length; i++) {
        Str name = planned->keys[i];
        if (requires_replace(&call->type->schema, name, value_get(call->prior, name),
                             planned->items[i]))
            ARENA_APPEND(call->arena, call->requires_replace, call->requires_replace_count,
                         attribute_path_of(call->arena, name));
    }
}

static void apply_change(ProviderCall *call, int cancel_fd)
{
    const BuiltinActions *actions = actions_of(call);
    if (call->proposed) {
        act(call, call->prior ? actions->update : actions->create, call->proposed, cancel_fd);
        return;
    }
    ResourceCall resource_call = call_on(call, call->prior, cancel_fd);
    if (!actions->destroy || actions->destroy(&resource_call))
        call->result = value_null(call->arena, &type_dynamic);
}

static void read_data(ProviderCall *call, int cancel_fd)
{
    act(call, actions_of(call)->create, call->proposed, cancel_fd);
}

static const Value *default_object(Arena *arena, const Schema *schema)
{
    const Type *type = schema_type(arena, schema);
    const Value **items = ARENA_ARRAY(arena, const Value *, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const Field *field = schema_field(schema, type->members[i].name);
        items[i] = field->fallback
                       ? value_convert(arena, value_string(arena, str_of(field->fallback)),
                                       field->type, NULL)
                       : value_null(arena, type->members[i].type);
    }
    return value_object_of(arena, type, items);
}

static void import_resource(ProviderCall *call, int cancel_fd)
{
    const BuiltinActions *actions = actions_of(call);
    const Schema *schema = &call->type->schema;
    if (!actions->import) {
        diag_detail(
            diag_error(call->diags, call->config.span, "%s cannot be imported", schema->name),
            "An id would not say what it is made of.");
        return;
    }
    size_t errors = call->diags->error_count;
    ResourceCall resource_call = call_on(call, default_object(call->arena, schema), cancel_fd);
    if (call->id.len && unicode_is_valid(call->id))
        call->result = actions->import(&resource_call, call->id);
    if (!call->result && call->diags->error_count == errors)
        diag_detail(diag_error(call->diags, call->config.span, "Invalid id for a %s", schema->name),
                    "It must be %s.", actions->import_form);
}

static void move_resource(ProviderCall *call, int cancel_fd)
{
    ResourceCall resource_call =
        call_on(call, default_object(call->arena, &call->type->schema), cancel_fd);
    call->result = actions_of(call)->move(&resource_call, call->prior);
}

const Provider builtin_provider = {
    .is_slow = is_slow,
    .read = read_resource,
    .plan = plan_change,
    .apply = apply_change,
    .read_data = read_data,
    .import = import_resource,
    .move = move_resource,
};
