/* Circular shifts. */
#include "ops/ops.h"

enum { MOST_DOUBLINGS = 3 };

/* Rolls the axes from `first` on. Rolling a result again makes that be stored and copied. Rolling both halves
 * before they are joined takes one pass, but doubles the kernels, so only `doublings` axes do that. */
static frit_array *roll_axes(frit_scope *t, frit_array *a, const int64_t *shifts, int first, int doublings) {
    for (int axis = first; axis < a->ndim; axis++) {
        int64_t shift = shifts[axis];
        if (!shift) continue;
        frit_array *halves[] = {frit_slice(t, a, axis, -shift, FRIT_END, 1),
                                frit_slice(t, a, axis, 0, -shift, 1)};
        for (int i = 0; i < 2 && doublings; i++)
            halves[i] = roll_axes(t, halves[i], shifts, axis + 1, doublings - 1);
        a = frit_concatenate(t, halves, 2, axis);
        if (doublings) break;
    }
    return a;
}

frit_array *frit_roll(frit_scope *s, frit_array *a, const int64_t *shifts, int32_t shift_count,
                      const int32_t *axes, int32_t axis_count) {
    if (fr_failed(a)) return fr_pass_on(s, "roll", a);
    bool flat = axis_count < 0;
    if (flat) axis_count = 1;
    if (shift_count < 0 || (shift_count && !shifts) || (axis_count && !axes && !flat))
        return fr_fail(s, FRIT_ERROR_VALUE, "roll: there is no list of shifts or of axes");
    if (shift_count != axis_count && shift_count != 1 && axis_count != 1)
        return fr_fail(s, FRIT_ERROR_VALUE, "roll: %d shifts for %d axes", shift_count, axis_count);

    int64_t totals[FRIT_MAX_RANK] = {0};
    for (int32_t i = 0; i < (shift_count == 1 ? axis_count : shift_count); i++) {
        int32_t axis = flat ? 0 : axes[i % axis_count];
        frit_status status = flat ? FRIT_OK : fr_check_axis("roll", &axis, a->ndim);
        if (status != FRIT_OK) return fr_reported(s, status);
        int64_t extent = fr_max(1, flat ? a->size : a->shape[axis]);
        totals[axis] = (totals[axis] + shifts[i % shift_count] % extent + extent) % extent;
    }
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *rolled = flat ? fr_reshape(t, "roll", a, &a->size, 1) : a;
    rolled = roll_axes(t, rolled, totals, 0, MOST_DOUBLINGS);
    return fr_scope_end(t, s, fr_snapshot(t, fr_reshape(t, "roll", rolled, a->shape, a->ndim)));
}
