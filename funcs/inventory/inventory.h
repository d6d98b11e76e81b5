/* An Ansible inventory while it is read: hosts, groups and their variables. Whatever returns false
 * or NULL has failed the call. No message quotes a value, since any may be a password. */
#ifndef HCLRUN_FUNCS_INVENTORY_INVENTORY_H
#define HCLRUN_FUNCS_INVENTORY_INVENTORY_H

#include "funcs/function.h"

typedef struct {
    const char *file; /* as shown in messages */
    size_t line;      /* or 0 */
} FileLine;

typedef struct {
    Str name;
    const Value *value;
    FileLine where;
} Setting;

/* Of those with one name, the last wins. */
typedef struct {
    Setting *items;
    size_t count;
} Settings;

typedef struct Group Group;

typedef struct {
    Group **items;
    size_t count;
} Groups;

typedef struct {
    Str name;
    Settings inline_vars; /* from the inventory itself */
    Settings file_vars;   /* from host_vars/ */
    Groups groups;        /* that list it; may repeat */
    size_t visit;         /* the latest walk that came by */
    const Value *label;   /* its name as a value */
} InventoryHost;

struct Group {
    Str name;
    Settings inline_vars;
    Settings file_vars;
    InventoryHost **hosts; /* may repeat, like `children` and `parents` */
    size_t host_count;
    Groups children;
    Groups parents;
    int64_t priority;  /* ansible_group_priority */
    size_t depth;      /* the longest way down from `all` */
    bool defined;      /* and not just named as a child, or given variables */
    bool has_section;  /* of any kind */
    Groups awaited_by; /* the parents that named it before it had one */
    FileLine where;    /* of its first mention */
    size_t visit;
    const Value *label;
};

typedef struct {
    Call *call;
    Arena *arena;
    InventoryHost **hosts; /* in the order of their first mention */
    size_t host_count;
    Groups groups;
    GHashTable *hosts_by_name;
    GHashTable *groups_by_name;
    Group *all;
    Group *ungrouped;
    GHashTable *literal; /* the strings that are tagged !unsafe, and so are no templates */
    uint64_t parts;
    size_t visits;
} Inventory;

/* model.c */

Inventory inventory_new(Call *call);

/* All return NULL. */
void *inventory_fail(const Inventory *inventory, FileLine where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void *inventory_fail_vaulted(const Inventory *inventory, FileLine where);
void *inventory_fail_dynamic(const Inventory *inventory, FileLine where);

/* Ranges, aliases and nested groups all multiply, so work is counted against MAX_VALUE_PARTS. */
bool inventory_spend(Inventory *inventory, uint64_t parts);

/* These find or add. */
Group *inventory_group(Inventory *inventory, Str name, FileLine where);
InventoryHost *inventory_host(Inventory *inventory, Str name, bool *is_new);

/* As in Ansible, only now does it take its place among the children of those that await it. */
void group_start_section(Inventory *inventory, Group *group);

void group_add_host(Inventory *inventory, Group *group, InventoryHost *host);
void group_add_child(Inventory *inventory, Group *parent, Group *child);
bool group_set(Inventory *inventory, Group *group, Setting setting);
void settings_add(Inventory *inventory, Settings *settings, Setting setting);

/* Once all is read: fills `all` and `ungrouped`, and sets the depths. */
bool inventory_link(Inventory *inventory);

/* host_pattern.c: adds the hosts of a pattern such as web[01:20].example.net:2222. */
bool group_add_pattern(Inventory *inventory, Group *group, Str pattern, Settings vars,
                       FileLine where);

/* files.c: the inventory that the call names, with the group_vars/ and host_vars/ beside it. */
bool inventory_read(Inventory *inventory);

/* ini.c and yaml.c. `text` has no byte order mark. */
bool inventory_read_ini(Inventory *inventory, const char *file, Str text);
bool inventory_read_yaml(Inventory *inventory, const char *file, Str text);
bool inventory_read_vars(Inventory *inventory, const char *file, Str text, Settings *vars);

/* python_literal.c: what Ansible makes of a value in an INI file. It cannot fail. */
const Value *python_literal_or_text(Arena *arena, Str text);

/* connection.c */

/* The arguments for a connection block. `vars` are its ansible_* ones, the weakest first. */
const Value *inventory_connection(Inventory *inventory, const InventoryHost *host, Settings vars);

bool setting_is_secret(Str name);

/* words.c: splits as a POSIX shell would, with nothing expanded. False if a quote is left open. */
bool split_words(Arena *arena, Str text, Str **words, size_t *count);

#endif
