/* The types of expressions, from those that are declared. Unlike evaluation, it goes through the
 * body of every loop and both branches of every conditional, each once. Where it cannot be sure,
 * the type is dynamic, and nothing done with that is a mistake. */
#ifndef HCLRUN_ANALYSIS_INFERENCE_H
#define HCLRUN_ANALYSIS_INFERENCE_H

#include "analysis/analysis.h"

/* A place in the configuration. It may be copied. */
typedef struct {
    Analysis *analysis;
    Arena *arena;
    TypeObserver *observer; /* or NULL */
    Diags *diags;           /* NULL where nothing is a mistake */
    bool is_recording;      /* it is part of analysis_check_types, and may add to `analysis` */

    const Module *module; /* NULL in a template */
    const Decl *decl;     /* or NULL */
    const Type *each;     /* of each.value */
    const Type *unbound;  /* in a template, of the names that have no binding */
    const Binding *bindings;

    const Expr *expr, *outer; /* that is being inferred, and the one around it */
    unsigned loops;           /* around it */
    unsigned conditions;      /* that it depends on */
    /* Counts what shows that the author expects values of several shapes: can(), going through an
     * object's keys, and a try() or lookup() of something that the type lacks. A condition that
     * adds to it is a guard. */
    size_t shape_tests;
} Inference;

/* For questions, once analysis_check_types has run. `module` and `decl` may be NULL. */
Inference inference_new(Analysis *analysis, Arena *arena, const Module *module, const Decl *decl);

/* Gives a type to what `block` brings into scope: each, item or a dynamic block's iterator. */
void inference_enter(Inference *inference, const Block *block);

/* The name that `block` binds to each element of its for_each, as a dynamic block or a step does.
 * Empty for any other. */
Str block_element_name(const Block *block);

void inference_bind(Inference *inference, Str name, const Type *type);

/* Never NULL. */
const Type *infer(Inference *inference, const Expr *expr);

/* For a value that goes where inference does not follow it. See TypeObserver.escape. */
void infer_escaping(Inference *inference, const Expr *expr);

/* An object with the module's outputs. Those that are not inferred yet are dynamic. */
const Type *type_of_instance(Analysis *analysis, const Module *module);

/* The rest is for analysis/ only. */

/* infer.c */

/* NULL if `object` has none. */
const Type *infer_attribute_of(Inference *inference, const Type *object, Name name);

/* For a count, a for_each or a loop's collection, which decides whether what follows is evaluated
 * at all. If it is a guard, it sets `inference->diags` to NULL. */
const Type *infer_presence(Inference *inference, const Expr *expr);

/* join.c */

/* Of null, and of the elements of []. It is dynamic, but gives way to any type that it joins. */
extern const Type type_nothing;

/* A type that allows whatever either does. */
const Type *type_join(Inference *inference, const Type *a, const Type *b);

/* The join of the elements or attributes. */
const Type *type_elements(Inference *inference, const Type *type);

/* Adopts `members`, whose names may repeat. */
const Type *type_of_members(Inference *inference, TypeMember *members, size_t count, bool is_data);

/* Whether the type is only that of some data, written out where no loop repeats it. Other data
 * may well have more attributes, and code that is ready for those is no mistake. */
bool type_is_data(const Inference *inference, const Type *type);

/* The called module whose instances have `type`, or NULL. */
const Module *type_module(const Inference *inference, const Type *type);

/* Tells the observer of the modules within `type`, and returns the dynamic type. */
const Type *type_forget(Inference *inference, const Type *type);

/* `type`, unless it is too large to work with. */
const Type *type_limited(Inference *inference, const Type *type);

/* functions.c */

const Type *infer_call(Inference *inference, const Expr *call);

/* templates.c */

/* `expr` calls templatefile or templatestring. */
void infer_template_call(Inference *inference, const Expr *expr, const Type *variables);

/* damaged.c */

void check_damaged_blocks(Analysis *analysis, Diags *diags);

/* mistakes.c */

/* `expr` takes an attribute or an index of `base`, which may lack it. */
void warn_of_access(Inference *inference, const Expr *expr, const Type *base);

/* `expr` takes an attribute of `instances`, which are those of a module that has for_each. */
void warn_of_missing_key(Inference *inference, const Expr *expr, const Type *instances);

/* `wanted` is the type of the `role`, such as "argument", that has this name. */
void expect_type(Inference *inference, const Expr *expr, const Type *type, const Type *wanted,
                 const char *role, Str name);
void expect_text(Inference *inference, const Expr *expr, const Type *type);
void expect_collection(Inference *inference, const Expr *expr, const Type *type);

#endif
