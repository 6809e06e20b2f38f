/* Products of two arrays over given axes. */
#include "ops/contraction/term.h"

/* Labels the axes first, first + step, and so on. */
static fr_term labelled(fr_contraction *c, frit_array *a, int first, int step) {
    fr_term term = {.array = a};
    for (int axis = 0; axis < a->ndim; axis++) {
        fr_add_label(&term, first + axis * step);
        c->extents[first + axis * step] = a->shape[axis];
    }
    return term;
}

static frit_array *multiply(frit_scope *s, fr_contraction c, fr_term a, fr_term b, const fr_term *output,
                            const int64_t *shape, int ndim) {
    frit_status status = fr_check_shape(c.name, shape, ndim);
    if (status != FRIT_OK) return fr_reported(s, status);
    frit_scope inner;
    c.t = fr_scope_begin(&inner, s);
    c.dtype = fr_result_dtype(FRIT_ARRAYS(a.array, b.array));
    fr_prepare_term(&c, &a, ~(fr_label_set)0);
    fr_prepare_term(&c, &b, ~(fr_label_set)0);
    fr_term product = fr_multiply_terms(&c, a, b, fr_labels_of(output), output);
    return fr_scope_end(&inner, s, fr_finish_term(&c, &product, output, shape, ndim));
}

static frit_array *misfit(frit_scope *s, const char *name, const frit_array *a, int a_axis,
                          const frit_array *b, int b_axis) {
    return fr_fail(s, FRIT_ERROR_VALUE, "%s: axis %d of shape %s and axis %d of shape %s differ in extent",
                   name, a_axis, FR_SHAPE_TEXT(a->shape, a->ndim), b_axis, FR_SHAPE_TEXT(b->shape, b->ndim));
}

static frit_array *tensordot(frit_scope *s, const char *name, frit_array *a, frit_array *b,
                             const int32_t *a_axes, const int32_t *b_axes, int32_t count) {
    frit_array *error = fr_first_error(s, name, FRIT_ARRAYS(a, b));
    if (error) return error;
    fr_mask summed[2];
    frit_status status = fr_check_axes(name, a_axes, count, a->ndim, &summed[0]);
    if (status == FRIT_OK) status = fr_check_axes(name, b_axes, count, b->ndim, &summed[1]);
    if (status != FRIT_OK) return fr_reported(s, status);
    fr_contraction c = {.name = name};
    fr_term terms[] = {labelled(&c, a, 0, 1), labelled(&c, b, a->ndim, 1)}, output = {0};
    for (int32_t i = 0; i < count; i++) {
        int a_axis = (a_axes[i] + a->ndim) % a->ndim, b_axis = (b_axes[i] + b->ndim) % b->ndim;
        if (a->shape[a_axis] != b->shape[b_axis]) return misfit(s, name, a, a_axis, b, b_axis);
        terms[1].labels[b_axis] = (uint8_t)a_axis;
    }
    int64_t shape[FR_LABELS];
    for (int side = 0; side < 2; side++)
        for (int axis = 0; axis < terms[side].ndim; axis++) {
            if (fr_has(summed[side], axis)) continue;
            shape[output.ndim] = terms[side].array->shape[axis];
            fr_add_label(&output, terms[side].labels[axis]);
        }
    return multiply(s, c, terms[0], terms[1], &output, shape, output.ndim);
}

frit_array *frit_tensordot(frit_scope *s, frit_array *a, frit_array *b, const int32_t *a_axes,
                           int32_t a_count, const int32_t *b_axes, int32_t b_count) {
    if (a_count < 0 || a_count != b_count)
        return fr_fail(s, FRIT_ERROR_VALUE, "tensordot: cannot pair %d axes with %d", a_count, b_count);
    return tensordot(s, "tensordot", a, b, a_axes, b_axes, a_count);
}

frit_array *frit_inner(frit_scope *s, frit_array *a, frit_array *b) {
    return tensordot(s, "inner", a, b, &(int32_t){-1}, &(int32_t){-1}, frit_ndim(a) && frit_ndim(b));
}

frit_array *frit_dot(frit_scope *s, frit_array *a, frit_array *b) {
    return tensordot(s, "dot", a, b, &(int32_t){-1}, &(int32_t){frit_ndim(b) > 1 ? -2 : -1},
                     frit_ndim(a) && frit_ndim(b));
}

