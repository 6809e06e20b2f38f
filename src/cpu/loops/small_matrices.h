/* LU and Cholesky on small real matrices, one in each lane of a vector. */
#ifndef FR_CPU_LOOPS_SMALL_MATRICES_H
#define FR_CPU_LOOPS_SMALL_MATRICES_H

#include "cpu/loops/span.h"
#include "frit/dtype.h"
#include "kernel/linalg.h"

enum { FR_SMALL_ROWS = 32, FR_SMALL_LANES = 16 };

typedef struct {
    fr_linalg_kind kind; /* up to FR_LINALG_LOG_DETERMINANT */
    bool upper;
    int n, r, count;
    const char *a[FR_SMALL_LANES], *b[FR_SMALL_LANES];
    int64_t a_steps[2], b_steps[2]; /* bytes from row to row, and from column to column */
    void *result;                   /* row-major matrices, end to end */
    void *room;                     /* aligned to a cache line */
} fr_small_matrices;

static inline int64_t fr_small_room_bytes(int64_t n, int64_t r) {
    return n * (n + (r ? r : n) + 1) * FR_SMALL_LANES * (int64_t)sizeof(float);
}

typedef struct {
    /* Gives a bit for each matrix that is singular or indefinite. For determinants it leaves the diagonal of
     * U at the start of the room, a vector for each row, and the bits say which had an odd number of swaps.
     */
    uint32_t (*run)(const fr_small_matrices *group);
    int lanes;
} fr_small_loop;

typedef fr_small_loop fr_find_small_loop(frit_dtype dtype);
fr_find_small_loop FR_EVERY_ISA(fr_small_loop);

#endif
