/* QR, eigenvalues and singular values. The sizes of rooms are those that LAPACK's manual asks for. */
#include <math.h>
#include <string.h>

#include "cpu/linalg/worker.h"

enum {
    REFLECTOR_BLOCK = 32,
    SMALL_QR = 8192, /* elements, up to which single reflectors beat blocks of them */
    SUBPROBLEM = 64, /* at least SMLSIZ, which is 25 in the reference */
};

static void *real_room(fr_linalg_worker *w, fr_room room, int64_t count) {
    return fr_take_room(w, room, count * fr_item_bytes(fr_real_dtype(w->dtype)));
}

static void *rwork(fr_linalg_worker *w, int64_t count) {
    return fr_is_complex(w->dtype) ? real_room(w, FR_ROOM_REALS, count) : FR_ABSENT;
}

static void *iwork(fr_linalg_worker *w, int64_t count) {
    return fr_take_room(w, FR_ROOM_INTEGERS, count * (int64_t)sizeof(int));
}

static void store_reals(const fr_linalg_worker *w, char *to, const void *reals) {
    for (int i = 0; i < w->k; i++) fr_put_element(w->dtype, to, i, fr_get_float(w->dtype, reals, i), 0);
}

/* On NaN or infinity the iterative routines may complain, which can end the process, or never converge. */
static bool is_finite(const fr_linalg_worker *w, fr_panel a) {
    /* Adding one to an exponent of all ones carries into the sign bit. A double has it in its second word. */
    bool single = fr_is_single(w->dtype);
    uint32_t exponent = single ? 0x7f800000 : 0x7ff00000, one = exponent & -exponent, even = 0, odd = 0;
    int64_t words = a.columns * a.column_step / 4;
    for (int64_t i = 0; i < words; i++) {
        uint32_t word;
        memcpy(&word, a.data + 4 * i, sizeof word);
        word = (word & exponent) + one;
        even |= word;
        odd |= word & -((uint32_t)i & 1);
    }
    return !((single ? even : odd) >> 31);
}

static bool give_nan(const fr_linalg_worker *w) {
    const fr_tensor *result = &w->call->result;
    for (int64_t i = 0; i < result->shape[result->ndim - 1]; i++)
        fr_put_element(result->dtype, w->result, i, NAN, NAN);
    return true;
}

/* geqrf factors its panels a column at a time, and geqrt by halves, with matrix products. */
static void blocked_qr(fr_linalg_worker *w, fr_panel a, fr_panel q) {
    int block = w->k >= 16 * REFLECTOR_BLOCK ? 2 * REFLECTOR_BLOCK : (int)fr_min(REFLECTOR_BLOCK, w->k);
    fr_panel t = fr_by_columns(w, fr_take_room(w, FR_ROOM_VALUES, w->item_bytes * block * w->k), block, w->k);
    void *work = fr_take_room(w, FR_ROOM_WORK, w->item_bytes * block * fr_max(w->n, q.columns));
    FR_LAPACK(w, FR_GEQRT, &w->m, &w->n, &block, a.data, &w->m, t.data, &block, work);
    if (!q.columns) return;
    fr_set_identity(w, q);
    for (int j = (w->k - 1) / block * block; j >= 0; j -= block) { /* each changes only a trailing corner */
        int rows = w->m - j, columns = (int)q.columns - j, width = (int)fr_min(block, w->k - j);
        FR_LAPACK(w, FR_GEMQRT, "L", "N", &rows, &columns, &width, &width, fr_panel_at(a, j, j), &w->m,
                  fr_panel_at(t, 0, j), &block, fr_panel_at(q, j, j), &w->m, work);
    }
}

static void plain_qr(fr_linalg_worker *w, fr_panel a, fr_panel q) {
    void *scales = fr_take_room(w, FR_ROOM_VALUES, w->item_bytes * w->k);
    int columns = (int)q.columns;
    FR_LAPACK(w, FR_GEQRF, &w->m, &w->n, a.data, &w->m, scales, FR_WORK);
    fr_copy_panel(w, q, a);
    if (columns) FR_LAPACK(w, FR_ORGQR, &w->m, &columns, &w->k, q.data, &w->m, scales, FR_WORK);
}

bool fr_drive_qr(fr_linalg_worker *w) {
    fr_panel a = fr_load_panel(w, FR_ROOM_A, w->a);
    fr_panel q = fr_by_columns(w, w->result, w->m, fr_vector_count(w->option, w->k, w->m));
    fr_panel r = fr_by_columns(w, fr_panel_at(q, 0, q.columns), fr_max(q.columns, w->k), w->n);
    if (w->k)
        (a.rows * a.columns > SMALL_QR ? blocked_qr : plain_qr)(w, a, q);
    else
        fr_set_identity(w, q);
    fr_copy_panel(w, r, a);
    fr_clear_below_diagonal(r);
    return true;
}

bool fr_drive_eigh(fr_linalg_worker *w) {
    bool vectors = w->option != FR_NO_VECTORS, complex = fr_is_complex(w->dtype);
    fr_panel a = vectors ? fr_load_panel_at(w, w->result, w->a) : fr_load_panel(w, FR_ROOM_A, w->a);
    int n = w->n, reals = vectors ? 1 + 5 * n + 2 * n * n : n, integers = 3 + 5 * n;
    for (int j = 1; j < n; j++) memset(fr_panel_at(a, 0, j), 0, (size_t)(j * w->item_bytes));
    if (!is_finite(w, a)) return give_nan(w);
    void *values = real_room(w, FR_ROOM_VALUES, n);
    if (FR_LAPACK(w, FR_SYEVD, vectors ? "V" : "N", "L", &n, a.data, &n, values, FR_WORK, rwork(w, reals),
                  complex ? &reals : FR_ABSENT, iwork(w, integers), &integers))
        return false;
    store_reals(w, vectors ? fr_panel_at(a, 0, n) : w->result, values);
    return true;
}

