/* Derivatives of solutions, inverses and factorisations. Those of Cholesky and eigh are Hermitian, as for a
 * matrix that stays so. */
#include <float.h>

#include "ops/linalg/problem.h"
#include "transform/derivative.h"

#define H(a) fr_adjoint(t, a)
#define DOT(a, b) frit_matmul(t, a, b)
#define ADD(a, b) frit_add(t, a, b)
#define SUB(a, b) frit_subtract(t, a, b)
#define MUL(a, b) frit_multiply(t, a, b)
#define HALF(a) frit_multiply(t, a, frit_float(t, 0.5))
#define AS_ROW(a) frit_expand_dims(t, a, FRIT_AXES(-2))
#define AS_COLUMN(a) frit_expand_dims(t, a, FRIT_AXES(-1))

/* A kind that gives a matrix like its last input. The public functions would evaluate it at once. */
static frit_array *solved(frit_scope *t, fr_linalg_kind kind, bool upper, frit_array *a, frit_array *b) {
    const frit_array *like = b ? b : a;
    return fr_record(t, &(fr_recipe){FR_GRAD, FR_OP_LINALG, like->dtype, like->shape, like->ndim,
                                     (frit_array *[]){a, b}, b ? 2 : 1, 0, FRIT_SHAPE(kind, upper)});
}

static frit_array *divided_by_triangle(frit_scope *t, frit_array *triangle, bool upper, frit_array *b) {
    return solved(t, FR_LINALG_SOLVE_TRIANGULAR, upper, triangle, b);
}

/* a / b, and zero where b is, so that equal or vanishing values matter only if their vectors are used. */
static frit_array *ratio(frit_scope *t, frit_array *a, frit_array *b) {
    return fr_only_where(t, b, frit_divide(t, a, fr_without_zeros(t, b)));
}

static frit_array *as_diagonal(frit_scope *t, frit_array *a) {
    int64_t n = frit_extent(a, -1);
    return fr_only_where(t, frit_eye(t, n, n, 0, FRIT_BOOL), AS_ROW(a));
}

static frit_array *hermitian_part(frit_scope *t, frit_array *a) { return HALF(ADD(a, H(a))); }

/* The Hermitian matrix with this lower triangle. */
static frit_array *mirrored(frit_scope *t, frit_array *a) {
    return hermitian_part(t, ADD(frit_tril(t, a, 0), frit_tril(t, a, -1)));
}

static frit_array *columns(frit_scope *t, frit_array *a, int64_t start, int64_t stop) {
    return frit_slice(t, a, -1, start, stop, 1);
}

/* The cotangent of the first k vectors of a basis. The rest move only as they must to stay orthogonal to
 * those. */
static frit_array *of_first_vectors(frit_scope *t, frit_array *basis, frit_array *g, int64_t k) {
    if (frit_extent(basis, -1) == k) return g;
    frit_array *turning = DOT(H(columns(t, g, k, FRIT_END)), columns(t, basis, 0, k));
    return SUB(columns(t, g, 0, k), DOT(columns(t, basis, k, FRIT_END), turning));
}

static void unpack(fr_problem *problem, frit_array *packed) {
    problem->packed = packed, problem->unpacked = 0;
}

static frit_array *permuted_rows(frit_scope *t, frit_array *a, frit_array *rows) {
    return frit_take_along_axis(t, a, AS_COLUMN(rows), -2);
}

/* The determinant times the inverse, from an LU whose zero pivots are nudged, so that it holds for a singular
 * matrix too. */
