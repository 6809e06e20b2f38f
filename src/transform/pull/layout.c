/* Derivatives of the primitives that move elements by their shapes alone. */
#include <string.h>

#include "transform/derivative.h"

void fr_pull_reshape(const fr_pull *p) {
    fr_give(p, 0, fr_reshape(p->t, FR_GRAD, p->g, p->x[0]->shape, p->x[0]->ndim));
}

void fr_pull_transpose(const fr_pull *p) {
    int64_t back[FRIT_MAX_RANK];
    for (int axis = 0; axis < p->node->ndim; axis++) back[p->node->params[axis]] = axis;
    fr_give(p, 0, fr_permute(p->t, p->g, back));
}

static fr_region region_of(const frit_array *node, const frit_array *part) {
    fr_region region = {.ndim = node->ndim};
    memcpy(region.shape, part->shape, node->ndim * sizeof(int64_t));
    memcpy(region.params, node->params, 2 * sizeof(int64_t) * node->ndim);
    return region;
}

/* The total is updated in place, so a loop over the slices of an array stays linear. */
static void give_region(const fr_pull *p, const fr_region *region, frit_array *part) {
    bool is_first = !p->totals[p->sources[0]];
    frit_array *total = fr_total(p, 0);
    if (!is_first && !fr_failed(total)) part = frit_add(p->t, fr_slice(p->t, total, region), part);
    fr_replace_total(p, 0, fr_failed(total) ? total : fr_slice_update(p->t, total, region, part));
}

void fr_pull_slice(const fr_pull *p) {
    fr_region region = region_of(p->node, p->node);
    give_region(p, &region, p->g);
}

void fr_pull_slice_update(const fr_pull *p) {
    fr_region region = region_of(p->node, p->x[1]);
    /* The cotangent can be cleared in place only once this part has been copied out, so the zeros wait for
     * it. */
    frit_array *part = fr_slice(p->t, p->g, &region);
    if (!fr_failed(part)) part = fr_row_major(p->t, FR_GRAD, part);
    fr_give(p, 1, part);
    if (!fr_wants(p, 0)) return;
    frit_array *zeros =
        fr_wants(p, 1) ? fr_only_where(p->t, frit_bool(p->t, false), part) : fr_zeros_like(p->t, p->x[1]);
    fr_give(p, 0, fr_slice_update(p->t, p->g, &region, zeros));
}

void fr_pull_unfold(const fr_pull *p) {
    frit_scope *t = p->t;
    const frit_array *x = p->x[0], *y = p->node;
    int32_t axis = __builtin_ctz(y->axes);
    int64_t windows = y->shape[axis], size = y->shape[x->ndim], step = y->params[0];
    fr_region covered;
    fr_whole_region(x, &covered);
    covered.shape[axis] = windows * size;
    frit_array *g = frit_moveaxis(t, p->g, FRIT_AXES(-1), FRIT_AXES(axis + 1));
    g = fr_reshape(t, FR_GRAD, g, covered.shape, x->ndim);
    if (step == size || windows == 1) {
        give_region(p, &covered, g);
        return;
    }
    frit_array *starts = frit_multiply(t, fr_iota(t, FR_GRAD, windows), frit_int(t, step));
    frit_array *positions = frit_add(t, fr_along_axis(t, FR_GRAD, starts, 0, 2), fr_iota(t, FR_GRAD, size));
    positions = fr_along_axis(t, FR_GRAD, positions, axis, x->ndim);
    fr_replace_total(p, 0, fr_scatter(t, FR_GRAD, FRIT_UPDATE_ADD, fr_total(p, 0), y->axes, &positions, g));
}

void fr_pull_concatenate(const fr_pull *p) {
    int32_t axis = __builtin_ctz(p->node->axes);
    int64_t start = 0;
    for (int32_t i = 0; i < p->count; start += p->x[i++]->shape[axis])
        if (fr_wants(p, i))
            fr_give(p, i, frit_slice(p->t, p->g, axis, start, start + p->x[i]->shape[axis], 1));
}

static bool shows_all_in_order(const frit_array *view, const frit_array *x) {
    int64_t strides[FRIT_MAX_RANK];
    fr_row_major_strides(view->shape, view->ndim, strides);
    for (int axis = 0; axis < view->ndim; axis++)
        if (view->shape[axis] > 1 && view->params[1 + axis] != strides[axis]) return false;
    return fr_bytes(view) == fr_bytes(x);
}

/* The two dtypes are the same, or one is the parts of the other. */
void fr_pull_reinterpret(const fr_pull *p) {
    frit_scope *t = p->t;
    const frit_array *x = p->x[0], *y = p->node;
    frit_array *g = p->g;
    if (!shows_all_in_order(y, x)) {
        int64_t item = fr_item_bytes(y->dtype), room = fr_bytes(x) / item;
        frit_array *positions = fr_cast(t, FR_GRAD, frit_int(t, y->params[0] / item), FRIT_INT64);
        for (int axis = 0; axis < y->ndim; axis++) {
            frit_array *steps =
                frit_multiply(t, fr_iota(t, FR_GRAD, y->shape[axis]), frit_int(t, y->params[1 + axis]));
            positions = frit_add(t, positions, fr_along_axis(t, FR_GRAD, steps, axis, y->ndim));
        }
        g = frit_index_add(t, fr_filled(t, FR_GRAD, &room, 1, 0, y->dtype), FRIT_KEY(FRIT_PICK(positions)),
                           g);
    }
    fr_give(p, 0, fr_reinterpret(t, FR_GRAD, g, x->dtype, x->shape, x->ndim, NULL, 0));
}