frit_array *frit_outer(frit_scope *s, frit_array *a, frit_array *b) {
    frit_array *error = fr_first_error(s, "outer", FRIT_ARRAYS(a, b));
    if (error) return error;
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_dtype dtype = fr_result_dtype(FRIT_ARRAYS(a, b));
    frit_array *column = fr_reshape(t, "outer", fr_cast(t, "outer", a, dtype), FRIT_SHAPE(a->size, 1));
    frit_array *row = fr_reshape(t, "outer", fr_cast(t, "outer", b, dtype), FRIT_SHAPE(b->size));
    return fr_scope_end(t, s, fr_apply(t, "outer", FR_OP_MULTIPLY, (frit_array *[]){column, row}));
}

frit_array *frit_kron(frit_scope *s, frit_array *a, frit_array *b) {
    frit_array *error = fr_first_error(s, "kron", FRIT_ARRAYS(a, b));
    if (error) return error;
    int ndim = (int)fr_max(a->ndim, b->ndim);
    fr_contraction c = {.name = "kron"};
    fr_term output = {0};
    for (int label = 0; label < 2 * ndim; label++) {
        c.extents[label] = 1;
        fr_add_label(&output, label);
    }
    fr_term blocks = labelled(&c, a, 2 * (ndim - a->ndim), 2),
            block = labelled(&c, b, 2 * (ndim - b->ndim) + 1, 2);
    int64_t shape[FRIT_MAX_RANK];
    for (int64_t axis = 0; axis < ndim; axis++)
        if (__builtin_mul_overflow(c.extents[2 * axis], c.extents[2 * axis + 1], &shape[axis]))
            shape[axis] = INT64_MAX;
    return multiply(s, c, blocks, block, &output, shape, ndim);
}

/* Moves `axis` of both to the end, in the dtype that they compute in. Gives the error, if they do not fit. */
static frit_array *line_up(frit_scope *t, const char *name, frit_array *pair[2], int32_t axis,
                           frit_dtype *dtype) {
    frit_array *error = fr_first_error(t, name, pair, 2);
    if (error) return error;
    int32_t axes[] = {axis, axis};
    frit_status status = fr_check_axis(name, &axes[0], pair[0]->ndim);
    if (status == FRIT_OK) status = fr_check_axis(name, &axes[1], pair[1]->ndim);
    if (status != FRIT_OK) return fr_reported(t, status);
    if (pair[0]->shape[axes[0]] != pair[1]->shape[axes[1]])
        return misfit(t, name, pair[0], axes[0], pair[1], axes[1]);
    *dtype = fr_result_dtype(pair, 2);
    for (int side = 0; side < 2; side++) {
        frit_array *a = fr_cast(t, name, fr_cast(t, name, pair[side], *dtype), fr_compute_dtype(*dtype));
        pair[side] = frit_moveaxis(t, a, &axes[side], 1, FRIT_AXES(-1));
    }
    int64_t shape[FRIT_MAX_RANK];
    int ndim;
    return fr_refuse_operands(t, name, pair, 2, shape, &ndim);
}

frit_array *frit_vecdot(frit_scope *s, frit_array *a, frit_array *b, int32_t axis) {
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *pair[] = {a, b};
    frit_dtype dtype = FRIT_AUTO;
    frit_array *error = line_up(t, "vecdot", pair, axis, &dtype);
    if (error) return fr_scope_end(t, s, error);
    if (fr_is_complex(dtype)) pair[0] = frit_conjugate(t, pair[0]);
    return fr_scope_end(t, s, fr_cast(t, "vecdot", frit_einsum(t, "...i,...i", pair, 2), dtype));
}

frit_array *frit_cross(frit_scope *s, frit_array *a, frit_array *b, int32_t axis) {
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *pair[] = {a, b}, *u[3], *v[3], *w[3];
    frit_dtype dtype = FRIT_AUTO;
    frit_array *error = line_up(t, "cross", pair, axis, &dtype);
    if (!error && frit_extent(pair[0], -1) != 3)
        error = fr_fail(t, FRIT_ERROR_VALUE, "cross: axis %d of shape %s does not have extent 3", axis,
                        FR_SHAPE_TEXT(a->shape, a->ndim));
    if (error) return fr_scope_end(t, s, error);
    for (int i = 0; i < 3; i++) {
        u[i] = frit_index(t, pair[0], FRIT_KEY(FRIT_ELLIPSIS, FRIT_AT(i)));
        v[i] = frit_index(t, pair[1], FRIT_KEY(FRIT_ELLIPSIS, FRIT_AT(i)));
    }
    for (int i = 0, j = 1, k = 2; i < 3; i++, j = k, k = i - 1)
        w[i] = fr_cast(t, "cross",
                       frit_subtract(t, frit_multiply(t, u[j], v[k]), frit_multiply(t, u[k], v[j])), dtype);
    return fr_scope_end(t, s, frit_stack(t, w, 3, axis));
}
