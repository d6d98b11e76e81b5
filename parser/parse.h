/* Text to tree. No result is NULL: after an error it holds what could be understood, with
 * EXPR_ERROR where an expression was broken. `prov` turns on $<expr>. A tree lives in `arena`, and
 * its source must live as long. */
#ifndef HCLRUN_PARSER_PARSE_H
#define HCLRUN_PARSER_PARSE_H

#include "base/diag.h"
#include "parser/tree.h"

/* Whether a file of this name is read with `prov` set: *.prov, *.provvars and *.provtest. */
bool path_is_prov(const char *path);

/* A configuration or variable file. */
const Body *parse_file(Arena *arena, const Source *source, bool prov, Diags *diags);

/* One expression, which may run over several lines. */
const Expr *parse_expression(Arena *arena, const Source *source, bool prov, Diags *diags);

/* A template with no quotes around it, in which a backslash is text. */
const Expr *parse_template(Arena *arena, const Source *source, bool prov, Diags *diags);

/* The same two for a string in a JSON file. `string` takes in the quotes, and `text` is the decoded
 * content, which must live as long as the tree. Spans point into the JSON file. */
const Expr *parse_json_expression(Arena *arena, Span string, Str text, Diags *diags);
const Expr *parse_json_template(Arena *arena, Span string, Str text, Diags *diags);

/* Whether `text` ends inside a bracket, heredoc or comment, so a console should read on. */
bool parse_wants_more(Str text, bool prov);

/* Whether `text` is one identifier. */
bool is_identifier(Str text);

#endif
