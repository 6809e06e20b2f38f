/* Linear interpolation between points. */
#include <math.h>

#include "ops/ops.h"

static frit_array *refuse(frit_scope *s, frit_array *x, frit_array *xp, frit_array *fp) {
    frit_array *error = fr_first_error(s, "interp", FRIT_ARRAYS(x, xp, fp));
    if (error) return error;
    if (fr_is_complex(x->dtype) || fr_is_complex(xp->dtype))
        return fr_fail(s, FRIT_ERROR_VALUE, "interp: x and xp must be real");
    if (xp->ndim == 1 && xp->size && fr_same_shape(fp, xp->shape, 1)) return NULL;
    return fr_fail(s, FRIT_ERROR_VALUE,
                   "interp: xp and fp need one axis of the same length, not shapes %s and %s",
                   FR_SHAPE_TEXT(xp->shape, xp->ndim), FR_SHAPE_TEXT(fp->shape, fp->ndim));
}

static frit_dtype result_dtype(frit_array *x, frit_array *xp, frit_array *fp) {
    return fr_inexact_dtype(fr_result_dtype(FRIT_ARRAYS(x, xp, fp)));
}

/* Large integers, such as times, keep their differences in float64. */
static frit_dtype coordinate_dtype(const frit_array *x, const frit_array *xp) {
    bool is_wide = x->weak || x->dtype == FRIT_FLOAT64 || xp->dtype == FRIT_FLOAT64 ||
                   (x->dtype >= FRIT_INT32 && x->dtype <= FRIT_UINT64) ||
                   (xp->dtype >= FRIT_INT32 && xp->dtype <= FRIT_UINT64);
    return is_wide ? FRIT_FLOAT64 : FRIT_FLOAT32;
}

static frit_array *at(frit_scope *t, frit_array *a, int64_t i) {
    return frit_index(t, a, FRIT_KEY(FRIT_AT(i)));
}

static frit_array *but_last(frit_scope *t, frit_array *a) { return frit_slice(t, a, 0, 0, -1, 1); }
static frit_array *but_first(frit_scope *t, frit_array *a) { return frit_slice(t, a, 0, 1, FRIT_END, 1); }

/* Each point begins a segment, and the last one's is level. Between an infinite value and any other the line
 * is their sum. `x` and `xp` have one dtype. */
static frit_array *broken_line(frit_scope *t, frit_array *x, frit_array *xp, frit_array *fp, frit_array *left,
                               frit_array *right, frit_dtype dtype) {
    fp = frit_astype(t, fp, frit_promote((frit_dtype[]){dtype, frit_dtype_of(xp)}, 2));
    double vast = frit_dtype_of(xp) == FRIT_FLOAT64 ? 0x1p1000 : 0x1p120; /* stands in for an infinite end */
    xp = frit_clip(t, xp, frit_float(t, -vast), frit_float(t, vast));
    frit_array *zero = frit_int(t, 0), *level = frit_zeros(t, FRIT_SHAPE(1), frit_dtype_of(fp));
    frit_array *rises = frit_subtract(t, but_first(t, fp), but_last(t, fp));
    rises =
        frit_where(t, frit_isinf(t, but_last(t, fp)), frit_add(t, but_first(t, fp), but_last(t, fp)), rises);
    /* Nothing falls in a segment without width, but its infinite slope would spoil a gradient. */
    frit_array *widths = frit_subtract(t, but_first(t, xp), but_last(t, xp));
    frit_array *slopes = frit_divide(t, rises, frit_where(t, widths, widths, frit_int(t, 1)));
    slopes = frit_concatenate(t, FRIT_ARRAYS(slopes, level), 0);

    frit_array *segment = frit_searchsorted(t, but_first(t, xp), x, true);
    frit_array *run = frit_subtract(t, x, frit_take(t, xp, segment, 0)),
               *start = frit_take(t, fp, segment, 0);
    frit_array *y = frit_add(t, frit_multiply(t, frit_take(t, slopes, segment, 0), run), start);
    y = frit_where(t, frit_logical_and(t, frit_equal(t, run, zero), frit_isnan(t, y)), start, y);
    y = frit_where(t, frit_less(t, x, at(t, xp, 0)), left ? left : at(t, fp, 0), y);
    y = frit_where(t, frit_greater(t, x, at(t, xp, -1)), right ? right : at(t, fp, -1), y);
    return fr_cast(t, "interp", y, dtype);
}

frit_array *frit_interp(frit_scope *s, frit_array *x, frit_array *xp, frit_array *fp, frit_array *left,
                        frit_array *right) {
    frit_array *error = refuse(s, x, xp, fp);
    if (error) return error;
    if (frit_ndim(left) || frit_ndim(right))
        return fr_fail(s, FRIT_ERROR_VALUE, "interp: left and right must be scalars");
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_dtype working = coordinate_dtype(x, xp);
    return fr_scope_end(t, s,
                        broken_line(t, frit_astype(t, x, working), frit_astype(t, xp, working), fp, left,
                                    right, result_dtype(x, xp, fp)));
}

static frit_array *wrapped(frit_scope *t, frit_array *a, frit_array *period) {
    frit_array *before = frit_subtract(t, frit_slice(t, a, 0, -1, FRIT_END, 1), period);
    return frit_concatenate(t, FRIT_ARRAYS(before, a, frit_add(t, frit_slice(t, a, 0, 0, 1, 1), period)), 0);
}

frit_array *frit_interp_periodic(frit_scope *s, frit_array *x, frit_array *xp, frit_array *fp,
                                 double period) {
    frit_array *error = refuse(s, x, xp, fp);
    if (error) return error;
    if (period == 0 || !isfinite(period))
        return fr_fail(s, FRIT_ERROR_VALUE, "interp: the period is %g", period);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *length = frit_float(t, fabs(period));
    frit_array *phases = frit_remainder(t, frit_astype(t, xp, FRIT_FLOAT64), length);
    frit_array *order = frit_argsort(t, phases, 0, false);
    return fr_scope_end(t, s,
                        broken_line(t, frit_remainder(t, frit_astype(t, x, FRIT_FLOAT64), length),
                                    wrapped(t, frit_take(t, phases, order, 0), length),
                                    wrapped(t, frit_take(t, fp, order, 0), frit_bool(t, false)), NULL, NULL,
                                    result_dtype(x, xp, fp)));
}
