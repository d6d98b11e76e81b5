/* Numbers. log and pow work on doubles, as Terraform's do; the others are exact. */
#include "value/number.h"
#include "funcs/builtin.h"
#include "value/convert.h"

#include <float.h>
#include <math.h>

enum {
    MAX_BASE = 62 /* digits, small letters and capitals */
};

static const Value *fn_abs(Call *call)
{
    Real storage;
    mpfr_ptr real = real_of(&storage, call->args[0]);
    mpfr_abs(real, real, MPFR_RNDN);
    return number_from_real(call->arena, real);
}

static const Value *round_towards(Call *call, mpfr_rnd_t direction)
{
    Real storage;
    mpfr_ptr real = real_of(&storage, call->args[0]);
    mpfr_rint(real, real, direction);
    if (mpfr_zero_p(real))
        mpfr_set_zero(real, 1);
    return number_from_real(call->arena, real);
}

static const Value *fn_ceil(Call *call)
{
    return round_towards(call, MPFR_RNDU);
}

static const Value *fn_floor(Call *call)
{
    return round_towards(call, MPFR_RNDD);
}

static bool arg_double(Call *call, size_t index, double *real)
{
    *real = number_to_double(call->args[index]);
    if (!isinf(*real) || number_is_infinite(call->args[index]))
        return true;
    arg_fail(call, index, "must be between -1.8e308 and 1.8e308");
    return false;
}

static const Value *apply_to_doubles(Call *call, double (*operation)(double, double))
{
    double a;
    double b;
    if (!arg_double(call, 0, &a) || !arg_double(call, 1, &b))
        return NULL;
    const Value *result = number_from_double(call->arena, operation(a, b));
    return result ? result : call_fail(call, "the result is not a real number");
}

/* libm's log is nearer than Terraform's, which would show in ceil(log(9, 3)). This rounds at the
 * same places: for x = 2^k (1 + f), it sums the series of 2 atanh(s), where s = f / (2 + f). */
static double natural_log(double x)
{
    if (!(x > 0) || isinf(x))
        return log(x);
    const double ln2_high = 0x1.62e42feep-1; /* short enough to multiply by k exactly */
    const double ln2_low = 0x1.a39ef35793c76p-33;
    int k;
    double mantissa = frexp(x, &k);
    if (mantissa < M_SQRT1_2) {
        mantissa *= 2;
        k--;
    }
    double f = mantissa - 1;
    double s = f / (2 + f);
    double tail = 0;
    for (int n = 25; n >= 3; n -= 2)
        tail = (tail + 2.0 / n) * (s * s);
    double half_square = f * f / 2;
    return k * ln2_high + (f + ((s * (half_square + tail) + k * ln2_low) - half_square));
}

static double log_in_base(double x, double base)
{
    return natural_log(x) / natural_log(base);
}

/* By repeated squaring, which rounds as Terraform does. libm's pow is nearer, and so differs in
 * the last digit for something as plain as pow(1.1, 10). */
static double power(double x, double y)
{
    if (x == 0 || !isfinite(x) || !(fabs(y) < 0x1p31))
        return pow(x, y);
    if (fabs(y) == 0.5)
        return y > 0 ? sqrt(x) : 1 / sqrt(x);

    double whole;
    double fraction = modf(fabs(y), &whole);
    if (fraction > 0.5) {
        fraction--;
        whole++;
    }
    /* MPFR has the range to overflow only at the end. */
    Real storage[2];
    mpfr_ptr result = real_new(&storage[0], DBL_MANT_DIG);
    mpfr_ptr square = real_new(&storage[1], DBL_MANT_DIG);
    mpfr_set_d(result, fraction != 0 ? exp(fraction * natural_log(x)) : 1, MPFR_RNDN);
    mpfr_set_d(square, x, MPFR_RNDN);
    for (uint32_t bits = (uint32_t)whole; bits; bits >>= 1) {
        if (bits & 1)
            mpfr_mul(result, result, square, MPFR_RNDN);
        mpfr_sqr(square, square, MPFR_RNDN);
    }
    if (y < 0)
        mpfr_ui_div(result, 1, result, MPFR_RNDN);
    return mpfr_get_d(result, MPFR_RNDN);
}

static const Value *fn_log(Call *call)
{
    return apply_to_doubles(call, log_in_base);
}

static const Value *fn_pow(Call *call)
{
    return apply_to_doubles(call, power);
}

static const Value *extreme(Call *call, int direction)
{
    if (call->count == 0)
        return call_fail(call, "there must be at least one number");
    const Value *best = call->args[0];
    for (size_t i = 1; i < call->count; i++)
        if (number_compare(call->args[i], best) * direction > 0)
            best = call->args[i];
    return best;
}

static const Value *fn_max(Call *call)
{
    return extreme(call, 1);
}

static const Value *fn_min(Call *call)
{
    return extreme(call, -1);
}

/* Up to base 36, case does not matter. Past it, capitals follow the small letters. */
static int digit_value(char c, int base)
{
    if (g_ascii_isdigit(c))
        return c - '0';
    if (g_ascii_islower(c))
        return c - 'a' + 10;
    if (g_ascii_isupper(c))
        return c - 'A' + (base > 36 ? 36 : 10);
    return MAX_BASE;
}

static const Type *parseint_type(Call *call)
{
    return call->args[0]->type->kind == TYPE_STRING ? &type_number
                                                    : arg_fail_type(call, 0, "a string");
}

