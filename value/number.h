/* Exact numbers: an int64_t where that fits, and otherwise a binary float, as in Terraform.
 *
 * A number also has a precision, which shows in what is computed from it: 512 bits when it was
 * parsed, 64 from value_int, 53 from a double. So 1/3 has 155 digits, and length(a)/length(b) 20.
 * There are infinities and a negative zero, but no NaN. Marks are ignored and never passed on. */
#ifndef HCLRUN_VALUE_NUMBER_H
#define HCLRUN_VALUE_NUMBER_H

#include "value/value.h"

#include <mpfr.h>

enum {
    NUMBER_PRECISION = 512,
    INTEGER_PRECISION = 64,
};

/* NULL if `text` is not a decimal number, or is past MAX_NUMBER_EXPONENT. */
const Value *number_parse(Arena *arena, Str text);

/* Whether `text` is written as a decimal number, of whatever size. */
bool number_is_decimal(Str text);

/* Plain decimal, with the fewest digits that read back. */
Str number_text(Arena *arena, const Value *number);
void number_append(GString *out, const Value *number);

/* A whole number that came from a double prints only the digits that the double had. */
static inline bool number_prints_as_integer(const Value *number)
{
    return !(number->flags & VALUE_BIG) && number->precision >= INTEGER_PRECISION;
}

/* False if the number is not whole, or does not fit. */
bool number_to_int(const Value *number, int64_t *integer);

double number_to_double(const Value *number);
const Value *number_from_double(Arena *arena, double real); /* NULL for NaN */

bool number_is_whole(const Value *number); /* not an infinity */
bool number_is_infinite(const Value *number);
int number_sign(const Value *number);
int number_compare(const Value *a, const Value *b);

/* Also true of fractions of different precisions that print alike. */
bool number_equal(const Value *a, const Value *b);

/* These give NULL where the result is undefined, as 0/0 is, or past MAX_NUMBER_EXPONENT. */
const Value *number_add(Arena *arena, const Value *a, const Value *b);
const Value *number_subtract(Arena *arena, const Value *a, const Value *b);
const Value *number_multiply(Arena *arena, const Value *a, const Value *b);
const Value *number_divide(Arena *arena, const Value *a, const Value *b);
const Value *number_modulo(Arena *arena, const Value *a, const Value *b);

const Value *number_negate(Arena *arena, const Value *number);

/* A copy of a VALUE_BIG number's digits, for value_keep. */
const struct BigNumber *number_copy_big(Arena *arena, const struct BigNumber *big);

/* An MPFR variable that needs no freeing. It points into itself, so it must not be copied. */
typedef struct {
    mpfr_t real;
    mp_limb_t limbs[NUMBER_PRECISION / GMP_NUMB_BITS + 1];
} Real;

/* Both return `storage->real`, which may be written to but not given another precision. real_new's
 * is zero, with at most NUMBER_PRECISION + 1 bits; real_of's has the number's value and precision.
 */
mpfr_ptr real_new(Real *storage, mpfr_prec_t precision);
mpfr_ptr real_of(Real *storage, const Value *number);

/* Keeps the precision, up to NUMBER_PRECISION. NULL for NaN, or past MAX_NUMBER_EXPONENT. */
const Value *number_from_real(Arena *arena, mpfr_srcptr real);

#endif
