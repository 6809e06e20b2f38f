/* The loops of reductions. Rows are dense. Operand 1 is the source.
 *
 * For argmin and argmax, operand 0 gets int64 positions and operand 2 the values there, and the address of
 * operand 3 is the position of the source's first element. */
#ifndef FR_CPU_LOOPS_REDUCE_H
#define FR_CPU_LOOPS_REDUCE_H

#include "core/primitive.h"
#include "cpu/loops/span.h"
#include "frit/dtype.h"

/* One more reduction, for float32 and float64 alone: the sum of operand 1 times operand 2. It has the bits of
 * multiplying and then summing. */
enum { FR_SUM_OF_PRODUCTS = FR_OP_SUM + FR_REDUCTION_COUNT };

typedef struct {
    fr_loop *along;  /* each row to one element */
    fr_loop *across; /* all rows to one row */
    /* Folds `n` later results (operand 1, with values in 3) into earlier ones (operand 0, with values in 2).
     */
    fr_loop *merge;
} fr_reduce_loops;

/* Never for half types. Sums and products also take no integer narrower than 32 bits. */
typedef fr_reduce_loops fr_find_reduce_loops(int op, frit_dtype dtype);
fr_find_reduce_loops fr_reduce_loops_baseline, fr_reduce_loops_avx2, fr_reduce_loops_avx512;

#endif
