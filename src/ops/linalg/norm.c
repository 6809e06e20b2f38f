/* Norms of vectors and matrices. Their steps keep the reduced axes until the end. */
#include <math.h>

#include "ops/linalg/problem.h"
#include "ops/tracing.h"

typedef struct {
    const char *name;
    frit_scope *t;
    const int32_t *axes;
    int32_t count;
    fr_mask mask;
} along;

static frit_array *sum(const along *r, frit_array *a) {
    return frit_sum(r->t, a, r->axes, r->count, true, FRIT_AUTO);
}

/* Of magnitudes. Nothing has a largest of 0 and a smallest of infinity. */
static frit_array *extreme(const along *r, frit_array *a, bool largest) {
    if (frit_size(a)) return (largest ? frit_max : frit_min)(r->t, a, r->axes, r->count, true);
    return frit_add(r->t, sum(r, a), frit_float(r->t, largest ? 0 : INFINITY));
}

static frit_array *sum_of_squares(const along *r, frit_array *a, frit_dtype dtype, double scale) {
    frit_scope *t = r->t;
    frit_array *parts[] = {frit_real(t, a), fr_is_complex(frit_dtype_of(a)) ? frit_imag(t, a) : NULL};
    for (int i = 0; i < 2 && parts[i]; i++) {
        parts[i] = fr_cast(t, r->name, parts[i], dtype);
        parts[i] = frit_square(t, scale == 1 ? parts[i] : frit_multiply(t, parts[i], frit_float(t, scale)));
    }
    return sum(r, parts[1] ? frit_add(t, parts[0], parts[1]) : parts[0]);
}

/* For what must not be stored. Squares of singles fit a double. Those of doubles are summed at three scales
 * in one pass, and the sum that stayed in range is taken. */
static frit_array *fused_euclidean(const along *r, frit_array *a) {
    frit_scope *t = r->t;
    frit_array *plain = sum_of_squares(r, a, FRIT_FLOAT64, 1);
    if (fr_real_dtype(a->dtype) != FRIT_FLOAT64) return frit_sqrt(t, plain);
    const double shift = 0x1p600;
    frit_array *large = frit_isinf(t, plain), *small = frit_less(t, plain, frit_float(t, 0x1p-900));
    frit_array *squares = frit_where(t, large, sum_of_squares(r, a, FRIT_FLOAT64, 1 / shift),
                                     frit_where(t, small, sum_of_squares(r, a, FRIT_FLOAT64, shift), plain));
    frit_array *root = frit_sqrt(t, squares);
    return frit_where(t, large, frit_multiply(t, root, frit_float(t, shift)),
                      frit_where(t, small, frit_multiply(t, root, frit_float(t, 1 / shift)), root));
}

/* Stored elements can be read again, so they get the plain sum, and the routine mends it where need be. */
static frit_array *euclidean(const along *r, frit_array *a) {
    enum { CHEAP_TO_STORE = 4096 };
    if (fr_failed(a)) return a;
    /* A gradient needs the elements again anyway, and that of the routine is zero at zero. */
    bool is_stored = fr_is_ready(a) || fr_is_routine(a->op) || fr_is_traced(a);
    if (!is_stored && a->size > CHEAP_TO_STORE) return fused_euclidean(r, a);
    frit_array *sums = frit_contiguous(r->t, sum_of_squares(r, a, fr_real_dtype(a->dtype), 1));
    if (fr_failed(sums) || !a->size) return sums;
    if (sums->size == a->size) return frit_abs(r->t, a);
    return fr_record(r->t, &(fr_recipe){r->name, FR_OP_LINALG, sums->dtype, sums->shape, sums->ndim,
                                        FRIT_ARRAYS(a, sums), r->mask, FRIT_SHAPE(FR_LINALG_NORM, 0)});
}

