/* Terraform's JSON syntax, read into the same tree as the native one. */
#ifndef HCLRUN_CONFIG_JSON_SYNTAX_H
#define HCLRUN_CONFIG_JSON_SYNTAX_H

#include "config/layout.h"

/* Neither result is NULL; after an error it holds what could be understood. */

/* JSON spells blocks and objects alike, so it takes the Catalog to tell them apart. */
const Body *json_syntax_config(Arena *arena, const Source *source, const Catalog *catalog,
                               Diags *diags);

/* An installed provider's schema is not known yet when a file is read. Both give the same with each
 * argument from a JSON file that `layout` has as a block made into one. `outer` is the top level.
 */
Body json_syntax_find_blocks(Arena *arena, const Body *body, const Layout *layout, Diags *diags);
const Block *json_syntax_with_schema(Arena *arena, const Block *block, const Layout *outer,
                                     Diags *diags);

/* The same for a file of another layout, such as a test's. */
const Body *json_syntax_file(Arena *arena, const Source *source, Layout layout, Diags *diags);

/* A variable file, whose strings are plain text. */
const Body *json_syntax_variables(Arena *arena, const Source *source, Diags *diags);

#endif
