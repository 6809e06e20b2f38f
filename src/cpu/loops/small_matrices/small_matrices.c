#include "cpu/loops/small_matrices/small_matrices.h"

#include "base/arithmetic.h"
#include "cpu/loops/map.h"
#include "kernel/scalar/template.h"

#define LANES ((int)(FR_MAP_VECTOR_BYTES / sizeof(FR_TYPE)))
#define VECTOR FR_FN(lanes)
#define MASK FR_FN(lane_mask)
#define GRID FR_FN(grid)

#define FR_T f32
#include "cpu/loops/small_matrices/lanes.inc"
#undef FR_T
#define FR_T f64
#include "cpu/loops/small_matrices/lanes.inc"
#undef FR_T

fr_small_loop FR_FOR_ISA(fr_small_loop)(frit_dtype dtype) {
    if (dtype == FRIT_FLOAT32) return (fr_small_loop){fr_run_small_f32, FR_MAP_VECTOR_BYTES / sizeof(float)};
    return (fr_small_loop){fr_run_small_f64, FR_MAP_VECTOR_BYTES / sizeof(double)};
}
