/* Derivatives of products, convolutions and Fourier transforms. */
#include <string.h>

#include "kernel/convolution.h"
#include "ops/linalg/problem.h"
#include "ops/product.h"
#include "transform/derivative.h"

enum { CONVOLUTION_RANK = 5 };

/* Whether a matrix lies column by column, or is about to. */
static bool is_turned(const frit_array *a) {
    if (fr_is_ready(a)) return a->strides[a->ndim - 2] == 1 && a->strides[a->ndim - 1] != 1;
    return a->op == FR_OP_TRANSPOSE && a->params[a->ndim - 2] == a->ndim - 1;
}

/* a b, laid out by columns if `turned`. A cotangent lies as its matrix does, so that an update reads both in
 * order. */
static frit_array *product(frit_scope *t, frit_array *a, frit_array *b, bool turned) {
    return turned ? fr_turn(t, frit_matmul(t, fr_turn(t, b), fr_turn(t, a))) : frit_matmul(t, a, b);
}

static bool is_shared_by_stack(const frit_array *a, const frit_array *result) {
    return result->ndim > 2 && a->size == frit_extent(a, -2) * frit_extent(a, -1);
}

/* The sum over a stack of aT b, as a single product. */
static frit_array *summed_product(frit_scope *t, frit_array *a, frit_array *b, bool turned) {
    return product(t, fr_turn(t, frit_flatten(t, a, 0, -2)), frit_flatten(t, b, 0, -2), turned);
}

void fr_pull_matmul(const fr_pull *p) {
    frit_scope *t = p->t;
    frit_array *a = p->x[0], *b = p->x[1], *g = p->g;
    if (fr_wants(p, 1))
        fr_give(p, 1,
                is_shared_by_stack(b, g) ? summed_product(t, frit_conjugate(t, a), g, is_turned(b))
                                         : product(t, fr_adjoint(t, a), g, is_turned(b)));
    if (fr_wants(p, 0))
        fr_give(p, 0,
                is_shared_by_stack(a, g) ? summed_product(t, fr_turn(t, g), fr_adjoint(t, b), is_turned(a))
                                         : product(t, g, fr_adjoint(t, b), is_turned(a)));
}

/* (groups * m, ..., n) becomes (groups * n, ..., m), or the reverse for a last axis that holds the groups. */
static frit_array *swap_within_groups(frit_scope *t, frit_array *a, int64_t groups, bool groups_are_last) {
    if (fr_failed(a) || groups == 1) return frit_swapaxes(t, a, 0, -1);
    int ndim = a->ndim, cut = groups_are_last ? ndim - 1 : 0;
    int64_t shape[CONVOLUTION_RANK + 1];
    for (int axis = 0; axis < ndim; axis++) shape[axis + (axis >= cut)] = a->shape[axis];
    shape[cut] = groups;
    shape[cut + 1] = a->shape[cut] / groups;
    frit_array *swapped = frit_swapaxes(t, fr_reshape(t, FR_GRAD, a, shape, ndim + 1), !groups_are_last, -1);
    return frit_flatten(t, swapped, cut, cut + 1);
}

static frit_array *flipped(frit_scope *t, frit_array *weight) {
    return frit_flip(t, weight, (int32_t[]){1, 2, 3}, frit_ndim(weight) - 2);
}

static frit_array *convolve(const fr_pull *p, frit_array *input, frit_array *weight, const int64_t *shape,
                            const fr_convolution_axis *axes) {
    int ndim = p->node->ndim;
    int64_t params[(CONVOLUTION_RANK - 2) * FR_CONVOLUTION_AXIS_PARAMS];
    memcpy(params, axes, (size_t)(ndim - 2) * sizeof *axes);
    return fr_record_product(p->t, &(fr_recipe){FR_GRAD, FR_OP_CONVOLUTION, p->node->dtype, shape, ndim,
                                                FRIT_ARRAYS(input, weight), 0, params,
                                                (ndim - 2) * FR_CONVOLUTION_AXIS_PARAMS});
}

/* With images and channels changing places, `images` convolved with `filters` has the shape of a weight. */
static frit_array *correlate(const fr_pull *p, frit_array *images, frit_array *filters, int64_t groups,
                             const fr_convolution_axis *axes) {
    int last = p->node->ndim - 1;
    int64_t shape[CONVOLUTION_RANK];
    memcpy(shape, p->x[1]->shape, (size_t)last * sizeof *shape);
    shape[0] = frit_extent(images, -1) / groups, shape[last] = frit_extent(filters, -1);
    return convolve(p, swap_within_groups(p->t, frit_contiguous(p->t, images), groups, true),
                    frit_swapaxes(p->t, frit_contiguous(p->t, filters), 0, -1), shape, axes);
}

