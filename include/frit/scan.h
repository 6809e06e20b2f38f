/* Running totals along an axis. With `reverse` they run from the end. Without `inclusive` each leaves out its
 * own element, and the first is the operation's identity. Results have the same bits for any number of
 * threads.
 */
#ifndef FRIT_SCAN_H
#define FRIT_SCAN_H

#include "frit/common.h"
#include "frit/dtype.h"

/* Elements are cast to `dtype` first. FRIT_AUTO keeps theirs, except that a sum of bools is int32. Float sums
 * are about as accurate as pairwise summation, and never turn back while the terms keep their sign. */
FRIT_API frit_array *frit_cumsum(frit_scope *s, frit_array *a, int32_t axis, bool reverse, bool inclusive,
                                 frit_dtype dtype);
FRIT_API frit_array *frit_cumprod(frit_scope *s, frit_array *a, int32_t axis, bool reverse, bool inclusive,
                                  frit_dtype dtype);

/* NaN propagates. */
FRIT_API frit_array *frit_cummin(frit_scope *s, frit_array *a, int32_t axis, bool reverse, bool inclusive);
FRIT_API frit_array *frit_cummax(frit_scope *s, frit_array *a, int32_t axis, bool reverse, bool inclusive);

/* log(cumsum(exp(a))), without overflow on the way. Integers give the default float. */
FRIT_API frit_array *frit_logcumsumexp(frit_scope *s, frit_array *a, int32_t axis, bool reverse,
                                       bool inclusive);

/* The Array API's forms: FRIT_AUTO widens as in frit_sum, and `include_initial` puts the identity in front.
 */
FRIT_API frit_array *frit_cumulative_sum(frit_scope *s, frit_array *a, int32_t axis, bool include_initial,
                                         frit_dtype dtype);
FRIT_API frit_array *frit_cumulative_prod(frit_scope *s, frit_array *a, int32_t axis, bool include_initial,
                                          frit_dtype dtype);

#endif
