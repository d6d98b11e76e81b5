/* Terraform lists a set's primitives in their natural order. It lists other items in the order of
 * the text that it hashes them by, so { port = 443 } comes before { port = 80 }. That order shows
 * in every for expression over a set, so the same text is made here. */
#include "value/set.h"

#include "value/number.h"
#include "value/print.h"

#include <stdlib.h>

enum {
    KEY_DIGITS = 10
};

typedef struct {
    const Value *value;
    Str key; /* empty for a primitive */
} Ranked;

static void append_number_key(GString *key, GString *exact, const Value *number)
{
    size_t start = exact->len;
    number_append(exact, number);
    Str digits = {exact->str + start, exact->len - start};
    /* Rounding is slow, and leaves a short number as it is, unless it is small enough to get an
     * exponent. */
    if (digits.len <= KEY_DIGITS && str_find(digits, STR("0.0000")) == STR_NOT_FOUND &&
        !number_is_infinite(number)) {
        str_append(key, digits);
    } else {
        Real storage;
        char rounded[64];
        mpfr_snprintf(rounded, sizeof rounded, "%.*Rg", KEY_DIGITS, real_of(&storage, number));
        g_string_append(key, rounded);
    }
    g_string_append_c(exact, ';');
}

/* Numbers have only ten digits in `key`, so they also go to `exact`, which settles ties. */
static void append_key(GString *key, GString *exact, const Value *value)
{
    TypeKind kind = value->type->kind;
    if (!value_is_present(value)) {
        g_string_append_c(key, value_is_null(value) ? '~' : '?');
    } else if (kind == TYPE_BOOL) {
        g_string_append_c(key, value->boolean ? 'T' : 'F');
    } else if (kind == TYPE_NUMBER) {
        append_number_key(key, exact, value);
    } else if (kind == TYPE_STRING) {
        print_go_quoted(key, value_text(value));
    } else {
        const char *brackets = kind == TYPE_MAP                  ? "{}"
                               : type_is_collection(value->type) ? "[]"
                                                                 : "<>";
        g_string_append_c(key, brackets[0]);
        for (size_t i = 0; i < value->length; i++) {
            if (kind == TYPE_MAP) {
                print_go_quoted(key, value->keys[i]);
                g_string_append_c(key, ':');
            }
            append_key(key, exact, value->items[i]);
            g_string_append_c(key, ';');
        }
        g_string_append_c(key, brackets[1]);
    }
}

static Ranked rank(Arena *arena, const Value *value)
{
    if (!value_has_items(value))
        return (Ranked){value};
    GString *key = g_string_new(NULL);
    g_autoptr(GString) exact = g_string_new(NULL);
    append_key(key, exact, value);
    str_append(key, (Str){exact->str, exact->len});
    return (Ranked){value, str_take(arena, key)};
}

/* Unknowns come after what is known, and null comes last. */
static int absence(const Value *value)
{
    return value_is_null(value) ? 2 : !value_is_known(value);
}

static int compare_ranked(const void *left, const void *right)
{
    const Value *a = ((const Ranked *)left)->value;
    const Value *b = ((const Ranked *)right)->value;
    if (!value_is_present(a) || !value_is_present(b))
        return absence(a) - absence(b);
    if (a->type->kind == TYPE_STRING)
        return str_compare(value_text(a), value_text(b));
    if (a->type->kind == TYPE_NUMBER)
        return number_equal(a, b) ? 0 : number_compare(a, b);
    if (a->type->kind == TYPE_BOOL)
        return a->boolean - b->boolean;
    return str_compare(((const Ranked *)left)->key, ((const Ranked *)right)->key);
}

size_t set_arrange(const Value **items, size_t count)
{
    if (count < 2)
        return count;
    Arena *scratch = arena_new();
    Ranked *ranked = ARENA_ARRAY(scratch, Ranked, count);
    for (size_t i = 0; i < count; i++)
        ranked[i] = rank(scratch, items[i]);
    qsort(ranked, count, sizeof *ranked, compare_ranked);

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        /* Two unknowns may turn out to differ, so both stay. */
        if (i == 0 || !value_is_wholly_known(ranked[i].value) ||
            compare_ranked(&ranked[i - 1], &ranked[i]) != 0)
            items[kept++] = ranked[i].value;
    }
    arena_free(scratch);
    return kept;
}

Equality value_set_has(const Value *set, const Value *item)
{
    if (!value_is_wholly_known(item))
        return EQUALITY_UNKNOWN;
    Arena *scratch = arena_new();
    Ranked wanted = rank(scratch, item);
    bool found = false;
    for (size_t low = 0, high = set->length; low < high && !found;) {
        size_t middle = low + (high - low) / 2;
        Ranked probe = rank(scratch, set->items[middle]);
        int order = compare_ranked(&wanted, &probe);
        found = order == 0;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    arena_free(scratch);
    return found ? EQUALITY_TRUE : value_is_wholly_known(set) ? EQUALITY_FALSE : EQUALITY_UNKNOWN;
}
