/* Arithmetic. A result has the greater precision of its operands, as with Go's big.Float. */
#include "value/number.h"

#include "value/limits.h"

#include <float.h>

typedef struct BigNumber {
    int kind; /* MPFR's, with the sign */
    mpfr_exp_t exponent;
    mp_limb_t limbs[];
} BigNumber;

enum {
    /* log2(10) is just under 3.322. */
    MAX_BINARY_EXPONENT = MAX_NUMBER_EXPONENT / 1000 * 3322,
    BIG_SIZE = sizeof(BigNumber) + NUMBER_PRECISION / CHAR_BIT,
};

static bool is_big(const Value *number)
{
    return number->flags & VALUE_BIG;
}

const BigNumber *number_copy_big(Arena *arena, const BigNumber *big)
{
    return arena_copy(arena, big, BIG_SIZE);
}

mpfr_ptr real_new(Real *storage, mpfr_prec_t precision)
{
    mpfr_custom_init_set(storage->real, MPFR_ZERO_KIND, 0, precision, storage->limbs);
    return storage->real;
}

mpfr_ptr real_of(Real *storage, const Value *number)
{
    if (is_big(number)) {
        const BigNumber *big = number->big;
        memcpy(storage->limbs, big->limbs, mpfr_custom_get_size(number->precision));
        mpfr_custom_init_set(storage->real, big->kind, big->exponent, number->precision,
                             storage->limbs);
    } else {
        mpfr_set_sj(real_new(storage, number->precision), number->integer, MPFR_RNDN);
    }
    return storage->real;
}

static const Value *make_integer(Arena *arena, int64_t integer, uint32_t precision)
{
    Value *number = ARENA_NEW(arena, Value);
    *number = (Value){&type_number, .integer = integer, .precision = precision};
    return number;
}

const Value *number_from_real(Arena *arena, mpfr_srcptr real)
{
    if (mpfr_nan_p(real))
        return NULL;
    mpfr_prec_t precision = MIN(mpfr_get_prec(real), NUMBER_PRECISION);
    bool negative_zero = mpfr_zero_p(real) && mpfr_signbit(real);
    if (mpfr_integer_p(real) && mpfr_fits_intmax_p(real, MPFR_RNDN) && !negative_zero)
        return make_integer(arena, mpfr_get_sj(real, MPFR_RNDN), (uint32_t)precision);

    BigNumber *big = arena_alloc(arena, 1, BIG_SIZE);
    mpfr_t rounded;
    mpfr_custom_init_set(rounded, MPFR_ZERO_KIND, 0, precision, big->limbs);
    mpfr_set(rounded, real, MPFR_RNDN);
    big->kind = mpfr_custom_get_kind(rounded);
    big->exponent = mpfr_regular_p(rounded) ? mpfr_get_exp(rounded) : 0;
    if (ABS(big->exponent) > MAX_BINARY_EXPONENT)
        return NULL;

    Value *number = ARENA_NEW(arena, Value);
    *number = (Value){&type_number, VALUE_BIG, .big = big, .precision = (uint32_t)precision};
    number->bytes = (uint32_t)ABS(big->exponent) / 3;
    return number;
}

const Value *number_from_double(Arena *arena, double real)
{
    Real storage;
    mpfr_set_d(real_new(&storage, DBL_MANT_DIG), real, MPFR_RNDN);
    return number_from_real(arena, storage.real);
}

double number_to_double(const Value *number)
{
    Real storage;
    return mpfr_get_d(real_of(&storage, number), MPFR_RNDN);
}

bool number_to_int(const Value *number, int64_t *integer)
{
    *integer = is_big(number) ? 0 : number->integer;
    return !is_big(number) || number->big->kind == -MPFR_ZERO_KIND;
}

bool number_is_whole(const Value *number)
{
    Real storage;
    return !is_big(number) || mpfr_integer_p(real_of(&storage, number));
}

bool number_is_infinite(const Value *number)
{
    return is_big(number) && ABS(number->big->kind) == MPFR_INF_KIND;
}

int number_sign(const Value *number)
{
    int64_t integer;
    if (number_to_int(number, &integer))
        return (integer > 0) - (integer < 0);
    return number->big->kind < 0 ? -1 : 1;
}

int number_compare(const Value *a, const Value *b)
{
    if (!is_big(a) && !is_big(b))
        return (a->integer > b->integer) - (a->integer < b->integer);
    Real left;
    Real right;
    int order = mpfr_cmp(real_of(&left, a), real_of(&right, b));
    return (order > 0) - (order < 0);
}

