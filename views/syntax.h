/* What the lexer and the parser make of a text, as lines or as JSON. */
#ifndef HCLRUN_VIEWS_SYNTAX_H
#define HCLRUN_VIEWS_SYNTAX_H

#include "lexer/lexer.h"

typedef struct {
    const Source *source;
    Syntax syntax;
    bool prov;
} SyntaxInput;

/* Both append to `out` what they could read, and report the rest. */
void tokens_view(GString *out, Arena *arena, const SyntaxInput *input, bool as_json, Diags *diags);
void tree_view(GString *out, Arena *arena, const SyntaxInput *input, bool as_json, Diags *diags);

#endif
