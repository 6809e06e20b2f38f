/* Reading and writing at positions that arrays give. */
#include "ops/ops.h"

enum { SHARED_ADDITIONS = 1 << 16, ADDITIONS_PER_ELEMENT = 8, MOST_SHARES = 16 };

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

static const struct {
    fr_op combine, scatter;
} updates[] = {
    [FRIT_UPDATE_SET] = {FR_OP_DATA, FR_OP_SCATTER},
    [FRIT_UPDATE_ADD] = {FR_OP_ADD, FR_OP_SCATTER_ADD},
    [FRIT_UPDATE_SUBTRACT] = {FR_OP_SUBTRACT, FR_OP_SCATTER_ADD},
    [FRIT_UPDATE_MULTIPLY] = {FR_OP_MULTIPLY, FR_OP_SCATTER_MULTIPLY},
    [FRIT_UPDATE_DIVIDE] = {FR_OP_DIVIDE, FR_OP_SCATTER_DIVIDE},
    [FRIT_UPDATE_MAXIMUM] = {FR_OP_MAXIMUM, FR_OP_SCATTER_MAXIMUM},
    [FRIT_UPDATE_MINIMUM] = {FR_OP_MINIMUM, FR_OP_SCATTER_MINIMUM},
};

frit_array *fr_refuse_update(frit_scope *s, const char *name, frit_update how, frit_array *a,
                             frit_array *values) {
    frit_array *error = fr_first_error(s, name, FRIT_ARRAYS(a, values));
    if (error || how == FRIT_UPDATE_SET) return error;
    if (how < 0 || how > FRIT_UPDATE_MINIMUM)
        return fr_fail(s, FRIT_ERROR_VALUE, "%s: %d is not a kind of update", name, how);
    const fr_primitive *combine = &fr_primitives[updates[how].combine];
    if (fr_has(combine->kinds, frit_dtype_kind(a->dtype))) return NULL;
    return fr_fail(s, FRIT_ERROR_VALUE, "%s: cannot %s within an array of %s", name, combine->name,
                   frit_dtype_name(a->dtype));
}

frit_array *fr_updated(frit_scope *s, const char *name, frit_update how, frit_array *old,
                       frit_array *values) {
    if (how == FRIT_UPDATE_SET) return frit_keep(s, values);
    return fr_apply(s, name, updates[how].combine, (frit_array *[]){old, values});
}

static frit_array *record_scatter(frit_scope *t, const char *name, fr_op op, fr_mask axes,
                                  frit_array **inputs, int32_t count) {
    const frit_array *a = inputs[0];
    return fr_record(t, &(fr_recipe){name, op, a->dtype, a->shape, a->ndim, inputs, count, .axes = axes});
}

/* An axis of `count` shares, in front of an axis that is cut into those; one of extent 1 broadcasts. */
static frit_array *cut_into_shares(frit_scope *t, const char *name, frit_array *a, int axis, int64_t count) {
    if (fr_failed(a)) return a;
    int64_t shape[FRIT_MAX_RANK], each = a->shape[axis] / count;
    for (int from = 0; from < a->ndim; from++) shape[from + (from >= axis)] = a->shape[from];
    shape[axis] = each ? count : 1;
    if (each) shape[axis + 1] = each;
    return fr_reshape(t, name, each ? frit_slice(t, a, axis, 0, each * count, 1) : a, shape, a->ndim + 1);
}

/* Many additions to few elements go to several sums, which threads can make side by side. Their number
 * depends only on the shapes. */
