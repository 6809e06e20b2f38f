/* Sums of products over axes. Dtypes promote, and the arithmetic is that of frit_matmul: integers wrap, and
 * halves accumulate in float32. Nothing is conjugated unless noted. */
#ifndef FRIT_CONTRACTION_H
#define FRIT_CONTRACTION_H

#include "frit/common.h"

/* Sums over pairs of axes of equal extent. The other axes of `a` come first, then those of `b`. */
FRIT_API frit_array *frit_tensordot(frit_scope *s, frit_array *a, frit_array *b, const int32_t *a_axes,
                                    int32_t a_count, const int32_t *b_axes, int32_t b_count);

/* frit_tensordot over the last axis of `a` and the last of `b`, or for frit_dot its last but one if it has
 * two. An array without axes just multiplies. */
FRIT_API frit_array *frit_inner(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_dot(frit_scope *s, frit_array *a, frit_array *b);

/* The sum of conj(a) b along `axis` of each. The other axes broadcast. */
FRIT_API frit_array *frit_vecdot(frit_scope *s, frit_array *a, frit_array *b, int32_t axis);

/* The matrix of each element of `a` times each of `b`, in row-major order. */
FRIT_API frit_array *frit_outer(frit_scope *s, frit_array *a, frit_array *b);

/* The Kronecker product: a block for each element of `a`, which is that element times `b`. */
FRIT_API frit_array *frit_kron(frit_scope *s, frit_array *a, frit_array *b);

/* Einstein summation, such as "bij,bjk->bik", of up to 1,024 operands. A letter that repeats in one operand
 * takes a diagonal, "..." stands for unnamed axes, and extents of 1 broadcast. Without "->" the result has
 * the unnamed axes and then the letters that occur once, in ASCII order. */
FRIT_API frit_array *frit_einsum(frit_scope *s, const char *subscripts, frit_array *const *operands,
                                 int32_t count);

/* The order that frit_einsum takes. Each of the count - 1 steps writes two positions to `pairs`; those
 * operands leave the list, and their product joins its end. `multiplications` gets their number for one loop
 * over all subscripts, and for this order. */
FRIT_API frit_status frit_einsum_path(const char *subscripts, frit_array *const *operands, int32_t count,
                                      int32_t *pairs, double multiplications[2]);

/* The covariances between the rows of `a` and, unless it is NULL, of `b`; with `by_rows` false, the columns.
 * A vector is one variable, and one variable gives a result without axes. Observations may have `frequencies`
 * and `weights`, vectors that are not negative, or NULL. The divisor is their number less `correction`. */
FRIT_API frit_array *frit_cov(frit_scope *s, frit_array *a, frit_array *b, bool by_rows, double correction,
                              frit_array *frequencies, frit_array *weights);

/* Pearson's correlation coefficients, likewise. */
FRIT_API frit_array *frit_corrcoef(frit_scope *s, frit_array *a, frit_array *b, bool by_rows);

/* frit_matmul of the matrices that the indices pick, counting over all leading axes in row-major order. NULL
 * picks each in its place. */
FRIT_API frit_array *frit_gather_mm(frit_scope *s, frit_array *a, frit_array *b, frit_array *a_indices,
                                    frit_array *b_indices);

/* frit_matmul with an element of each mask for each square block of its matrix. A bool mask clears the blocks
 * where it is false, any other multiplies, and NULL is no mask. */
FRIT_API frit_array *frit_block_masked_mm(frit_scope *s, frit_array *a, frit_array *b, int64_t block_size,
                                          frit_array *result_mask, frit_array *a_mask, frit_array *b_mask);

/* a[:, start:stop] times b[start:stop] for each pair in the last axis of `segments`, which is evaluated at
 * once. Its other axes lead the result. */
FRIT_API frit_array *frit_segmented_mm(frit_scope *s, frit_array *a, frit_array *b, frit_array *segments);

#endif
