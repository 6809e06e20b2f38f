/* Distributions of floats. Their parameters are applied by ordinary operations, which fuse with what follows.
 */
#include <math.h>

#include "ops/random/sampling.h"

static frit_array *in_dtype(fr_sampling *r, frit_array *a) {
    return fr_cast(&r->scope, r->name, a, r->dtype);
}

static frit_array *between(fr_sampling *r, frit_array *u, frit_array *low, frit_array *high) {
    return frit_add(&r->scope, frit_multiply(&r->scope, u, frit_subtract(&r->scope, high, low)), low);
}

frit_array *frit_random_uniform(frit_scope *s, frit_array *low, frit_array *high, const int64_t *shape,
                                int32_t ndim, frit_dtype dtype, frit_array *key) {
    fr_sampling r;
    frit_array *error =
        fr_float_sampling_begin(&r, s, "random.uniform", FRIT_ARRAYS(low, high), shape, ndim, dtype, key);
    if (error) return error;
    frit_scope *t = &r.scope;
    frit_array *x = fr_sample(&r, FR_RANDOM_UNIFORM, r.dtype, NULL);
    double from = fr_known_real(low), to = fr_known_real(high);
    if (from == 0 && to == 1) return fr_sampling_end(&r, x);
    low = in_dtype(&r, low);
    high = in_dtype(&r, high);
    if (fabs(to - from) < (r.dtype == FRIT_FLOAT16 ? 0x1p15 : 0x1p127)) {
        x = between(&r, x, low, high);
    } else {
        /* Bounds whose distance overflows are halved on the way. */
        frit_array *scale =
            frit_add(t, in_dtype(&r, frit_isinf(t, frit_subtract(t, high, low))), frit_int(t, 1));
        x = frit_multiply(t, between(&r, x, frit_divide(t, low, scale), frit_divide(t, high, scale)), scale);
    }
    /* Rounding can reach `high`, but cannot pass it. */
    frit_array *last = frit_nextafter(t, high, low);
    return fr_sampling_end(&r, from <= to ? frit_minimum(t, x, last)
                                          : frit_where(t, frit_equal(t, x, high), last, x));
}

/* A pair of real normals for each element, as one flat draw. */
static frit_array *complex_normals(fr_sampling *r) {
    fr_sampling parts = {r->name, .key = r->key, .ndim = 1, .shape = {2}};
    for (int axis = 0; axis < r->ndim; axis++) parts.shape[0] *= r->shape[axis];
    frit_scope *t = fr_scope_begin(&parts.scope, parts.outer = &r->scope);
    frit_array *x = fr_sample(&parts, FR_RANDOM_NORMAL, fr_real_dtype(r->dtype), NULL);
    x = frit_multiply(t, x, frit_float(t, M_SQRT1_2));
    return fr_sampling_end(&parts, fr_reinterpret(t, r->name, x, r->dtype, r->shape, r->ndim, NULL, 0));
}

static frit_array *shifted_and_scaled(frit_scope *s, const char *name, fr_random_form form,
                                      const int64_t *shape, int32_t ndim, frit_dtype dtype, frit_array *loc,
                                      frit_array *scale, frit_array *key) {
    bool is_complex = form == FR_RANDOM_NORMAL && frit_dtype_kind(dtype) == FRIT_KIND_COMPLEX;
    fr_sampling r;
    frit_array *error = (is_complex ? fr_sampling_begin : fr_float_sampling_begin)(
        &r, s, name, (frit_array *[]){loc ? loc : scale, scale}, !!loc + !!scale, shape, ndim, dtype, key);
    if (error) return error;
    frit_array *x = is_complex ? complex_normals(&r) : fr_sample(&r, form, r.dtype, NULL);
    if (scale && fr_known_real(scale) != 1) x = frit_multiply(&r.scope, x, in_dtype(&r, scale));
    if (loc && fr_known_real(loc) != 0) x = frit_add(&r.scope, x, in_dtype(&r, loc));
    return fr_sampling_end(&r, x);
}

frit_array *frit_random_normal(frit_scope *s, const int64_t *shape, int32_t ndim, frit_dtype dtype,
                               frit_array *loc, frit_array *scale, frit_array *key) {
    return shifted_and_scaled(s, "random.normal", FR_RANDOM_NORMAL, shape, ndim, dtype, loc, scale, key);
}

frit_array *frit_random_laplace(frit_scope *s, const int64_t *shape, int32_t ndim, frit_dtype dtype,
                                frit_array *loc, frit_array *scale, frit_array *key) {
    return shifted_and_scaled(s, "random.laplace", FR_RANDOM_LAPLACE, shape, ndim, dtype, loc, scale, key);
}

frit_array *frit_random_gumbel(frit_scope *s, const int64_t *shape, int32_t ndim, frit_dtype dtype,
                               frit_array *key) {
    return shifted_and_scaled(s, "random.gumbel", FR_RANDOM_GUMBEL, shape, ndim, dtype, NULL, NULL, key);
}
