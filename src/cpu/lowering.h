/* A program under construction. */
#ifndef FR_CPU_LOWERING_H
#define FR_CPU_LOWERING_H

#include "cpu/program.h"

/* One block's worth of a value. */
typedef struct fr_tile {
    int32_t slot;
    frit_dtype dtype;
    fr_phase phase;
    fr_mask dims;           /* where its strides are not zero */
    int64_t *strides;       /* bytes */
    struct fr_tile *spread; /* the latest dense copy of it, for reuse */
} fr_tile;

typedef struct {
    const fr_launch *launch;
    const fr_loop_set *loops;
    const fr_blocks *blocks;
    fr_arena *arena;
    fr_program *program;
} fr_lowering;

int32_t fr_add_slot(fr_lowering *l, fr_slot slot);

/* The earliest phase for a value that varies along `dims`. */
fr_phase fr_phase_of(const fr_lowering *l, fr_mask dims);

/* The innermost of `dims` that a block extends along, or -1. */
int fr_inner_dim(const fr_lowering *l, fr_mask dims);

/* Whether the tile's elements adjoin along the inner dimension of `dims`. */
bool fr_is_dense_along(const fr_lowering *l, const fr_tile *tile, fr_mask dims);

fr_tile *fr_new_tile(fr_lowering *l, fr_slot_kind kind, frit_dtype dtype, fr_mask dims, fr_phase phase);

/* The loops over `dims`, from the inside out and merged where all tiles allow. Returns how many, at least 2.
 */
int fr_find_levels(const fr_lowering *l, fr_tile *const *tiles, int count, fr_mask dims, fr_level *levels);

/* The result is tiles[0]. */
fr_call *fr_add_call(fr_lowering *l, fr_phase phase, fr_loop *loop, fr_tile *const *tiles, int count,
                     const fr_level *levels, int level_count);
fr_call *fr_call_over(fr_lowering *l, fr_phase phase, fr_loop *loop, fr_tile *const *tiles, int count,
                      fr_mask dims);

/* A dense copy in a register, repeated along any of `dims` that the tile lacks. */
fr_tile *fr_spread(fr_lowering *l, fr_tile *tile, fr_mask dims);

/* lower_reduction.c: `position` is for argmin and argmax, and counts along the reduced dimension. */
fr_tile *fr_lower_reduction(fr_lowering *l, const fr_instruction *instruction, fr_tile *source,
                            fr_tile *position);

#endif
