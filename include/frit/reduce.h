/* Reductions over FRIT_AXES(...) or FRIT_ALL_AXES. With `keepdims` the axes stay, with extent 1.
 * Results have the same bits for any number of threads. */
#ifndef FRIT_REDUCE_H
#define FRIT_REDUCE_H

#include "frit/common.h"
#include "frit/dtype.h"

/* Elements are cast to `dtype` first. With FRIT_AUTO, bool and integers narrower than the default integer
 * widen to its size. Float sums are as accurate as pairwise summation along every axis. */
FRIT_API frit_array *frit_sum(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count, bool keepdims,
                              frit_dtype dtype);
FRIT_API frit_array *frit_prod(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                               bool keepdims, frit_dtype dtype);

/* With FRIT_AUTO integers give the default float. An integer `dtype` divides a wide sum, truncating. */
FRIT_API frit_array *frit_mean(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                               bool keepdims, frit_dtype dtype);

/* The squared deviations are divided by their number less `correction`. */
FRIT_API frit_array *frit_var(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count, bool keepdims,
                              double correction);
FRIT_API frit_array *frit_std(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count, bool keepdims,
                              double correction);

/* NaN propagates. An empty axis is an error. */
FRIT_API frit_array *frit_min(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                              bool keepdims);
FRIT_API frit_array *frit_max(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                              bool keepdims);

FRIT_API frit_array *frit_all(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                              bool keepdims);
FRIT_API frit_array *frit_any(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                              bool keepdims);

/* In int64. */
FRIT_API frit_array *frit_count_nonzero(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                        bool keepdims);

/* The int64 position of the first extreme, or of the first NaN; over several axes, in row-major order. */
FRIT_API frit_array *frit_argmin(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                 bool keepdims);
FRIT_API frit_array *frit_argmax(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                 bool keepdims);

#endif