static frit_array *add_in_shares(frit_scope *t, const char *name, fr_mask axes, picking *p) {
    frit_array *a = p->inputs[0], *shares[FRIT_MAX_RANK + 2];
    int axis = __builtin_ctz(axes);
    for (int other = axis; other < a->ndim; other++)
        if (fr_has(axes, other) && p->shape[other] > p->shape[axis]) axis = other;
    int64_t additions = frit_size(p->inputs[1]), extent = p->shape[axis];
    int64_t count = fr_min(fr_min(MOST_SHARES, extent), additions / a->size / ADDITIONS_PER_ELEMENT);
    if (count < 2 || additions < SHARED_ADDITIONS || a->ndim == FRIT_MAX_RANK)
        return record_scatter(t, name, FR_OP_SCATTER_ADD, axes, p->inputs, p->count);

    count = (int64_t)1 << (fr_ceil_log2(count + 1) - 1);
    int64_t shape[FRIT_MAX_RANK];
    for (int from = 0; from < a->ndim; from++) shape[from + (from >= axis)] = a->shape[from];
    shape[axis] = count;
    shares[0] = fr_filled(t, name, shape, a->ndim + 1, 0, a->dtype);
    for (int32_t i = 1; i < p->count; i++) {
        shares[i] = cut_into_shares(t, name, p->inputs[i], axis, count);
        if (frit_extent(p->inputs[i], axis) > 1)
            p->inputs[i] = frit_slice(t, p->inputs[i], axis, extent - extent % count, extent, 1);
    }
    fr_mask before = axes & fr_first_bits(axis);
    frit_array *sums =
        record_scatter(t, name, FR_OP_SCATTER_ADD, before | (axes ^ before) << 1, shares, p->count);
    p->inputs[0] = frit_add(t, a, frit_sum(t, sums, FRIT_AXES(axis), false, a->dtype));
    return extent % count ? record_scatter(t, name, FR_OP_SCATTER_ADD, axes, p->inputs, p->count)
                          : p->inputs[0];
}

frit_array *fr_scatter(frit_scope *s, const char *name, frit_update how, frit_array *a, fr_mask axes,
                       frit_array *const *indices, frit_array *values) {
    frit_array *error = fr_refuse_update(s, name, how, a, values);
    if (error) return error;
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_dtype working = how == FRIT_UPDATE_SET ? a->dtype : fr_compute_dtype(a->dtype);
    picking p = {.inputs = {fr_cast(t, name, a, working)}, .count = 2};
    error = fr_failed(p.inputs[0]) ? p.inputs[0] : add_indices(t, name, &p, axes, indices);
    if (error) return fr_scope_end(t, s, error);
    values = fr_cast(t, name, fr_cast(t, name, values, a->dtype), working);
    if (how == FRIT_UPDATE_SUBTRACT) values = frit_negative(t, values);
    p.inputs[1] = fr_broadcast(t, name, values, p.shape, a->ndim);
    if (p.empty) return fr_scope_end(t, s, fr_failed(p.inputs[1]) ? p.inputs[1] : fr_snapshot(t, a));
    fr_op op = updates[how].scatter;
    frit_array *result = op == FR_OP_SCATTER_ADD ? add_in_shares(t, name, axes, &p)
                                                 : record_scatter(t, name, op, axes, p.inputs, p.count);
    return fr_scope_end(t, s, fr_cast(t, name, result, a->dtype));
}

frit_array *frit_take_along_axis(frit_scope *s, frit_array *a, frit_array *indices, int32_t axis) {
    frit_array *error = fr_refuse_axis(s, "take_along_axis", a, &axis);
    return error ? error : fr_gather(s, "take_along_axis", a, fr_bit(axis), &indices);
}

frit_array *frit_update_along_axis(frit_scope *s, frit_array *a, frit_array *indices, frit_array *values,
                                   int32_t axis, frit_update how) {
    frit_array *error = fr_refuse_axis(s, "put_along_axis", a, &axis);
    return error ? error : fr_scatter(s, "put_along_axis", how, a, fr_bit(axis), &indices, values);
}

frit_array *frit_put_along_axis(frit_scope *s, frit_array *a, frit_array *indices, frit_array *values,
                                int32_t axis) {
    return frit_update_along_axis(s, a, indices, values, axis, FRIT_UPDATE_SET);
}

frit_array *frit_add_along_axis(frit_scope *s, frit_array *a, frit_array *indices, frit_array *values,
                                int32_t axis) {
    return frit_update_along_axis(s, a, indices, values, axis, FRIT_UPDATE_ADD);
}
