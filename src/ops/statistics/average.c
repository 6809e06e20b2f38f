/* Weighted means and ranges. */
#include "ops/summary.h"

frit_array *frit_ptp(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count, bool keepdims) {
    fr_summary r;
    frit_array *error = fr_summary_begin(&r, s, "ptp", a, axes, count, keepdims, FRIT_AUTO);
    if (error) return error;
    if (r.count == 0) return fr_summary_of_nothing(&r, a);
    frit_scope *t = &r.scope;
    return fr_summary_end(
        &r, frit_subtract(t, frit_max(t, a, axes, count, true), frit_min(t, a, axes, count, true)));
}

/* `weights`, with each of its axes where that of `a` is. */
static frit_array *lined_up(fr_summary *r, const frit_array *a, const int32_t *axes, int32_t count,
                            frit_array *weights) {
    frit_scope *t = &r->scope;
    if (fr_failed(weights)) return fr_pass_on(t, r->name, weights);
    if (fr_same_shape(weights, a->shape, a->ndim)) return weights;
    bool fits = count == weights->ndim;
    for (int32_t i = 0; fits && i < count; i++) fits = weights->shape[i] == frit_extent(a, axes[i]);
    if (!fits)
        return fr_fail(t, FRIT_ERROR_VALUE,
                       "average: weights of shape %s match neither shape %s nor its given axes",
                       FR_SHAPE_TEXT(weights->shape, weights->ndim), FR_SHAPE_TEXT(a->shape, a->ndim));
    int64_t shape[FRIT_MAX_RANK];
    int32_t leading[FRIT_MAX_RANK];
    for (int axis = 0; axis < a->ndim; axis++) {
        shape[axis] = axis < count ? weights->shape[axis] : 1;
        leading[axis] = axis;
    }
    return frit_moveaxis(t, fr_reshape(t, r->name, weights, shape, a->ndim), leading, count, axes, count);
}

/* Gives the mean, and in `total` the sum of weights behind each. */
static frit_array *weighted_mean(fr_summary *r, frit_array *a, const int32_t *axes, int32_t count,
                                 frit_array *weights, frit_array **total) {
    frit_scope *t = &r->scope;
    *total = weights = lined_up(r, a, axes, count, weights);
    if (fr_failed(weights)) return weights;
    frit_dtype dtype = fr_inexact_dtype(fr_result_dtype(FRIT_ARRAYS(a, weights)));
    weights = fr_cast(t, r->name, weights, fr_compute_dtype(dtype));
    frit_array *sum =
        fr_reduce(r, FR_OP_SUM, frit_multiply(t, fr_cast(t, r->name, a, fr_compute_dtype(dtype)), weights));
    frit_array *weight = frit_sum(t, weights, axes, count, true, FRIT_AUTO);
    *total = fr_broadcast(t, r->name, fr_cast(t, r->name, weight, dtype), r->shape, r->ndim);
    return fr_cast(t, r->name, frit_divide(t, sum, weight), dtype);
}

frit_array *frit_average(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count, bool keepdims,
                         frit_array *weights, frit_array **total) {
    fr_summary r;
    frit_array *mean = fr_summary_begin(&r, s, "average", a, axes, count, keepdims, FRIT_AUTO), *sum;
    if (mean) {
        if (total) *total = frit_keep(s, mean);
        return mean;
    }
    if (weights) {
        mean = weighted_mean(&r, a, axes, count, weights, &sum);
    } else {
        mean = frit_mean(&r.scope, a, axes, count, true, FRIT_AUTO);
        sum = fr_filled(&r.scope, r.name, r.shape, r.ndim, r.count, frit_dtype_of(mean));
    }
    if (total) *total = keepdims ? frit_keep(s, sum) : fr_drop_axes(s, r.name, sum, r.axes);
    return fr_summary_end(&r, mean);
}
