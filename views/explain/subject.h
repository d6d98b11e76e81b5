/* What is typed for explain: an address, or an expression with the root module's names. */
#ifndef HCLRUN_VIEWS_EXPLAIN_SUBJECT_H
#define HCLRUN_VIEWS_EXPLAIN_SUBJECT_H

#include "engine/module_tree.h"

/* False for any other text, and for an address in parentheses. */
bool subject_is_address(Arena *arena, Str text, Address *address);

/* Whether it is an expression after all. module.net.subnet.id reads like a resource's address, but
 * may lead into the output `subnet`. So may module.site.blue.url, where `blue` is a key. */
bool address_leads_to_output(const Config *config, const Address *address);

/* The names of `root`, and `output.NAME` too. */
Scope *subject_scope(Arena *arena, ModuleInstance *root);

/* Parses `source`, and checks every reference in it, as validate would those in a file. NULL after
 * an error. The tree lives in `ev->arena`. */
const Expr *subject_parse(Evaluator *ev, const Module *root, const Source *source, bool prov);

#endif
