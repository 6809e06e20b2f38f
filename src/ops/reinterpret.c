/* Views that read an array's bytes afresh. */
#include "ops/ops.h"

frit_array *fr_reinterpret(frit_scope *s, const char *name, frit_array *a, frit_dtype dtype,
                           const int64_t *shape, int ndim, const int64_t *strides, int64_t byte_offset) {
    int64_t params[1 + FRIT_MAX_RANK] = {byte_offset};
    if (!fr_shape_fits(shape, ndim)) return fr_reported(s, fr_check_shape(name, shape, ndim));
    fr_row_major_strides(shape, ndim, params + 1);
    for (int axis = 0; strides && axis < ndim; axis++) params[1 + axis] = strides[axis];
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    a = frit_contiguous(t, a);
    return fr_scope_end(
        t, s,
        fr_record(t, &(fr_recipe){name, FR_OP_REINTERPRET, dtype, shape, ndim, &a, 1, 0, params, 1 + ndim}));
}
