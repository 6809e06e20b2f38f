/* Reading and writing at positions that arrays give. */
#include "ops/ops.h"

/* An operation's inputs, with the index arrays last, and the shape of the elements that it picks. */
typedef struct {
    frit_array *inputs[FRIT_MAX_RANK + 2];
    int32_t count;
    int64_t shape[FRIT_MAX_RANK];
    bool empty;
} picking;

/* Kernels take three index types. */
static frit_array *as_indices(frit_scope *t, const char *name, frit_array *indices) {
    if (fr_failed(indices)) return fr_pass_on(t, name, indices);
    frit_dtype dtype = indices->dtype;
    if (!fr_is_integer(dtype) && (indices->size || dtype == FRIT_BOOL))
        return fr_fail(t, FRIT_ERROR_INDEX, "%s: indices must be integers, not %s", name,
                       frit_dtype_name(dtype));
    return fr_cast(t, name, indices,
                   dtype <= FRIT_INT32    ? FRIT_INT32
                   : dtype == FRIT_UINT64 ? dtype
                                          : FRIT_INT64);
}

/* Gives the error, if there is one. */
static frit_array *add_indices(frit_scope *t, const char *name, picking *p, fr_mask axes,
                               frit_array *const *indices) {
    const frit_array *a = p->inputs[0];
    int ndim = a->ndim;
    for (int axis = 0; axis < ndim; axis++) p->shape[axis] = fr_has(axes, axis) ? 1 : a->shape[axis];
    for (int i = 0; i < fr_bit_count(axes); i++) {
        frit_array *index = p->inputs[p->count++] = as_indices(t, name, indices[i]);
        if (fr_failed(index)) return index;
        if (index->ndim != ndim || !fr_broadcast_shape(p->shape, &ndim, index->shape, ndim))
            return fr_fail(t, FRIT_ERROR_VALUE, "%s: indices of shape %s do not fit shape %s", name,
                           FR_SHAPE_TEXT(index->shape, index->ndim), FR_SHAPE_TEXT(a->shape, ndim));
    }
    for (int axis = 0; axis < ndim; axis++) p->empty |= p->shape[axis] == 0;
    return p->empty || a->size
               ? NULL
               : fr_fail(t, FRIT_ERROR_INDEX, "%s: no index is in range for an empty axis", name);
}

frit_array *fr_gather(frit_scope *s, const char *name, frit_array *a, fr_mask axes,
                      frit_array *const *indices) {
    if (fr_failed(a)) return fr_pass_on(s, name, a);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    picking p = {.inputs = {a}, .count = 1};
    frit_array *error = add_indices(t, name, &p, axes, indices);
    if (error) return fr_scope_end(t, s, error);
    return fr_scope_end(t, s,
                        fr_record(t, &(fr_recipe){name, FR_OP_GATHER, a->dtype, p.shape, a->ndim, p.inputs,
                                                  p.count, .axes = axes}));
}

frit_array *fr_scatter(frit_scope *s, const char *name, fr_op op, frit_array *a, fr_mask axes,
                       frit_array *const *indices, frit_array *values) {
    frit_array *error = fr_first_error(s, name, FRIT_ARRAYS(a, values));
    if (error) return error;
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_dtype working = op == FR_OP_SCATTER_ADD ? fr_compute_dtype(a->dtype) : a->dtype;
    picking p = {.inputs = {fr_cast(t, name, a, working)}, .count = 2};
    error = fr_failed(p.inputs[0]) ? p.inputs[0] : add_indices(t, name, &p, axes, indices);
    if (error) return fr_scope_end(t, s, error);
    p.inputs[1] = fr_broadcast(t, name, fr_cast(t, name, fr_cast(t, name, values, a->dtype), working),
                               p.shape, a->ndim);
    if (p.empty && !fr_failed(p.inputs[1])) return fr_scope_end(t, s, fr_snapshot(t, a));
    frit_array *result =
        fr_record(t, &(fr_recipe){name, op, working, a->shape, a->ndim, p.inputs, p.count, .axes = axes});
    return fr_scope_end(t, s, fr_cast(t, name, result, a->dtype));
}

frit_array *frit_take_along_axis(frit_scope *s, frit_array *a, frit_array *indices, int32_t axis) {
    const char *name = "take_along_axis";
    if (fr_failed(a)) return fr_pass_on(s, name, a);
    frit_status status = fr_check_axis(name, &axis, a->ndim);
    return status == FRIT_OK ? fr_gather(s, name, a, fr_bit(axis), &indices) : fr_reported(s, status);
}

static frit_array *scatter_along(frit_scope *s, fr_op op, frit_array *a, frit_array *indices,
                                 frit_array *values, int32_t axis) {
    const char *name = "put_along_axis";
    if (fr_failed(a)) return fr_pass_on(s, name, a);
    frit_status status = fr_check_axis(name, &axis, a->ndim);
    return status == FRIT_OK ? fr_scatter(s, name, op, a, fr_bit(axis), &indices, values)
                             : fr_reported(s, status);
}

frit_array *frit_put_along_axis(frit_scope *s, frit_array *a, frit_array *indices, frit_array *values,
                                int32_t axis) {
    return scatter_along(s, FR_OP_SCATTER, a, indices, values, axis);
}

frit_array *frit_add_along_axis(frit_scope *s, frit_array *a, frit_array *indices, frit_array *values,
                                int32_t axis) {
    return scatter_along(s, FR_OP_SCATTER_ADD, a, indices, values, axis);
}
