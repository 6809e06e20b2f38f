/* How a launch is cut into blocks. The cut fixes the order of every reduction, so it depends on the launch
 * alone: never on the machine, the instruction set or the number of threads. */
#ifndef FR_CPU_BLOCKS_H
#define FR_CPU_BLOCKS_H

#include "kernel/kernel.h"

/* A result this large will have left the caches before it is read, so writing it need not fetch it. */
enum { FR_STREAMED_BYTES = 6 << 20 };

/* Dimensions are the launch's, with the one that vectors run along moved last. */
typedef struct {
    int dim_count;
    int8_t from[FR_MAX_DIMS]; /* the launch's number for each */
    int64_t extent[FR_MAX_DIMS], block[FR_MAX_DIMS], pieces[FR_MAX_DIMS];
    fr_mask active; /* a block has more than one element along it */
    fr_mask ragged; /* its last piece is shorter */
    fr_mask kept;   /* it is cut, and its pieces are independent */
    fr_mask swept;  /* it is cut, and its pieces are combined in order */
    int64_t kept_blocks, swept_blocks;
    /* If `range_unit` is not 0, a block is a stretch of the launch's row-major order. It may start and end
     * anywhere along `range_dim`, where one step is that many elements. */
    int range_dim;
    int64_t range_unit;
} fr_blocks;

/* A `granule` other than 0 asks for blocks that can cover any range between multiples of that many elements.
 */
void fr_cut_into_blocks(const fr_launch *launch, int64_t granule, fr_blocks *blocks);

/* From a set of the kernel's dimensions. */
fr_mask fr_block_dims(const fr_launch *launch, const fr_blocks *blocks, fr_mask kernel_dims);

#endif
