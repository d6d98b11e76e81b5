/* Inventories in Ansible's YAML format, and its files of variables. */
#include "funcs/inventory/document.h"

typedef struct {
    Inventory *inventory;
    const char *file;
} YamlReader;

static FileLine line_of(const YamlReader *reader, const Member *member)
{
    return (FileLine){reader->file, member->line};
}

static bool add_settings(const YamlReader *reader, const Node *mapping, Settings *settings)
{
    for (size_t i = 0; i < mapping->count; i++) {
        const Member *member = &mapping->members[i];
        settings_add(reader->inventory, settings,
                     (Setting){member->key, member->node->value, line_of(reader, member)});
    }
    return inventory_spend(reader->inventory, mapping->count);
}

static bool is_empty(const Node *node)
{
    const Value *value = node->value;
    return value_is_null(value) || (value->type->kind >= TYPE_STRING && value->length == 0);
}

static bool read_host(const YamlReader *reader, Group *group, const Member *host)
{
    Settings vars = {0};
    if (!is_empty(host->node) && !node_is_mapping(host->node))
        return inventory_fail(reader->inventory, line_of(reader, host),
                              "what follows a host must be a mapping of its variables");
    return (is_empty(host->node) || add_settings(reader, host->node, &vars)) &&
           group_add_pattern(reader->inventory, group, host->spelling, vars, line_of(reader, host));
}

static Group *read_group(const YamlReader *reader, const Member *definition);

static bool read_child(const YamlReader *reader, Group *parent, const Member *definition)
{
    Group *child = read_group(reader, definition);
    if (child)
        group_add_child(reader->inventory, parent, child);
    return child;
}

static bool read_variable(const YamlReader *reader, Group *group, const Member *variable)
{
    return group_set(reader->inventory, group,
                     (Setting){variable->key, variable->node->value, line_of(reader, variable)});
}

static bool read_section(const YamlReader *reader, Group *group, const Member *section)
{
    Inventory *inventory = reader->inventory;
    bool (*read)(const YamlReader *, Group *, const Member *) =
        str_is(section->key, "hosts")      ? read_host
        : str_is(section->key, "children") ? read_child
        : str_is(section->key, "vars")     ? read_variable
                                           : NULL;
    /* Ansible warns, and leaves the hosts out. Here, they would be destroyed. */
    if (!read)
        return inventory_fail(inventory, line_of(reader, section),
                              "a group has only hosts, children and vars, not \"%.*s\"",
                              STR_ARG(section->spelling));

    const Node *node = section->node;
    if (value_is_null(node->value))
        return true;
    if (node->value->type->kind == TYPE_STRING) {
        Str name = value_text(node->value);
        /* Names on lines of their own run together if they lack their colons. */
        if (str_find(name, STR(" ")) != STR_NOT_FOUND)
            return inventory_fail(inventory, line_of(reader, section),
                                  "each name under \"%.*s\" needs a colon after it",
                                  STR_ARG(section->key));
        Node nothing = {value_null(inventory->arena, &type_dynamic)};
        return read(reader, group, &(Member){name, name, section->line, &nothing});
    }
    if (!node_is_mapping(node))
        return inventory_fail(inventory, line_of(reader, section),
                              "\"%.*s\" must be a mapping: write \"NAME:\" for each, with no dash",
                              STR_ARG(section->key));
    for (size_t i = 0; i < node->count; i++)
        if (!inventory_spend(inventory, 1) || !read(reader, group, &node->members[i]))
            return false;
    return true;
}

static Group *read_group(const YamlReader *reader, const Member *definition)
{
    const Node *node = definition->node;
    if (!value_is_null(node->value) && !node_is_mapping(node))
        return inventory_fail(reader->inventory, line_of(reader, definition),
                              "the group \"%.*s\" must be a mapping, with hosts, children or vars",
                              STR_ARG(definition->spelling));
    Group *group =
        inventory_group(reader->inventory, definition->spelling, line_of(reader, definition));
    group_start_section(reader->inventory, group);
    group->defined = true;
    for (size_t i = 0; i < node->count; i++)
        if (!read_section(reader, group, &node->members[i]))
            return NULL;
    return group;
}

/* A mapping, or a null. */
static const Node *read_top(Inventory *inventory, const char *file, Str text, const char *of)
{
    const Node *top = document_read(inventory, file, text);
    if (!top || value_is_null(top->value) || node_is_mapping(top))
        return top;
    return inventory_fail(inventory, (FileLine){file}, "the file must be a YAML mapping of %s", of);
}

bool inventory_read_yaml(Inventory *inventory, const char *file, Str text)
{
    YamlReader reader = {inventory, file};
    const Node *top = read_top(inventory, file, text, "groups");
    for (size_t i = 0; top && i < top->count; i++) {
        const Member *member = &top->members[i];
        if (str_is(member->key, "plugin") && member->node->value->type->kind == TYPE_STRING)
            return inventory_fail_dynamic(inventory, line_of(&reader, member));
        if (!read_group(&reader, member))
            return false;
    }
    return top;
}

bool inventory_read_vars(Inventory *inventory, const char *file, Str text, Settings *vars)
{
    const Node *top = read_top(inventory, file, text, "variables, each as NAME: VALUE");
    return top && add_settings(&(YamlReader){inventory, file}, top, vars);
}
