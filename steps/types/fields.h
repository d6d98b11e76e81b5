/* Reading and checking the arguments of provisioner and connection blocks. */
#ifndef HCLRUN_STEPS_TYPES_FIELDS_H
#define HCLRUN_STEPS_TYPES_FIELDS_H

#include "schema/schema.h"

/* The argument, or NULL if it is null, unknown or not in the schema. */
const Value *field_value(const Arguments *arguments, const char *name);

/* A copy of a string argument, or NULL if there is none or it is empty. */
const char *field_text(Arena *arena, const Arguments *arguments, const char *name);

bool field_bool(const Arguments *arguments, const char *name, bool fallback);
int64_t field_int(const Arguments *arguments, const char *name, int64_t fallback);

/* A duration, rounded up to milliseconds. */
int64_t field_milliseconds(const Arguments *arguments, const char *name, int64_t fallback);

/* Where one item of a list is written, or else the whole argument. */
Span field_item_span(const Arguments *arguments, const char *name, size_t index);

/* A copy of a path on this machine, with $HOME for a leading ~. */
const char *local_path(Arena *arena, Str path);

/* Rules for Schema.check, which let a null or unknown value pass. */
void check_duration(const Arguments *arguments, const char *name, Severity severity, Diags *diags);
void check_not_empty(const Arguments *arguments, const char *name, Diags *diags);

/* No list holds a null, and no text but `content` a NUL, which no command or path can hold. */
void check_plain_text(const Arguments *arguments, Diags *diags);

#endif
