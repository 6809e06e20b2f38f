/* Sums and products that wrap have the same bits with or without a sign. */
#include "cpu/loops/product/simd.h"

#define NAME b8
#define ELEMENT uint8_t
#define ADD(a, b) ((a) | (b))
#define MULTIPLY_ADD(a, b, c) (((a) & (b)) | (c))
#include "cpu/loops/product/real.inc"

#define NAME u16
#define ELEMENT uint16_t
#define ADD(a, b) ((a) + (b))
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#include "cpu/loops/product/real.inc"

#define NAME u32
#define ELEMENT uint32_t
#define ADD(a, b) ((a) + (b))
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#include "cpu/loops/product/real.inc"

#define NAME u64
#define ELEMENT uint64_t
#define ADD(a, b) ((a) + (b))
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#include "cpu/loops/product/real.inc"

const fr_product_loops *FR_FOR_ISA(fr_integer_product_loops)(frit_dtype dtype) {
    if (dtype == FRIT_BOOL) return &loops_b8;
    return dtype <= FRIT_UINT16 ? &loops_u16 : dtype <= FRIT_UINT32 ? &loops_u32 : &loops_u64;
}
