/* Operations that give several views. */
#include "ops/ops.h"

/* Hands the results over from the inner scope, or none of them. */
static frit_status hand_over(frit_scope *t, frit_scope *s, const char *name, frit_array **results,
                             int64_t count) {
    frit_status status = FRIT_OK;
    for (int64_t i = 0; i < count && status == FRIT_OK; i++)
        if (fr_failed(results[i])) status = fr_report_error(name, results[i]);
    for (int64_t i = 0; i < count && status == FRIT_OK; i++)
        if (fr_failed(results[i] = frit_keep(s, results[i]))) status = fr_report_error(name, results[i]);
    fr_scope_clear(t);
    return status;
}

static frit_status check_parts(const char *name, frit_array *a, int32_t *axis, int64_t count,
                               frit_array **results) {
    if (fr_failed(a)) return fr_report_error(name, a);
    if (count > 0 && !results) return fr_report(FRIT_ERROR_VALUE, "%s: there is no room for results", name);
    return fr_check_axis(name, axis, a->ndim);
}

frit_status frit_split(frit_scope *s, frit_array *a, int32_t axis, const int64_t *points, int32_t count,
                       frit_array **results) {
    int64_t parts = (int64_t)count + 1;
    frit_status status = check_parts("split", a, &axis, parts, results);
    if (status != FRIT_OK) return status;
    if (count < 0 || (count && !points))
        return fr_report(FRIT_ERROR_VALUE, "split: there is no list of points");
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    for (int64_t i = 0; i < parts; i++)
        results[i] = frit_slice(t, a, axis, i ? points[i - 1] : 0, i < count ? points[i] : FRIT_END, 1);
    return hand_over(t, s, "split", results, parts);
}

static frit_status divide(frit_scope *s, const char *name, frit_array *a, int32_t axis, int32_t count,
                          bool drops_axis, frit_array **results) {
    frit_status status = check_parts(name, a, &axis, count, results);
    if (status != FRIT_OK) return status;
    int64_t extent = a->shape[axis];
    if (drops_axis ? count != extent : count < 1 || extent % count)
        return fr_report(FRIT_ERROR_VALUE, "%s: axis %d of shape %s does not divide into %d equal parts",
                         name, axis, FR_SHAPE_TEXT(a->shape, a->ndim), count);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    for (int64_t i = 0; i < count; i++) {
        frit_array *part = frit_slice(t, a, axis, extent / count * i, extent / count * (i + 1), 1);
        results[i] = drops_axis ? fr_drop_axes(t, name, part, fr_bit(axis)) : part;
    }
    return hand_over(t, s, name, results, count);
}

frit_status frit_split_evenly(frit_scope *s, frit_array *a, int32_t axis, int32_t count,
                              frit_array **results) {
    return divide(s, "split", a, axis, count, false, results);
}

frit_status frit_unstack(frit_scope *s, frit_array *a, int32_t axis, int32_t count, frit_array **results) {
    return divide(s, "unstack", a, axis, count, true, results);
}

frit_status frit_meshgrid(frit_scope *s, frit_array *const *arrays, int32_t count, bool cartesian,
                          bool sparse, frit_array **results) {
    const char *name = "meshgrid";
    if (count < 0 || count > FRIT_MAX_RANK) return fr_check_shape(name, NULL, count);
    if (count && (!arrays || !results))
        return fr_report(FRIT_ERROR_VALUE, "%s: there is no list of arrays", name);
    int64_t grid[FRIT_MAX_RANK], line[FRIT_MAX_RANK];
    int axis_of[FRIT_MAX_RANK];
    for (int i = 0; i < count; i++) {
        if (fr_failed(arrays[i])) return fr_report_error(name, arrays[i]);
        axis_of[i] = cartesian && count > 1 && i < 2 ? 1 - i : i;
        grid[axis_of[i]] = arrays[i]->size;
    }
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < count; axis++) line[axis] = axis == axis_of[i] ? grid[axis] : 1;
        frit_array *along = fr_reshape(t, name, fr_snapshot(t, arrays[i]), line, count);
        results[i] = sparse ? along : fr_broadcast(t, name, along, grid, count);
    }
    return hand_over(t, s, name, results, count);
}
