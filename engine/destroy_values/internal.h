/* Shared by the files that record and recall the values of destroy steps. */
#ifndef HCLRUN_ENGINE_DESTROY_VALUES_INTERNAL_H
#define HCLRUN_ENGINE_DESTROY_VALUES_INTERNAL_H

#include "engine/destroy_values/destroy_values.h"
#include "funcs/function.h"

enum {
    /* How many locals and module variables a value is followed through. Real ones pass a handful.
     */
    MAX_DEFINITION_DEPTH = 32,
    MAX_RECORDED_FILE_BYTES = 64 << 10, /* each instance has a copy of its own */
};

/* No expression is recorded by these names. */
#define CONNECTION_ENTRY "connection" /* where the resource's connection led */
#define FILES_ENTRY "files"           /* see old_files.c */

/* NULL unless `value`, which may be NULL, is an object or a map. */
static inline const Value *as_mapping(const Value *value)
{
    return value && value_has_items(value) && type_is_mapping(value->type) ? value : NULL;
}

/* Whether `value`, which may be NULL, is a string that is not empty. */
static inline bool value_is_text(const Value *value)
{
    return value && value_is_present(value) && value->type->kind == TYPE_STRING && value->length;
}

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
    bool follows_writer;     /* an earlier destroy step may write local files */
} Site;

