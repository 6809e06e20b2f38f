/* Circular shifts. */
#include "ops/ops.h"

static frit_array *roll_axis(frit_scope *t, frit_array *a, int axis, int64_t shift) {
    if (!shift) return a;
    frit_array *pieces[] = {frit_slice(t, a, axis, -shift, FRIT_END, 1),
                            frit_slice(t, a, axis, 0, -shift, 1)};
    return frit_concatenate(t, pieces, 2, axis);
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
    for (int axis = 0; axis < rolled->ndim; axis++) rolled = roll_axis(t, rolled, axis, totals[axis]);
    return fr_scope_end(t, s, fr_snapshot(t, fr_reshape(t, "roll", rolled, a->shape, a->ndim)));
}
