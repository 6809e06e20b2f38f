/* Sorting, searching and counting. Positions are int64.
 *
 * The order puts NaN last, descending too, and takes the two zeros as equal. Complex numbers go by their real
 * part first. */
#ifndef FRIT_ORDER_H
#define FRIT_ORDER_H

#include "frit/common.h"

/* Stable: equal elements keep their order, descending too. */
FRIT_API frit_array *frit_sort(frit_scope *s, frit_array *a, int32_t axis, bool descending);
FRIT_API frit_array *frit_argsort(frit_scope *s, frit_array *a, int32_t axis, bool descending);

/* Position `kth` gets the element that a sort would put there, with none greater before it and none less
 * after it. The time is linear. */
FRIT_API frit_array *frit_partition(frit_scope *s, frit_array *a, int64_t kth, int32_t axis);
FRIT_API frit_array *frit_argpartition(frit_scope *s, frit_array *a, int64_t kth, int32_t axis);

/* The `k` greatest elements, ascending. */
FRIT_API frit_array *frit_topk(frit_scope *s, frit_array *a, int64_t k, int32_t axis);

/* For each value, how many elements of `sorted`, which has one axis and ascends, are less; with `right`, how
 * many are not greater. Integers compare exactly with each other, and as float64 with floats. */
FRIT_API frit_array *frit_searchsorted(frit_scope *s, frit_array *sorted, frit_array *values, bool right);

/* Whether each element of `a` equals one of `members`, compared likewise. */
FRIT_API frit_array *frit_isin(frit_scope *s, frit_array *a, frit_array *members);

/* The distinct elements, ascending. With `merge_nans` every NaN counts as the same. This evaluates `a`.
 * Where their pointers are not NULL, it also gives the position of each one's first occurrence in the
 * flattened array, the position in the result of each element of `a`, and the number of each. On failure
 * those are errors too. */
FRIT_API frit_array *frit_unique(frit_scope *s, frit_array *a, bool merge_nans, frit_array **index,
                                 frit_array **inverse, frit_array **counts);

/* The same for whole slices along an axis, which compare as words do. */
FRIT_API frit_array *frit_unique_along(frit_scope *s, frit_array *a, int32_t axis, bool merge_nans,
                                       frit_array **index, frit_array **inverse, frit_array **counts);

/* As frit_unique, but it evaluates nothing: the result is cut to `size`, and `inverse` clamped to that, or it
 * is padded with `fill`, whose count is 0. A NULL `fill` stands for the least element. */
FRIT_API frit_array *frit_unique_sized(frit_scope *s, frit_array *a, int64_t size, frit_array *fill,
                                       bool merge_nans, frit_array **index, frit_array **inverse,
                                       frit_array **counts);

/* How often each of 0, 1, 2, ... occurs in `a`, or the sum of its `weights`, which may be NULL. `a` has one
 * axis and no negative value, and is evaluated. The result is at least `min_length` long. Weights that are
 * not floats or complex add up in 64 bits. */
FRIT_API frit_array *frit_bincount(frit_scope *s, frit_array *a, frit_array *weights, int64_t min_length);

#endif
