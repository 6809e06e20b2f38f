/* A checked request for the LINALG routine, whose meaning is in kernel/linalg.h. */
#ifndef FR_OPS_LINALG_PROBLEM_H
#define FR_OPS_LINALG_PROBLEM_H

#include "kernel/linalg.h"
#include "ops/ops.h"

/* After a bad request both arrays are the error and all sizes are zero, so the steps run on and pass it
 * along. */
typedef struct {
    const char *name;
    frit_scope scope, *outer;
    frit_array *a, *b; /* in the working dtype, with the same leading axes; `b` may be NULL */
    bool vector;       /* whether `b` was one; it is now a column */
    int64_t m, n, k, r;
    frit_dtype dtype;
    int leading;                  /* axes */
    int64_t shape[FRIT_MAX_RANK]; /* of those, and room for two more */
    frit_array *packed;           /* the results of the routine */
    int64_t unpacked;             /* elements of them that have been handed out */
} fr_problem;

/* Takes `a`, and `b` if `count` is 2. Gives the scope for the steps, which one of the two ends closes. */
frit_scope *fr_problem_begin(fr_problem *p, frit_scope *s, const char *name, bool square,
                             frit_array *const *arrays, int32_t count);
frit_array *fr_problem_end(fr_problem *p, frit_array *result);
/* If one of the values is an error, every result is. */
frit_status fr_problem_end_with(fr_problem *p, frit_array **results, frit_array *const *values,
                                int32_t count);

/* The error for an array that is no stack of matrices, or of square ones; else NULL. */
frit_array *fr_refuse_matrices(frit_scope *s, const char *name, frit_array *a, bool square);

/* Records the routine, with a result of the leading axes and then those of `tail`. */
frit_array *fr_problem_record(fr_problem *p, fr_linalg_kind kind, int64_t option, const int64_t *tail,
                              int count);

/* Records one with packed results, which the next two then hand out in order. */
void fr_problem_pack(fr_problem *p, fr_linalg_kind kind, int64_t option, double elements);
frit_array *fr_next_vector(fr_problem *p, int64_t length);
frit_array *fr_next_matrix(fr_problem *p, int64_t rows, int64_t columns);

/* Whether it pays to reduce a matrix to the R of its QR first, with a faster QR than LAPACK's drivers use. */
static inline bool fr_is_tall(int64_t rows, int64_t columns) {
    return columns > 0 && rows / 2 >= columns && rows > 8192 / columns;
}

static inline frit_array *fr_turn(frit_scope *s, frit_array *a) { return frit_swapaxes(s, a, -2, -1); }
static inline frit_array *fr_adjoint(frit_scope *t, frit_array *a) {
    return frit_conjugate(t, fr_turn(t, a));
}

/* factorise.c */
frit_status fr_qr(frit_scope *s, const char *name, frit_array *a, fr_vectors vectors, frit_array *results[2]);
frit_status fr_svd(frit_scope *s, const char *name, frit_array *a, fr_vectors vectors,
                   frit_array *results[3]);
frit_array *fr_singular_values(frit_scope *s, const char *name, frit_array *a);

#endif
