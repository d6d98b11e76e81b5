/* Names of modules, resources and their instances: module.web["a"].task.node[0]. */
#ifndef HCLRUN_CONFIG_ADDRESS_H
#define HCLRUN_CONFIG_ADDRESS_H

#include "base/diag.h"
#include "parser/tree.h"

typedef enum {
    KEY_NONE,
    KEY_INDEX,
    KEY_NAME,
} KeyKind;

typedef struct {
    KeyKind kind;
    int64_t index;
    Str name;
} InstanceKey;

typedef struct {
    Str name;
    InstanceKey key;
} ModuleStep;

/* With an empty `type` it names a module. As a pattern, a last key of KEY_NONE means every key. */
typedef struct {
    const ModuleStep *modules; /* from the root down */
    uint32_t depth;
    bool is_data;
    Str type;
    Str name;
    InstanceKey key;
} Address;

int key_compare(InstanceKey a, InstanceKey b);

/* With its brackets; nothing for KEY_NONE. */
void key_append(GString *out, InstanceKey key);

/* Terraform's listing order: by module, data sources first, then type, name and key. */
int address_compare(const Address *a, const Address *b);

/* The same but for the last key, so instances of one resource compare equal. */
int address_compare_resources(const Address *a, const Address *b);

/* The one spelling of an address, so equal addresses have equal text. */
Str address_text(Arena *arena, const Address *address);

/* The same with no keys at all, which names a block: module.web.task.node. */
Str address_block(Arena *arena, const Address *address);

/* Only the module instance: module.web["a"], or empty text at the root. */
Str address_module(Arena *arena, const Address *address);

/* Whether `address` is `pattern` or lies within it. */
bool address_contains(const Address *pattern, const Address *address);

/* The same, but any key that `pattern` leaves out means every key. */
bool address_matches(const Address *pattern, const Address *address);

/* The key of the instance, or of the innermost module if `address` names no resource. */
static inline InstanceKey address_last_key(const Address *address)
{
    return address->type.len ? address->key : address->modules[address->depth - 1].key;
}

/* Both report what is wrong and return false. The result lives in `arena`. */
bool address_parse(Arena *arena, Str text, Address *address, Diags *diags);
bool address_from_expr(Arena *arena, const Expr *expr, Address *address, Diags *diags);

#endif
