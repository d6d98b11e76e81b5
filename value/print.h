/* Values as people read them. Nothing here shows a sensitive value. */
#ifndef HCLRUN_VALUE_PRINT_H
#define HCLRUN_VALUE_PRINT_H

#include "value/value.h"

/* As the console shows it. Lines after the first are indented by `indent` spaces. */
void value_print(GString *out, const Value *value, int indent);

/* On one line, with long strings and collections elided to about `width` characters. */
Str value_brief(Arena *arena, const Value *value, size_t width);

/* What follows "var.x is": `"web"`, `tuple with 2 elements`, `a sensitive string`. */
Str value_describe(Arena *arena, const Value *value);

/* As a string literal that reads back, control characters escaped. */
void print_quoted(GString *out, Str text);

/* As the console and format's %q quote, in Go's notation: \x1b, \a, and ${ left as it is. */
void print_go_quoted(GString *out, Str text);

/* As the console's type() shows it, over several lines. */
void type_print(GString *out, const Type *type, int indent);

#endif
