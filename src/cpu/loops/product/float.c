#include "cpu/loops/product/simd.h"

#define NAME f32
#define ELEMENT float
#define ADD(a, b) ((a) + (b))
#define MULTIPLY_ADD MULTIPLY_ADD_F32
#define READS_HALVES
#include "cpu/loops/product/real.inc"

#define NAME f64
#define ELEMENT double
#define ADD(a, b) ((a) + (b))
#define MULTIPLY_ADD MULTIPLY_ADD_F64
#include "cpu/loops/product/real.inc"

const fr_product_loops *FR_FOR_ISA(fr_float_product_loops)(frit_dtype dtype) {
    switch (dtype) {
    case FRIT_FLOAT16: return &loops_f16;
    case FRIT_BFLOAT16: return &loops_bf16;
    case FRIT_FLOAT32: return &loops_f32;
    default: return &loops_f64;
    }
}
