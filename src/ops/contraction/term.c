#include "ops/contraction/term.h"

fr_label_set fr_labels_of(const fr_term *term) {
    fr_label_set set = 0;
    for (int axis = 0; axis < term->ndim; axis++) set |= fr_label_bit(term->labels[axis]);
    return set;
}

fr_label_set fr_long_labels(const fr_term *term) {
    fr_label_set set = 0;
    for (int axis = 0; axis < term->ndim; axis++)
        if (term->array->shape[axis] != 1) set |= fr_label_bit(term->labels[axis]);
    return set;
}

double fr_volume(const fr_contraction *c, fr_label_set labels) {
    double volume = 1;
    for (; labels; labels &= labels - 1) volume *= (double)c->extents[__builtin_ctzll(labels)];
    return volume;
}

static int axis_of(const fr_term *term, int label) {
    for (int axis = 0; axis < term->ndim; axis++)
        if (term->labels[axis] == label) return axis;
    return -1;
}

/* Appends those labels of `from` that are `wanted`, in its order. */
static void add_labels(fr_term *to, const fr_term *from, fr_label_set wanted) {
    for (int axis = 0; axis < from->ndim; axis++)
        if (wanted & fr_label_bit(from->labels[axis])) fr_add_label(to, from->labels[axis]);
}

/* The array with its labels in the order of `order`, which has them all, and then reshaped. */
static frit_array *arranged(const fr_contraction *c, const fr_term *term, const fr_term *order,
                            const int64_t *shape, int ndim) {
    if (fr_failed(term->array)) return term->array;
    int64_t sources[FRIT_MAX_RANK] = {0};
    for (int i = 0, to = 0; i < order->ndim; i++) {
        int axis = axis_of(term, order->labels[i]);
        if (axis >= 0) sources[to++] = axis;
    }
    return fr_reshape(c->t, c->name, fr_permute(c->t, term->array, sources), shape, ndim);
}

static int64_t extent_in(const fr_contraction *c, const fr_term *term, int label) {
    return axis_of(term, label) < 0 ? 1 : c->extents[label];
}

/* With an axis for each label of `order`, of extent 1 where it has none. */
static frit_array *aligned(const fr_contraction *c, const fr_term *term, const fr_term *order) {
    int64_t shape[FRIT_MAX_RANK] = {0};
    for (int i = 0; i < order->ndim; i++) shape[i] = extent_in(c, term, order->labels[i]);
    return arranged(c, term, order, shape, order->ndim);
}

static void keep_labels(const fr_contraction *c, fr_term *term, fr_label_set kept) {
    fr_term rest = {0};
    int32_t axes[FRIT_MAX_RANK], count = 0;
    add_labels(&rest, term, kept);
    for (int axis = 0; axis < term->ndim; axis++)
        if (!(kept & fr_label_bit(term->labels[axis]))) axes[count++] = axis;
    rest.array = count ? frit_sum(c->t, term->array, axes, count, false, c->dtype) : term->array;
    *term = rest;
}

static void take_diagonals(const fr_contraction *c, fr_term *term) {
    for (int axis = 1; axis < term->ndim; axis++) {
        int label = term->labels[axis], first = axis_of(term, label);
        if (first == axis) continue;
        fr_term rest = {.array = frit_diagonal(c->t, term->array, 0, first, axis)};
        for (int other = 0; other < term->ndim; other++)
            if (other != first && other != axis) fr_add_label(&rest, term->labels[other]);
        fr_add_label(&rest, label);
        *term = rest;
        axis = 0;
    }
}

/* Axes that are neighbours in memory merge without a copy, so the labels are put in that order. */
static void follow_memory(const fr_contraction *c, fr_term *term) {
    const frit_array *a = term->array;
    if (fr_failed(a) || !fr_is_ready(a) || fr_is_row_major(a)) return;
    fr_term order = {.ndim = term->ndim};
    for (int axis = 0; axis < a->ndim; axis++) {
        int place = 0;
        for (int other = 0; other < a->ndim; other++) {
            int64_t lead = fr_magnitude(a->strides[other]) - fr_magnitude(a->strides[axis]);
            place += lead > 0 || (lead == 0 && other < axis);
        }
        order.labels[place] = term->labels[axis];
    }
    order.array = aligned(c, term, &order);
    *term = order;
}

void fr_prepare_term(const fr_contraction *c, fr_term *term, fr_label_set kept) {
    fr_term rest = {0};
    fr_mask ones = 0;
    for (int axis = 0; axis < term->ndim; axis++)
        if (term->array->shape[axis] == 1)
            ones |= fr_bit(axis);
        else
            fr_add_label(&rest, term->labels[axis]);
    rest.array = ones ? fr_drop_axes(c->t, c->name, term->array, ones) : term->array;
    take_diagonals(c, &rest);
    follow_memory(c, &rest);
    rest.array = fr_cast(c->t, c->name, rest.array, c->dtype);
    keep_labels(c, &rest, kept);
    *term = rest;
}

static fr_term too_many_axes(const fr_contraction *c, int ndim) {
    return (fr_term){.array = fr_reported(c->t, fr_check_shape(c->name, NULL, ndim))};
}

