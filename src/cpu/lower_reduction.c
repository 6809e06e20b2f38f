/* Reduces a tile one dimension at a time, from the outside in. */
#include "cpu/lowering.h"

/* Result, source, and for argmin and argmax the best values and the first position. */
typedef struct {
    fr_tile *tiles[4];
    int count;
} reduction_operands;

static fr_level level_along(const fr_lowering *l, const fr_tile *source, int dim) {
    bool ragged = fr_has(l->blocks->ragged, dim);
    return (fr_level){
        ragged ? dim : FR_NO_DIM, ragged ? 1 : l->blocks->block[dim], {0, source->strides[dim]}};
}

static void call_reduction(fr_lowering *l, fr_phase phase, fr_reduce_loops loops, reduction_operands operands,
                           int dim, bool along) {
    fr_level levels[FR_MAX_DIMS + 2];
    int count = 1 + fr_find_levels(l, operands.tiles, operands.count, operands.tiles[0]->dims, levels + 1);
    if (along) {
        levels[0] = level_along(l, operands.tiles[1], dim);
    } else {
        levels[0] = levels[1];
        levels[1] = level_along(l, operands.tiles[1], dim);
    }
    if (levels[count - 1].dim == FR_NO_DIM && levels[count - 1].scale == 1) count--;
    fr_add_call(l, phase, along ? loops.along : loops.across, operands.tiles, operands.count, levels, count);
}

static void add_total(fr_lowering *l, fr_loop *merge, reduction_operands operands) {
    fr_program *program = l->program;
    const fr_tile *result = operands.tiles[0], *best = operands.tiles[operands.count > 2 ? 2 : 0];
    FR_GROW(l->arena, program->totals, program->total_count);
    int64_t count = program->slots[result->slot].bytes / fr_item_bytes(result->dtype);
    program->totals[program->total_count++] = (fr_total){merge, count, result->slot, best->slot};
}

fr_tile *fr_lower_reduction(fr_lowering *l, const fr_instruction *instruction, fr_tile *source,
                            fr_tile *position) {
    fr_mask reduced = fr_block_dims(l->launch, l->blocks, instruction->dims);
    bool swept = reduced & l->blocks->swept;
    fr_phase phase = swept ? FR_PHASE_SWEEP : source->phase;
    fr_reduce_loops loops = l->loops->reduce(instruction->op, source->dtype);

    /* A dimension that a block does not extend along needs no pass, unless it is the only one. */
    fr_mask left = reduced & l->blocks->active ? reduced & l->blocks->active : fr_bit(__builtin_ctz(reduced));
    for (fr_mask kept = source->dims & ~reduced; left;) {
        int dim = __builtin_ctz(left);
        left &= left - 1;
        fr_mask dims = kept | left | fr_bit(dim);
        if (!fr_is_dense_along(l, source, dims)) source = fr_spread(l, source, dims);

        fr_slot_kind kind = swept && !left ? FR_SLOT_TOTAL : FR_SLOT_REGISTER;
        reduction_operands operands = {{fr_new_tile(l, kind, instruction->dtype, kept | left, phase), source},
                                       2};
        if (position) {
            operands.tiles[operands.count++] = fr_new_tile(l, kind, source->dtype, kept, phase);
            operands.tiles[operands.count++] = position;
        }
        call_reduction(l, phase, loops, operands, dim, fr_inner_dim(l, dims) == dim);
        if (kind == FR_SLOT_TOTAL) add_total(l, loops.merge, operands);
        source = operands.tiles[0];
    }
    if (swept) source->phase = FR_PHASE_AFTER;
    return source;
}
