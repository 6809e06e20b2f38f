/* Padding, repeating, splitting, diagonals and grids. Negative axes count from the end. */
#ifndef FRIT_ARRANGE_H
#define FRIT_ARRANGE_H

#include "frit/common.h"
#include "frit/dtype.h"

/* What two more elements on each side make of 1 2 3. */
typedef int32_t frit_pad_mode;
enum {
    FRIT_PAD_CONSTANT = 0,  /* 0 0 1 2 3 0 0 */
    FRIT_PAD_EDGE = 1,      /* 1 1 1 2 3 3 3 */
    FRIT_PAD_REFLECT = 2,   /* 3 2 1 2 3 2 1 */
    FRIT_PAD_SYMMETRIC = 3, /* 2 1 1 2 3 3 2 */
    FRIT_PAD_WRAP = 4,      /* 2 3 1 2 3 1 2 */
};

/* `widths` holds the elements to add before and after axis 0, then axis 1, and so on; or one such pair, or
 * one width, for all axes. `value` serves FRIT_PAD_CONSTANT and is cast to the dtype of `a`. It is NULL for
 * zero, a scalar, or broadcasts to a pair for each axis; later axes then fill the corners. */
FRIT_API frit_array *frit_pad(frit_scope *s, frit_array *a, const int64_t *widths, int32_t count,
                              frit_pad_mode mode, frit_array *value);

/* Moves elements toward the end of each axis and around to its start. There is a shift for each axis, or one
 * of either for all of the other; those of one axis add up. FRIT_ALL_AXES rolls in row-major order. */
FRIT_API frit_array *frit_roll(frit_scope *s, frit_array *a, const int64_t *shifts, int32_t shift_count,
                               const int32_t *axes, int32_t axis_count);

/* Lays copies end to end. `copies` and the shape line up at their ends, and the shorter gains ones. */
FRIT_API frit_array *frit_tile(frit_scope *s, frit_array *a, const int64_t *copies, int32_t count);

/* Repeats each position of the axis. `counts` has one integer, or one for each, and is evaluated at once. */
FRIT_API frit_array *frit_repeat(frit_scope *s, frit_array *a, frit_array *counts, int32_t axis);

/* These write views to `results`, which are not to be used after a failure. frit_split writes count + 1: the
 * slices up to the first point, between neighbouring points, and from the last on. The others write `count`,
 * which must divide the extent, or for frit_unstack, which drops the axis, equal it. */
FRIT_API frit_status frit_split(frit_scope *s, frit_array *a, int32_t axis, const int64_t *points,
                                int32_t count, frit_array **results);
FRIT_API frit_status frit_split_evenly(frit_scope *s, frit_array *a, int32_t axis, int32_t count,
                                       frit_array **results);
FRIT_API frit_status frit_unstack(frit_scope *s, frit_array *a, int32_t axis, int32_t count,
                                  frit_array **results);

/* Flattens `count` arrays and writes each to `results` along an axis of its own; if `cartesian`, the first
 * two swap axes. Unless `sparse`, they are broadcast to the whole grid. Fails as frit_split does. */
FRIT_API frit_status frit_meshgrid(frit_scope *s, frit_array *const *arrays, int32_t count, bool cartesian,
                                   bool sparse, frit_array **results);

/* In the rest, the diagonal lies `offset` above the main one. */

/* The two axes are removed, and the diagonal becomes the last. frit_trace sums it as frit_sum does. */
FRIT_API frit_array *frit_diagonal(frit_scope *s, frit_array *a, int64_t offset, int32_t row_axis,
                                   int32_t column_axis);
FRIT_API frit_array *frit_trace(frit_scope *s, frit_array *a, int64_t offset, int32_t row_axis,
                                int32_t column_axis, frit_dtype dtype);

/* The diagonal of a matrix, or the square matrix that has a vector for its diagonal. */
FRIT_API frit_array *frit_diag(frit_scope *s, frit_array *a, int64_t offset);

/* Over the last two axes, keep the diagonal and what is below it, or above it; the rest is zero. */
FRIT_API frit_array *frit_tril(frit_scope *s, frit_array *a, int64_t offset);
FRIT_API frit_array *frit_triu(frit_scope *s, frit_array *a, int64_t offset);

/* Ones on and below the diagonal. FRIT_AUTO is the default float. */
FRIT_API frit_array *frit_tri(frit_scope *s, int64_t rows, int64_t columns, int64_t offset, frit_dtype dtype);

#endif
