/* Numerical routines that are composed from elementwise operations and reductions, and fuse as those do. */
#ifndef FRIT_NUMERIC_H
#define FRIT_NUMERIC_H

#include "frit/common.h"
#include "frit/dtype.h"

/* exp(a) / sum(exp(a)) and log(sum(exp(a))), without overflow on the way. Integers give the default float,
 * and halves are rounded once. Where every element is minus infinity, the first is NaN and the second minus
 * infinity. Only the first takes an empty axis. */
FRIT_API frit_array *frit_softmax(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count);
FRIT_API frit_array *frit_logsumexp(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                    bool keepdims);

/* Each element less the one before it, `order` times over. The axis shortens by as much, or to nothing. */
FRIT_API frit_array *frit_diff(frit_scope *s, frit_array *a, int64_t order, int32_t axis);

/* Whether |a - b| <= absolute + relative * |b|, at each element or at all. An infinity is close only to
 * itself. The difference of integers is exact. */
FRIT_API frit_array *frit_isclose(frit_scope *s, frit_array *a, frit_array *b, double relative,
                                  double absolute, bool equal_nan);
FRIT_API frit_array *frit_allclose(frit_scope *s, frit_array *a, frit_array *b, double relative,
                                   double absolute, bool equal_nan);

/* Whether shapes and values are the same; dtypes need not be. */
FRIT_API frit_array *frit_array_equal(frit_scope *s, frit_array *a, frit_array *b, bool equal_nan);

/* Replaces NaN and the infinities, in each part of a complex number. NULL stands for zero and for the finite
 * extremes of the dtype. */
FRIT_API frit_array *frit_nan_to_num(frit_scope *s, frit_array *a, frit_array *nan, frit_array *positive,
                                     frit_array *negative);

/* Multiplies each row of the last axis by a Hadamard matrix, and by `scale`; NULL is 1 / sqrt(extent). The
 * extent is 1, 12, 20 or 28 times a power of two, and for a plain power the matrix is Sylvester's. */
FRIT_API frit_array *frit_hadamard_transform(frit_scope *s, frit_array *a, frit_array *scale);

/* Between real floats and the uint8 codes of the 8-bit format E4M3, which has NaN but no infinity. Values
 * round to the nearest, ties to even, and saturate at 448. */
FRIT_API frit_array *frit_to_fp8(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_from_fp8(frit_scope *s, frit_array *codes, frit_dtype dtype);

#endif
