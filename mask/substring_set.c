#include "mask/substring_set.h"

#include <stdint.h>

enum {
    FILTER_BITS = 16
};

/* The members that start with the same four bytes. */
typedef struct {
    uint64_t lengths; /* bit N - 1 is set if one has length N */
    Str prefix;       /* that all of them share */
} Group;

struct SubstringSet {
    Arena *arena;
    GHashTable *all;    /* of Str */
    GHashTable *groups; /* first four bytes -> Group */
    /* Rules out most positions without a lookup. */
    uint8_t filter[(1 << FILTER_BITS) / 8];
};

SubstringSet *substring_set_new(Arena *arena)
{
    SubstringSet *set = ARENA_NEW(arena, SubstringSet);
    set->arena = arena;
    set->all = str_table_new(arena);
    set->groups = table_new(arena, NULL, NULL);
    return set;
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

static size_t common_length(Str a, Str b)
{
    size_t length = 0;
    while (length < MIN(a.len, b.len) && a.ptr[length] == b.ptr[length])
        length++;
    return length;
}

static bool add(SubstringSet *set, Str member)
{
    if (g_hash_table_contains(set->all, &member))
        return false;
    member = str_copy(set->arena, member);
    g_hash_table_add(set->all, arena_copy(set->arena, &member, sizeof member));

    uint32_t head = head_of(member.ptr);
    Group *group = g_hash_table_lookup(set->groups, GUINT_TO_POINTER(head));
    if (!group) {
        group = ARENA_NEW(set->arena, Group);
        group->prefix = member;
        g_hash_table_insert(set->groups, GUINT_TO_POINTER(head), group);
    }
    group->prefix.len = common_length(group->prefix, member);
    group->lengths |= UINT64_C(1) << (member.len - 1);
    set->filter[filter_bit(head) / 8] |= 1U << filter_bit(head) % 8;
    return true;
}

bool substring_set_cover(SubstringSet *set, Str text, size_t length)
{
    length = MIN(length, text.len);
    bool any_new = add(set, str_from(text, text.len - length));
    for (size_t start = 0; start + length < text.len; start += length)
        any_new |= add(set, str_slice(text, start, start + length));
    return any_new;
}

static size_t longest_at(const SubstringSet *set, Str text, uint32_t head)
{
    const Group *group = g_hash_table_lookup(set->groups, GUINT_TO_POINTER(head));
    for (size_t length = MIN(text.len, MAX_SUBSTRING); group && length; length--) {
        Str member = str_slice(text, 0, length);
        if (group->lengths >> (length - 1) & 1 && g_hash_table_contains(set->all, &member))
            return length;
    }
    return 0;
}

size_t substring_set_find(const SubstringSet *set, Str text, size_t from, size_t end,
                          size_t *length)
{
    for (size_t at = from; at < end && at + MIN_SUBSTRING <= text.len; at++) {
        uint32_t head = head_of(text.ptr + at);
        if (set->filter[filter_bit(head) / 8] & 1U << filter_bit(head) % 8 &&
            (*length = longest_at(set, str_from(text, at), head)))
            return at;
    }
    *length = 0;
    return end;
}

bool substring_set_may_start_with(const SubstringSet *set, Str text)
{
    const Group *group = g_hash_table_lookup(set->groups, GUINT_TO_POINTER(head_of(text.ptr)));
    return group && group->lengths >> (MIN(text.len, MAX_SUBSTRING) - 1) &&
           common_length(group->prefix, text) == MIN(group->prefix.len, text.len);
}
