#include "steps/fleet/hosts.h"

#include "config/evaluate.h"
#include "steps/context.h"
#include "value/convert.h"
#include "value/number.h"

/* One way to a host: a step's connection, if it has one, over the resource's. */
typedef struct {
    Evaluator *ev;
    const StepOwner *owner;
    const Block *own; /* or NULL */
} Way;

static const Value *setting_in(Evaluator *ev, const Block *block, const char *name)
{
    const Expr *written = block ? body_argument(&block->body, name) : NULL;
    const Value *value = written ? eval_expr(ev, written) : NULL;
    if (value && !value_is_null(value))
        return value;
    written = block ? body_argument(&block->body, "defaults") : NULL;
    value = written ? eval_expr(ev, written) : NULL;
    if (value && value_is_known(value))
        value = value_is_present(value) && type_is_mapping(value->type)
                    ? value_get(value, str_of(name))
                    : NULL;
    return value && !value_is_null(value) ? value : NULL;
}

/* NULL if it is not set, and unknown if it does not fit `type`. */
static const Value *setting(const Way *way, const char *name, const Type *type)
{
    const Value *old_connection = way->owner->old_connection;
    const Value *old = old_connection ? value_get(old_connection, str_of(name)) : NULL;
    const Value *value = setting_in(way->ev, way->own, name);
    if (!value)
        value = old && value_is_present(old)
                    ? old
                    : setting_in(way->ev, way->owner->resource->connection, name);
    if (!value || !value_is_known(value))
        return value;
    value = value_convert(way->ev->arena, value, type, NULL);
    return value ? value : value_unknown(way->ev->arena, type);
}

static const char *text_of(Arena *arena, const Value *value)
{
    return value && value_is_present(value) && value->length
               ? str_copy(arena, value_text(value)).ptr
               : NULL;
}

typedef void WayVisitor(void *context, const Way *way);

/* With for_each, each item may have a host of its own. */
static void visit_step(Way way, const Provisioner *step, WayVisitor *visit, void *context)
{
    Evaluator ev = *way.ev;
    StepItems items = {0};
    if (step->for_each)
        step_items_eval(&ev, step->for_each, &items);

    Binding item = {.name = STR(ITEM_NAME), .value = step_item_unknown(ev.arena).object};
    ev.bindings = step->for_each ? &item : NULL;
    way.ev = &ev;
    way.own = step->connection;
    if (items.count == 0)
        visit(context, &way);
    for (size_t i = 0; i < items.count; i++) {
        item.value = items.items[i].object;
        visit(context, &way);
    }
}

static void visit_ways(Steps *steps, Arena *arena, const StepOwner *owner, const Value *self,
                       WayVisitor *visit, void *context)
{
    const Resource *resource = owner->resource;
    Diags dropped = {0};
    ModuleScope scope = owner->scope;
    scope.self = self ? self : value_unknown(arena, &type_dynamic);
    Evaluator ev = {
        .arena = arena,
        .diags = &dropped,
        .host = steps->options.host,
        .scope = &scope.base,
    };
    Way way = {.ev = &ev, .owner = owner};
    if (resource->connection)
        visit(context, &way);
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        if (resource->provisioners[i].connection)
            visit_step(way, &resource->provisioners[i], visit, context);
    }
    diags_clear(&dropped);
}

bool resource_has_connection(const Resource *resource)
{
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        if (resource->provisioners[i].connection)
            return true;
    }
    return resource->connection;
}

typedef struct {
    HostNames names;
    bool resource_has_host;
} Collector;

static void collect_host(void *context, const Way *way)
{
    Collector *found = context;
    const Value *value = setting(way, "host", &type_string);
    HostName host = {.name = text_of(way->ev->arena, value), .is_own = !found->resource_has_host};
    found->resource_has_host |= value && !way->own;
    if (host.name)
        ARENA_APPEND(way->ev->arena, found->names.items, found->names.count, host);
}

HostNames steps_hosts(Steps *steps, Arena *arena, const StepOwner *owner, const Value *self)
{
    Collector found = {0};
    visit_ways(steps, arena, owner, self, collect_host, &found);
    return found.names;
}

bool steps_should_prefetch(const Steps *steps, const Resource *resource)
{
    return ssh_config_exists(steps->connector.ssh_config) && resource_has_connection(resource);
}

static void prefetch_host(void *ssh_config, const Way *way)
{
    const Value *wanted = setting(way, "ssh_config", &type_bool);
    if (wanted ? !value_is_known(wanted) || !wanted->boolean : !way->owner->in_prov)
        return;
    const char *host = text_of(way->ev->arena, setting(way, "host", &type_string));
    const Value *user = setting(way, "user", &type_string);
    const Value *port = setting(way, "port", &type_number);
    int64_t number = 0;
    if (host && (!user || value_is_known(user)) &&
        (!port || (value_is_known(port) && number_to_int(port, &number))) && number >= 0 &&
        number <= UINT16_MAX)
        ssh_config_prefetch(ssh_config, host, text_of(way->ev->arena, user), (int)number);
}

void steps_prefetch(Steps *steps, Arena *arena, const StepOwner *owner, const Value *self)
{
    visit_ways(steps, arena, owner, self, prefetch_host, steps->connector.ssh_config);
}
