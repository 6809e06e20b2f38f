/* The loops of casts between bool, integer, float and complex types. */
#include "cpu/loops/cast_half.h"
#include "cpu/loops/elementwise.h"
#include "cpu/loops/map.h"

static bool is_half(frit_dtype dtype) { return dtype == FRIT_FLOAT16 || dtype == FRIT_BFLOAT16; }

/* An unsigned dtype follows its signed one. */
FR_INLINE bool is_integer(frit_dtype dtype) { return dtype >= FRIT_INT8 && dtype <= FRIT_UINT64; }
FR_INLINE frit_dtype as_signed(frit_dtype integer) { return integer - (integer - FRIT_INT8) % 2; }

/* Casts that move the same bits share a loop. Among integers the signedness of the result never matters, and
 * that of the source only when it is widened. */
FR_INLINE frit_dtype shared_target(frit_dtype from, frit_dtype to) {
    return (from == FRIT_BOOL || is_integer(from)) && is_integer(to) ? as_signed(to) : to;
}

FR_INLINE frit_dtype shared_source(frit_dtype from, frit_dtype to) {
    if (from == FRIT_BOOL) from = FRIT_UINT8;
    bool keeps_low_bits = is_integer(to) && is_integer(from) && as_signed(to) <= as_signed(from);
    return is_integer(from) && (keeps_low_bits || to == FRIT_BOOL) ? as_signed(from) : from;
}

FR_INLINE bool has_own_loop(frit_dtype from, frit_dtype to) {
    return shared_source(from, to) == from && shared_target(from, to) == to;
}

/* Casts between complex numbers and integers are too rare to be worth their vector code. */
FR_INLINE fr_map_style style_of(frit_dtype from, frit_dtype to) {
    return (from >= FRIT_COMPLEX64 && to < FRIT_FLOAT32) || (to >= FRIT_COMPLEX64 && from < FRIT_FLOAT32)
               ? FR_MAP_SCALAR
               : FR_MAP_UNROLLED;
}

#define FR_T b8
#define TARGET FRIT_BOOL
#include "cpu/loops/cast.inc"
#define FR_T i8
#define TARGET FRIT_INT8
#include "cpu/loops/cast.inc"
#define FR_T u8
#define TARGET FRIT_UINT8
#include "cpu/loops/cast.inc"
#define FR_T i16
#define TARGET FRIT_INT16
#include "cpu/loops/cast.inc"
#define FR_T u16
#define TARGET FRIT_UINT16
#include "cpu/loops/cast.inc"
#define FR_T i32
#define TARGET FRIT_INT32
#include "cpu/loops/cast.inc"
#define FR_T u32
#define TARGET FRIT_UINT32
#include "cpu/loops/cast.inc"
#define FR_T i64
#define TARGET FRIT_INT64
#include "cpu/loops/cast.inc"
#define FR_T u64
#define TARGET FRIT_UINT64
#include "cpu/loops/cast.inc"
#define FR_T f32
#define TARGET FRIT_FLOAT32
#include "cpu/loops/cast.inc"
#define FR_T f64
#define TARGET FRIT_FLOAT64
#include "cpu/loops/cast.inc"
#define FR_T c64
#define TARGET FRIT_COMPLEX64
#include "cpu/loops/cast.inc"
#define FR_T c128
#define TARGET FRIT_COMPLEX128
#include "cpu/loops/cast.inc"

fr_loop *FR_FOR_ISA(fr_cast_loop)(frit_dtype from, frit_dtype to) {
    if (is_half(from) || is_half(to)) return FR_FOR_ISA(fr_half_cast_loop)(from, to);
    switch (shared_target(from, to)) {
#define CAST_TYPE(dtype, type)                                                                               \
    case dtype:                                                                                              \
        return find_cast_to_##type(shared_source(from, to));
#include "cpu/loops/cast_types.def"
#undef CAST_TYPE
    default: return NULL;
    }
}