/* A filter that sees one channel makes no matrix product, so this is a fused sum over the input's windows. */
static frit_array *pull_depthwise_weight(const fr_pull *p, frit_array *x) {
    frit_scope *t = p->t;
    const frit_array *w = p->x[1];
    int spatial = w->ndim - 2;
    int64_t widths[2 * CONVOLUTION_RANK] = {0};
    for (int axis = 1; axis <= spatial; axis++) {
        fr_convolution_axis c = fr_convolution_axis_of(p->node->params, axis - 1);
        int64_t reach = (p->node->shape[axis] - 1) * c.stride + (w->shape[axis] - 1) * c.kernel_dilation + 1;
        widths[2 * (size_t)axis] = fr_max(c.padding, 0);
        widths[2 * axis + 1] = fr_max(reach - c.padding - p->x[0]->shape[axis], 0);
    }
    x = frit_pad(t, x, widths, 2 * w->ndim, FRIT_PAD_CONSTANT, frit_int(t, 0));
    frit_array *g = p->g;
    for (int axis = 1; axis <= spatial; axis++) {
        fr_convolution_axis c = fr_convolution_axis_of(p->node->params, axis - 1);
        x = frit_slice(t, x, axis, fr_max(-c.padding, 0), FRIT_END, 1);
        x = frit_unfold(t, x, axis, (w->shape[axis] - 1) * c.kernel_dilation + 1, c.stride);
        x = frit_slice(t, frit_slice(t, x, axis, 0, p->node->shape[axis], 1), -1, 0, FRIT_END,
                       c.kernel_dilation);
        g = frit_expand_dims(t, g, FRIT_AXES(-1));
    }
    frit_dtype wide = fr_compute_dtype(p->node->dtype);
    frit_array *terms = frit_multiply(t, fr_cast(t, FR_GRAD, x, wide), fr_cast(t, FR_GRAD, g, wide));
    return fr_reshape(t, FR_GRAD, frit_sum(t, terms, (int32_t[]){0, 1, 2, 3}, spatial + 1, false, wide),
                      w->shape, w->ndim);
}

/* For a transposed convolution, the input and the cotangent change places, and no dilated input is left. */
static frit_array *pull_weight(const fr_pull *p, const fr_convolution_axis *backward, int64_t groups) {
    frit_scope *t = p->t;
    frit_array *x = frit_conjugate(t, p->x[0]), *w = p->x[1];
    fr_convolution_axis plain[CONVOLUTION_RANK - 2], exchanged[CONVOLUTION_RANK - 2];
    bool strides = false, dilates = false;
    for (int axis = 0; axis < w->ndim - 2; axis++) {
        fr_convolution_axis c = fr_convolution_axis_of(p->node->params, axis);
        plain[axis] = (fr_convolution_axis){c.kernel_dilation, c.padding, c.stride, c.input_dilation};
        exchanged[axis] =
            (fr_convolution_axis){c.kernel_dilation, backward[axis].padding, c.input_dilation, c.stride};
        strides |= c.stride > 1, dilates |= c.input_dilation > 1;
    }
    if (groups == w->shape[0] && w->shape[w->ndim - 1] == 1 && groups > 1 && !dilates)
        return pull_depthwise_weight(p, x);
    if (groups == 1 && dilates && !strides) return flipped(t, correlate(p, p->g, x, 1, exchanged));
    return frit_swapaxes(t, correlate(p, x, p->g, groups, plain), 0, -1);
}

/* The input's cotangent convolves that of the result with the flipped filters. */
void fr_pull_convolution(const fr_pull *p) {
    frit_array *x = p->x[0], *w = p->x[1];
    int last = x->ndim - 1;
    int64_t groups = x->shape[last] / w->shape[last];
    fr_convolution_axis backward[CONVOLUTION_RANK - 2] = {0};
    for (int axis = 0; axis < last - 1; axis++) {
        fr_convolution_axis c = fr_convolution_axis_of(p->node->params, axis);
        int64_t overhang = (w->shape[1 + axis] - 1) * c.kernel_dilation;
        backward[axis] =
            (fr_convolution_axis){c.input_dilation, overhang - c.padding, c.kernel_dilation, c.stride};
    }
    if (fr_wants(p, 1)) fr_give(p, 1, pull_weight(p, backward, groups));
    if (!fr_wants(p, 0)) return;
    frit_array *filters = swap_within_groups(p->t, flipped(p->t, frit_conjugate(p->t, w)), groups, false);
    fr_give(p, 0, convolve(p, p->g, filters, x->shape, backward));
}

/* The adjoint has the other sign and the same scale. A real result counts most bins twice, once as
 * conjugates. */
void fr_pull_fft(const fr_pull *p) {
    frit_scope *t = p->t;
    const frit_array *x = p->x[0], *y = p->node;
    int32_t axis = __builtin_ctz(y->axes);
    bool was_real = !fr_is_complex(y->dtype);
    int64_t n = y->params[0], shape[FRIT_MAX_RANK], params[] = {n, !y->params[1], y->params[2]};
    memcpy(shape, y->shape, y->ndim * sizeof *shape);
    shape[axis] = was_real ? n / 2 + 1 : n;
    frit_array *back = fr_record(t, &(fr_recipe){FR_GRAD, FR_OP_FFT, was_real ? x->dtype : y->dtype, shape,
                                                 y->ndim, &p->g, 1, y->axes, params, 3});
    back = frit_slice(t, back, axis, 0, x->shape[axis], 1);
    if (was_real) {
        frit_array *bins = fr_along_axis(t, FR_GRAD, fr_iota(t, FR_GRAD, x->shape[axis]), axis, x->ndim);
        frit_array *paired = frit_logical_and(t, bins, frit_less(t, bins, frit_int(t, n - n / 2)));
        back = frit_where(t, paired, frit_add(t, back, back), back);
    }
    fr_give(p, 0, back);
}