static frit_array *pull_determinant(frit_scope *t, frit_array *a, frit_array *g, int64_t n) {
    frit_array *lu[3], *swaps[2];
    frit_lu(t, a, lu);
    frit_lu_factor(t, a, swaps);
    frit_array *pivots = frit_diagonal(t, lu[2], 0, -2, -1);
    frit_array *scale = frit_stop_gradient(t, frit_max(t, frit_abs(t, pivots), FRIT_AXES(-1), true));
    frit_array *epsilon = frit_float(t, fr_real_dtype(a->dtype) == FRIT_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    frit_array *nudges =
        frit_where(t, pivots, frit_int(t, 0), MUL(frit_where(t, scale, scale, epsilon), epsilon));
    frit_array *stays = frit_equal(t, swaps[1], fr_iota(t, FR_GRAD, n));
    pivots = ADD(pivots, nudges);
    frit_array *determinant =
        frit_prod(t, frit_where(t, stays, pivots, frit_negative(t, pivots)), FRIT_AXES(-1), false, FRIT_AUTO);
    frit_array *inverse =
        solved(t, FR_LINALG_TRIANGULAR_INVERSE, false, H(ADD(lu[2], as_diagonal(t, nudges))), NULL);
    inverse = permuted_rows(t, divided_by_triangle(t, H(lu[1]), true, inverse), lu[0]);
    return MUL(AS_COLUMN(AS_COLUMN(g)), MUL(AS_COLUMN(AS_COLUMN(frit_conjugate(t, determinant))), inverse));
}

static frit_array *pull_log_determinant(frit_scope *t, frit_array *a, frit_array *y, frit_array *g) {
    frit_array *weight = frit_real(t, columns(t, g, 1, 2));
    if (fr_is_complex(a->dtype)) {
        frit_array *turn = frit_imag(t, MUL(columns(t, g, 0, 1), frit_conjugate(t, columns(t, y, 0, 1))));
        weight = ADD(weight, MUL(turn, frit_complex(t, 0, 1)));
    }
    return MUL(AS_COLUMN(weight), H(solved(t, FR_LINALG_INVERSE, false, a, NULL)));
}

static frit_array *pull_lu(fr_problem *p, frit_array *g) {
    frit_scope *t = &p->scope;
    frit_array *lu[3];
    frit_lu(t, p->a, lu);
    unpack(p, g);
    g = fr_next_matrix(p, p->n, p->n);
    frit_array *middle = ADD(frit_tril(t, DOT(H(lu[1]), frit_tril(t, g, -1)), -1),
                             frit_triu(t, DOT(frit_triu(t, g, 0), H(lu[2])), 0));
    middle = H(divided_by_triangle(t, lu[2], true, H(middle)));
    return permuted_rows(t, divided_by_triangle(t, H(lu[1]), true, middle), lu[0]);
}

/* A wide matrix is a square one, and further columns that Q only turns. */
static frit_array *pull_qr(fr_problem *p, frit_array *y, frit_array *g, fr_vectors vectors) {
    frit_scope *t = &p->scope;
    int64_t k = p->k, count = fr_vector_count(vectors, k, p->m), rows = fr_max(count, k);
    frit_array *qr[2];
    unpack(p, y);
    qr[0] = fr_next_matrix(p, p->m, count), qr[1] = fr_next_matrix(p, rows, p->n);
    if (!vectors) frit_qr(t, p->a, false, qr);
    unpack(p, g);
    frit_array *g_q = fr_next_matrix(p, p->m, count),
               *g_r = frit_slice(t, fr_next_matrix(p, rows, p->n), -2, 0, k, 1);
    g_q = vectors ? of_first_vectors(t, qr[0], g_q, k) : fr_zeros_like(t, qr[0]);
    frit_array *q = columns(t, qr[0], 0, k), *r = columns(t, frit_slice(t, qr[1], -2, 0, k, 1), 0, k);
    frit_array *g_further = columns(t, g_r, k, p->n);
    if (p->n > k) g_q = ADD(g_q, DOT(columns(t, p->a, k, p->n), H(g_further)));
    frit_array *middle = mirrored(t, SUB(DOT(r, H(columns(t, g_r, 0, k))), DOT(H(g_q), q)));
    frit_array *square = H(divided_by_triangle(t, r, true, H(ADD(g_q, DOT(q, middle)))));
    return frit_concatenate(t, FRIT_ARRAYS(square, DOT(q, g_further)), -1);
}

static frit_array *skew_product(frit_scope *t, frit_array *basis, frit_array *g) {
    frit_array *product = DOT(H(basis), g);
    return SUB(product, H(product));
}

static frit_array *pull_eigh(fr_problem *p, frit_array *y, frit_array *g, fr_vectors vectors) {
    frit_scope *t = &p->scope;
    unpack(p, g);
    frit_array *g_basis = fr_next_matrix(p, p->n, vectors ? p->n : 0),
               *g_values = frit_real(t, fr_next_vector(p, p->n));
    if (!vectors) {
        frit_array *parts[2];
        frit_eigh(t, p->a, false, parts);
        return DOT(MUL(parts[1], AS_ROW(g_values)), H(parts[1]));
    }
    unpack(p, y);
    frit_array *basis = fr_next_matrix(p, p->n, p->n), *values = frit_real(t, fr_next_vector(p, p->n));
    frit_array *turning =
        ratio(t, HALF(skew_product(t, basis, g_basis)), SUB(AS_ROW(values), AS_COLUMN(values)));
    return DOT(DOT(basis, ADD(turning, as_diagonal(t, g_values))), H(basis));
}

/* What the cotangent of some singular vectors has outside their span, over the values. */
static frit_array *outside_span(frit_scope *t, frit_array *basis, frit_array *g, frit_array *values) {
    return ratio(t, SUB(g, DOT(basis, DOT(H(basis), g))), AS_ROW(values));
}

static frit_array *pull_svd(fr_problem *p, frit_array *y, frit_array *g, fr_vectors vectors) {
    frit_scope *t = &p->scope;
    int64_t k = p->k, left = fr_vector_count(vectors, k, p->m), right = fr_vector_count(vectors, k, p->n);
    unpack(p, g);
    frit_array *g_u = fr_next_matrix(p, p->m, left), *g_v = H(fr_next_matrix(p, right, p->n));
    frit_array *g_s = frit_real(t, fr_next_vector(p, k));
    if (!vectors) {
        frit_array *parts[3];
        frit_svd(t, p->a, false, parts);
        return DOT(MUL(parts[0], AS_ROW(g_s)), parts[2]);
    }
    unpack(p, y);
    frit_array *u = fr_next_matrix(p, p->m, left), *v = H(fr_next_matrix(p, right, p->n));
    frit_array *s = frit_real(t, fr_next_vector(p, k));
    g_u = of_first_vectors(t, u, g_u, k), g_v = of_first_vectors(t, v, g_v, k);
    u = columns(t, u, 0, k), v = columns(t, v, 0, k);

    /* The two bases turn together against a difference of values, and apart against a sum. */
    frit_array *of_u = skew_product(t, u, g_u), *of_v = skew_product(t, v, g_v);
    frit_array *together = ratio(t, ADD(of_u, of_v), SUB(AS_ROW(s), AS_COLUMN(s)));
    frit_array *apart = ratio(t, SUB(of_u, of_v), ADD(AS_ROW(s), AS_COLUMN(s)));
    frit_array *before_v = DOT(u, ADD(HALF(ADD(together, apart)), as_diagonal(t, g_s)));
    if (p->m > k) before_v = ADD(before_v, outside_span(t, u, g_u, s));
    frit_array *total = DOT(before_v, H(v));
    return p->n > k ? ADD(total, DOT(u, H(outside_span(t, v, g_v, s)))) : total;
}

static frit_array *pull_matrix(fr_problem *p, fr_linalg_kind kind, fr_vectors vectors, frit_array *y,
                               frit_array *g) {
    frit_scope *t = &p->scope;
    frit_array *x;
    switch (kind) {
    case FR_LINALG_INVERSE: return frit_negative(t, DOT(DOT(H(y), g), H(y)));
    case FR_LINALG_TRIANGULAR_INVERSE: return frit_tril(t, frit_negative(t, DOT(DOT(H(y), g), H(y))), 0);
    case FR_LINALG_CHOLESKY:
        x = divided_by_triangle(t, H(y), true, HALF(mirrored(t, DOT(H(y), g))));
        return divided_by_triangle(t, H(y), true, H(x));
    case FR_LINALG_CHOLESKY_INVERSE:
        return frit_tril(t, frit_negative(t, DOT(DOT(DOT(y, ADD(g, H(g))), y), frit_tril(t, p->a, 0))), 0);
    case FR_LINALG_DETERMINANT: return pull_determinant(t, p->a, g, p->n);
    case FR_LINALG_LOG_DETERMINANT: return pull_log_determinant(t, p->a, y, g);
    case FR_LINALG_LU:
        return p->m == p->n ? pull_lu(p, g)
                            : fr_fail(t, FRIT_ERROR_VALUE, "lu: has a derivative only for a square matrix");
    case FR_LINALG_QR: return pull_qr(p, y, g, vectors);
    case FR_LINALG_EIGH: return pull_eigh(p, y, g, vectors);
    case FR_LINALG_SVD: return pull_svd(p, y, g, vectors);
    case FR_LINALG_EIG: return fr_fail(t, FRIT_ERROR_VALUE, "eig: has no derivative; eigh has one");
    default: return fr_fail(t, FRIT_ERROR_VALUE, "lstsq: has no derivative; pinv and solve have one");
    }
}

static void pull_solution(const fr_pull *p, fr_linalg_kind kind, bool upper) {
    frit_scope *t = p->t;
    bool is_triangular = kind == FR_LINALG_SOLVE_TRIANGULAR;
    frit_array *g_b = solved(t, kind, is_triangular && !upper, H(p->x[0]), p->g);
    fr_give(p, 1, g_b);
    frit_array *g_a = frit_negative(t, DOT(g_b, H(p->y)));
    fr_give(p, 0, is_triangular ? (upper ? frit_triu : frit_tril)(t, g_a, 0) : g_a);
}

void fr_pull_linalg(const fr_pull *p) {
    fr_linalg_kind kind = (fr_linalg_kind)p->node->params[0];
    if (kind == FR_LINALG_SOLVE || kind == FR_LINALG_SOLVE_TRIANGULAR) {
        pull_solution(p, kind, p->node->params[1]);
        return;
    }
    if (kind == FR_LINALG_NORM) { /* whose second input only saves it work */
        fr_give(p, 0, frit_multiply(p->t, p->g, frit_divide(p->t, p->x[0], fr_without_zeros(p->t, p->y))));
        return;
    }
    fr_problem problem;
    fr_problem_begin(&problem, p->t, FR_GRAD, false, p->x, 1);
    fr_vectors vectors = kind == FR_LINALG_LEAST_SQUARES ? FR_NO_VECTORS : (fr_vectors)p->node->params[1];
    frit_array *g = fr_problem_end(&problem, pull_matrix(&problem, kind, vectors, p->y, p->g));
    for (int32_t i = 0; i < p->count; i++)
        if (p->x[i]->size) fr_give(p, i, g);
}
