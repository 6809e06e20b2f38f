/* The LINALG routine on small real matrices, one in each lane of a vector. */
#ifndef FR_CPU_LOOPS_SMALL_MATRICES_H
#define FR_CPU_LOOPS_SMALL_MATRICES_H

#include "cpu/loops/span.h"
#include "frit/dtype.h"
#include "kernel/linalg.h"

enum { FR_SMALL_SIDE = 32, FR_SMALL_LANES = 16 };

typedef struct {
    const char *data[FR_SMALL_LANES];
    int64_t row_step, column_step; /* in bytes */
} fr_small_input;

typedef struct {
    fr_linalg_kind kind; /* up to FR_LINALG_LOG_DETERMINANT, or QR, EIGH or SVD */
    int64_t option, m, n, r;
    int count;
    fr_small_input a, b;
    void *result;
    int64_t result_items; /* of each matrix */
    void *room;           /* aligned to a cache line */
} fr_small_matrices;

static inline int64_t fr_small_room_bytes(int64_t longest_side) {
    return longest_side * (3 * longest_side + 2) * FR_SMALL_LANES * (int64_t)sizeof(float);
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