/* A multiplication and a sum, which fuse with each other and with whatever made the operands. */
static fr_term fused_product(const fr_contraction *c, const fr_term *a, const fr_term *b, fr_label_set kept,
                             const fr_term *hint) {
    frit_scope *t = c->t;
    fr_label_set in_a = fr_labels_of(a), in_b = fr_labels_of(b), all = in_a | in_b;
    fr_term product = {0};
    if (!(all & ~kept)) add_labels(&product, hint, all);
    add_labels(&product, a, ~fr_labels_of(&product));
    add_labels(&product, b, ~fr_labels_of(&product));
    if (product.ndim > FRIT_MAX_RANK) return too_many_axes(c, product.ndim);
    frit_dtype working = all & ~kept ? fr_compute_dtype(c->dtype) : c->dtype;
    product.array = frit_multiply(t, fr_cast(t, c->name, aligned(c, a, &product), working),
                                  fr_cast(t, c->name, aligned(c, b, &product), working));
    fr_contraction wide = *c;
    wide.dtype = working;
    keep_labels(&wide, &product, kept);
    product.array = fr_cast(t, c->name, product.array, c->dtype);
    return product;
}

/* The last of the `wanted` labels that are neighbours in the term. */
static fr_label_set last_run(const fr_term *term, fr_label_set wanted) {
    fr_label_set run = 0;
    for (int axis = term->ndim - 1; axis >= 0; axis--) {
        fr_label_set label = wanted & fr_label_bit(term->labels[axis]);
        if (run && !label) break;
        run |= label;
    }
    return run;
}

/* The labels that make the rows or columns of a term's matrices. If its `own` are not neighbours, merging
 * them copies the term; a batch over the earlier ones packs the `other` term again instead, whichever is
 * less. */
static fr_label_set matrix_labels(const fr_contraction *c, const fr_term *term, fr_label_set own,
                                  fr_label_set other) {
    fr_label_set run = last_run(term, own);
    return fr_volume(c, run) >= fr_volume(c, other) ? run : own;
}

static frit_array *as_matrices(const fr_contraction *c, const fr_term *term, const fr_term *batch,
                               const fr_term *rows, const fr_term *columns) {
    int64_t shape[FRIT_MAX_RANK];
    fr_term order = *batch;
    for (int i = 0; i < batch->ndim; i++) shape[i] = extent_in(c, term, batch->labels[i]);
    for (int side = 0; side < 2; side++) {
        const fr_term *merged = side ? columns : rows;
        int64_t *extent = &shape[batch->ndim + side];
        *extent = 1;
        for (int i = 0; i < merged->ndim; i++) *extent *= c->extents[merged->labels[i]];
        add_labels(&order, merged, ~(fr_label_set)0);
    }
    return arranged(c, term, &order, shape, batch->ndim + 2);
}

static fr_term matrix_product(const fr_contraction *c, const fr_term *a, const fr_term *b,
                              fr_label_set kept) {
    fr_label_set in_a = fr_labels_of(a), in_b = fr_labels_of(b), left = in_a & ~in_b, right = in_b & ~in_a;
    fr_term batch = {0}, rows = {0}, inner = {0}, columns = {0};
    add_labels(&rows, a, matrix_labels(c, a, left, right));
    add_labels(&columns, b, matrix_labels(c, b, right, left));
    add_labels(&inner, a->array->size >= b->array->size ? a : b, ~kept);
    add_labels(&batch, a, kept & ~fr_labels_of(&rows));
    add_labels(&batch, b, right & ~fr_labels_of(&columns));
    fr_term product = batch;
    add_labels(&product, &rows, kept);
    add_labels(&product, &columns, kept);
    int ndim = (int)fr_max(product.ndim, batch.ndim + 2);
    if (ndim > FRIT_MAX_RANK) return too_many_axes(c, ndim);
    int64_t shape[FRIT_MAX_RANK];
    for (int axis = 0; axis < product.ndim; axis++) shape[axis] = c->extents[product.labels[axis]];
    product.array = frit_matmul(c->t, as_matrices(c, a, &batch, &rows, &inner),
                                as_matrices(c, b, &batch, &inner, &columns));
    product.array = fr_reshape(c->t, c->name, product.array, shape, product.ndim);
    return product;
}

/* A matrix product gains most by using each element many times, which needs labels of their own on both
 * sides. With a vector it still wins if the matrices are stored, need no copy and are not tiny. */
static bool suits_matmul(const fr_contraction *c, const fr_term *larger, const fr_term *smaller,
                         fr_label_set kept) {
    enum { TINY_MATRIX = 128 };
    fr_label_set in_larger = fr_labels_of(larger), in_smaller = fr_labels_of(smaller);
    fr_label_set summed = in_larger & ~kept, own = in_larger & ~in_smaller;
    if (!summed || !own) return false;
    return in_smaller & ~in_larger || (fr_is_ready(larger->array) && last_run(larger, summed) == summed &&
                                       fr_volume(c, summed | last_run(larger, own)) >= TINY_MATRIX);
}

fr_term fr_multiply_terms(const fr_contraction *c, fr_term a, fr_term b, fr_label_set kept,
                          const fr_term *hint) {
    if (fr_failed(a.array) || fr_failed(b.array)) return fr_failed(a.array) ? a : b;
    const fr_term *larger = a.array->size >= b.array->size ? &a : &b, *smaller = larger == &a ? &b : &a;
    if (!suits_matmul(c, larger, smaller, kept)) return fused_product(c, larger, smaller, kept, hint);
    fr_label_set last = hint->ndim ? fr_label_bit(hint->labels[hint->ndim - 1]) : 0;
    bool ends_in_a = last & fr_labels_of(&a) & ~fr_labels_of(&b);
    return ends_in_a ? matrix_product(c, &b, &a, kept) : matrix_product(c, &a, &b, kept);
}

frit_array *fr_finish_term(const fr_contraction *c, const fr_term *term, const fr_term *output,
                           const int64_t *shape, int ndim) {
    frit_status status = fr_failed(term->array) ? FRIT_OK : fr_check_shape(c->name, shape, ndim);
    return status == FRIT_OK ? arranged(c, term, output, shape, ndim) : fr_reported(c->t, status);
}
