/* Slicing, gathering and scattering. Negative indices count from the end. An integer out of range is an error
 * at once; one inside an array fails the evaluation. */
#ifndef FRIT_INDEX_H
#define FRIT_INDEX_H

#include "frit/common.h"

/* A key is what stands between the brackets in NumPy. a[2, 1:-1, ::-1] is
 *
 *     frit_index(s, a, FRIT_KEY(FRIT_AT(2), FRIT_RANGE(1, -1), FRIT_REVERSED))
 *
 * Each item is FRIT_KEY_WORDS integers, its kind first, and a key's length counts integers. */
#define FRIT_KEY(...) FRIT_LIST(int64_t, __VA_ARGS__)
#define FRIT_KEY_WORDS 4
enum {
    FRIT_KEY_AT = 0,
    FRIT_KEY_RANGE = 1,
    FRIT_KEY_NEW_AXIS = 2,
    FRIT_KEY_ELLIPSIS = 3,
    FRIT_KEY_ARRAY = 4,
};

/* Bounds are clamped to the axis as in Python, so these two stand for "past the end" on either side. */
#define FRIT_END INT64_MAX
#define FRIT_BEFORE_START INT64_MIN

#define FRIT_AT(index) FRIT_KEY_AT, (index), 0, 0
#define FRIT_RANGE_BY(start, stop, step) FRIT_KEY_RANGE, (start), (stop), (step)
#define FRIT_RANGE(start, stop) FRIT_RANGE_BY(start, stop, 1)
#define FRIT_WHOLE FRIT_RANGE(0, FRIT_END)
#define FRIT_REVERSED FRIT_RANGE_BY(FRIT_END, FRIT_BEFORE_START, -1)
#define FRIT_NEW_AXIS FRIT_KEY_NEW_AXIS, 0, 0, 0
#define FRIT_ELLIPSIS FRIT_KEY_ELLIPSIS, 0, 0, 0
#define FRIT_PICK(indices) FRIT_KEY_ARRAY, (int64_t)(intptr_t)(indices), 0, 0 /* integers, or a mask */

/* a[key]. Without FRIT_PICK items it is a view. A mask is evaluated, since it settles the shape. */
FRIT_API frit_array *frit_index(frit_scope *s, frit_array *a, const int64_t *key, int32_t length);

/* `a` with `values`, broadcast and cast to its dtype, written to or added at a[key]. Of repeated indices the
 * last write wins and every addition counts. If nothing else holds `a` by evaluation, its memory is reused.
 */
FRIT_API frit_array *frit_index_set(frit_scope *s, frit_array *a, const int64_t *key, int32_t length,
                                    frit_array *values);
FRIT_API frit_array *frit_index_add(frit_scope *s, frit_array *a, const int64_t *key, int32_t length,
                                    frit_array *values);

/* How values meet the elements that they go to. Integers cannot be divided, nor bools subtracted. */
typedef int32_t frit_update;
enum {
    FRIT_UPDATE_SET = 0,
    FRIT_UPDATE_ADD = 1,
    FRIT_UPDATE_SUBTRACT = 2,
    FRIT_UPDATE_MULTIPLY = 3,
    FRIT_UPDATE_DIVIDE = 4,
    FRIT_UPDATE_MAXIMUM = 5,
    FRIT_UPDATE_MINIMUM = 6,
};

FRIT_API frit_array *frit_index_update(frit_scope *s, frit_array *a, const int64_t *key, int32_t length,
                                       frit_array *values, frit_update how);

/* start:stop:step along one axis. */
FRIT_API frit_array *frit_slice(frit_scope *s, frit_array *a, int32_t axis, int64_t start, int64_t stop,
                                int64_t step);

/* The part of `a` of this shape that begins at `starts` along `axes`, and at 0 along the others. `starts`
 * holds an integer for each of those axes, and is not evaluated. */
FRIT_API frit_array *frit_dynamic_slice(frit_scope *s, frit_array *a, frit_array *starts, const int32_t *axes,
                                        int32_t count, const int64_t *shape, int32_t ndim);

/* `a` with `values` in such a part. They broadcast along leading axes that they lack and `axes` leaves out.
 */
FRIT_API frit_array *frit_slice_update(frit_scope *s, frit_array *a, frit_array *values, frit_array *starts,
                                       const int32_t *axes, int32_t count);

/* The axis is replaced by the axes of `indices`. */
FRIT_API frit_array *frit_take(frit_scope *s, frit_array *a, frit_array *indices, int32_t axis);

/* `indices` has the rank of `a` and broadcasts against it on the other axes. */
FRIT_API frit_array *frit_take_along_axis(frit_scope *s, frit_array *a, frit_array *indices, int32_t axis);
FRIT_API frit_array *frit_put_along_axis(frit_scope *s, frit_array *a, frit_array *indices,
                                         frit_array *values, int32_t axis);
FRIT_API frit_array *frit_add_along_axis(frit_scope *s, frit_array *a, frit_array *indices,
                                         frit_array *values, int32_t axis);
FRIT_API frit_array *frit_update_along_axis(frit_scope *s, frit_array *a, frit_array *indices,
                                            frit_array *values, int32_t axis, frit_update how);

/* These evaluate `a`, and give the int64 positions of its nonzero elements in row-major order: as an array
 * for each axis in `results`, as a row for each element, or counted through the flattened array. If
 * frit_nonzero fails for `a` itself, it leaves `results` alone. */
FRIT_API frit_status frit_nonzero(frit_scope *s, frit_array *a, frit_array **results);
FRIT_API frit_array *frit_argwhere(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_flatnonzero(frit_scope *s, frit_array *a);

#endif
