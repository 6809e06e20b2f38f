/* Where the elementwise loops of each type are found. Several files define them, to build in parallel. */
#ifndef FR_CPU_LOOPS_ELEMENTWISE_TYPES_H
#define FR_CPU_LOOPS_ELEMENTWISE_TYPES_H

#include <stdbool.h>

#include "core/primitive.h"
#include "cpu/loops/elementwise.h"

typedef fr_loop *fr_find_typed_loop(int op, unsigned scalars);

#define FR_TYPED_LOOP(type) FR_FOR_ISA(FR_PASTE(fr_elementwise_loop, type))
fr_find_typed_loop FR_TYPED_LOOP(b8), FR_TYPED_LOOP(i8), FR_TYPED_LOOP(u8), FR_TYPED_LOOP(i16),
    FR_TYPED_LOOP(u16), FR_TYPED_LOOP(i32), FR_TYPED_LOOP(u32), FR_TYPED_LOOP(i64), FR_TYPED_LOOP(u64),
    FR_TYPED_LOOP(f32), FR_TYPED_LOOP(f64), FR_TYPED_LOOP(c64), FR_TYPED_LOOP(c128);

/* The loops of the primitives in split.def. */
#define FR_SPLIT_LOOP(type) FR_FOR_ISA(FR_PASTE(fr_split_loop, type))
fr_find_typed_loop FR_SPLIT_LOOP(f32), FR_SPLIT_LOOP(f64);

static inline bool fr_is_split(int op) {
    switch (op) {
#define FR_SPLIT(ID, ...) case FR_OP_##ID:
#include "kernel/scalar/split.def"
#undef FR_SPLIT
        return true;
    default: return false;
    }
}

/* Whether the bits of the result are the same for signed and unsigned integers. */
static inline bool fr_ignores_signedness(int op) {
    switch (op) {
    case FR_OP_ADD:
    case FR_OP_SUBTRACT:
    case FR_OP_MULTIPLY:
    case FR_OP_NEGATIVE:
    case FR_OP_EQUAL:
    case FR_OP_NOT_EQUAL:
    case FR_OP_WHERE:
    case FR_OP_BITWISE_AND:
    case FR_OP_BITWISE_OR:
    case FR_OP_BITWISE_XOR:
    case FR_OP_BITWISE_INVERT:
    case FR_OP_LEFT_SHIFT: return true;
    default: return false;
    }
}

/* Whether bool can use the loop of int8. */
static inline bool fr_treats_bool_as_integer(int op) {
    return op != FR_OP_ADD && op != FR_OP_MULTIPLY && op != FR_OP_BITWISE_INVERT;
}

#endif
