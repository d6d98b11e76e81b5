/* What a student works on: some files, which exist only in memory, and perhaps an expression. */
#ifndef HCLRUN_LEARN_WORK_H
#define HCLRUN_LEARN_WORK_H

#include "base/json.h"
#include "base/source.h"

/* The name under which the expression stands among the files. */
#define WORK_EXPRESSION "expression"

enum {
    MAX_WORK_FILES = 200,
    MAX_WORK_NAME = 200, /* bytes */
};

/* Zeroed, it is empty. */
typedef struct {
    const Source **files; /* no two of one name */
    size_t count;
} Work;

/* Whether it is a relative path in its shortest spelling, which does not lead upwards. */
bool work_name_is_valid(Arena *arena, Str name);

const Source *work_find(const Work *work, const char *name);

/* Both replace a file of the same name. */
void work_put(Arena *arena, Work *work, const Source *file);
void work_merge(Arena *arena, Work *work, const Work *other);

/* From an object of texts by name. False for anything else, or past the limits. */
bool work_from_json(Arena *arena, const Json *json, Work *work);
void work_json_field(JsonWriter *json, const char *name, const Work *work);

#endif
