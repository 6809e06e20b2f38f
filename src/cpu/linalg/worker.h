/* One thread's part in a LINALG routine, which it does a matrix at a time. */
#ifndef FR_CPU_LINALG_WORKER_H
#define FR_CPU_LINALG_WORKER_H

#include <setjmp.h>

#include "base/lapack.h"
#include "cpu/routines.h"
#include "kernel/linalg.h"

/* A matrix with its extents. Steps count bytes. */
typedef struct {
    char *data;
    int64_t rows, columns, row_step, column_step;
} fr_panel;

typedef enum {
    FR_ROOM_A,
    FR_ROOM_B,
    FR_ROOM_VALUES,
    FR_ROOM_REALS,
    FR_ROOM_INTEGERS,
    FR_ROOM_WORK,
    FR_ROOMS,
} fr_room;

typedef struct {
    const fr_routine_call *call;
    fr_linalg_kind kind;
    int64_t option;
    frit_dtype dtype; /* of the inputs */
    int64_t item_bytes;
    int m, n, k, r;
    int threads; /* that it may use itself */

    fr_panel a, b;
    char *result;
    const char *factored; /* the A whose factors FR_ROOM_A holds, since a broadcast one comes again */

    fr_buffer *rooms[FR_ROOMS];
    int work_items[FR_LAPACK_ROUTINES];
    jmp_buf out_of_memory;
} fr_linalg_worker;

/* Computes `result` from `a` and `b`. False for a singular or indefinite matrix, or no convergence. */
typedef bool fr_linalg_driver(fr_linalg_worker *w);

/* systems.c */
fr_linalg_driver fr_drive_solve, fr_drive_solve_triangular, fr_drive_inverse, fr_drive_cholesky,
    fr_drive_triangular_inverse, fr_drive_determinant, fr_drive_lu;
/* Writes either kind of determinant from the diagonal of U, whose elements are `step` bytes apart. */
void fr_write_determinant(const fr_linalg_worker *w, const char *diagonal, int64_t step, bool negated);

/* orthogonal.c */
fr_linalg_driver fr_drive_qr, fr_drive_eigh, fr_drive_eig, fr_drive_svd, fr_drive_least_squares;

/* norm.c */
void fr_finish_norms(const fr_routine_call *call);

/* worker.c */

/* Memory that lasts until this room has to grow. If there is none, it jumps to `out_of_memory`. */
void *fr_take_room(fr_linalg_worker *w, fr_room room, int64_t bytes);

/* Calls LAPACK and gives INFO. Among the arguments FR_ABSENT stands for none, and FR_WORK for the pair WORK
 * and LWORK, of the size that the routine asked for at its first call. */
#define FR_LAPACK(w, routine, ...) fr_worker_call(w, routine, FRIT_LIST(void *, __VA_ARGS__))
#define FR_ABSENT ((void *)1)
#define FR_WORK ((void *)2)
int fr_worker_call(fr_linalg_worker *w, fr_lapack_routine routine, void *const *arguments, int count);

static inline fr_panel fr_by_columns(const fr_linalg_worker *w, char *data, int64_t rows, int64_t columns) {
    return (fr_panel){data, rows, columns, w->item_bytes, rows * w->item_bytes};
}

static inline fr_panel fr_turned_panel(fr_panel a) {
    return (fr_panel){a.data, a.columns, a.rows, a.column_step, a.row_step};
}

static inline char *fr_panel_at(fr_panel a, int64_t row, int64_t column) {
    return a.data + row * a.row_step + column * a.column_step;
}

/* Copies as much as both have. `to` is dense along its rows or its columns. */
void fr_copy_panel(const fr_linalg_worker *w, fr_panel to, fr_panel from);

/* A copy in LAPACK's order, column by column, at `data` or in a room. */
fr_panel fr_load_panel_at(const fr_linalg_worker *w, char *data, fr_panel from);
fr_panel fr_load_panel(fr_linalg_worker *w, fr_room room, fr_panel from);

/* These take a matrix in LAPACK's order. */
void fr_clear_below_diagonal(fr_panel a);
void fr_set_identity(const fr_linalg_worker *w, fr_panel a);

/* Single floats of the precision of `dtype`, of which a complex number is two. */
static inline bool fr_is_single(frit_dtype dtype) { return fr_real_dtype(dtype) == FRIT_FLOAT32; }

static inline double fr_get_float(frit_dtype dtype, const void *floats, int64_t i) {
    return fr_is_single(dtype) ? ((const float *)floats)[i] : ((const double *)floats)[i];
}

static inline void fr_put_float(frit_dtype dtype, void *floats, int64_t i, double value) {
    if (fr_is_single(dtype))
        ((float *)floats)[i] = (float)value;
    else
        ((double *)floats)[i] = value;
}

/* Whole elements; a real dtype has no room for `imag`. */
static inline void fr_put_element(frit_dtype dtype, void *elements, int64_t i, double real, double imag) {
    fr_put_float(dtype, elements, fr_is_complex(dtype) ? 2 * i : i, real);
    if (fr_is_complex(dtype)) fr_put_float(dtype, elements, 2 * i + 1, imag);
}

#endif
