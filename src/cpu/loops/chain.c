#include "cpu/loops/chain.h"

#include "cpu/loops/vector.h"

/* Vectors in a strip: enough to hide both the latency of an operation and the jump to the next. */
enum { LINE = 64, STRIP = 8, STRIP_BYTES = STRIP * FR_MAP_VECTOR_BYTES };

typedef struct {
    int64_t op;
    char *data;
} step;

/* Where an operand of bytes stands when those of float32 are `done` bytes along. */
FR_INLINE const char *bytes_beside(const step *at, int64_t done) {
    return at->data + (size_t)done / sizeof(float);
}

typedef struct {
    int64_t head; /* bytes before the streamed result reaches a cache line */
    bool repeatable;
} row_plan;

FR_INLINE row_plan plan_row(const fr_span *span, int64_t row, step *steps) {
    int64_t head = 0;
    for (const fr_link *link = span->extra;; link++, steps++) {
        *steps = (step){link->op, span->data[link->operand] + row * span->pitch[link->operand]};
        if (link->op == FR_LINK_STREAM) head = (int64_t)(-(uintptr_t)steps->data % LINE);
        if (link->op >= FR_LINK_END) return (row_plan){head, link->op == FR_LINK_END_REPEATABLE};
    }
}

#define IS_FLOAT 1
#define IS_FLOAT32 1
#define FR_T f32
#define SIGNED fr_i32
#include "cpu/loops/chain.inc"
#undef IS_FLOAT32
#define IS_FLOAT32 0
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