/* For a pair of conjugate eigenvalues, two real columns hold the parts of the first one's vector. */
static void unpack_real_eig(const fr_linalg_worker *w, const void *reals, const void *imags,
                            fr_panel vectors) {
    frit_dtype dtype = w->call->result.dtype;
    int64_t n = w->n;
    for (int64_t j = 0; j < n; j++) {
        double imag = fr_get_float(dtype, imags, j), sign = (imag > 0) - (imag < 0);
        fr_put_element(dtype, w->result, vectors.columns * n + j, fr_get_float(dtype, reals, j), imag);
        if (!vectors.columns) continue;
        const char *first = fr_panel_at(vectors, 0, j - (imag < 0));
        for (int64_t i = 0; i < n; i++)
            fr_put_element(dtype, w->result, j * n + i, fr_get_float(dtype, first, i),
                           sign == 0 ? 0 : sign * fr_get_float(dtype, first, n + i));
    }
}

bool fr_drive_eig(fr_linalg_worker *w) {
    fr_panel a = fr_load_panel(w, FR_ROOM_A, w->a);
    if (!is_finite(w, a)) return give_nan(w);
    bool complex = fr_is_complex(w->dtype);
    int64_t columns = fr_vector_count(w->option, w->n, w->n);
    fr_panel vectors =
        fr_by_columns(w, complex ? w->result : real_room(w, FR_ROOM_B, w->n * columns), w->n, columns);
    void *values = complex ? fr_panel_at(vectors, 0, columns) : real_room(w, FR_ROOM_VALUES, w->n);
    void *imags = complex ? FR_ABSENT : real_room(w, FR_ROOM_REALS, w->n);
    int *n = &w->n;
    if (FR_LAPACK(w, FR_GEEV, "N", columns ? "V" : "N", n, a.data, n, values, imags, vectors.data, n,
                  vectors.data, n, FR_WORK, rwork(w, 2 * a.rows)))
        return false;
    if (!complex) unpack_real_eig(w, values, imags, vectors);
    return true;
}

bool fr_drive_svd(fr_linalg_worker *w) {
    int64_t k = w->k;
    fr_panel a = fr_load_panel(w, FR_ROOM_A, w->a);
    fr_panel u = fr_by_columns(w, w->result, w->m, fr_vector_count(w->option, k, w->m));
    fr_panel vh = fr_by_columns(w, fr_panel_at(u, 0, u.columns), fr_vector_count(w->option, k, w->n), w->n);
    if (!k) {
        fr_set_identity(w, u);
        fr_set_identity(w, vh);
        return true;
    }
    if (!is_finite(w, a)) return give_nan(w);
    void *values = real_room(w, FR_ROOM_VALUES, k);
    int64_t reals = u.columns ? k * fr_max(5 * k + 7, 2 * fr_max(w->m, w->n) + 2 * k + 1) : 7 * k;
    int vh_pitch = (int)fr_max(vh.rows, 1);
    char job = "NSA"[w->option];
    if (FR_LAPACK(w, FR_GESDD, &job, &w->m, &w->n, a.data, &w->m, values, u.data, &w->m, vh.data, &vh_pitch,
                  FR_WORK, rwork(w, reals), iwork(w, 8 * k)))
        return false;
    store_reals(w, fr_panel_at(vh, 0, w->n), values);
    return true;
}

bool fr_drive_least_squares(fr_linalg_worker *w) {
    int64_t k = w->k;
    int rows = (int)fr_max(w->m, w->n), columns = (int)fr_max(w->r, 1), rank = 0; /* gelsd needs a column */
    fr_panel a = fr_load_panel(w, FR_ROOM_A, w->a), x = fr_by_columns(w, w->result, w->n, w->r);
    fr_panel b = fr_by_columns(w, fr_take_room(w, FR_ROOM_B, w->item_bytes * rows * columns), rows, columns);
    memset(b.data, 0, (size_t)(columns * b.column_step));
    fr_copy_panel(w, b, w->b);
    if (!is_finite(w, a) || !is_finite(w, b)) return give_nan(w);
    double given, cutoff;
    memcpy(&given, &w->option, sizeof given);
    fr_put_float(w->dtype, &cutoff, 0, given);
    int64_t levels = fr_ceil_log2(k) + 1;
    int64_t reals = k * (10 + 2 * SUBPROBLEM + 8 * levels) + (3 * SUBPROBLEM + 2 + (int64_t)w->n) * columns +
                    (SUBPROBLEM + 1) * (SUBPROBLEM + 1) + w->n;
    void *values = real_room(w, FR_ROOM_VALUES, k);
    if (k && FR_LAPACK(w, FR_GELSD, &w->m, &w->n, &columns, a.data, &w->m, b.data, &rows, values, &cutoff,
                       &rank, FR_WORK, rwork(w, reals), iwork(w, k * (3 * levels + 11))))
        return false;
    fr_copy_panel(w, x, b);
    store_reals(w, fr_panel_at(x, 0, w->r), values);
    fr_put_element(w->dtype, fr_panel_at(x, 0, w->r), k, rank, 0);
    return true;
}
