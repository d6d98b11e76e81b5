/* Reading the evaluated arguments of a resource, data, provisioner or connection block. */
#ifndef HCLRUN_SCHEMA_ARGUMENTS_H
#define HCLRUN_SCHEMA_ARGUMENTS_H

#include "schema/schema.h"

/* Never NULL: what the object lacks is null. An older provider may have recorded it. */
const Value *arguments_get(const Arguments *arguments, const char *name);

/* NULL if the argument is null or unknown. */
const Value *arguments_present(const Arguments *arguments, const char *name);

/* Whether the argument was left out, or null, and so has the default of its field. */
bool arguments_took_default(const Arguments *arguments, const char *name);

/* These give "" or `fallback` for an argument that is null, unknown or of another type. */
Str arguments_text(const Arguments *arguments, const char *name);
bool arguments_bool(const Arguments *arguments, const char *name, bool fallback);
int64_t arguments_int(const Arguments *arguments, const char *name, int64_t fallback);

/* Likewise for a duration, which is rounded up to milliseconds. */
int64_t arguments_milliseconds(const Arguments *arguments, const char *name, int64_t fallback);

/* A copy of a string argument, or NULL if there is none or it is empty. */
const char *arguments_c_string(Arena *arena, const Arguments *arguments, const char *name);

/* A copy of a string argument. Reports and returns NULL if it holds a NUL. */
const char *arguments_path(Arena *arena, const Arguments *arguments, const char *name,
                           Diags *diags);

/* The argument as a message may show it: shortened, and hidden if it is sensitive. */
const char *arguments_shown(Arena *arena, const Arguments *arguments, const char *name);

/* Where the argument's value is written, or else the block's header. */
Span arguments_span(const Arguments *arguments, const char *name);

/* Where one item of a list is written, or else the whole argument. */
Span arguments_item_span(const Arguments *arguments, const char *name, size_t index);

/* Reports "Invalid NAME" at the argument, and returns the entry for a detail or a hint. */
Diag *arguments_error(const Arguments *arguments, const char *name, Diags *diags);

#endif
