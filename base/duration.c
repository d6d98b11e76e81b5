#include "base/duration.h"

static const struct {
    const char *name;
    int64_t nanoseconds;
} units[] = {
    {"ns", 1},       {"us", 1000},      {"\u00b5s", 1000},  {"\u03bcs", 1000},
    {"ms", 1000000}, {"s", 1000000000}, {"m", 60000000000}, {"h", 3600000000000},
};

/* Takes the leading digits of `rest`, or its leading unit. */
static Str take(Str *rest, bool digits)
{
    size_t n = 0;
    while (n < rest->len && rest->ptr[n] != '.' && !!g_ascii_isdigit(rest->ptr[n]) == digits)
        n++;
    Str taken = str_slice(*rest, 0, n);
    *rest = str_from(*rest, n);
    return taken;
}

static int64_t unit_size(Str name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (str_is(name, units[i].name))
            return units[i].nanoseconds;
    }
    return 0;
}

/* Adds one number with its unit, such as "1.5s". */
static bool add_term(Str *rest, int64_t *total)
{
    Str whole = take(rest, true);
    Str fraction = {0};
    if (str_starts_with(*rest, STR("."))) {
        *rest = str_from(*rest, 1);
        fraction = take(rest, true);
    }
    int64_t unit = unit_size(take(rest, false));
    if (!unit || whole.len + fraction.len == 0)
        return false;

    int64_t term = 0;
    for (size_t i = 0; i < whole.len; i++) {
        if (__builtin_mul_overflow(term, 10, &term) ||
            __builtin_add_overflow(term, (whole.ptr[i] - '0') * unit, &term))
            return false;
    }
    int64_t part = 0;
    for (size_t i = fraction.len; i > 0; i--)
        part = (part + (fraction.ptr[i - 1] - '0') * unit) / 10;
    return !__builtin_add_overflow(term, part, &term) &&
           !__builtin_add_overflow(*total, term, total);
}

bool duration_parse(Str text, int64_t *nanoseconds)
{
    bool negative = str_starts_with(text, STR("-"));
    if (negative || str_starts_with(text, STR("+")))
        text = str_from(text, 1);

    *nanoseconds = 0;
    if (str_is(text, "0"))
        return true;
    do {
        if (!add_term(&text, nanoseconds))
            return false;
    } while (text.len);
    if (negative)
        *nanoseconds = -*nanoseconds;
    return true;
}
