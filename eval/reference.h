/* The names that an expression takes from its surroundings. */
#ifndef HCLRUN_EVAL_REFERENCE_H
#define HCLRUN_EVAL_REFERENCE_H

#include "base/diag.h"
#include "parser/tree.h"

typedef enum {
    REFERENCE_VARIABLE,  /* var.NAME */
    REFERENCE_LOCAL,     /* local.NAME */
    REFERENCE_RESOURCE,  /* TYPE.NAME */
    REFERENCE_DATA,      /* data.TYPE.NAME */
    REFERENCE_EPHEMERAL, /* ephemeral.TYPE.NAME */
    REFERENCE_MODULE,    /* module.NAME */
    REFERENCE_PATH,      /* path.NAME */
    REFERENCE_TERRAFORM, /* terraform.NAME */
    REFERENCE_COUNT,     /* count.NAME */
    REFERENCE_EACH,      /* each.NAME */
    REFERENCE_SELF,      /* self */
    REFERENCE_BARE,      /* a name that lacks the parts it needs, such as `hosts` or `var` */
} ReferenceKind;

typedef struct {
    ReferenceKind kind;
    Str type; /* resource, data, ephemeral */
    Str name;
    Span span; /* up to and with the name */
    Span name_span;
    /* Set by references_walk only: the attribute taken next, past one index or splat. It is the
     * output in `module.m[0].out`. Empty if the value is used whole. */
    Str attribute;
    Span attribute_span;
    bool indexed;    /* an index or splat follows the name */
    const Expr *key; /* that index, or NULL */
    bool in_angle;   /* it stands inside $<...> */
    Name root;       /* the first name */
} Reference;

struct Binding;

/* Whether `expr` is exactly a reference: `var.a` is, while its part `var` counts as a bare name and
 * `var.a.b` is an attribute of one. `bound` may be NULL. */
bool reference_of(const Expr *expr, const struct Binding *bound, Reference *reference);

typedef void ReferenceVisitor(void *context, const Reference *reference);

/* Visits the references in `expr` in source order, but for names in `bound`, which may be NULL. */
void references_walk(const Expr *expr, const struct Binding *bound, ReferenceVisitor *visit,
                     void *context);

/* A shell's ${A/old/new} is one mistake, however many names it holds. Given each bad reference in
 * turn, returns whether it is a later name of such text. `text` starts zeroed, and tracks that. */
bool reference_continues_shell_text(const Reference *reference, Span *text);

/* What an attribute, index or splat is taken of. NULL for any other kind. */
const Expr *expr_base(const Expr *expr);

#endif
