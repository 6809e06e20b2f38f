/* The vector loops of the instruction set in use. */
#ifndef FR_CPU_ISA_H
#define FR_CPU_ISA_H

#include "cpu/loops/chain.h"
#include "cpu/loops/elementwise.h"
#include "cpu/loops/index.h"
#include "cpu/loops/move.h"
#include "cpu/loops/reduce.h"

typedef struct {
    fr_find_elementwise_loop *elementwise;
    fr_find_cast_loop *cast;
    fr_find_chain_loop *chain;
    fr_find_reduce_loops *reduce;
    fr_find_move_loops *move;
    fr_find_index_loop *index;
} fr_loop_set;

const fr_loop_set *fr_loops(void);

#endif
