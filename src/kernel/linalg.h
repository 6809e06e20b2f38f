/* What the LINALG routine computes. Its parameters are a kind and an option.
 *
 * The inputs are a stack of m by n matrices A, and for some kinds a stack of m by r matrices B with the same
 * leading axes. Both are float32, float64 or complex, as is the result, and k is the lesser of m and n.
 *
 * Several results are packed end to end along one last axis, in the order listed, each matrix column by
 * column. Real parts of a complex result are stored as complex numbers. */
#ifndef FR_KERNEL_LINALG_H
#define FR_KERNEL_LINALG_H

#include <stdint.h>

typedef enum {
    /* These give a matrix, and fail with FRIT_ERROR_LINALG if A is singular or, for Cholesky, indefinite. */
    FR_LINALG_SOLVE,
    FR_LINALG_SOLVE_TRIANGULAR, /* the option says whether A is upper */
    FR_LINALG_INVERSE,
    FR_LINALG_TRIANGULAR_INVERSE, /* these three read the lower triangle */
    FR_LINALG_CHOLESKY,
    FR_LINALG_CHOLESKY_INVERSE,

    FR_LINALG_DETERMINANT,     /* a number */
    FR_LINALG_LOG_DETERMINANT, /* the sign, and the logarithm of the magnitude */

    /* L and U in one m by n matrix; then, in the room of k + m elements, as many uint32: the row that each
     * step swapped in, and the row of L U that each row of A became. */
    FR_LINALG_LU,

    /* The option is an fr_vectors. With c columns of vectors: */
    FR_LINALG_QR, /* Q, m by c; R, the greater of c and k by n */

    /* From here on, input that is not finite gives NaN. */
    FR_LINALG_EIGH, /* the vectors, n by c; the values. It reads the lower triangle */
    FR_LINALG_EIG,  /* likewise, but of the whole matrix, and always complex */
    FR_LINALG_SVD,  /* U, m by c; Vh, with rows chosen likewise; the values */
    /* X, n by r; the singular values; the rank. The option has the bits of a double, the relative cutoff. */
    FR_LINALG_LEAST_SQUARES,

    /* Unlike the rest: the Euclidean norms of the first input over the node's axes, which stay, and along
     * which it has at least two elements. The second is a row-major hint, the plain sums of squares. */
    FR_LINALG_NORM,
} fr_linalg_kind;

/* How many vectors of a basis are wanted: none, k, or all. */
typedef enum { FR_NO_VECTORS, FR_REDUCED_VECTORS, FR_ALL_VECTORS } fr_vectors;

static inline int64_t fr_vector_count(int64_t option, int64_t k, int64_t all) {
    return option == FR_NO_VECTORS ? 0 : option == FR_ALL_VECTORS ? all : k;
}

#endif
