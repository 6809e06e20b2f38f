/* Linear algebra on the matrices in the last two axes, m by n, with k the lesser; the other axes broadcast.
 *
 * Results are float32, float64 or complex: integers become the default float, and halves float32. Functions
 * with several results write them to `results`; on failure each is the error. All but the norms that need no
 * singular values, frit_cross and frit_matrix_power need LAPACK, and give FRIT_ERROR_UNAVAILABLE without it.
 */
#ifndef FRIT_LINALG_H
#define FRIT_LINALG_H

#include "frit/common.h"

/* These six evaluate at once, to give FRIT_ERROR_LINALG for a singular matrix or, in frit_cholesky, one that
 * is not positive definite. Those with `upper` read only that triangle. */
FRIT_API frit_array *frit_inv(frit_scope *s, frit_array *a);
FRIT_API frit_array *frit_tri_inv(frit_scope *s, frit_array *a, bool upper);
FRIT_API frit_array *frit_cholesky(frit_scope *s, frit_array *a, bool upper);
FRIT_API frit_array *frit_cholesky_inv(frit_scope *s, frit_array *factor, bool upper); /* of its matrix */
/* The x with a x = b, where `b` is a vector only if it has one axis. */
FRIT_API frit_array *frit_solve(frit_scope *s, frit_array *a, frit_array *b);
FRIT_API frit_array *frit_solve_triangular(frit_scope *s, frit_array *a, frit_array *b, bool upper);

/* A negative exponent calls frit_inv; others keep the dtype. */
FRIT_API frit_array *frit_matrix_power(frit_scope *s, frit_array *a, int64_t exponent);

FRIT_API frit_array *frit_det(frit_scope *s, frit_array *a);
/* The determinant's sign, and the logarithm of its magnitude. */
FRIT_API frit_status frit_slogdet(frit_scope *s, frit_array *a, frit_array *results[2]);

/* uint32 rows p, L with a unit diagonal, and U: row i of `a` is row p[i] of L U. */
FRIT_API frit_status frit_lu(frit_scope *s, frit_array *a, frit_array *results[3]);
/* L and U in one matrix, and the k uint32 rows that the steps swapped in, counted from 0. */
FRIT_API frit_status frit_lu_factor(frit_scope *s, frit_array *a, frit_array *results[2]);

/* Q, with k orthonormal columns or if `complete` m, and R. */
FRIT_API frit_status frit_qr(frit_scope *s, frit_array *a, bool complete, frit_array *results[2]);

/* From here to frit_lstsq, a matrix with NaN or infinity gives NaN, and rank 0. */

/* Eigenvalues, and unit eigenvectors as columns. For a Hermitian matrix, of which one triangle is read, the
 * values are real and ascend. For a general one both results are complex. */
FRIT_API frit_status frit_eigh(frit_scope *s, frit_array *a, bool upper, frit_array *results[2]);
FRIT_API frit_array *frit_eigvalsh(frit_scope *s, frit_array *a, bool upper);
FRIT_API frit_status frit_eig(frit_scope *s, frit_array *a, frit_array *results[2]);
FRIT_API frit_array *frit_eigvals(frit_scope *s, frit_array *a);

/* U, the descending singular values, and Vh. The matrices have k vectors each, or if `full` are square. */
FRIT_API frit_status frit_svd(frit_scope *s, frit_array *a, bool full, frit_array *results[3]);
FRIT_API frit_array *frit_svdvals(frit_scope *s, frit_array *a);

/* Singular values up to `rtol` times the largest count as zero. It broadcasts against the leading axes; NULL
 * stands for max(m, n) times the epsilon of the dtype. */
FRIT_API frit_array *frit_pinv(frit_scope *s, frit_array *a, frit_array *rtol);
FRIT_API frit_array *frit_matrix_rank(frit_scope *s, frit_array *a, frit_array *rtol);

/* The least x that minimises |a x - b|, the squared residual of each column, the rank and the singular
 * values. `rtol` is below 1, and negative for the default above. */
FRIT_API frit_status frit_lstsq(frit_scope *s, frit_array *a, frit_array *b, double rtol,
                                frit_array *results[4]);

/* Norms are real and keep a floating dtype's precision. They overflow only if the result does.
 *
 * The sum of |a|^order, to the power 1 / order. Infinite orders give the extreme magnitudes, and 0 counts the
 * elements that are not zero. */
FRIT_API frit_array *frit_vector_norm(frit_scope *s, frit_array *a, double order, const int32_t *axes,
                                      int32_t count, bool keepdims);

typedef int32_t frit_norm;
enum {
    FRIT_NORM_FROBENIUS = 0,
    FRIT_NORM_NUCLEAR = 1,
    FRIT_NORM_MAX_SINGULAR = 2, /* order 2 */
    FRIT_NORM_MIN_SINGULAR = 3, /* -2 */
    FRIT_NORM_MAX_COLUMN = 4,   /* 1: of the sums of magnitudes */
    FRIT_NORM_MIN_COLUMN = 5,   /* -1 */
    FRIT_NORM_MAX_ROW = 6,      /* infinity */
    FRIT_NORM_MIN_ROW = 7,      /* -infinity */
};

/* Of the matrices whose rows are counted by `row_axis`, usually -2, and columns by `column_axis`. */
FRIT_API frit_array *frit_matrix_norm(frit_scope *s, frit_array *a, frit_norm norm, int32_t row_axis,
                                      int32_t column_axis, bool keepdims);

/* Of the vectors along `axis`, which has extent 3 in both. Dtypes promote as in frit_multiply. */
FRIT_API frit_array *frit_cross(frit_scope *s, frit_array *a, frit_array *b, int32_t axis);

#endif
