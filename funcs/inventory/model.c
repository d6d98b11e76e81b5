/* Hosts and groups, and how they hang together. */
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "funcs/inventory/inventory.h"
#include "value/convert.h"
#include "value/number.h"

Inventory inventory_new(Call *call)
{
    Inventory inventory = {
        .call = call,
        .arena = call->arena,
        .hosts_by_name = str_table_new(call->arena),
        .groups_by_name = str_table_new(call->arena),
        .literal = table_new(call->arena, NULL, NULL),
    };
    FileLine nowhere = {str_copy(call->arena, arg_string(call, 0)).ptr};
    inventory.all = inventory_group(&inventory, STR("all"), nowhere);
    inventory.ungrouped = inventory_group(&inventory, STR("ungrouped"), nowhere);
    inventory.all->defined = inventory.ungrouped->defined = true;
    inventory.all->has_section = inventory.ungrouped->has_section = true;
    group_add_child(&inventory, inventory.all, inventory.ungrouped);
    return inventory;
}

void *inventory_fail(const Inventory *inventory, FileLine where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    Call *call = inventory->call;
    const char *file = value_is_sensitive(call->given[0]) ? "(sensitive value)" : where.file;
    if (where.line)
        return call_fail(call, "%s:%zu: %s", file, where.line, why);
    return call_fail(call, "%s: %s", file, why);
}

void *inventory_fail_vaulted(const Inventory *inventory, FileLine where)
{
    inventory_fail(inventory, where,
                   "this is encrypted with Ansible Vault, which is not supported");
    inventory->call->failure.hint =
        "Show it with \"ansible-vault view\", and move it to a variable in a file that is "
        "encrypted with age: age -r RECIPIENT -o secrets.auto.provvars.age";
    return NULL;
}

void *inventory_fail_dynamic(const Inventory *inventory, FileLine where)
{
    inventory_fail(inventory, where, "this is a dynamic inventory, which is not run");
    inventory->call->failure.hint =
        "Write its hosts to a file: ansible-inventory -i SOURCE --list --yaml --output hosts.yml";
    return NULL;
}

bool inventory_spend(Inventory *inventory, uint64_t parts)
{
    return call_within(inventory->call, limit_parts(inventory->parts += parts));
}

Group *inventory_group(Inventory *inventory, Str name, FileLine where)
{
    const Value *label = value_string(inventory->arena, name);
    name = value_text(label);
    Group *group = g_hash_table_lookup(inventory->groups_by_name, &name);
    if (group)
        return group;

    group = ARENA_NEW(inventory->arena, Group);
    *group = (Group){.name = name, .label = label, .priority = 1, .where = where};
    g_hash_table_insert(inventory->groups_by_name, &group->name, group);
    ARENA_APPEND(inventory->arena, inventory->groups.items, inventory->groups.count, group);
    return group;
}

InventoryHost *inventory_host(Inventory *inventory, Str name, bool *is_new)
{
    name = unicode_nfc(inventory->arena, name);
    InventoryHost *host = g_hash_table_lookup(inventory->hosts_by_name, &name);
    *is_new = !host;
    if (host)
        return host;

    host = ARENA_NEW(inventory->arena, InventoryHost);
    host->name = str_copy(inventory->arena, name);
    host->label = value_string(inventory->arena, host->name);
    g_hash_table_insert(inventory->hosts_by_name, &host->name, host);
    ARENA_APPEND(inventory->arena, inventory->hosts, inventory->host_count, host);
    return host;
}

void group_add_host(Inventory *inventory, Group *group, InventoryHost *host)
{
    ARENA_APPEND(inventory->arena, group->hosts, group->host_count, host);
    ARENA_APPEND(inventory->arena, host->groups.items, host->groups.count, group);
}

void group_add_child(Inventory *inventory, Group *parent, Group *child)
{
    ARENA_APPEND(inventory->arena, parent->children.items, parent->children.count, child);
    ARENA_APPEND(inventory->arena, child->parents.items, child->parents.count, parent);
}

void group_start_section(Inventory *inventory, Group *group)
{
    group->has_section = true;
    for (size_t i = 0; i < group->awaited_by.count; i++)
        group_add_child(inventory, group->awaited_by.items[i], group);
    group->awaited_by = (Groups){0};
}

