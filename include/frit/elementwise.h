/* Operations on each element. Operands broadcast and promote; see frit_float for scalars. */
#ifndef FRIT_ELEMENTWISE_H
#define FRIT_ELEMENTWISE_H

#include "frit/common.h"

/* Arithmetic. Integers wrap. Dividing them gives the default float. */
FRIT_API frit_array *frit_add(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_subtract(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_multiply(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_divide(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_negative(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_positive(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_abs(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_sign(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_square(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_reciprocal(frit_scope *s, frit_array *a);

/* An integer to a negative power is 0, except for bases 1 and -1. */
FRIT_API frit_array *frit_power(frit_scope *s, frit_array *a, frit_array *b);

/* Division that rounds down, or toward zero, and its remainder. An integer divided by zero gives 0. */
FRIT_API frit_array *frit_floor_divide(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_remainder(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_trunc_divide(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_fmod(frit_scope *s, frit_array *a, frit_array *b);

/* NaN propagates. A NULL bound is no bound. */
FRIT_API frit_array *frit_maximum(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_minimum(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_clip(frit_scope *s, frit_array *a, frit_array *low, frit_array *high);

/* Rounding keeps the dtype. Halves go to the even neighbour. */
FRIT_API frit_array *frit_floor(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_ceil(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_trunc(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_rint(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_round(frit_scope *s, frit_array *a, int32_t decimals);

/* Comparisons give bool, and are exact between any two integers. Complex numbers order by real part first. */
FRIT_API frit_array *frit_equal(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_not_equal(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_less(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_less_equal(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_greater(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_greater_equal(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_isnan(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_isinf(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_isfinite(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_isposinf(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_isneginf(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_signbit(frit_scope *s, frit_array *a);

/* Logic takes any nonzero value as true. */
FRIT_API frit_array *frit_logical_and(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_logical_or(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_logical_xor(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_logical_not(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_where(frit_scope *s, frit_array *condition, frit_array *a, frit_array *b);

/* Bits of integers and bool. A shift count that is negative or past the width shifts all bits out. */
FRIT_API frit_array *frit_bitwise_and(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_bitwise_or(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_bitwise_xor(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_bitwise_invert(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_left_shift(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_right_shift(frit_scope *s, frit_array *a, frit_array *b);

/* Functions of floats; integers become the default float. Real results are within 3 ULP. */
FRIT_API frit_array *frit_sqrt(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_rsqrt(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_exp(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_expm1(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_log(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_log1p(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_log2(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_log10(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_sin(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_cos(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_tan(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_arcsin(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_arccos(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_arctan(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_sinh(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_cosh(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_tanh(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_arcsinh(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_arccosh(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_arctanh(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_erf(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_erfinv(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_sigmoid(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_degrees(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_radians(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_arctan2(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_hypot(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_logaddexp(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_copysign(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_nextafter(frit_scope *s, frit_array *a, frit_array *b);

/* Parts of complex numbers. Real arrays are their own real part. */
FRIT_API frit_array *frit_real(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_imag(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_conjugate(frit_scope *s, frit_array *a);

#endif
