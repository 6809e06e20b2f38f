/* Derivatives of the primitives that move elements to where data says. */
#include "transform/derivative.h"

void fr_pull_gather(const fr_pull *p) {
    fr_replace_total(
        p, 0, fr_scatter(p->t, FR_GRAD, FRIT_UPDATE_ADD, fr_total(p, 0), p->node->axes, p->x + 1, p->g));
}

/* These two use the indices of a scatter. */
static frit_array *picked(const fr_pull *p, frit_array *a) {
    return fr_gather(p->t, FR_GRAD, a, p->node->axes, p->x + 2);
}

static frit_array *updated(const fr_pull *p, frit_update how, frit_array *a, frit_array *values) {
    return fr_scatter(p->t, FR_GRAD, how, a, p->node->axes, p->x + 2, values);
}

static frit_array *count_at(const fr_pull *p, frit_array *flags) {
    return updated(p, FRIT_UPDATE_ADD, fr_filled(p->t, FR_GRAD, p->node->shape, p->node->ndim, 0, FRIT_INT64),
                   flags);
}

/* Of repeated writes, only the last has a derivative. */
static frit_array *survivors(const fr_pull *p) {
    frit_scope *t = p->t;
    const frit_array *values = p->x[1];
    int64_t shape[FRIT_MAX_RANK], writes = 1, rivals = 1;
    for (int axis = 0; axis < values->ndim; axis++) {
        shape[axis] = 1;
        for (int32_t i = 2; i < p->count; i++) shape[axis] = fr_max(shape[axis], p->x[i]->shape[axis]);
        writes *= shape[axis];
        if (fr_has(p->node->axes, axis) || p->node->shape[axis] == 1) rivals *= values->shape[axis];
    }
    if (rivals == 1) return frit_bool(t, true);
    frit_array *numbers = fr_reshape(t, FR_GRAD, fr_iota(t, FR_GRAD, writes), shape, values->ndim);
    for (int axis = 0; axis < values->ndim; axis++)
        if (fr_has(p->node->axes, axis) || shape[axis] > 1) shape[axis] = p->node->shape[axis];
    frit_array *last =
        updated(p, FRIT_UPDATE_SET, fr_filled(t, FR_GRAD, shape, values->ndim, 0, FRIT_INT64), numbers);
    return frit_equal(t, picked(p, last), numbers);
}

/* For each value, the product of the target and the other values that go to its element. */
static frit_array *other_factors(const fr_pull *p) {
    frit_scope *t = p->t;
    frit_array *values = p->x[1], *is_zero = frit_equal(t, values, frit_int(t, 0));
    frit_array *nonzero = fr_without_zeros(t, values);
    frit_array *others =
        frit_divide(t, picked(p, updated(p, FRIT_UPDATE_MULTIPLY, p->x[0], nonzero)), nonzero);
    frit_array *other_zeros = frit_subtract(t, picked(p, count_at(p, is_zero)), is_zero);
    /* A lone zero is still a factor, which second derivatives see. */
    frit_array *zeros = fr_only_where(t, is_zero, values);
    frit_array *lone =
        frit_subtract(t, picked(p, updated(p, FRIT_UPDATE_ADD, fr_zeros_like(t, p->node), zeros)), zeros);
    frit_array *factor = fr_only_where(t, frit_equal(t, other_zeros, frit_int(t, 1)), lone);
    return frit_multiply(t, others, frit_where(t, other_zeros, factor, frit_int(t, 1)));
}

/* Ties share the derivative evenly. */
static void pull_extreme_scatter(const fr_pull *p) {
    frit_scope *t = p->t;
    frit_array *target_wins = frit_equal(t, p->x[0], p->y),
               *value_wins = frit_equal(t, p->x[1], picked(p, p->y));
    frit_array *winners = frit_maximum(t, frit_add(t, count_at(p, value_wins), target_wins), frit_int(t, 1));
    frit_array *share = frit_divide(t, p->g, winners);
    fr_give(p, 0, fr_only_where(t, target_wins, share));
    fr_give(p, 1, fr_only_where(t, value_wins, picked(p, share)));
}

void fr_pull_scatter(const fr_pull *p) {
    frit_scope *t = p->t;
    frit_array *g = p->g, *values = p->x[1];
    bool of_target = fr_wants(p, 0), of_values = fr_wants(p, 1);
    switch (p->node->op) {
    case FR_OP_SCATTER:
        if (of_values) fr_give(p, 1, fr_only_where(t, survivors(p), picked(p, g)));
        if (of_target) fr_give(p, 0, updated(p, FRIT_UPDATE_SET, g, frit_int(t, 0)));
        break;
    case FR_OP_SCATTER_ADD:
        if (of_values) fr_give(p, 1, picked(p, g));
        fr_give(p, 0, g);
        break;
    case FR_OP_SCATTER_MULTIPLY:
        if (of_values) fr_give(p, 1, frit_multiply(t, picked(p, g), frit_conjugate(t, other_factors(p))));
        if (of_target) fr_give(p, 0, updated(p, FRIT_UPDATE_MULTIPLY, g, frit_conjugate(t, values)));
        break;
    case FR_OP_SCATTER_DIVIDE:
        if (of_values) {
            frit_array *slope = frit_negative(t, frit_divide(t, picked(p, p->y), values));
            fr_give(p, 1, frit_multiply(t, picked(p, g), frit_conjugate(t, slope)));
        }
        if (of_target) fr_give(p, 0, updated(p, FRIT_UPDATE_DIVIDE, g, frit_conjugate(t, values)));
        break;
    default: pull_extreme_scatter(p);
    }
}

void fr_pull_compress(const fr_pull *p) {
    if (p->count < 2) return;
    frit_scope *t = p->t;
    const frit_array *x = p->x[1];
    frit_array *positions = fr_true_positions(t, FR_GRAD, p->x[0]);
    frit_array *flat =
        frit_put_along_axis(t, fr_filled(t, FR_GRAD, &x->size, 1, 0, x->dtype), positions, p->g, 0);
    fr_give(p, 1, fr_reshape(t, FR_GRAD, flat, x->shape, x->ndim));
}

/* After a partition, the element of each rank is found by sorting the result too. */
void fr_pull_sort(const fr_pull *p) {
    frit_scope *t = p->t;
    const int64_t *params = p->node->params;
    frit_array *g = p->g, *order = frit_argsort(t, p->x[0], -1, params[0]);
    if (params[2] - params[1] < frit_extent(g, -1))
        g = frit_take_along_axis(t, g, frit_argsort(t, p->y, -1, params[0]), -1);
    fr_replace_total(p, 0, frit_add_along_axis(t, fr_total(p, 0), order, g, -1));
}
