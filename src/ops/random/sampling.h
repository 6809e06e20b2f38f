/* What the distributions share. */
#ifndef FR_OPS_RANDOM_SAMPLING_H
#define FR_OPS_RANDOM_SAMPLING_H

#include "kernel/random.h"
#include "ops/ops.h"

/* A checked request for a draw. Steps go in `scope`. */
typedef struct {
    const char *name;
    frit_scope scope, *outer;
    frit_array *key; /* NULL for the global state */
    frit_dtype dtype;
    int ndim;
    int64_t shape[FRIT_MAX_RANK];
} fr_sampling;

/* Gives the error, if the request is bad. Parameters must be real unless `dtype` is complex. */
frit_array *fr_sampling_begin(fr_sampling *r, frit_scope *s, const char *name, frit_array *const *parameters,
                              int32_t count, const int64_t *shape, int32_t ndim, frit_dtype dtype,
                              frit_array *key);

static inline frit_array *fr_sampling_end(fr_sampling *r, frit_array *result) {
    return fr_scope_end(&r->scope, r->outer, result);
}

/* Records the routine, in the request's shape. This alone moves the global state on, so a request that is
 * refused leaves it as it was. `parameter` may be NULL. */
frit_array *fr_sample(fr_sampling *r, fr_random_form form, frit_dtype dtype, frit_array *parameter);

/* The same beginning, for a real float dtype or FRIT_AUTO. */
frit_array *fr_float_sampling_begin(fr_sampling *r, frit_scope *s, const char *name,
                                    frit_array *const *parameters, int32_t count, const int64_t *shape,
                                    int32_t ndim, frit_dtype dtype, frit_array *key);

/* The value of a weak real scalar; NaN for any other array. */
double fr_known_real(const frit_array *a);

#endif
