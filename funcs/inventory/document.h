/* A file of YAML or JSON as Ansible reads it, with the order and the lines of its keys. */
#ifndef HCLRUN_FUNCS_INVENTORY_DOCUMENT_H
#define HCLRUN_FUNCS_INVENTORY_DOCUMENT_H

#include "funcs/inventory/inventory.h"

typedef struct Node Node;

typedef struct {
    Str key;
    Str spelling; /* of the key: 010 and no, where the key is 8 and false */
    size_t line;
    const Node *node;
} Member;

struct Node {
    const Value *value;
    Member *members; /* of a mapping, each key once; a sequence's items have no keys */
    size_t count;
};

/* An empty file gives a null. */
const Node *document_read(Inventory *inventory, const char *file, Str text);

static inline bool node_is_mapping(const Node *node)
{
    return node->value->type->kind == TYPE_OBJECT;
}

#endif
