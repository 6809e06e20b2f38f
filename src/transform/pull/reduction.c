/* Derivatives of reductions and scans. None divides by an element, so zeros need no care. */
#include "transform/derivative.h"

void fr_pull_product(const fr_pull *p) {
    frit_scope *t = p->t;
    frit_array *factors = frit_conjugate(t, p->x[0]), *others = NULL;
    for (int32_t axis = 0; axis < p->node->ndim; axis++) {
        if (!fr_has(p->node->axes, axis)) continue;
        frit_array *around = frit_multiply(t, frit_cumprod(t, factors, axis, false, false, FRIT_AUTO),
                                           frit_cumprod(t, factors, axis, true, false, FRIT_AUTO));
        others = others ? frit_multiply(t, others, around) : around;
        factors = frit_prod(t, factors, &axis, 1, true, p->node->dtype);
    }
    fr_give(p, 0, frit_multiply(t, p->g, others));
}

/* Ties share the derivative evenly. */
void fr_pull_extreme(const fr_pull *p) {
    frit_scope *t = p->t;
    int32_t axes[FRIT_MAX_RANK], count = fr_list_axes(p->node->axes, axes);
    frit_array *wins = frit_equal(t, p->x[0], p->y);
    frit_array *winners = frit_sum(t, wins, axes, count, true, fr_real_dtype(p->node->dtype));
    fr_give(p, 0, fr_only_where(t, wins, frit_divide(t, p->g, frit_maximum(t, winners, frit_int(t, 1)))));
}

static frit_array *range(frit_scope *t, frit_array *a, int32_t axis, int64_t start, int64_t stop) {
    return frit_slice(t, a, axis, start, stop, 1);
}

/* Solves r[i] = terms[i] + links[i] * r[i + 1] along the axis, by doubling the reach of each term. */
static frit_array *run_backward(frit_scope *t, frit_array *terms, frit_array *links, int32_t axis) {
    for (int64_t reach = 1, length = frit_extent(terms, axis); reach < length; reach *= 2) {
        frit_array *carried = frit_multiply(t, links, range(t, terms, axis, reach, length));
        frit_array *front = frit_add(t, range(t, terms, axis, 0, -reach), carried);
        terms = frit_concatenate(t, FRIT_ARRAYS(front, range(t, terms, axis, -reach, length)), axis);
        links = frit_multiply(t, range(t, links, axis, 0, -reach), range(t, links, axis, reach, length));
    }
    return terms;
}

/* exp(part - whole), where a whole of minus infinity has no parts. */
static frit_array *share_of(frit_scope *t, frit_array *part, frit_array *whole) {
    return frit_exp(t, frit_subtract(t, part, frit_where(t, frit_isneginf(t, whole), frit_int(t, 0), whole)));
}

/* Each running extreme comes from the latest element that reached it. */
static frit_array *pull_running_extreme(const fr_pull *p, int32_t axis) {
    frit_scope *t = p->t;
    frit_array *positions =
        fr_along_axis(t, FR_GRAD, fr_iota(t, FR_GRAD, p->node->shape[axis]), axis, p->node->ndim);
    frit_array *sources =
        frit_cummax(t, fr_only_where(t, frit_equal(t, p->x[0], p->y), positions), axis, false, true);
    return frit_add_along_axis(t, fr_zeros_like(t, p->node), sources, p->g, axis);
}

static frit_array *pull_scan(const fr_pull *p) {
    frit_scope *t = p->t;
    int32_t axis = __builtin_ctz(p->node->axes);
    frit_array *x = p->x[0], *y = p->y, *links;
    switch (p->node->params[0]) {
    case FR_OP_ADD: return frit_cumsum(t, p->g, axis, true, true, FRIT_AUTO);
    case FR_OP_MULTIPLY:
        x = frit_conjugate(t, x);
        links = range(t, x, axis, 1, FRIT_END);
        return frit_multiply(t, frit_cumprod(t, x, axis, false, false, FRIT_AUTO),
                             run_backward(t, p->g, links, axis));
    case FR_OP_LOGADDEXP:
        links = share_of(t, range(t, y, axis, 0, -1), range(t, y, axis, 1, FRIT_END));
        return frit_multiply(t, share_of(t, x, y), run_backward(t, p->g, links, axis));
    default: return pull_running_extreme(p, axis);
    }
}

void fr_pull_scan(const fr_pull *p) { fr_give(p, 0, pull_scan(p)); }
