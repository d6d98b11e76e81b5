/* Ephemeral values, which may reach steps and connections, but never a saved plan or the state.
 *
 * They need no mark of their own. They are sensitive, and a value is taken as ephemeral if it is
 * sensitive and its expression leads back to an ephemeral variable or output. */
#ifndef HCLRUN_CONFIG_EPHEMERAL_H
#define HCLRUN_CONFIG_EPHEMERAL_H

#include "config/config.h"
#include "eval/eval.h"

/* Whether what the reference names may hold an ephemeral value. */
bool ephemeral_reference(const Module *module, const Reference *reference);

/* Both report and return false if they find an ephemeral value. `module` is where the expressions
 * are written, and `place` is such as "An output". */
bool ephemeral_refuse(Evaluator *ev, const Module *module, const Expr *expr, const char *place);
bool ephemeral_refuse_arguments(Evaluator *ev, const Decl *resource);

#endif
