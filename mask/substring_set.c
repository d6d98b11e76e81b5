#include "mask/substring_set.h"

#include <stdint.h>

enum {
    FILTER_BITS = 16
};

/* The pieces that start with the same four bytes. */
typedef struct {
    uint64_t lengths; /* bit N - 1 is set if one has length N */
} Family;

struct SubstringSet {
    Arena *arena;
    GHashTable *all;      /* of Str */
    GHashTable *families; /* first four bytes -> Family */
    /* Rules out most positions without a lookup. */
    uint8_t filter[(1 << FILTER_BITS) / 8];
};

SubstringSet *substring_set_new(Arena *arena)
{
    SubstringSet *pieces = ARENA_NEW(arena, SubstringSet);
    pieces->arena = arena;
    pieces->all = str_table_new(arena);
    pieces->families = table_new(arena, NULL, NULL);
    return pieces;
}

static uint32_t head_of(const char *text)
{
    uint32_t head;
    memcpy(&head, text, sizeof head);
    return head;
}

static uint32_t filter_bit(uint32_t head)
{
    return head * 2654435761U >> (32 - FILTER_BITS);
}

static bool add(SubstringSet *pieces, Str piece)
{
    if (g_hash_table_contains(pieces->all, &piece))
        return false;
    piece = str_copy(pieces->arena, piece);
    g_hash_table_add(pieces->all, arena_copy(pieces->arena, &piece, sizeof piece));

    uint32_t head = head_of(piece.ptr);
    Family *family = g_hash_table_lookup(pieces->families, GUINT_TO_POINTER(head));
    if (!family) {
        family = ARENA_NEW(pieces->arena, Family);
        g_hash_table_insert(pieces->families, GUINT_TO_POINTER(head), family);
    }
    family->lengths |= UINT64_C(1) << (piece.len - 1);
    pieces->filter[filter_bit(head) / 8] |= 1U << filter_bit(head) % 8;
    return true;
}

bool substring_set_cover(SubstringSet *pieces, Str text, size_t length)
{
    length = MIN(length, text.len);
    bool any_new = add(pieces, str_from(text, text.len - length));
    for (size_t start = 0; start + length < text.len; start += length)
        any_new |= add(pieces, str_slice(text, start, start + length));
    return any_new;
}

static size_t longest_at(const SubstringSet *pieces, Str text, uint32_t head)
{
    const Family *family = g_hash_table_lookup(pieces->families, GUINT_TO_POINTER(head));
    for (size_t length = MIN(text.len, MAX_SUBSTRING); family && length; length--) {
        Str piece = str_slice(text, 0, length);
        if (family->lengths >> (length - 1) & 1 && g_hash_table_contains(pieces->all, &piece))
            return length;
    }
    return 0;
}

size_t substring_set_find(const SubstringSet *pieces, Str text, size_t from, size_t end,
                          size_t *length)
{
    for (size_t at = from; at < end && at + MIN_SUBSTRING <= text.len; at++) {
        uint32_t head = head_of(text.ptr + at);
        if (pieces->filter[filter_bit(head) / 8] & 1U << filter_bit(head) % 8 &&
            (*length = longest_at(pieces, str_from(text, at), head)))
            return at;
    }
    *length = 0;
    return end;
}
