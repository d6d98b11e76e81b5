#include "steps/facts/facts.h"

#include "base/unicode.h"
#include "schema/facts.h"

#include <arpa/inet.h>
#include <stdlib.h>

static const char library[] =
#include "steps/facts/facts.inc"
#include "steps/facts/system.inc"
    ;

const Answer *facts_ask(Inquiry *inquiry)
{
    inquiry_use(inquiry, library);
    return inquiry_ask(inquiry, STR("_print_facts"));
}

/* Takes the next line that has `name` off `rest`. */
static bool next_fact(Str *rest, Str name, Str *text)
{
    for (Str word; str_next(rest, '\n', text);) {
        if (str_next(text, ' ', &word) && str_equal(word, name))
            return true;
    }
    *text = STR("");
    return false;
}

/* In its shortest form; empty if it is a loopback or link-local address, or none at all. */
static Str reachable_address(Arena *arena, Str text)
{
    g_autofree char *written = g_strndup(text.ptr, text.len);
    char shortest[INET6_ADDRSTRLEN] = "";
    uint8_t four[4];
    struct in6_addr six;

    if (inet_pton(AF_INET, written, four) == 1) {
        if (four[0] != 127 && (four[0] != 169 || four[1] != 254))
            inet_ntop(AF_INET, four, shortest, sizeof shortest);
    } else if (inet_pton(AF_INET6, written, &six) == 1) {
        if (!IN6_IS_ADDR_LOOPBACK(&six) && !IN6_IS_ADDR_LINKLOCAL(&six))
            inet_ntop(AF_INET6, &six, shortest, sizeof shortest);
    }
    return str_copy(arena, str_of(shortest));
}

static const Value *addresses_in(Arena *arena, Str answer)
{
    Str *all = NULL;
    size_t count = 0, kept = 0;
    for (Str text; next_fact(&answer, STR("address"), &text);)
        ARENA_APPEND(arena, all, count, reachable_address(arena, text));
    if (all)
        qsort(all, count, sizeof *all, str_order);

    const Value **items = ARENA_ARRAY(arena, const Value *, count);
    for (size_t i = 0; i < count; i++) {
        if (all[i].len && (i == 0 || !str_equal(all[i], all[i - 1])))
            items[kept++] = value_string(arena, all[i]);
    }
    return value_list(arena, &type_string, items, kept);
}

static const Value *fact_in(Arena *arena, Str answer, const TypeMember *member)
{
    Str text;
    gint64 number;
    if (member->type->kind == TYPE_LIST)
        return addresses_in(arena, answer);

    next_fact(&answer, member->name, &text);
    text = str_copy(arena, str_trim(text));
    if (member->type->kind == TYPE_STRING)
        return value_string(arena, unicode_repair(arena, text));
    return g_ascii_string_to_signed(text.ptr, 10, 0, INT64_MAX, &number, NULL)
               ? value_int(arena, number)
               : value_null(arena, &type_number);
}

const Value *facts_parse(Arena *arena, Str answer)
{
    const Value **items = ARENA_ARRAY(arena, const Value *, facts_type.count);
    for (size_t i = 0; i < facts_type.count; i++)
        items[i] = fact_in(arena, answer, &facts_type.members[i]);
    return value_object_of(arena, &facts_type, items);
}
