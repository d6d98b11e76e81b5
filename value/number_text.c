/* Numbers to and from decimal text. */
#include "value/number.h"

enum {
    /* Any number of this many digits fits an int64_t. */
    SAFE_DIGITS = 18,
    INTEGER_SIZE = sizeof "-9223372036854775808",
    /* 512 bits are 155 digits; the rest tell a near miss from a tie. */
    MAX_DIGITS = 180,
};

static size_t skip_digits(Str *rest)
{
    size_t count = 0;
    while (count < rest->len && g_ascii_isdigit(rest->ptr[count]))
        count++;
    *rest = str_from(*rest, count);
    return count;
}

static bool skip_one_of(Str *rest, const char *characters)
{
    if (rest->len == 0 || rest->ptr[0] == '\0' || !strchr(characters, rest->ptr[0]))
        return false;
    *rest = str_from(*rest, 1);
    return true;
}

/* MPFR itself would also take spaces, NaN, and `@` before an exponent. */
bool number_is_decimal(Str text)
{
    Str rest = text;
    skip_one_of(&rest, "+-");
    size_t digits = skip_digits(&rest);
    if (skip_one_of(&rest, "."))
        digits += skip_digits(&rest);
    if (skip_one_of(&rest, "eE")) {
        skip_one_of(&rest, "+-");
        if (!skip_digits(&rest))
            return false;
    }
    return digits > 0 && rest.len == 0;
}

static const Value *parse_small_integer(Arena *arena, Str digits)
{
    Str rest = digits;
    if (digits.len == 0 || digits.len > SAFE_DIGITS || skip_digits(&rest) != digits.len)
        return NULL;
    Value *number = ARENA_NEW(arena, Value);
    *number = (Value){&type_number, .precision = NUMBER_PRECISION};
    for (size_t i = 0; i < digits.len; i++)
        number->integer = number->integer * 10 + (digits.ptr[i] - '0');
    return number;
}

const Value *number_parse(Arena *arena, Str text)
{
    const Value *small = parse_small_integer(arena, text);
    if (small)
        return small;

    Str magnitude = text;
    skip_one_of(&magnitude, "+-");
    bool infinite = str_is(magnitude, "Inf") || str_is(magnitude, "inf");
    if (!infinite && !number_is_decimal(text))
        return NULL;

    Real storage;
    mpfr_ptr real = real_new(&storage, NUMBER_PRECISION);
    g_autofree char *terminated = g_strndup(text.ptr, text.len);
    bool inexact = mpfr_strtofr(real, terminated, NULL, 10, MPFR_RNDN) != 0;
    /* An overflow, or an underflow. */
    if (inexact && !mpfr_regular_p(real))
        return NULL;
    return number_from_real(arena, real);
}

/* 0.DIGITS times ten to the power `point`. No zero ends the digits; zeroed bytes follow them. */
typedef struct {
    char digits[MAX_DIGITS + 2];
    size_t count;
    mpfr_exp_t point;
} Decimal;

static void cut(Decimal *decimal, size_t count)
{
    while (count > 0 && decimal->digits[count - 1] == '0')
        count--;
    memset(decimal->digits + count, 0, sizeof decimal->digits - count);
    decimal->count = count;
}

static void expand(Decimal *decimal, mpfr_srcptr real)
{
    mpfr_get_str(decimal->digits, &decimal->point, 10, MAX_DIGITS, real, MPFR_RNDZ);
    cut(decimal, MAX_DIGITS);
}

static int digit_at(const Decimal *decimal, size_t index)
{
    return index < decimal->count ? decimal->digits[index] - '0' : 0;
}

static void round_up(Decimal *decimal, size_t count)
{
    while (count > 0 && decimal->digits[count - 1] == '9')
        count--;
    if (count == 0) {
        decimal->digits[count++] = '0';
        decimal->point++;
    }
    decimal->digits[count - 1]++;
    cut(decimal, count);
}

static bool nearer_above(const Decimal *decimal, size_t count)
{
    int next = digit_at(decimal, count);
    bool tie = next == 5 && decimal->count == count + 1;
    return tie ? digit_at(decimal, count - 1) % 2 == 1 : next >= 5;
}

/* Expands the point halfway to the next number up or down. As in Terraform, the gap below a power
 * of two is taken to be as wide as the one above. */
static void expand_boundary(Decimal *decimal, mpfr_srcptr real, long direction)
{
    mpfr_prec_t precision = mpfr_get_prec(real);
    Real boundary;
    real_new(&boundary, precision + 1);
    mpfr_set_si_2exp(boundary.real, direction, mpfr_get_exp(real) - precision - 1, MPFR_RNDN);
    mpfr_add(boundary.real, boundary.real, real, MPFR_RNDN);
    expand(decimal, boundary.real);
}

/* The fewest digits that lie between the boundaries of a positive number. */
static void shortest(Decimal *decimal, mpfr_srcptr real)
{
    Decimal low;
    Decimal high;
    expand(decimal, real);
    expand_boundary(&low, real, -1);
    expand_boundary(&high, real, 1);
    /* A boundary itself reads back as whichever neighbour is even. */
    bool even = mpfr_min_prec(real) < mpfr_get_prec(real);

    for (size_t count = 1; count <= decimal->count; count++) {
        int digit = digit_at(decimal, count - 1);
        int above = digit_at(&high, count - 1);
        bool may_cut = digit != digit_at(&low, count - 1) || (even && low.count == count);
        bool may_raise = digit != above && (even || digit + 1 < above || high.count > count);
        if (may_raise && (!may_cut || nearer_above(decimal, count)))
            round_up(decimal, count);
        else if (may_cut)
            cut(decimal, count);
    }
}

static void append_zeros(GString *out, mpfr_exp_t count)
{
    for (; count > 0; count--)
        g_string_append_c(out, '0');
}

static void append_decimal(GString *out, const Decimal *decimal)
{
    size_t whole = (size_t)CLAMP(decimal->point, 0, (mpfr_exp_t)decimal->count);
    str_append(out, whole ? (Str){decimal->digits, whole} : STR("0"));
    append_zeros(out, decimal->point - (mpfr_exp_t)decimal->count);
    if (whole < decimal->count) {
        g_string_append_c(out, '.');
        append_zeros(out, -decimal->point);
        g_string_append(out, decimal->digits + whole);
    }
}

/* Fills a buffer backwards from `end`, which is several times faster than printf. */
static Str integer_text(char *end, int64_t integer)
{
    char *start = end;
    uint64_t magnitude = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do
        *--start = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (integer < 0)
        *--start = '-';
    return (Str){start, (size_t)(end - start)};
}

void number_append(GString *out, const Value *number)
{
    if (number_prints_as_integer(number)) {
        char buffer[INTEGER_SIZE];
        str_append(out, integer_text(buffer + sizeof buffer, number->integer));
        return;
    }
    Real storage;
    mpfr_ptr real = real_of(&storage, number);
    g_string_append(out, mpfr_signbit(real) ? "-" : mpfr_inf_p(real) ? "+" : "");
    if (!mpfr_regular_p(real)) {
        g_string_append(out, mpfr_inf_p(real) ? "Inf" : "0");
        return;
    }
    Decimal decimal;
    mpfr_abs(real, real, MPFR_RNDN);
    shortest(&decimal, real);
    append_decimal(out, &decimal);
}

Str number_text(Arena *arena, const Value *number)
{
    char buffer[INTEGER_SIZE];
    if (number_prints_as_integer(number))
        return str_copy(arena, integer_text(buffer + sizeof buffer, number->integer));
    GString *out = g_string_new(NULL);
    number_append(out, number);
    return str_take(arena, out);
}
