/* inventory(): each host's variables in Ansible's precedence, and each group's hosts. */
#include "funcs/builtin.h"
#include "funcs/inventory/inventory.h"

#include <stdlib.h>

typedef struct {
    Inventory *inventory;
    /* For the host or group at hand. */
    Groups groups;
    GArray *vars;            /* Entry */
    GArray *connection_vars; /* Setting */
} Builder;

/* `start` and all above them, or all below them level by level. */
static bool gather_groups(Builder *builder, Groups start, bool upwards)
{
    size_t visit = ++builder->inventory->visits;
    Groups *found = &builder->groups;
    found->count = 0;
    size_t followed = 0;
    for (size_t next = 0;; next++) {
        followed += start.count;
        for (size_t i = 0; i < start.count; i++) {
            if (start.items[i]->visit != visit) {
                start.items[i]->visit = visit;
                found->items[found->count++] = start.items[i];
            }
        }
        if (next == found->count)
            return inventory_spend(builder->inventory, followed);
        start = upwards ? found->items[next]->parents : found->items[next]->children;
    }
}

static int by_name(const void *left, const void *right)
{
    return str_compare((*(Group *const *)left)->name, (*(Group *const *)right)->name);
}

static int weakest_first(const void *left, const void *right)
{
    const Group *a = *(Group *const *)left, *b = *(Group *const *)right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return by_name(left, right);
}

static bool add_vars(Builder *builder, Settings settings)
{
    for (size_t i = 0; i < settings.count; i++) {
        const Setting *setting = &settings.items[i];
        Entry entry = {setting->name, value_mark_if(builder->inventory->arena, setting->value,
                                                    setting_is_secret(setting->name))};
        g_array_append_val(builder->vars, entry);
        if (str_starts_with(setting->name, STR("ansible_")))
            g_array_append_val(builder->connection_vars, *setting);
    }
    return inventory_spend(builder->inventory, settings.count);
}

/* What any file in group_vars/ says outranks what the inventory says of any group. */
static bool gather_vars(Builder *builder, const InventoryHost *host)
{
    const Groups *groups = &builder->groups;
    g_array_set_size(builder->vars, 0);
    g_array_set_size(builder->connection_vars, 0);
    qsort(groups->items, groups->count, sizeof(Group *), weakest_first);
    bool ok = true;
    for (size_t i = 0; ok && i < groups->count; i++)
        ok = add_vars(builder, groups->items[i]->inline_vars);
    for (size_t i = 0; ok && i < groups->count; i++)
        ok = add_vars(builder, groups->items[i]->file_vars);
    return ok && add_vars(builder, host->inline_vars) && add_vars(builder, host->file_vars);
}

static const Value *group_names(Arena *arena, const Groups *groups)
{
    qsort(groups->items, groups->count, sizeof(Group *), by_name);
    const Value **names = ARENA_ARRAY(arena, const Value *, groups->count);
    for (size_t i = 0; i < groups->count; i++)
        names[i] = groups->items[i]->label;
    return value_list(arena, &type_string, names, groups->count);
}

static const Value *host_value(Builder *builder, const InventoryHost *host)
{
    Arena *arena = builder->inventory->arena;
    if (!gather_groups(builder, host->groups, true) || !gather_vars(builder, host))
        return NULL;
    Settings settings = {(void *)builder->connection_vars->data, builder->connection_vars->len};
    Entry attributes[] = {
        {STR("connection"), inventory_connection(builder->inventory, host, settings)},
        {STR("groups"), group_names(arena, &builder->groups)},
        {STR("vars"), value_object(arena, (void *)builder->vars->data, builder->vars->len)},
    };
    return attributes[0].value ? value_object(arena, attributes, G_N_ELEMENTS(attributes)) : NULL;
}

/* In Ansible's order, on which groups.db[0] relies. */
static const Value *group_value(Builder *builder, Group *group)
{
    Inventory *inventory = builder->inventory;
    if (!gather_groups(builder, (Groups){&group, 1}, false))
        return NULL;
    const Value **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < builder->groups.count; i++) {
        const Group *member = builder->groups.items[i];
        if (!inventory_spend(inventory, member->host_count))
            return NULL;
        for (size_t j = 0; j < member->host_count; j++) {
            if (member->hosts[j]->visit != inventory->visits) {
                member->hosts[j]->visit = inventory->visits;
                ARENA_APPEND(inventory->arena, names, count, member->hosts[j]->label);
            }
        }
    }
    return value_list(inventory->arena, &type_string, names, count);
}

static const Value *build(Builder *builder)
{
    const Inventory *inventory = builder->inventory;
    Arena *arena = inventory->arena;
    Entry *hosts = ARENA_ARRAY(arena, Entry, inventory->host_count);
    for (size_t i = 0; i < inventory->host_count; i++) {
        hosts[i] = (Entry){inventory->hosts[i]->name, host_value(builder, inventory->hosts[i])};
        if (!hosts[i].value)
            return NULL;
    }
    Entry *groups = ARENA_ARRAY(arena, Entry, inventory->groups.count);
    for (size_t i = 0; i < inventory->groups.count; i++) {
        Group *group = inventory->groups.items[i];
        groups[i] = (Entry){group->name, group_value(builder, group)};
        if (!groups[i].value)
            return NULL;
    }
    Entry attributes[] = {
        {STR("groups"), value_object(arena, groups, inventory->groups.count)},
        {STR("hosts"), value_object(arena, hosts, inventory->host_count)},
    };
    return value_object(arena, attributes, G_N_ELEMENTS(attributes));
}

const Value *fn_inventory(Call *call)
{
    Inventory inventory = inventory_new(call);
    if (!inventory_read(&inventory))
        return NULL;
    g_autoptr(GArray) vars = g_array_new(false, false, sizeof(Entry));
    g_autoptr(GArray) connection_vars = g_array_new(false, false, sizeof(Setting));
    return build(&(Builder){
        .inventory = &inventory,
        .groups = {ARENA_ARRAY(call->arena, Group *, inventory.groups.count)},
        .vars = vars,
        .connection_vars = connection_vars,
    });
}
