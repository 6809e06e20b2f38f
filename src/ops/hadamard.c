/* The Hadamard transform. Its matrix is a Kronecker product of small ones, so it is a few matrix products,
 * each along one axis of the reshaped rows. */
#include <math.h>

#include "ops/ops.h"

enum { MOST_BITS = 5 }; /* in the order of a factor; larger ones cost more in arithmetic than a pass does */

/* Paley's second construction, from the squares modulo 5. */
static bool paley_is_negative(int row, int column) {
    int i = row / 2, j = column / 2, gap = (i - j + 5) % 5;
    if (i == j) return (row | column) & 1;
    return (i && j && (gap == 2 || gap == 3)) != (row & column & 1);
}

/* Williamson's construction: four symmetric circulants, placed and signed as quaternions multiply. */
static bool williamson_is_negative(int order, int row, int column) {
    static const char *const first_rows[2][4] = {{"+----", "+----", "++--+", "+-++-"},
                                                 {"+------", "++----+", "+-+--+-", "+--++--"}};
    static const char *const signs[] = {"++++", "-+-+", "-++-", "--++"};
    int side = order / 4, i = row / side, j = column / side;
    return first_rows[order == 28][i ^ j][(order + column - row) % side] != signs[i][j];
}

static frit_array *factor(frit_scope *t, int order, frit_dtype dtype) {
    frit_array *matrix = fr_new_data(t, "hadamard_transform", FRIT_SHAPE(order, order), FRIT_FLOAT32);
    if (fr_failed(matrix)) return matrix;
    float *entry = (float *)matrix->data;
    for (int row = 0; row < order; row++)
        for (int column = 0; column < order; column++) {
            bool negative = order == 12           ? paley_is_negative(row, column)
                            : order & (order - 1) ? williamson_is_negative(order, row, column)
                                                  : __builtin_parity(row & column);
            *entry++ = negative ? -1.0F : 1.0F;
        }
    return fr_cast(t, "hadamard_transform", matrix, dtype);
}

/* Transforms the groups of `order` elements that lie `spacing` apart. */
static frit_array *apply_factor(frit_scope *t, frit_array *x, int order, int64_t spacing) {
    frit_array *matrix = factor(t, order, x->dtype);
    if (spacing > 1) return frit_matmul(t, matrix, frit_reshape(t, x, FRIT_SHAPE(-1, order, spacing)));
    return frit_matmul(t, frit_reshape(t, x, FRIT_SHAPE(-1, order)), frit_swapaxes(t, matrix, 0, 1));
}

frit_array *frit_hadamard_transform(frit_scope *s, frit_array *a, frit_array *scale) {
    const char *name = "hadamard_transform";
    if (fr_failed(a)) return fr_pass_on(s, name, a);
    if (frit_ndim(scale)) return fr_fail(s, FRIT_ERROR_VALUE, "%s: the scale must be a scalar", name);
    int64_t extent = a->ndim ? a->shape[a->ndim - 1] : 1;
    int bits = extent ? __builtin_ctzll((uint64_t)extent) : 0;
    int64_t odd = extent >> bits;
    if (odd != 1 && (odd > 7 || bits < 2))
        return fr_fail(s, FRIT_ERROR_VALUE,
                       "%s: the extent %" PRId64 " is not 1, 12, 20 or 28 times a power of 2", name, extent);
    if (odd > 1) bits -= 2;

    frit_dtype dtype = fr_inexact_dtype(a->dtype), working = fr_compute_dtype(dtype);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    scale = fr_cast(t, name, scale ? scale : frit_float(t, 1 / sqrt((double)extent)), working);
    frit_array *x = fr_failed(scale) ? scale : fr_cast(t, name, a, working);
    int64_t spacing = 1;
    for (int left = (int)fr_ceil_div(bits, MOST_BITS); left && !fr_failed(x); left--) {
        int taken = (int)fr_ceil_div(bits, left);
        x = apply_factor(t, x, 1 << taken, spacing);
        spacing <<= taken;
        bits -= taken;
    }
    if (odd > 1 && !fr_failed(x)) x = apply_factor(t, x, 4 * (int)odd, spacing);
    x = frit_multiply(t, fr_reshape(t, name, x, a->shape, a->ndim), scale);
    return fr_scope_end(t, s, fr_cast(t, name, x, dtype));
}
