/* Borrowed text. It may hold NUL and need not end in one. */
#ifndef HCLRUN_BASE_STR_H
#define HCLRUN_BASE_STR_H

#include "base/arena.h"

#include <glib.h>
#include <string.h>

typedef struct {
    const char *ptr;
    size_t len;
} Str;

/* STR is for expressions, STR_INIT for static tables. Both take a literal. */
// clang-format off
#define STR_INIT(literal) {"" literal, sizeof(literal) - 1}
// clang-format on
#define STR(literal) ((Str)STR_INIT(literal))

/* The two arguments of printf's "%.*s". */
#define STR_ARG(text) (int)(text).len, ((text).ptr ? (text).ptr : "")

#define STR_NOT_FOUND ((size_t)-1)

static inline Str str_of(const char *text)
{
    return (Str){text, strlen(text)};
}

static inline Str str_slice(Str text, size_t start, size_t end)
{
    return (Str){start ? text.ptr + start : text.ptr, end - start};
}

static inline Str str_from(Str text, size_t start)
{
    return str_slice(text, start, text.len);
}

/* Most names are short, or differ at once, which spares the call. */
static inline bool str_equal(Str a, Str b)
{
    return a.len == b.len &&
           (a.len == 0 || a.ptr == b.ptr ||
            (a.ptr[0] == b.ptr[0] && (a.len == 1 || memcmp(a.ptr, b.ptr, a.len) == 0)));
}

/* For names, which are too short to be worth any call. */
static inline bool str_equal_short(Str a, Str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++) {
        if (a.ptr[i] != b.ptr[i])
            return false;
    }
    return true;
}

static inline bool str_is(Str text, const char *other)
{
    return str_equal(text, str_of(other));
}

/* Bytewise, which for UTF-8 is code point order. */
static inline int str_compare(Str a, Str b)
{
    size_t shared = MIN(a.len, b.len);
    if (shared && a.ptr[0] != b.ptr[0])
        return (unsigned char)a.ptr[0] - (unsigned char)b.ptr[0];
    int order = shared > 1 ? memcmp(a.ptr, b.ptr, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

/* For qsort and bsearch, on arrays of Str and of C strings. */
static inline int str_order(const void *a, const void *b)
{
    return str_compare(*(const Str *)a, *(const Str *)b);
}

static inline int cstring_order(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static inline bool str_starts_with(Str text, Str prefix)
{
    return text.len >= prefix.len && str_equal(str_slice(text, 0, prefix.len), prefix);
}

bool str_ends_with(Str text, Str suffix);
bool str_has_nul(Str text);

/* The offset of the first `needle`, or STR_NOT_FOUND. */
size_t str_find(Str text, Str needle);

/* Without ASCII white space at either end. */
Str str_trim(Str text);

/* Moves the text before the first `separator` from `rest` to `piece`. False once `rest` is empty.
 */
bool str_next(Str *rest, char separator, Str *piece);

/* These results live in `arena` and are followed by a NUL, so `.ptr` is also a C string. */
Str str_copy(Arena *arena, Str text);
Str str_concat(Arena *arena, const Str *pieces, size_t count);
Str str_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
Str str_take(Arena *arena, GString *buffer); /* frees `buffer` */

static inline void str_append(GString *buffer, Str text)
{
    if (text.len >= buffer->allocated_len - buffer->len) {
        g_string_append_len(buffer, text.ptr, (gssize)text.len);
    } else if (text.len) {
        memcpy(buffer->str + buffer->len, text.ptr, text.len);
        buffer->str[buffer->len += text.len] = '\0';
    }
}

/* g_hash_table_new, for a table that dies with `arena`. */
GHashTable *table_new(Arena *arena, GHashFunc hash, GEqualFunc equal);

/* A hash table whose keys are `const Str *`, which must outlive it. It dies with `arena`. */
GHashTable *str_table_new(Arena *arena);
guint str_hash(Str text);

#endif
