/* What can be told of a configuration beyond what evaluating it shows. It gives warnings, since
 * with an empty collection, or a step that is never due, such a configuration still applies. */
#ifndef HCLRUN_ANALYSIS_ANALYSIS_H
#define HCLRUN_ANALYSIS_ANALYSIS_H

#include "config/validate.h"

/* A call of templatefile; or of templatestring, whose text may be that of any file. */
typedef struct {
    const Expr *call;
    const Decl *decl;        /* that it stands in */
    const Binding *bindings; /* the names that are bound there, all as unknown */
    const char *name;        /* of the file, as in Config.files; NULL if it is not known */
    bool is_fixed;           /* no variable has a say in the name */
    const Type *variables;
    const Expr *template; /* NULL if it cannot be read */
} TemplateCall;

/* An argument whose field has FIELD_SHELL or FIELD_LOCAL_PATH. */
typedef struct {
    const Decl *decl;
    const Block *block;
    const Schema *schema; /* of `block` */
    const Field *field;
    const Expr *value;
} FlaggedArgument;

/* Is told what inference finds. Any callback may be NULL. */
typedef struct TypeObserver TypeObserver;
struct TypeObserver {
    void (*leave)(TypeObserver *observer, const Expr *expr, const Type *type);
    /* An attribute is read by its name: a.name, a["name"] or lookup(a, "name"). `instance_of` is
     * the called module that `a` is an instance of, or NULL. */
    void (*read)(TypeObserver *observer, Name name, const Module *instance_of);
    /* An instance of `module` goes where inference cannot follow it. */
    void (*escape)(TypeObserver *observer, Span span, const Module *module);
};

/* Fill in the first group, and zero the rest. */
typedef struct {
    Arena *arena;
    const Config *config;
    Preview *validated; /* see config_validation */
    /* Gives the root variables' values, if a preview is needed. NULL to go by defaults. */
    const Value *(*collect_inputs)(Arena *arena, const Config *config);

    TemplateCall *template_calls;
    size_t template_call_count;
    FlaggedArgument *flagged;
    size_t flagged_count;

    Host host;
    Preview *preview;
    const Type **types;    /* by Decl.order; a call's is that of one instance */
    bool *tests_shape;     /* likewise; see Inference.shape_tests */
    GHashTable *instances; /* the type of a module's instance, to that module */
    GHashTable *data;      /* the object types that are written out as data */
    GHashTable *templates; /* parsed, by dialect and name */
} Analysis;

/* Infers the type of every expression from the declared ones, and warns of what can never work.
 * It also reports the errors in blocks that a syntax error kept from being validated.
 * It repeats nothing that `diags` holds. `observer` may be NULL. Call it before the others. */
void analysis_check_types(Analysis *analysis, TypeObserver *observer, Diags *diags);

/* What shells have said of scripts, so that an edit asks only about those that it changes. */
typedef struct ShellCache ShellCache;
ShellCache *shell_cache_new(void);
void shell_cache_free(ShellCache *cache);

/* Warns of syntax errors in shell text. `cache` then keeps only this configuration's scripts. */
void analysis_check_shell(Analysis *analysis, ShellCache *cache, Diags *diags);

/* Both give hints for editors, as warnings. `has_errors` is whether loading has reported any. */
void analysis_find_unused(const Analysis *analysis, bool has_errors, Diags *hints);
void analysis_find_missing_files(Analysis *analysis, Diags *hints);

/* Made when it is first asked for. */
Preview *analysis_preview(Analysis *analysis);

/* What `expr` within `decl` is worth to `values`, which is `validated` or the preview. Unknown
 * after a failure. `bindings` may be NULL. */
const Value *analysis_evaluate(Analysis *analysis, Preview *values, const Decl *decl,
                               const Binding *bindings, const Expr *expr);

/* With ~ expanded. NULL unless `value` is a known string that can be a path and may be shown. */
const char *value_as_path(Arena *arena, const Value *value);

/* Its mistakes are not the user's to mend. */
bool module_is_downloaded(const Module *module);

#endif