static const Value *number_from_digits(Call *call, const unsigned char *digits, size_t count,
                                       int base, bool negative)
{
    mp_limb_t *limbs = ARENA_ARRAY(call->arena, mp_limb_t, count * 6 / GMP_NUMB_BITS + 2);
    mp_size_t size = mpn_set_str(limbs, digits, count, base);
    mpz_t storage;
    mpz_srcptr integer = mpz_roinit_n(storage, limbs, negative ? -size : size);

    Real real;
    mpfr_set_z(
        real_new(&real, CLAMP((mpfr_prec_t)mpz_sizeinbase(integer, 2), 64, NUMBER_PRECISION)),
        integer, MPFR_RNDN);
    return number_from_real(call->arena, real.real);
}

static const Value *fn_parseint(Call *call)
{
    int64_t base;
    if (!arg_int(call, 1, 2, MAX_BASE, &base))
        return NULL;

    Str text = arg_string(call, 0);
    bool negative = str_starts_with(text, STR("-"));
    Str rest = str_from(text, negative || str_starts_with(text, STR("+")));
    if (rest.len > 4 * MAX_NUMBER_EXPONENT) /* too long even for binary */
        return call_fail_limit(call, "%s", limit_number);

    unsigned char *digits = arena_alloc(call->arena, rest.len, 1);
    size_t count = 0;
    while (count < rest.len && (digits[count] = digit_value(rest.ptr[count], (int)base)) < base)
        count++;
    if (count == 0 || count < rest.len)
        return arg_fail(call, 0, "%s is not a whole number in that base", call_quote(call, text));

    const Value *number = number_from_digits(call, digits, count, (int)base, negative);
    return number ? number : call_fail_limit(call, "%s", limit_number);
}

static const Value *fn_signum(Call *call)
{
    int64_t integer;
    if (!arg_integer(call, 0, &integer))
        return NULL;
    return value_int(call->arena, (integer > 0) - (integer < 0));
}

static const Value *fn_sum(Call *call)
{
    const Value *list = call->args[0];
    if (!type_is_sequence(list->type))
        return arg_fail_type(call, 0, "a list, set or tuple");
    if (list->length == 0)
        return arg_fail(call, 0, "must not be empty");
    if (!value_is_wholly_known(list))
        return call_unknown(call);

    const Value *total = NULL;
    for (size_t i = 0; i < list->length; i++) {
        const Value *number = part_convert(call, list->items[i], &type_number);
        if (!number || value_is_null(number))
            return arg_fail(call, 0, "element %zu is not a number", i);
        if (!(total = total ? number_add(call->arena, total, number) : number))
            return arg_fail(call, 0, "the sum is undefined or out of range");
    }
    return total;
}

const Function number_functions[] = {
    {
        .name = "abs",
        .params = {{"num", &type_number}},
        .result = &type_number,
        .summary = "Drops the sign.",
        .example = {"abs(-2.5)", "2.5"},
        .body = fn_abs,
    },
    {
        .name = "ceil",
        .params = {{"num", &type_number}},
        .result = &type_number,
        .summary = "Rounds up to a whole number.",
        .example = {"ceil(1.1)", "2"},
        .body = fn_ceil,
    },
    {
        .name = "floor",
        .params = {{"num", &type_number}},
        .result = &type_number,
        .summary = "Rounds down to a whole number.",
        .example = {"floor(-1.1)", "-2"},
        .body = fn_floor,
    },
    {
        .name = "log",
        .params = {{"num", &type_number}, {"base", &type_number}},
        .result = &type_number,
        .summary = "Takes a logarithm, to about 16 digits.",
        .example = {"log(1024, 2)", "10"},
        .body = fn_log,
    },
    {
        .name = "max",
        .rest = {"numbers", &type_number},
        .result = &type_number,
        .summary = "Picks the greatest number. For a list, write max(list...).",
        .example = {"max(3, 10, 7)", "10"},
        .body = fn_max,
    },
    {
        .name = "min",
        .rest = {"numbers", &type_number},
        .result = &type_number,
        .summary = "Picks the least number. For a list, write min(list...).",
        .example = {"min(3, 10, 7)", "3"},
        .body = fn_min,
    },
    {
        .name = "parseint",
        .params = {{"number", &type_dynamic}, {"base", &type_number}},
        .result = &type_number,
        .summary = "Reads a string as a whole number in a base from 2 to 62.",
        .example = {"parseint(\"ff\", 16)", "255"},
        .result_type = parseint_type,
        .body = fn_parseint,
    },
    {
        .name = "pow",
        .params = {{"num", &type_number}, {"power", &type_number}},
        .result = &type_number,
        .summary = "Raises num to a power, to about 16 digits.",
        .example = {"pow(2, 10)", "1024"},
        .body = fn_pow,
    },
    {
        .name = "signum",
        .params = {{"num", &type_number}},
        .result = &type_number,
        .summary = "Gives -1, 0 or 1 for the sign of a whole number.",
        .example = {"signum(-40)", "-1"},
        .body = fn_signum,
    },
    {
        .name = "sum",
        .params = {{"list", &type_dynamic}},
        .result = &type_number,
        .summary = "Adds up a list or a set, which must not be empty.",
        .example = {"sum([1, 2.5])", "3.5"},
        .body = fn_sum,
    },
    {0},
};
