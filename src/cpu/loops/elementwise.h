/* The loops of elementwise primitives and casts. Rows are dense. */
#ifndef FR_CPU_LOOPS_ELEMENTWISE_H
#define FR_CPU_LOOPS_ELEMENTWISE_H

#include "cpu/loops/span.h"
#include "frit/dtype.h"

/* `dtype` is that of the last input, and never a half type. Bit i of `scalars` says that input i is one
 * element for each row. With no such bit there is a loop for every type of the primitive; other forms may be
 * NULL, and then the caller spreads the scalar out. */
typedef fr_loop *fr_find_elementwise_loop(int op, frit_dtype dtype, unsigned scalars);

/* Between any two different dtypes, except that a half type converts only to and from float32, and from
 * float64, and bfloat16 from 64-bit integers. From a half type to itself, the loop rounds float32 values to
 * that type and leaves them float32. */
typedef fr_loop *fr_find_cast_loop(frit_dtype from, frit_dtype to);

fr_find_elementwise_loop fr_elementwise_loop_baseline, fr_elementwise_loop_avx2, fr_elementwise_loop_avx512;
fr_find_cast_loop fr_cast_loop_baseline, fr_cast_loop_avx2, fr_cast_loop_avx512;

#endif