void settings_add(Inventory *inventory, Settings *settings, Setting setting)
{
    setting.name = unicode_nfc(inventory->arena, setting.name);
    ARENA_APPEND(inventory->arena, settings->items, settings->count, setting);
}

bool group_set(Inventory *inventory, Group *group, Setting setting)
{
    if (!str_is(setting.name, "ansible_group_priority")) {
        settings_add(inventory, &group->inline_vars, setting);
        return true;
    }
    const Value *number = value_convert(inventory->arena, setting.value, &type_number, NULL);
    if (number && value_is_present(number) && number_to_int(number, &group->priority))
        return true;
    return inventory_fail(inventory, setting.where,
                          "ansible_group_priority must be a whole number");
}

static bool has_own_group(const Inventory *inventory, const InventoryHost *host)
{
    for (size_t i = 0; i < host->groups.count; i++)
        if (host->groups.items[i] != inventory->all &&
            host->groups.items[i] != inventory->ungrouped)
            return true;
    return false;
}

static void leave_group(InventoryHost *host, const Group *group)
{
    size_t kept = 0;
    for (size_t i = 0; i < host->groups.count; i++)
        if (host->groups.items[i] != group)
            host->groups.items[kept++] = host->groups.items[i];
    host->groups.count = kept;
}

/* Whatever the files say, `ungrouped` has just the hosts that are in no group but `all`. */
static void fill_ungrouped(Inventory *inventory)
{
    Group *ungrouped = inventory->ungrouped;
    size_t visit = ++inventory->visits;
    for (size_t i = 0; i < inventory->host_count; i++) {
        InventoryHost *host = inventory->hosts[i];
        if (has_own_group(inventory, host)) {
            leave_group(host, ungrouped);
            host->visit = visit;
        } else {
            group_add_host(inventory, ungrouped, host);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < ungrouped->host_count; i++)
        if (ungrouped->hosts[i]->visit != visit)
            ungrouped->hosts[kept++] = ungrouped->hosts[i];
    ungrouped->host_count = kept;
}

/* `group` still waits for a parent, and so does that parent. The way up must come round. */
static bool fail_on_circle(Inventory *inventory, Group *group)
{
    while (group->visit != SIZE_MAX) {
        group->visit = SIZE_MAX;
        Group **parent = group->parents.items;
        while (!(*parent)->visit)
            parent++;
        group = *parent;
    }
    return inventory_fail(inventory, group->where, "the group \"%.*s\" is among its own children",
                          STR_ARG(group->name));
}

/* Parents before children. Meanwhile `visit` counts the parents that a group waits for. */
static bool set_depths(Inventory *inventory)
{
    const Groups *groups = &inventory->groups;
    Groups ready = {ARENA_ARRAY(inventory->arena, Group *, groups->count)};
    for (size_t i = 0; i < groups->count; i++)
        if (!(groups->items[i]->visit = groups->items[i]->parents.count))
            ready.items[ready.count++] = groups->items[i];

    for (size_t i = 0; i < ready.count; i++) {
        const Group *parent = ready.items[i];
        for (size_t j = 0; j < parent->children.count; j++) {
            Group *child = parent->children.items[j];
            child->depth = MAX(child->depth, parent->depth + 1);
            if (--child->visit == 0)
                ready.items[ready.count++] = child;
        }
    }
    for (size_t i = 0; i < groups->count; i++)
        if (groups->items[i]->visit)
            return fail_on_circle(inventory, groups->items[i]);
    return true;
}

bool inventory_link(Inventory *inventory)
{
    for (size_t i = 0; i < inventory->groups.count; i++) {
        Group *group = inventory->groups.items[i];
        if (!group->defined)
            return inventory_fail(inventory, group->where,
                                  "there is no group \"%.*s\"; if it has no hosts, add an empty "
                                  "section [%.*s]",
                                  STR_ARG(group->name), STR_ARG(group->name));
        if (group != inventory->all && group->parents.count == 0)
            group_add_child(inventory, inventory->all, group);
    }
    fill_ungrouped(inventory);
    return set_depths(inventory);
}
