/* The loops that move elements without changing them. */
#ifndef FR_CPU_LOOPS_MOVE_H
#define FR_CPU_LOOPS_MOVE_H

#include "cpu/loops/span.h"

typedef struct {
    fr_loop *copy;    /* with any steps; it spreads, reverses, interleaves and transposes */
    fr_loop *stream;  /* dense rows, written past the caches; fr_finish_streams must follow */
    fr_loop *gather;  /* operand 2, moved by the int64 element offsets in operand 1; reads steps */
    fr_loop *scatter; /* operand 2 to operand 0, moved by the offsets in operand 1, in order; reads steps */
} fr_move_loops;

typedef fr_move_loops fr_find_move_loops(int64_t item_bytes);
fr_find_move_loops fr_move_loops_baseline, fr_move_loops_avx2, fr_move_loops_avx512;

static inline void fr_finish_streams(void) {
#ifdef __x86_64__
    __asm__ volatile("sfence" ::: "memory");
#endif
}

#endif
