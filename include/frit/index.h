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
#define FRIT_PICK(indices) FRIT_KEY_ARRAY, (int64_t)(intptr_t)(indices), 0, 0 /* an integer array */

/* a[key]. Without FRIT_PICK items it is a view. */
FRIT_API frit_array *frit_index(frit_scope *s, frit_array *a, const int64_t *key, int32_t length);

/* `a` with `values`, broadcast and cast to its dtype, written to or added at a[key]. Of repeated indices the
 * last write wins and every addition counts. If nothing else holds `a` by evaluation, its memory is reused.
 */
FRIT_API frit_array *frit_index_set(frit_scope *s, frit_array *a, const int64_t *key, int32_t length,
                                    frit_array *values);
FRIT_API frit_array *frit_index_add(frit_scope *s, frit_array *a, const int64_t *key, int32_t length,
                                    frit_array *values);

/* start:stop:step along one axis. */
FRIT_API frit_array *frit_slice(frit_scope *s, frit_array *a, int32_t axis, int64_t start, int64_t stop,
                                int64_t step);

/* The axis is replaced by the axes of `indices`. */
FRIT_API frit_array *frit_take(frit_scope *s, frit_array *a, frit_array *indices, int32_t axis);

/* `indices` has the rank of `a` and broadcasts against it on the other axes. */
FRIT_API frit_array *frit_take_along_axis(frit_scope *s, frit_array *a, frit_array *indices, int32_t axis);
FRIT_API frit_array *frit_put_along_axis(frit_scope *s, frit_array *a, frit_array *indices,
                                         frit_array *values, int32_t axis);
FRIT_API frit_array *frit_add_along_axis(frit_scope *s, frit_array *a, frit_array *indices,
                                         frit_array *values, int32_t axis);

#endif
