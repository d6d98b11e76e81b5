/* Shared by the files that record and recall the values of destroy steps. */
#ifndef HCLRUN_ENGINE_DESTROY_VALUES_INTERNAL_H
#define HCLRUN_ENGINE_DESTROY_VALUES_INTERNAL_H

#include "engine/destroy_values/destroy_values.h"

/* How many locals and module variables a value is followed through. Real ones pass a handful. */
enum {
    MAX_DEFINITION_DEPTH = 32
};

/* The entry that says where the resource's connection led. No expression is recorded by this name.
 */
#define CONNECTION_ENTRY "connection"

/* What a value is used for, which decides whether it is recorded. */
typedef enum {
    ROLE_PLAIN,
    ROLE_DEFAULTS, /* a connection's `defaults`, whose attributes have the roles of arguments */
    ROLE_LOGIN,    /* such as a key's path: recorded, but used only if the present has none */
    ROLE_SECRET,   /* such as a password: never recorded */
} Role;

static inline bool role_is_credential(Role role)
{
    return role == ROLE_LOGIN || role == ROLE_SECRET;
}

/* Where an expression is written, and so what its names mean. */
typedef struct {
    Arena *arena;
    ModuleInstance *module;
    ModuleScope scope;
    const Decl *block;       /* the resource or module call whose each.value this is; or NULL */
    const Binding *bindings; /* of the for expressions around it */
    uint32_t levels_up;      /* from the module of the steps */
    bool may_cache;          /* not while expressions are substituted */
} Site;

/* An expression, as a step or a definition uses it. */
typedef struct {
    const Site *site;
    const Expr *expr;
    Role role;
} Operand;

typedef void OperandVisitor(void *context, Operand operand);

/* The keys and indexes between a value and one of its parts, starting at the part. */
typedef struct Trail {
    const struct Trail *next;
    const Value *key;
} Trail;

/* operands.c */

/* Visits the arguments of a resource's steps, or only of its destroy steps, with their own
 * connections. Returns the resource's connection if one of them uses it, or else NULL. */
const Block *operands_of_steps(const Site *site, const Resource *resource, bool destroy_only,
                               OperandVisitor *visit, void *context);

/* `connection` may be NULL. */
void operands_of_connection(const Site *site, const Block *connection, OperandVisitor *visit,
                            void *context);

/* Visits the expressions directly within `operand`. */
void operand_each_child(Operand operand, OperandVisitor *visit, void *context);

/* Visits the index keys of an input: each.key in var.hosts[each.key].port. */
void operand_each_key(Operand input, OperandVisitor *visit, void *context);

/* Whether it reads something that may differ by the time of a destroy, and at most takes attributes
 * and indexes of that: var.hosts[each.key].port. If so, `input` is what it reads. */
bool operand_is_input(Operand operand, Reference *input);

/* Whether it is of a kind that may be recorded, and uses no name of a loop around it. */
bool operand_is_recordable(Operand operand);

/* What it is recorded under. */
Str operand_name(Operand operand);

/* NULL if it fails, which is not reported. */
const Value *site_evaluate(const Site *site, const Expr *expr);

/* The role of the attribute `name`, with that `value` (or NULL), of an object that has `role`. */
Role attribute_role(Role role, Str name, const Value *value);

/* definition.c */

/* The expression that gives one part of a value. */
typedef struct {
    Site site;
    const Expr *expr;
    const Trail *rest; /* the keys still to be taken of its value, starting at the value */
    Marks marks;       /* of the variables that it passes through */
    bool is_guess;     /* an argument of merge() that is no longer known may have overridden it */
} Definition;

/* Follows `operand` and then `trail` through locals, module arguments, objects and merge(). That
 * needs no value on the way, so it finds var.password for local.ssh["b"].password even when
 * local.ssh has lost that key. False if it finds nothing. */
bool definition_find(Operand operand, const Trail *trail, Definition *definition);

/* Whether it is a template, call or the like, other than `origin`, that may mix a secret with plain
 * values. Those are then recorded in the place of its own value. */
bool definition_is_computed(const Definition *definition, const Expr *origin);

/* NULL unless it is wholly known. */
const Value *definition_value(const Definition *definition);

/* parts.c */

/* The key or index of a collection's item. */
const Value *part_key(Arena *arena, const Value *collection, size_t number);

/* The item of `collection` at `key`, with its marks; NULL if there is none, or no collection. */
const Value *part_at(Arena *arena, const Value *collection, const Value *key);

/* `collection` with other items. A list or map whose items change type becomes a tuple or object.
 */
const Value *parts_replace(Arena *arena, const Value *collection, const Value **items);

#endif
