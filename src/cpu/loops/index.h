/* The loops that make and follow indices. */
#ifndef FR_CPU_LOOPS_INDEX_H
#define FR_CPU_LOOPS_INDEX_H

#include "cpu/loops/span.h"
#include "kernel/kernel.h"

/* The `extra` of an offset loop. */
typedef struct {
    const fr_operand *operand;
    fr_fault *fault;
} fr_pick;

/* For FR_OP_IOTA: writes the addresses of operand 1, by its steps, as int64.
 * For FR_OFFSET: dense rows of int32, int64 or uint64.
 * For FR_OP_SCATTER_ADD and its kin: as the scatter of move.h, for any dtype but the halves. */
typedef fr_loop *fr_find_index_loop(int op, frit_dtype dtype);
fr_find_index_loop fr_index_loop_baseline, fr_index_loop_avx2, fr_index_loop_avx512;

#endif
