/* Terraform's JSON syntax, read into the same tree as the native one. */
#ifndef HCLRUN_CONFIG_JSON_SYNTAX_H
#define HCLRUN_CONFIG_JSON_SYNTAX_H

#include "config/layout.h"

/* Neither result is NULL; after an error it holds what could be understood. */

/* JSON spells blocks and objects alike, so it takes the Catalog to tell them apart. */
const Body *json_syntax_config(Arena *arena, const Source *source, const Catalog *catalog,
                               Diags *diags);

/* A variable file, whose strings are plain text. */
const Body *json_syntax_variables(Arena *arena, const Source *source, Diags *diags);

#endif