/* Dividing by the magnitude that dominates keeps every power at or below 1. */
static frit_array *of_any_order(const along *r, frit_array *sizes, double order) {
    frit_scope *t = r->t;
    frit_array *scale = extreme(r, sizes, order > 0);
    frit_array *usable = frit_logical_and(t, frit_isfinite(t, scale), scale);
    scale = frit_where(t, usable, scale, frit_int(t, 1));
    frit_array *powers = frit_power(t, frit_divide(t, sizes, scale), frit_float(t, order));
    frit_array *total = sum(r, powers);
    return frit_multiply(t, scale,
                         order > 0 ? fr_root_of_sum(t, total, 1 / order)
                                   : frit_power(t, total, frit_float(t, 1 / order)));
}

static frit_array *vector_norm(const along *r, frit_array *a, double order) {
    frit_scope *t = r->t;
    if (order == 2) return euclidean(r, a);
    if (order == 0)
        return frit_sum(t, fr_cast(t, r->name, a, FRIT_BOOL), r->axes, r->count, true, FRIT_INT64);
    frit_array *sizes = frit_abs(t, a);
    return order == 1     ? sum(r, sizes)
           : isinf(order) ? extreme(r, sizes, order > 0)
                          : of_any_order(r, sizes, order);
}

static frit_array *matrix_norm(const along *r, frit_array *a, frit_norm norm) {
    frit_scope *t = r->t;
    if (norm == FRIT_NORM_FROBENIUS) return euclidean(r, a);
    bool largest = norm % 2 == 0;
    if (norm >= FRIT_NORM_MAX_COLUMN) {
        int summed = norm >= FRIT_NORM_MAX_ROW;
        frit_array *sums = sum(&(along){r->name, t, &r->axes[summed], .count = 1}, frit_abs(t, a));
        return extreme(r, sums, largest);
    }
    frit_array *values = fr_singular_values(t, r->name, frit_moveaxis(t, a, r->axes, 2, FRIT_AXES(-2, -1)));
    values = frit_moveaxis(t, frit_expand_dims(t, values, FRIT_AXES(-1)), FRIT_AXES(-2, -1), r->axes, 2);
    return norm == FRIT_NORM_NUCLEAR ? sum(r, values) : extreme(r, values, largest);
}

/* Of matrices if `norm` is one, else of vectors. */
static frit_array *measure(frit_scope *s, const char *name, frit_array *a, const frit_norm *norm,
                           double order, const int32_t *axes, int32_t count, bool keepdims) {
    if (fr_failed(a)) return fr_pass_on(s, name, a);
    fr_mask mask;
    frit_status status = fr_check_axes(name, axes, count, a->ndim, &mask);
    if (status != FRIT_OK) return fr_reported(s, status);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    along r = {name, t, axes, count, mask};
    frit_dtype dtype = fr_inexact_dtype(a->dtype);
    a = fr_cast(t, name, a, fr_compute_dtype(dtype));
    a = fr_cast(t, name, norm ? matrix_norm(&r, a, *norm) : vector_norm(&r, a, order), fr_real_dtype(dtype));
    return fr_scope_end(t, s, keepdims ? a : fr_drop_axes(t, name, a, mask));
}

frit_array *frit_vector_norm(frit_scope *s, frit_array *a, double order, const int32_t *axes, int32_t count,
                             bool keepdims) {
    if (isnan(order)) return fr_fail(s, FRIT_ERROR_VALUE, "vector_norm: the order is NaN");
    return measure(s, "vector_norm", a, NULL, order, axes, count, keepdims);
}

frit_array *frit_matrix_norm(frit_scope *s, frit_array *a, frit_norm norm, int32_t row_axis,
                             int32_t column_axis, bool keepdims) {
    if (norm < FRIT_NORM_FROBENIUS || norm > FRIT_NORM_MIN_ROW)
        return fr_fail(s, FRIT_ERROR_VALUE, "matrix_norm: %d is not a norm", norm);
    return measure(s, "matrix_norm", a, &norm, 0, FRIT_AXES(row_axis, column_axis), keepdims);
}
