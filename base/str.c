#include "base/str.h"

#include <stdarg.h>
#include <stdio.h>

bool str_ends_with(Str text, Str suffix)
{
    return text.len >= suffix.len && str_equal(str_from(text, text.len - suffix.len), suffix);
}

bool str_has_nul(Str text)
{
    return text.len && memchr(text.ptr, '\0', text.len);
}

size_t str_find(Str text, Str needle)
{
    if (needle.len == 0)
        return 0;
    if (text.len == 0)
        return STR_NOT_FOUND;
    /* ASan's memmem checks all of the text, which makes a loop of searches quadratic. */
    const char *found = needle.len == 1 ? memchr(text.ptr, needle.ptr[0], text.len)
                                        : memmem(text.ptr, text.len, needle.ptr, needle.len);
    return found ? (size_t)(found - text.ptr) : STR_NOT_FOUND;
}

Str str_trim(Str text)
{
    while (text.len && g_ascii_isspace(text.ptr[0]))
        text = str_from(text, 1);
    while (text.len && g_ascii_isspace(text.ptr[text.len - 1]))
        text.len--;
    return text;
}

bool str_next(Str *rest, char separator, Str *piece)
{
    if (rest->len == 0)
        return false;
    const char *found = memchr(rest->ptr, separator, rest->len);
    *piece = str_slice(*rest, 0, found ? (size_t)(found - rest->ptr) : rest->len);
    *rest = str_from(*rest, piece->len + (found != NULL));
    return true;
}

Str str_copy(Arena *arena, Str text)
{
    char *copy = arena_alloc(arena, text.len + 1, 1);
    if (text.len)
        memcpy(copy, text.ptr, text.len);
    return (Str){copy, text.len};
}

Str str_concat(Arena *arena, const Str *pieces, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += pieces[i].len;
    char *text = arena_alloc(arena, length + 1, 1);
    for (size_t i = 0, at = 0; i < count; at += pieces[i++].len) {
        if (pieces[i].len)
            memcpy(text + at, pieces[i].ptr, pieces[i].len);
    }
    return (Str){text, length};
}

Str str_printf(Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = g_strdup_vprintf(format, args);
    va_end(args);

    Str copy = str_copy(arena, str_of(text));
    g_free(text);
    return copy;
}

Str str_take(Arena *arena, GString *buffer)
{
    Str copy = str_copy(arena, (Str){buffer->str, buffer->len});
    g_string_free(buffer, TRUE);
    return copy;
}

/* FNV-1a. */
guint str_hash(Str text)
{
    guint32 hash = 2166136261U;
    for (size_t i = 0; i < text.len; i++)
        hash = (hash ^ (unsigned char)text.ptr[i]) * 16777619U;
    return hash;
}

static guint hash_key(gconstpointer key)
{
    return str_hash(*(const Str *)key);
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
    return str_equal(*(const Str *)a, *(const Str *)b);
}

static void release_table(void *table)
{
    g_hash_table_unref(table);
}

GHashTable *table_new(Arena *arena, GHashFunc hash, GEqualFunc equal)
{
    GHashTable *table = g_hash_table_new(hash, equal);
    arena_defer(arena, release_table, table);
    return table;
}

GHashTable *str_table_new(Arena *arena)
{
    return table_new(arena, hash_key, equal_keys);
}
