#include "cpu/loops/chain.h"

#include "cpu/loops/vector.h"

/* Vectors in a strip: enough to hide both the latency of an operation and the jump to the next. */
enum { STRIP = 8, STRIP_BYTES = STRIP * FR_MAP_VECTOR_BYTES };

typedef struct {
    int64_t op;
    char *data;
} step;

#define IS_FLOAT 1
#define FR_T f32
#define SIGNED fr_i32
#include "cpu/loops/chain.inc"
#define FR_T f64
#define SIGNED fr_i64
#include "cpu/loops/chain.inc"

#undef IS_FLOAT
#define IS_FLOAT 0
#define FR_T u32
#define SIGNED fr_i32
#include "cpu/loops/chain.inc"
#define FR_T u64
#define SIGNED fr_i64
#include "cpu/loops/chain.inc"

fr_loop *FR_FOR_ISA(fr_chain_loop)(frit_dtype dtype) {
    switch (dtype) {
    case FRIT_FLOAT32: return fr_chain_f32;
    case FRIT_FLOAT64: return fr_chain_f64;
    case FRIT_INT32:
    case FRIT_UINT32: return fr_chain_u32;
    case FRIT_INT64:
    case FRIT_UINT64: return fr_chain_u64;
    default: return NULL;
    }
}
