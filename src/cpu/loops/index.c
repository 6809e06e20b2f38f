#include "cpu/loops/index.h"

#include "cpu/loops/map.h"

#define FR_T i8
#include "cpu/loops/index.inc"
#define FR_T u8
#include "cpu/loops/index.inc"
#define FR_T i16
#include "cpu/loops/index.inc"
#define FR_T u16
#include "cpu/loops/index.inc"
#define FR_T i32
#include "cpu/loops/index.inc"
#define FR_T u32
#include "cpu/loops/index.inc"
#define FR_T i64
#include "cpu/loops/index.inc"
#define FR_T u64
#include "cpu/loops/index.inc"
#define DIVIDES
#define FR_T f32
#include "cpu/loops/index.inc"
#define FR_T f64
#include "cpu/loops/index.inc"
#define FR_T c64
#include "cpu/loops/index.inc"
#define FR_T c128
#include "cpu/loops/index.inc"

static void iota(const fr_span *span) {
    for (int64_t r = 0, n = span->n, step = span->step[1]; r < span->rows; r++) {
        int64_t *out = (int64_t *)(span->data[0] + r * span->pitch[0]);
        int64_t first = (int64_t)(uintptr_t)span->data[1] + r * span->pitch[1];
        for (int64_t i = 0; i < n; i++) out[i] = first + i * step;
    }
}

FR_INLINE int64_t index_at(const char *row, int64_t i, frit_dtype dtype) {
    return dtype == FRIT_INT32 ? ((const int32_t *)row)[i] : ((const int64_t *)row)[i];
}

/* Out of range exactly when the result, read as unsigned, is at or past the extent. */
FR_INLINE uint64_t wrapped(int64_t index, int64_t extent, frit_dtype dtype) {
    return (uint64_t)(index + (index < 0 && dtype != FRIT_UINT64 ? extent : 0));
}

static void note_fault(const fr_pick *pick, int64_t index, frit_dtype dtype) {
    if (atomic_exchange(&pick->fault->happened, true)) return;
    pick->fault->index = index;
    pick->fault->is_unsigned = dtype == FRIT_UINT64;
    pick->fault->operand = pick->operand;
}

/* Most indices are in range and not negative, and most extents and strides fit 32 bits, where a
 * multiplication is one vector instruction. False if that was not so. */
FR_INLINE bool plain_offsets(int64_t *out, const char *row, int64_t n, int64_t extent, int64_t stride,
                             frit_dtype dtype) {
    if (extent > INT32_MAX || stride < 0 || stride > UINT32_MAX) return false;
    uint32_t last = (uint32_t)extent - 1, signs = 0;
    uint64_t high_bits = 0;
    FR_MAP_UNROLL
    for (int64_t i = 0; i < n; i++) {
        uint32_t index = (uint32_t)index_at(row, i, dtype);
        if (dtype != FRIT_INT32) high_bits |= (uint64_t)index_at(row, i, dtype);
        signs |= index | (last - index);
        out[i] = (int64_t)((uint64_t)index * (uint32_t)stride);
    }
    return !(signs >> 31) && !(high_bits >> 32);
}

FR_INLINE void offsets(const fr_span *span, frit_dtype dtype) {
    const fr_pick *pick = span->extra;
    int64_t n = span->n, extent = pick->operand->pick_extent, stride = pick->operand->pick_stride;
    for (int64_t r = 0; r < span->rows; r++) {
        int64_t *out = (int64_t *)(span->data[0] + r * span->pitch[0]);
        const char *row = span->data[1] + r * span->pitch[1];
        /* The commonest stride needs no multiplication. */
        if (stride == 1 ? plain_offsets(out, row, n, extent, 1, dtype)
                        : plain_offsets(out, row, n, extent, stride, dtype))
            continue;
        for (int64_t i = 0; i < n; i++) {
            uint64_t index = wrapped(index_at(row, i, dtype), extent, dtype);
            if (index >= (uint64_t)extent) note_fault(pick, index_at(row, i, dtype), dtype);
            out[i] = index < (uint64_t)extent ? (int64_t)index * stride : 0;
        }
    }
}

static void offsets_i32(const fr_span *span) { offsets(span, FRIT_INT32); }
static void offsets_i64(const fr_span *span) { offsets(span, FRIT_INT64); }
static void offsets_u64(const fr_span *span) { offsets(span, FRIT_UINT64); }

/* In the order of the primitives. Sums and products have the same bits with and without a sign. */
#define SCATTERS(sums, divide, order)                                                                        \
    {                                                                                                        \
        fr_scatter_add_##sums, fr_scatter_multiply_##sums, divide, fr_scatter_maximum_##order,               \
            fr_scatter_minimum_##order                                                                       \
    }
#define INEXACT(type) SCATTERS(type, fr_scatter_divide_##type, type)

fr_loop *FR_FOR_ISA(fr_index_loop)(int op, frit_dtype dtype) {
    static fr_loop *const scatters[FR_DTYPE_COUNT][FR_OP_SCATTER_MINIMUM - FR_OP_SCATTER] = {
        [FRIT_BOOL] = {fr_scatter_maximum_u8, fr_scatter_minimum_u8, NULL, fr_scatter_maximum_u8,
                       fr_scatter_minimum_u8},
        [FRIT_INT8] = SCATTERS(u8, NULL, i8),
        [FRIT_UINT8] = SCATTERS(u8, NULL, u8),
        [FRIT_INT16] = SCATTERS(u16, NULL, i16),
        [FRIT_UINT16] = SCATTERS(u16, NULL, u16),
        [FRIT_INT32] = SCATTERS(u32, NULL, i32),
        [FRIT_UINT32] = SCATTERS(u32, NULL, u32),
        [FRIT_INT64] = SCATTERS(u64, NULL, i64),
        [FRIT_UINT64] = SCATTERS(u64, NULL, u64),
        [FRIT_FLOAT32] = INEXACT(f32),
        [FRIT_FLOAT64] = INEXACT(f64),
        [FRIT_COMPLEX64] = INEXACT(c64),
        [FRIT_COMPLEX128] = INEXACT(c128),
    };
    if (op == FR_OP_IOTA) return iota;
    if (fr_is_scatter(op)) return scatters[dtype][op - FR_OP_SCATTER_ADD];
    return dtype == FRIT_INT32 ? offsets_i32 : dtype == FRIT_INT64 ? offsets_i64 : offsets_u64;
}
