#include "cpu/loops/elementwise_types.h"

#include <stddef.h>

fr_loop *FR_FOR_ISA(fr_elementwise_loop)(int op, frit_dtype dtype, unsigned scalars) {
    bool as_signed = fr_ignores_signedness(op);
    switch (dtype) {
    case FRIT_BOOL:
        return (fr_treats_bool_as_integer(op) ? FR_TYPED_LOOP(i8) : FR_TYPED_LOOP(b8))(op, scalars);
    case FRIT_INT8: return FR_TYPED_LOOP(i8)(op, scalars);
    case FRIT_INT16: return FR_TYPED_LOOP(i16)(op, scalars);
    case FRIT_INT32: return FR_TYPED_LOOP(i32)(op, scalars);
    case FRIT_INT64: return FR_TYPED_LOOP(i64)(op, scalars);
    case FRIT_UINT8: return (as_signed ? FR_TYPED_LOOP(i8) : FR_TYPED_LOOP(u8))(op, scalars);
    case FRIT_UINT16: return (as_signed ? FR_TYPED_LOOP(i16) : FR_TYPED_LOOP(u16))(op, scalars);
    case FRIT_UINT32: return (as_signed ? FR_TYPED_LOOP(i32) : FR_TYPED_LOOP(u32))(op, scalars);
    case FRIT_UINT64: return (as_signed ? FR_TYPED_LOOP(i64) : FR_TYPED_LOOP(u64))(op, scalars);
    case FRIT_FLOAT32: return (fr_is_split(op) ? FR_SPLIT_LOOP(f32) : FR_TYPED_LOOP(f32))(op, scalars);
    case FRIT_FLOAT64: return (fr_is_split(op) ? FR_SPLIT_LOOP(f64) : FR_TYPED_LOOP(f64))(op, scalars);
    case FRIT_COMPLEX64: return FR_TYPED_LOOP(c64)(op, scalars);
    case FRIT_COMPLEX128: return FR_TYPED_LOOP(c128)(op, scalars);
    default: return NULL;
    }
}
