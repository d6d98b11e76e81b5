/* JSON text: read into a tree that remembers places, and written from calls. */
#ifndef HCLRUN_BASE_JSON_H
#define HCLRUN_BASE_JSON_H

#include "base/str.h"

#include <stdint.h>

typedef enum {
    JSON_NULL,
    JSON_FALSE,
    JSON_TRUE,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} JsonKind;

typedef struct Json Json;
struct Json {
    JsonKind kind;
    uint32_t start, end; /* byte offsets; a string's take in its quotes */
    Str text;            /* a number as written, or a string decoded and followed by a NUL */
    const Json *key;     /* the name of an object's member, as a string */
    const Json **items;  /* of an array or object, in the order written, repeats too */
    size_t count;
};

typedef struct {
    const char *message; /* a lower-case phrase */
    uint32_t offset;
} JsonError;

/* Trees are walked by recursion. This leaves room for the deepest value as the state spells it. */
enum {
    MAX_JSON_DEPTH = 4096
};

/* Half a surrogate pair becomes U+FFFD. NULL on failure, with `error` set. The tree does not
 * point into `text`. */
const Json *json_parse(Arena *arena, Str text, JsonError *error);

/* The same for text that an editor may have saved: a byte order mark is skipped. */
const Json *json_parse_file(Arena *arena, Str text, JsonError *error);

/* The last member of that name. NULL if there is none, or `object` is NULL or no object. */
const Json *json_get(const Json *object, const char *name);

/* Likewise, but NULL, or empty text, for a member of another kind too. */
const Json *json_get_as(const Json *object, const char *name, JsonKind kind);
Str json_get_text(const Json *object, const char *name);

/* False if `json` is NULL, or anything but the digits of an int64_t. */
bool json_to_int(const Json *json, int64_t *integer);

/* Appends to `out`; start with only `out` and `pretty` set. Strings are escaped as Terraform's
 * jsonencode does, which makes them safe inside HTML too. */
typedef struct {
    GString *out;
    bool pretty;
    int depth;
    bool needs_comma;
    bool after_key;
} JsonWriter;

void json_open(JsonWriter *json, char bracket);  /* '{' or '[' */
void json_close(JsonWriter *json, char bracket); /* '}' or ']' */
void json_key(JsonWriter *json, Str name);
void json_string(JsonWriter *json, Str text); /* invalid UTF-8 becomes U+FFFD */
void json_int(JsonWriter *json, int64_t number);
void json_bool(JsonWriter *json, bool truth);
void json_null(JsonWriter *json);
void json_raw(JsonWriter *json, Str text); /* a value that is JSON already, such as a number */

/* A key and its value. */
void json_field(JsonWriter *json, const char *name, Str text);
void json_field_int(JsonWriter *json, const char *name, int64_t number);
void json_field_bool(JsonWriter *json, const char *name, bool truth);
void json_field_open(JsonWriter *json, const char *name, char bracket);
void json_field_strings(JsonWriter *json, const char *name, const Str *texts, size_t count);

#endif
