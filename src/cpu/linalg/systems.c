/* What comes of LU and Cholesky factors. To LAPACK, a row-major result is its transpose. */
#include <limits.h>
#include <math.h>

#include "cpu/linalg/worker.h"

static int *pivot_room(fr_linalg_worker *w) {
    return fr_take_room(w, FR_ROOM_INTEGERS, w->k * (int64_t)sizeof(int));
}

static fr_panel row_major_result(const fr_linalg_worker *w, int columns) {
    return fr_turned_panel(fr_by_columns(w, w->result, columns, w->n));
}

bool fr_drive_solve(fr_linalg_worker *w) {
    int *n = &w->n, *pivots = pivot_room(w);
    if (w->factored != w->a.data) {
        if (FR_LAPACK(w, FR_GETRF, n, n, fr_load_panel(w, FR_ROOM_A, w->a).data, n, pivots)) return false;
        w->factored = w->a.data;
    }
    fr_panel x = fr_load_panel(w, FR_ROOM_B, w->b);
    FR_LAPACK(w, FR_GETRS, "N", n, &w->r, w->rooms[FR_ROOM_A]->data, n, pivots, x.data, n);
    fr_copy_panel(w, row_major_result(w, w->r), x);
    return true;
}

static bool is_in_lapack_order(const fr_linalg_worker *w, fr_panel a) {
    int64_t pitch = a.column_step / w->item_bytes;
    return a.row_step == w->item_bytes && pitch >= a.rows && pitch <= INT_MAX / a.columns;
}

/* A copy of A would take longer than solving for a few columns. */
bool fr_drive_solve_triangular(fr_linalg_worker *w) {
    bool turned = is_in_lapack_order(w, fr_turned_panel(w->a));
    fr_panel a = turned                        ? fr_turned_panel(w->a)
                 : is_in_lapack_order(w, w->a) ? w->a
                                               : fr_load_panel(w, FR_ROOM_A, w->a);
    fr_panel x = fr_load_panel(w, FR_ROOM_B, w->b);
    int pitch = (int)(a.column_step / w->item_bytes);
    if (FR_LAPACK(w, FR_TRTRS, w->option != turned ? "U" : "L", turned ? "T" : "N", "N", &w->n, &w->r, a.data,
                  &pitch, x.data, &w->n))
        return false;
    fr_copy_panel(w, row_major_result(w, w->r), x);
    return true;
}

bool fr_drive_inverse(fr_linalg_worker *w) {
    int *n = &w->n, *pivots = pivot_room(w);
    fr_panel a = fr_load_panel(w, FR_ROOM_A, w->a);
    if (FR_LAPACK(w, FR_GETRF, n, n, a.data, n, pivots)) return false;
    FR_LAPACK(w, FR_GETRI, n, a.data, n, pivots, FR_WORK);
    fr_copy_panel(w, row_major_result(w, w->n), a);
    return true;
}

bool fr_drive_cholesky(fr_linalg_worker *w) {
    fr_panel u = fr_load_panel_at(w, w->result, fr_turned_panel(w->a));
    if (FR_LAPACK(w, FR_POTRF, "U", &w->n, u.data, &w->n)) return false;
    fr_clear_below_diagonal(u);
    for (int j = 0; j < w->n; j++) /* not every LAPACK stops at NaN */
        if (isnan(fr_get_float(w->dtype, fr_panel_at(u, j, j), 0))) return false;
    return true;
}

static void mirror_upper_triangle(const fr_linalg_worker *w, fr_panel a) {
    enum { BAND = 16 };
    for (int64_t first = 0; first < w->n; first += BAND)
        for (int64_t i = first + 1; i < w->n; i++)
            for (int64_t j = first; j < fr_min(first + BAND, i); j++) {
                const char *from = fr_panel_at(a, j, i);
                fr_put_element(w->dtype, fr_panel_at(a, i, j), 0, fr_get_float(w->dtype, from, 0),
                               -fr_get_float(w->dtype, from, fr_is_complex(w->dtype)));
            }
}

bool fr_drive_triangular_inverse(fr_linalg_worker *w) {
    fr_panel u = fr_load_panel_at(w, w->result, fr_turned_panel(w->a));
    if (w->kind == FR_LINALG_TRIANGULAR_INVERSE) {
        fr_clear_below_diagonal(u);
        return !FR_LAPACK(w, FR_TRTRI, "U", "N", &w->n, u.data, &w->n);
    }
    if (FR_LAPACK(w, FR_POTRI, "U", &w->n, u.data, &w->n)) return false;
    mirror_upper_triangle(w, u);
    return true;
}

/* Moves a power of two from `x` to `exponent` if a product of two such could leave the range of doubles. */
static double tamed(double x, int *exponent) {
    if ((x > 0x1p-500 && x < 0x1p500) || !isfinite(x)) return x;
    int moved;
    x = frexp(x, &moved);
    *exponent += moved;
    return x;
}

void fr_write_determinant(const fr_linalg_worker *w, const char *diagonal, int64_t step, bool negated) {
    frit_dtype dtype = w->dtype;
    double magnitude = 1, real = negated ? -1 : 1, imag = 0; /* the last two are the sign */
    int exponent = 0;
    for (int j = 0; j < w->n; j++, diagonal += step) {
        double x = fr_get_float(dtype, diagonal, 0), size = fabs(x);
        if (fr_is_complex(dtype)) {
            double y = fr_get_float(dtype, diagonal, 1), before = real;
            size = hypot(x, y);
            real = before * (x / size) - imag * (y / size);
            imag = before * (y / size) + imag * (x / size);
        } else {
            real *= copysign(1, x);
        }
        magnitude = tamed(magnitude * tamed(size, &exponent), &exponent);
    }
    if (!(magnitude > 0)) real = imag = magnitude;
    if (w->kind == FR_LINALG_LOG_DETERMINANT) {
        fr_put_element(dtype, w->result, 0, real, imag);
        fr_put_element(dtype, w->result, 1, log(magnitude) + exponent * M_LN2, 0);
    } else if (exponent) {
        fr_put_element(dtype, w->result, 0, ldexp(real * magnitude, exponent),
                       ldexp(imag * magnitude, exponent));
    } else {
        fr_put_element(dtype, w->result, 0, real * magnitude, imag * magnitude);
    }
}

bool fr_drive_determinant(fr_linalg_worker *w) {
    int *n = &w->n, *pivots = pivot_room(w);
    fr_panel a = fr_load_panel(w, FR_ROOM_A, w->a);
    if (*n) FR_LAPACK(w, FR_GETRF, n, n, a.data, n, pivots);
    bool negated = false;
    for (int j = 0; j < *n; j++) negated ^= pivots[j] != j + 1;
    fr_write_determinant(w, a.data, a.row_step + a.column_step, negated);
    return true;
}

bool fr_drive_lu(fr_linalg_worker *w) {
    fr_panel a = fr_load_panel_at(w, w->result, w->a);
    int *pivots = (int *)fr_panel_at(a, 0, w->n), *rows = pivots + w->k;
    if (w->k) FR_LAPACK(w, FR_GETRF, &w->m, &w->n, a.data, &w->m, pivots);
    for (int i = 0; i < w->m; i++) rows[i] = i;
    for (int j = w->k - 1; j >= 0; j--) { /* backwards, the swaps make the inverse permutation */
        int other = --pivots[j], row = rows[other];
        rows[other] = rows[j];
        rows[j] = row;
    }
    return true;
}