/* An expression, as a step or a definition uses it. */
typedef struct {
    const Site *site;
    const Expr *expr;
    Role role;
    bool is_command;      /* it is a whole command, or an entry of `inline` */
    bool has_secret_name; /* it is or lies in an attribute with a name such as API_TOKEN */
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

/* If it is a recordable call that reads a file, or only decodes and selects from one, as
 * yamldecode(file("hosts.yml"))[each.key] does: that call. A `for` that reads files counts as one.
 * Otherwise NULL. */
const Expr *operand_file_call(Operand operand);

/* Visits the operands of such a one, but for those that lead to its call. */
void operand_each_file_argument(Operand operand, OperandVisitor *visit, void *context);

/* Whether it is of a kind that may be recorded, and uses no name of a loop around it. */
bool operand_is_recordable(Operand operand);

/* What it is recorded under. */
Str operand_name(Operand operand);

/* `scope` is filled in, and must last as long as the result. */
Evaluator site_evaluator(const Site *site, ModuleScope *scope);

/* NULL if it fails, which is not reported. */
const Value *site_evaluate(const Site *site, const Expr *expr);

/* The role of the attribute `name`, with that `value` (or NULL), of an object that has `role`. */
Role attribute_role(Role role, Str name, const Value *value);

/* definition.c */

/* Moves to where the locals of its module are written, or the arguments of that module. */
void site_leave_block(Site *site);
void site_enter_caller(Site *site);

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

/* origins.c */

/* Expressions, with the definitions of all that they refer to. */
typedef struct {
    Arena *arena;
    GHashTable *seen; /* those expressions, and the declarations that they name */
    Operand *items;
    size_t count, followed;
} Origins;

Origins origins_new(Arena *arena);
void origins_add(Origins *origins, const Site *site, const Expr *expr);

/* Adds what the replace_triggered_by of the site's resource names; or that and its arguments. */
void origins_add_triggers(Origins *origins, const Site *site);
void origins_add_arguments(Origins *origins, const Site *site);
void origins_add_creation_steps(Origins *origins, const Site *site);

bool origins_overlap(const Origins *a, const Origins *b);

/* passwords.c */

/* An instance's own, which need not be marked as sensitive. */
typedef struct {
    Arena *arena;
    Str *items;
    size_t count;
} Passwords;

Passwords passwords_of(const Site *site, const Resource *resource);

/* The longest that `text` holds; or empty. */
Str passwords_find(const Passwords *passwords, Str text);

/* What to record of a `text` that holds one. NULL if it holds several. */
const Value *passwords_cut(const Passwords *passwords, Str text);
bool passwords_is_cut(const Value *value);

/* The string again, with today's password; or unknown. `present`, its value today, may be NULL. */
const Value *passwords_fill(const Passwords *passwords, const Value *cut, const Value *present);

/* recall.c */

typedef struct {
    Arena *arena;
    Site site;
    const Resource *resource;
    const Value *recorded;       /* or NULL */
    const Value *old_connection; /* as in StepOwner */
    const Block *connection;     /* the resource's, if a destroy step uses it; or NULL */
    GHashTable *substitutes;     /* as in Scope */

    Operand *unrecorded; /* the references that take their present values */
    size_t unrecorded_count;
    const Expr **secret_reads; /* the calls that read a credential from a file */
    size_t secret_read_count;
    Operand *recomputed; /* the definitions that have been evaluated again */
    size_t recomputed_count;

    Passwords passwords;
    bool needs_passwords;
    GHashTable *followed; /* the expressions of `recomputed` */
    unsigned depth;       /* of those that are being recalled */
    bool is_covered;      /* within a recorded expression, so nothing here is missed */
} Recall;

/* For the destroy steps of `resource`. `recorded` may be NULL. It lives in the site's arena. */
const Recall *recall_values(const Site *site, const Resource *resource, const Value *recorded);

/* As destroy_values_recall. NULL for a .tf file. */
const Recall *recall_object(RecordedScope *present, const Object *object, Arena *arena,
                            StepOwner *owner);

/* file_reads.c */

typedef struct {
    Str path; /* relative, if it can be; followed by a NUL */
    Span span;
    const char *source; /* as it is written, if it is a script or an upload; or NULL */
} FileRead;

typedef struct {
    Arena *arena;
    FileRead *items;
    size_t count;
} FileReads;

/* The function that `expr` is a call of, if that reads files; or NULL. */
const Function *site_file_function(const Site *site, const Expr *expr);

/* Whether there is such a call anywhere in `expr`. */
bool site_calls_file_function(const Site *site, const Expr *expr);

/* Adds what the calls in `expr`, which may be NULL, read. Pipes are left out. */
void file_reads_of(FileReads *reads, const Site *site, const Expr *expr);

/* A set of paths, each a Str. */
GHashTable *file_reads_of_origins(const Origins *origins);

/* What the destroy steps would still read from the disk, but for credentials. */
FileReads file_reads_at_destroy(const Recall *recall);

/* Those in such a set that `read` is, or holds as an uploaded folder. */
FileReads file_reads_among(Arena *arena, const FileRead *read, GHashTable *paths);

/* file_value.c */

/* What an operand has of files, as operand_file_call finds it. */
typedef struct {
    const Value *value;   /* NULL if the present is to give it */
    bool is_of_arguments; /* the instance's arguments read one of those files too */
    bool is_template;
    bool may_be_secret;
} FileValue;

/* `of_arguments` is as file_reads_of_origins gives it. */
FileValue file_value_judge(Operand operand, const Expr *call, GHashTable *of_arguments);

/* Whether the state may hold `plain`, which is its value less the secrets that are known as such.
 * It holds `self` anyway. */
bool file_value_may_be_kept(const FileValue *file, const Value *plain, const Value *self);

/* Nobody need have marked what a file holds, so these guess. */
bool text_names_secret(Str text);
bool text_has_private_key(Str text);
bool file_may_be_secret(Str path);

/* old_files.c */

/* FILES_ENTRY for those of `reads` that are in the set `of_arguments`; NULL if none is. */
const Value *old_files_record(const FileReads *reads, GHashTable *of_arguments,
                              const Passwords *passwords);

/* The set of the paths in that entry. */
GHashTable *old_files_paths(const Recall *recall);

bool old_file_has_changed(const Recall *recall, Str path);
bool old_file_has_copy(const Recall *recall, const FileRead *read);

/* For StepOwner.old_sources. The copies are removed with the recall's arena. */
GHashTable *old_files_restore(const Recall *recall);

#endif
