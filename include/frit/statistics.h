/* Statistics, as in NumPy. Axes and `keepdims` are as in reduce.h. Integers give the default float unless
 * noted. */
#ifndef FRIT_STATISTICS_H
#define FRIT_STATISTICS_H

#include "frit/common.h"
#include "frit/dtype.h"

/* The reductions of reduce.h and frit_cumulative_sum, leaving out NaN. Where nothing is left, a sum is 0, a
 * product 1, a position -1 and the others NaN. So is a variance with no degrees of freedom. */
FRIT_API frit_array *frit_nansum(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                 bool keepdims, frit_dtype dtype);
FRIT_API frit_array *frit_nanprod(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                  bool keepdims, frit_dtype dtype);
FRIT_API frit_array *frit_nanmean(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                  bool keepdims, frit_dtype dtype);
FRIT_API frit_array *frit_nanvar(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                 bool keepdims, double correction);
FRIT_API frit_array *frit_nanstd(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                 bool keepdims, double correction);
FRIT_API frit_array *frit_nanmin(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                 bool keepdims);
FRIT_API frit_array *frit_nanmax(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                 bool keepdims);
FRIT_API frit_array *frit_nanargmin(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                    bool keepdims);
FRIT_API frit_array *frit_nanargmax(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                    bool keepdims);
FRIT_API frit_array *frit_nancumsum(frit_scope *s, frit_array *a, int32_t axis);

/* The maximum less the minimum, in the dtype of `a`. */
FRIT_API frit_array *frit_ptp(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                              bool keepdims);

/* The mean with `weights`, which have the shape of `a` or of the axes in the order given, or are NULL for 1.
 * Unless `total` is NULL it receives the sum of the weights, or the error. */
FRIT_API frit_array *frit_average(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                  bool keepdims, frit_array *weights, frit_array **total);

/* NumPy's methods. Those that pick an element keep its dtype. */
typedef int32_t frit_quantile_method;
enum {
    FRIT_QUANTILE_LINEAR = 0,
    FRIT_QUANTILE_LOWER = 1,   /* picks */
    FRIT_QUANTILE_HIGHER = 2,  /* picks */
    FRIT_QUANTILE_NEAREST = 3, /* picks */
    FRIT_QUANTILE_MIDPOINT = 4,
    FRIT_QUANTILE_INVERTED_CDF = 5, /* picks */
    FRIT_QUANTILE_AVERAGED_INVERTED_CDF = 6,
    FRIT_QUANTILE_CLOSEST_OBSERVATION = 7, /* picks */
    FRIT_QUANTILE_INTERPOLATED_INVERTED_CDF = 8,
    FRIT_QUANTILE_HAZEN = 9,
    FRIT_QUANTILE_WEIBULL = 10,
    FRIT_QUANTILE_MEDIAN_UNBIASED = 11,
    FRIT_QUANTILE_NORMAL_UNBIASED = 12,
};

/* The axes of `q` come first in the result. A `q` outside 0 to 1 is an error, or if it is pending counts as
 * the nearer end. NaN propagates, or in the nan forms is left out. An empty axis is an error. */
FRIT_API frit_array *frit_quantile(frit_scope *s, frit_array *a, frit_array *q, const int32_t *axes,
                                   int32_t count, bool keepdims, frit_quantile_method method);
FRIT_API frit_array *frit_nanquantile(frit_scope *s, frit_array *a, frit_array *q, const int32_t *axes,
                                      int32_t count, bool keepdims, frit_quantile_method method);

/* The same with `q` from 0 to 100. */
FRIT_API frit_array *frit_percentile(frit_scope *s, frit_array *a, frit_array *q, const int32_t *axes,
                                     int32_t count, bool keepdims, frit_quantile_method method);
FRIT_API frit_array *frit_nanpercentile(frit_scope *s, frit_array *a, frit_array *q, const int32_t *axes,
                                        int32_t count, bool keepdims, frit_quantile_method method);

/* The linear quantile at one half; for complex numbers too. */
FRIT_API frit_array *frit_median(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                 bool keepdims);
FRIT_API frit_array *frit_nanmedian(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count,
                                    bool keepdims);

/* The edges of `bins` equal bins from range[0] to range[1], or with NULL over the values of `a`, and then NaN
 * if one of those is not finite. They are float64 for integers, else at least float32. */
FRIT_API frit_array *frit_histogram_bin_edges(frit_scope *s, frit_array *a, int64_t bins,
                                              const double *range);

/* How many elements lie in each bin, as int64, or the sum of their `weights` unless that is NULL. A bin holds
 * its left edge, and the last its right one too. With `density` the result integrates to 1. Edges that fall
 * are an error, unless they are pending. */
FRIT_API frit_array *frit_histogram(frit_scope *s, frit_array *a, frit_array *edges, frit_array *weights,
                                    bool density);

/* The int64 i for which edges[i - 1] <= a < edges[i], or with `right` edges[i - 1] < a <= edges[i]; mirrored
 * for edges that fall. Edges that both rise and fall are an error, unless they are pending. */
FRIT_API frit_array *frit_digitize(frit_scope *s, frit_array *a, frit_array *edges, bool right);

/* At `x`, the broken line through the points (xp, fp), where xp rises. Beyond its ends the result is `left`
 * and `right`, or for NULL the nearest fp. In the second form xp may have any order and repeats every
 * `period`. */
FRIT_API frit_array *frit_interp(frit_scope *s, frit_array *x, frit_array *xp, frit_array *fp,
                                 frit_array *left, frit_array *right);
FRIT_API frit_array *frit_interp_periodic(frit_scope *s, frit_array *x, frit_array *xp, frit_array *fp,
                                          double period);

#endif
