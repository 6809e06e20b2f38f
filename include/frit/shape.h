/* Views, which move no data, and joining. Negative axes count from the end. */
#ifndef FRIT_SHAPE_H
#define FRIT_SHAPE_H

#include "frit/common.h"
#include "frit/dtype.h"

/* One extent may be -1. Copies only where strides cannot express the result. */
FRIT_API frit_array *frit_reshape(frit_scope *s, frit_array *a, const int64_t *shape, int32_t ndim);

/* Merges the axes from `first` to `last`, both included. They may reach beyond the array on either side. */
FRIT_API frit_array *frit_flatten(frit_scope *s, frit_array *a, int32_t first, int32_t last);

/* Splits one axis into several. One extent may be -1. */
FRIT_API frit_array *frit_unflatten(frit_scope *s, frit_array *a, int32_t axis, const int64_t *shape,
                                    int32_t ndim);

/* Adds axes of extent 1 up to a rank of 1, 2 or 3: (n) becomes (1, n), and that (1, n, 1). */
FRIT_API frit_array *frit_at_least(frit_scope *s, frit_array *a, int32_t ndim);

/* Removes axes of extent 1; FRIT_ALL_AXES removes all such. */
FRIT_API frit_array *frit_squeeze(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count);

/* Inserts axes of extent 1 at these positions of the result. */
FRIT_API frit_array *frit_expand_dims(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count);

/* Axis i of the result is axis axes[i] of `a`; FRIT_ALL_AXES reverses them. */
FRIT_API frit_array *frit_transpose(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count);
FRIT_API frit_array *frit_swapaxes(frit_scope *s, frit_array *a, int32_t first, int32_t second);
FRIT_API frit_array *frit_moveaxis(frit_scope *s, frit_array *a, const int32_t *sources, int32_t source_count,
                                   const int32_t *destinations, int32_t destination_count);

FRIT_API frit_array *frit_flip(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count);
FRIT_API frit_array *frit_broadcast_to(frit_scope *s, frit_array *a, const int64_t *shape, int32_t ndim);

/* Broadcasts `count` arrays against each other into `results`. On failure each result is the error. */
FRIT_API frit_status frit_broadcast_arrays(frit_scope *s, frit_array *const *arrays, int32_t count,
                                           frit_array **results);

/* Sliding windows: the axis becomes (extent - size) / step + 1 windows, or none if `size` exceeds it, and an
 * axis of `size` is appended. */
FRIT_API frit_array *frit_unfold(frit_scope *s, frit_array *a, int32_t axis, int64_t size, int64_t step);

/* Element (i, j, ...) is the one at offset + i * strides[0] + j * strides[1] + ... in the row-major order of
 * `a`, which must have it. NULL strides are row-major. */
FRIT_API frit_array *frit_as_strided(frit_scope *s, frit_array *a, const int64_t *shape, int32_t ndim,
                                     const int64_t *strides, int64_t offset);

/* The same bytes as another dtype; the last axis makes up for a change of size. As bool, each nonzero byte
 * becomes 1. */
FRIT_API frit_array *frit_view(frit_scope *s, frit_array *a, frit_dtype dtype);

/* Join along an existing axis, or a new one. Dtypes promote. */
FRIT_API frit_array *frit_concatenate(frit_scope *s, frit_array *const *arrays, int32_t count, int32_t axis);
FRIT_API frit_array *frit_stack(frit_scope *s, frit_array *const *arrays, int32_t count, int32_t axis);

/* Join side by side, which for vectors is end to end; and one under another, vectors as rows. */
FRIT_API frit_array *frit_hstack(frit_scope *s, frit_array *const *arrays, int32_t count);
FRIT_API frit_array *frit_vstack(frit_scope *s, frit_array *const *arrays, int32_t count);

#endif
