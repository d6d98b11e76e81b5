/* The way from an object to one of its parts. */
#ifndef HCLRUN_SCHEMA_PATH_H
#define HCLRUN_SCHEMA_PATH_H

#include "value/value.h"

/* An attribute, then attributes, keys or indexes within it. */
typedef struct {
    const Value **steps; /* strings and numbers */
    size_t count;
} AttributePath;

/* The path to an object's own attribute. */
AttributePath attribute_path_of(Arena *arena, Str name);

/* The name that a path starts with. */
static inline Str attribute_path_root(const AttributePath *path)
{
    return value_text(path->steps[0]);
}

/* The number of the item that `step` names in `value`, which may be NULL; or -1. */
int64_t attribute_step_number(const Value *value, const Value *step);

/* The value at `path` within `value`: NULL if there is none, unknown if the way there is. */
const Value *attribute_path_get(const Value *value, const AttributePath *path);

/* Such as disks.data.zone or rule[0].port. */
Str attribute_path_text(Arena *arena, const AttributePath *path);

/* Copies to `to` what lives in `from`. */
AttributePath attribute_path_keep(Arena *to, const Arena *from, const AttributePath *path);

#endif
