/* LU, QR, eigenvalues and singular values. */
#include "ops/linalg/problem.h"

/* `count` of the uint32 that follow the packed factors, from the `first` on. */
static frit_array *lu_rows(fr_problem *p, int64_t first, int64_t count) {
    if (fr_failed(p->packed)) return p->packed;
    int64_t strides[FRIT_MAX_RANK] = {0}, item = fr_item_bytes(p->dtype), word = sizeof(uint32_t);
    fr_row_major_strides(p->packed->shape, p->packed->ndim, strides);
    for (int axis = 0; axis < p->leading; axis++) strides[axis] *= item / word;
    p->shape[p->leading] = count;
    return fr_reinterpret(&p->scope, p->name, p->packed, FRIT_UINT32, p->shape, p->leading + 1, strides,
                          p->m * p->n * item + first * word);
}

static frit_array *lu_factors(fr_problem *p) {
    fr_problem_pack(p, FR_LINALG_LU, 0, (double)(p->m * p->n + p->k + p->m));
    return fr_next_matrix(p, p->m, p->n);
}

frit_status frit_lu_factor(frit_scope *s, frit_array *a, frit_array *results[2]) {
    fr_problem p;
    fr_problem_begin(&p, s, "lu_factor", false, &a, 1);
    frit_array *factors = lu_factors(&p);
    return fr_problem_end_with(&p, results, FRIT_ARRAYS(factors, lu_rows(&p, 0, p.k)));
}

frit_status frit_lu(frit_scope *s, frit_array *a, frit_array *results[3]) {
    fr_problem p;
    frit_scope *t = fr_problem_begin(&p, s, "lu", false, &a, 1);
    frit_array *factors = lu_factors(&p);
    frit_array *lower = frit_add(t, frit_tril(t, frit_slice(t, factors, -1, 0, p.k, 1), -1),
                                 frit_eye(t, p.m, p.k, 0, p.dtype));
    frit_array *upper = frit_triu(t, frit_slice(t, factors, -2, 0, p.k, 1), 0);
    return fr_problem_end_with(&p, results, FRIT_ARRAYS(lu_rows(&p, p.k, p.m), lower, upper));
}

frit_status fr_qr(frit_scope *s, const char *name, frit_array *a, fr_vectors vectors,
                  frit_array *results[2]) {
    fr_problem p;
    fr_problem_begin(&p, s, name, false, &a, 1);
    int64_t columns = fr_vector_count(vectors, p.k, p.m), rows = fr_max(columns, p.k);
    fr_problem_pack(&p, FR_LINALG_QR, vectors, (double)p.m * (double)columns + (double)(rows * p.n));
    frit_array *q = fr_next_matrix(&p, p.m, columns);
    return fr_problem_end_with(&p, results, FRIT_ARRAYS(q, fr_next_matrix(&p, rows, p.n)));
}

frit_status frit_qr(frit_scope *s, frit_array *a, bool complete, frit_array *results[2]) {
    return fr_qr(s, "qr", a, complete ? FR_ALL_VECTORS : FR_REDUCED_VECTORS, results);
}

static frit_status eigen(frit_scope *s, const char *name, fr_linalg_kind kind, frit_array *a, bool upper,
                         fr_vectors vectors, frit_array *results[2]) {
    fr_problem p;
    frit_scope *t = fr_problem_begin(&p, s, name, true, &a, 1);
    if (upper) p.a = fr_adjoint(t, p.a);
    int64_t columns = fr_vector_count(vectors, p.n, p.n);
    fr_problem_pack(&p, kind, vectors, (double)(p.n * (columns + 1)));
    frit_array *basis = fr_next_matrix(&p, p.n, columns), *values = fr_next_vector(&p, p.n);
    return fr_problem_end_with(&p, results,
                               FRIT_ARRAYS(kind == FR_LINALG_EIGH ? frit_real(t, values) : values, basis));
}

static frit_array *eigenvalues(frit_scope *s, const char *name, fr_linalg_kind kind, frit_array *a,
                               bool upper) {
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *parts[2];
    eigen(t, name, kind, a, upper, FR_NO_VECTORS, parts);
    return fr_scope_end(t, s, parts[0]);
}

frit_status frit_eigh(frit_scope *s, frit_array *a, bool upper, frit_array *results[2]) {
    return eigen(s, "eigh", FR_LINALG_EIGH, a, upper, FR_REDUCED_VECTORS, results);
}

frit_status frit_eig(frit_scope *s, frit_array *a, frit_array *results[2]) {
    return eigen(s, "eig", FR_LINALG_EIG, a, false, FR_REDUCED_VECTORS, results);
}

frit_array *frit_eigvalsh(frit_scope *s, frit_array *a, bool upper) {
    return eigenvalues(s, "eigvalsh", FR_LINALG_EIGH, a, upper);
}

frit_array *frit_eigvals(frit_scope *s, frit_array *a) {
    return eigenvalues(s, "eigvals", FR_LINALG_EIG, a, false);
}

frit_status fr_svd(frit_scope *s, const char *name, frit_array *a, fr_vectors vectors,
                   frit_array *results[3]) {
    fr_problem p;
    frit_scope *t = fr_problem_begin(&p, s, name, false, &a, 1);
    bool wide = p.m < p.n;
    frit_array *qr[2], *parts[3];
    if (vectors != FR_ALL_VECTORS && fr_is_tall(fr_max(p.m, p.n), p.k)) {
        fr_qr(t, name, wide ? fr_adjoint(t, p.a) : p.a, vectors, qr);
        fr_svd(t, name, wide ? fr_adjoint(t, qr[1]) : qr[1], vectors, parts);
        if (vectors && wide) parts[2] = frit_matmul(t, parts[2], fr_adjoint(t, qr[0]));
        if (vectors && !wide) parts[0] = frit_matmul(t, qr[0], parts[0]);
    } else {
        int64_t columns = fr_vector_count(vectors, p.k, p.m), rows = fr_vector_count(vectors, p.k, p.n);
        fr_problem_pack(&p, FR_LINALG_SVD, vectors,
                        (double)p.m * (double)columns + (double)rows * (double)p.n + (double)p.k);
        parts[0] = fr_next_matrix(&p, p.m, columns);
        parts[2] = fr_next_matrix(&p, rows, p.n);
        parts[1] = frit_real(t, fr_next_vector(&p, p.k));
    }
    return fr_problem_end_with(&p, results, parts, 3);
}

frit_status frit_svd(frit_scope *s, frit_array *a, bool full, frit_array *results[3]) {
    return fr_svd(s, "svd", a, full ? FR_ALL_VECTORS : FR_REDUCED_VECTORS, results);
}

frit_array *fr_singular_values(frit_scope *s, const char *name, frit_array *a) {
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *parts[3];
    fr_svd(t, name, a, FR_NO_VECTORS, parts);
    return fr_scope_end(t, s, parts[1]);
}

frit_array *frit_svdvals(frit_scope *s, frit_array *a) { return fr_singular_values(s, "svdvals", a); }
