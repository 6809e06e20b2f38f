/* Reduces a tile one dimension at a time, from the outside in. */
#include "cpu/lowering.h"

/* As cpu/loops/reduce.h lists them. */
typedef struct {
    fr_tile *tiles[4];
    int count;
} reduction_operands;

static void call_reduction(fr_lowering *l, fr_phase phase, fr_reduce_loops loops,
                           const reduction_operands *operands, int dim, bool along) {
    fr_level levels[FR_MAX_DIMS + 2];
    int count = 1 + fr_find_levels(l, operands->tiles, operands->count, operands->tiles[0]->dims, levels + 1);
    if (!along) levels[0] = levels[1];
    bool ragged = fr_has(l->blocks->ragged, dim);
    fr_level *reduced = &levels[!along];
    *reduced = (fr_level){ragged ? dim : FR_NO_DIM, ragged ? 1 : l->blocks->block[dim], {0}};
    for (int t = 0; t < operands->count; t++) reduced->strides[t] = operands->tiles[t]->strides[dim];
    if (levels[count - 1].dim == FR_NO_DIM && levels[count - 1].scale == 1) count--;
    fr_add_call(l, phase, along ? loops.along : loops.across, operands->tiles, operands->count, levels,
                count);
}

static void add_total(fr_lowering *l, fr_loop *merge, const fr_tile *result, const fr_tile *best) {
    fr_program *program = l->program;
    FR_GROW(l->arena, program->totals, program->total_count);
    int64_t count = program->slots[result->slot].bytes / fr_item_bytes(result->dtype);
    program->totals[program->total_count++] = (fr_total){merge, count, result->slot, best->slot};
}

/* A dimension that a block does not extend along needs no pass, unless it is the only one. */
static fr_mask dims_to_pass(const fr_lowering *l, fr_mask reduced) {
    return reduced & l->blocks->active ? reduced & l->blocks->active : fr_bit(__builtin_ctz(reduced));
}

bool fr_can_sum_products(const fr_lowering *l, const fr_instruction *sum, const fr_tile *a,
                         const fr_tile *b) {
    fr_mask dims = a->dims | b->dims | fr_block_dims(l->launch, l->blocks, sum->dims);
    return fr_is_dense_along(l, a, dims) && fr_is_dense_along(l, b, dims);
}

fr_tile *fr_lower_reduction(fr_lowering *l, const fr_instruction *instruction, fr_tile *source,
                            fr_tile *second) {
    fr_mask reduced = fr_block_dims(l->launch, l->blocks, instruction->dims);
    bool swept = reduced & l->blocks->swept, finds = fr_is_arg_reduction(instruction->op);
    const fr_tile *factor = second && !finds ? second : source;
    fr_phase phase = swept ? FR_PHASE_SWEEP : (fr_phase)fr_max(source->phase, factor->phase);
    fr_mask kept = (source->dims | factor->dims) & ~reduced;

    for (fr_mask left = dims_to_pass(l, reduced); left; second = NULL) {
        int dim = __builtin_ctz(left);
        left &= left - 1;
        fr_mask dims = kept | left | fr_bit(dim);
        if (!fr_is_dense_along(l, source, dims)) source = fr_spread(l, source, dims);

        fr_slot_kind kind = swept && !left ? FR_SLOT_TOTAL : FR_SLOT_REGISTER;
        reduction_operands operands = {{fr_new_tile(l, kind, instruction->dtype, kept | left, phase), source},
                                       2};
        if (finds) operands.tiles[operands.count++] = fr_new_tile(l, kind, source->dtype, kept, phase);
        if (second) operands.tiles[operands.count++] = second;
        fr_reduce_loops loops =
            l->loops->reduce(second && !finds ? FR_SUM_OF_PRODUCTS : instruction->op, source->dtype);
        call_reduction(l, phase, loops, &operands, dim, fr_inner_dim(l, dims) == dim);
        if (kind == FR_SLOT_TOTAL)
            add_total(l, loops.merge, operands.tiles[0], operands.tiles[finds ? 2 : 0]);
        source = operands.tiles[0];
    }
    if (swept) source->phase = FR_PHASE_AFTER;
    return source;
}