bool number_equal(const Value *a, const Value *b)
{
    if (a->precision == b->precision || number_is_whole(a) || number_is_whole(b))
        return number_compare(a, b) == 0;
    g_autoptr(GString) left = g_string_new(NULL);
    g_autoptr(GString) right = g_string_new(NULL);
    number_append(left, a);
    number_append(right, b);
    return g_string_equal(left, right);
}

static uint32_t joint_precision(const Value *a, const Value *b)
{
    return MAX(a->precision, b->precision);
}

/* Whether any int64_t result is also what rounding would give. */
static bool both_integers(const Value *a, const Value *b)
{
    return !is_big(a) && !is_big(b) && joint_precision(a, b) >= INTEGER_PRECISION;
}

typedef int RealOperation(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

static mpfr_ptr compute(Real *result, uint32_t precision, RealOperation *operation, const Value *a,
                        const Value *b)
{
    Real left;
    Real right;
    operation(real_new(result, precision), real_of(&left, a), real_of(&right, b), MPFR_RNDN);
    return result->real;
}

static const Value *operate(Arena *arena, RealOperation *operation, const Value *a, const Value *b)
{
    Real result;
    return number_from_real(arena, compute(&result, joint_precision(a, b), operation, a, b));
}

const Value *number_add(Arena *arena, const Value *a, const Value *b)
{
    int64_t sum;
    if (both_integers(a, b) && !__builtin_add_overflow(a->integer, b->integer, &sum))
        return make_integer(arena, sum, joint_precision(a, b));
    return operate(arena, mpfr_add, a, b);
}

const Value *number_subtract(Arena *arena, const Value *a, const Value *b)
{
    int64_t difference;
    if (both_integers(a, b) && !__builtin_sub_overflow(a->integer, b->integer, &difference))
        return make_integer(arena, difference, joint_precision(a, b));
    return operate(arena, mpfr_sub, a, b);
}

/* A product alone gains whatever precision it needs to be exact. */
G_GNUC_NO_INLINE static const Value *multiply_reals(Arena *arena, const Value *a, const Value *b)
{
    Real wide;
    Real result;
    compute(&wide, NUMBER_PRECISION, mpfr_mul, a, b);
    mpfr_prec_t precision = MAX(mpfr_min_prec(wide.real), (mpfr_prec_t)joint_precision(a, b));
    mpfr_set(real_new(&result, precision), wide.real, MPFR_RNDN);
    return number_from_real(arena, result.real);
}

const Value *number_multiply(Arena *arena, const Value *a, const Value *b)
{
    int64_t product;
    if (both_integers(a, b) && !__builtin_mul_overflow(a->integer, b->integer, &product) &&
        (product != 0 || (a->integer >= 0 && b->integer >= 0))) /* 0 * -1 is -0 */
        return make_integer(arena, product, joint_precision(a, b));
    return multiply_reals(arena, a, b);
}

const Value *number_divide(Arena *arena, const Value *a, const Value *b)
{
    if (both_integers(a, b) && b->integer > 0 && a->integer % b->integer == 0)
        return make_integer(arena, a->integer / b->integer, joint_precision(a, b));
    return operate(arena, mpfr_div, a, b);
}

/* Terraform computes a - b * trunc(a / b), rounding at each step, and takes a % 0 as a. */
G_GNUC_NO_INLINE static const Value *modulo_of_reals(Arena *arena, const Value *a, const Value *b)
{
    if (number_sign(b) == 0)
        return value_unmark(arena, a);
    if (number_is_infinite(a))
        return NULL;

    Real quotient;
    Real operand;
    Real work;
    compute(&quotient, joint_precision(a, b), mpfr_div, a, b);
    mpfr_rint_trunc(real_new(&work, a->precision), quotient.real, MPFR_RNDN);
    if (mpfr_zero_p(work.real))
        mpfr_set_zero(work.real, 1);
    mpfr_mul(work.real, real_of(&operand, b), work.real, MPFR_RNDN);
    mpfr_sub(work.real, real_of(&operand, a), work.real, MPFR_RNDN);
    return number_from_real(arena, work.real);
}

const Value *number_modulo(Arena *arena, const Value *a, const Value *b)
{
    if (both_integers(a, b) && a->precision >= INTEGER_PRECISION && b->integer > 0)
        return make_integer(arena, a->integer % b->integer, a->precision);
    return modulo_of_reals(arena, a, b);
}

const Value *number_negate(Arena *arena, const Value *number)
{
    if (!is_big(number) && number->integer != 0 && number->integer != INT64_MIN)
        return make_integer(arena, -number->integer, number->precision);
    Real storage;
    mpfr_ptr real = real_of(&storage, number);
    mpfr_neg(real, real, MPFR_RNDN);
    return number_from_real(arena, real);
}
