#include "funcs/inventory/scalar.h"

#include "funcs/scan.h"
#include "value/convert.h"
#include "value/number.h"

#include <math.h>

const Value *scalar_number(Arena *arena, Str text, int base)
{
    char *digits = arena_alloc(arena, text.len + 1, 1);
    size_t length = 0;
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] != '_')
            digits[length++] = text.ptr[i];
    if (base == 10)
        return number_parse(arena, (Str){digits, length});

    Real storage;
    mpfr_ptr real = real_new(&storage, NUMBER_PRECISION);
    if (length == 0 || mpfr_set_str(real, digits, base, MPFR_RNDN) != 0)
        return NULL;
    return number_from_real(arena, real);
}

const Value *scalar_signed(Arena *arena, const Value *number, bool negative)
{
    return number && negative && number_sign(number) ? number_negate(arena, number) : number;
}

Str scalar_key(Arena *arena, const Value *scalar)
{
    return value_is_null(scalar) ? STR("null")
                                 : value_text(value_convert(arena, scalar, &type_string, NULL));
}

static bool consists_of(Str text, const char *accepted)
{
    return scan_span(&text, accepted).len && text.len == 0;
}

/* In lower case, capitalised or in upper case. */
static bool is_word(Str text, const char *word)
{
    if (text.len != strlen(word) || g_ascii_strncasecmp(text.ptr, word, text.len) != 0)
        return false;
    bool all_upper = true, rest_lower = true;
    for (size_t i = 0; i < text.len; i++) {
        all_upper &= g_ascii_isupper(text.ptr[i]);
        rest_lower &= i == 0 || g_ascii_islower(text.ptr[i]);
    }
    return all_upper || rest_lower;
}

/* Base 60, in which 1:30 is 90 and the port mapping 22:22 is 1342. */
static const Value *resolve_sexagesimal(Arena *arena, Str text)
{
    bool leading_zero = scan_peek(text) == '0';
    const Value *sum = scalar_number(arena, scan_span(&text, DECIMAL_DIGITS "_"), 10);
    while (sum && scan_char(&text, ':')) {
        int part;
        size_t digits = scan_number(&text, 100, &part);
        if (digits == 0 || digits > 2 || part > 59)
            return NULL;
        sum = number_multiply(arena, sum, number_parse(arena, STR("60")));
        sum = sum ? number_add(arena, sum, value_int(arena, part)) : NULL;
    }
    if (!sum || text.len == 0)
        return leading_zero ? NULL : sum;
    if (!scan_char(&text, '.') || (text.len && !consists_of(text, DECIMAL_DIGITS "_")))
        return NULL;
    return scalar_number(
        arena, str_printf(arena, "%.*s.%.*s", STR_ARG(number_text(arena, sum)), STR_ARG(text)), 10);
}

/* It needs its point, and an exponent its sign: 1e3 and 1.0e3 are strings. */
static bool is_fraction(Str text)
{
    scan_span(&text, DECIMAL_DIGITS "_");
    if (!scan_char(&text, '.'))
        return false;
    scan_span(&text, DECIMAL_DIGITS "_");
    if (!scan_char(&text, 'e') && !scan_char(&text, 'E'))
        return text.len == 0;
    return (scan_char(&text, '+') || scan_char(&text, '-')) && consists_of(text, DECIMAL_DIGITS);
}

static const Value *resolve_magnitude(Arena *arena, Str text, bool has_sign)
{
    if (scan_peek(text) == '.') {
        if (is_word(str_from(text, 1), "inf"))
            return number_from_double(arena, INFINITY);
        bool is_number = !has_sign && text.len > 1 && g_ascii_isdigit(text.ptr[1]);
        return is_number && is_fraction(text) ? scalar_number(arena, text, 10) : NULL;
    }
    if (text.len == 0 || !g_ascii_isdigit(text.ptr[0]))
        return NULL;
    if (scan_text(&text, "0x"))
        return consists_of(text, HEX_DIGITS "_") ? scalar_number(arena, text, 16) : NULL;
    if (scan_text(&text, "0b"))
        return consists_of(text, "01_") ? scalar_number(arena, text, 2) : NULL;
    if (str_find(text, STR(":")) != STR_NOT_FOUND)
        return resolve_sexagesimal(arena, text);
    if (is_fraction(text))
        return scalar_number(arena, text, 10);
    if (text.ptr[0] == '0')
        return consists_of(text, OCTAL_DIGITS "_") ? scalar_number(arena, text, 8) : NULL;
    return consists_of(text, DECIMAL_DIGITS "_") ? scalar_number(arena, text, 10) : NULL;
}

static bool scan_field(Str *rest, char before, size_t least, size_t most, int *number)
{
    if (before && !scan_char(rest, before))
        return false;
    size_t digits = scan_number(rest, 10000, number);
    return digits >= least && digits <= most;
}

static bool append_zone(GString *out, Str rest)
{
    scan_span(&rest, " \t");
    int hours = 0, minutes = 0;
    bool west = scan_char(&rest, '-');
    if (west || scan_char(&rest, '+')) {
        if (!scan_field(&rest, 0, 1, 2, &hours) ||
            (rest.len && !scan_field(&rest, ':', 2, 2, &minutes)))
            return false;
    } else if (!scan_char(&rest, 'Z')) {
        return rest.len == 0;
    }
    g_string_append_printf(out, "%c%02d:%02d", west && hours + minutes ? '-' : '+', hours, minutes);
    return rest.len == 0;
}

/* A date with a time. One without is in ISO 8601's form already. */
static const Value *resolve_time(Arena *arena, Str rest)
{
    int year, month, day, hour, minute, second;
    if (!scan_field(&rest, 0, 4, 4, &year) || !scan_field(&rest, '-', 1, 2, &month) ||
        !scan_field(&rest, '-', 1, 2, &day) ||
        !(scan_char(&rest, 'T') || scan_char(&rest, 't') || scan_span(&rest, " \t").len) ||
        !scan_field(&rest, 0, 1, 2, &hour) || !scan_field(&rest, ':', 2, 2, &minute) ||
        !scan_field(&rest, ':', 2, 2, &second))
        return NULL;

    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "%04d-%02d-%02dT%02d:%02d:%02d", year, month, day, hour, minute, second);
    if (scan_char(&rest, '.')) {
        char microseconds[] = "000000";
        Str digits = scan_span(&rest, DECIMAL_DIGITS);
        memcpy(microseconds, digits.ptr, MIN(digits.len, strlen(microseconds)));
        if (!consists_of(str_of(microseconds), "0"))
            g_string_append_printf(out, ".%s", microseconds);
    }
    if (!append_zone(out, rest))
        return NULL;
    return value_string(arena, str_copy(arena, (Str){out->str, out->len}));
}

const Value *scalar_resolve(Arena *arena, Str text)
{
    if (text.len == 0 || str_is(text, "~") || is_word(text, "null"))
        return value_null(arena, &type_dynamic);
    if (is_word(text, "true") || is_word(text, "yes") || is_word(text, "on"))
        return value_bool(true);
    if (is_word(text, "false") || is_word(text, "no") || is_word(text, "off"))
        return value_bool(false);

    Str magnitude = text;
    bool negative = scan_char(&magnitude, '-');
    bool has_sign = negative || scan_char(&magnitude, '+');
    const Value *value =
        scalar_signed(arena, resolve_magnitude(arena, magnitude, has_sign), negative);
    if (!value)
        value = resolve_time(arena, text);
    return value ? value : value_string(arena, text);
}
