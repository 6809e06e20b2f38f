/* A loop that runs a whole list of cheap operations while a strip of elements stays in vector registers. It
 * saves the stores and loads between them, and reads all its operands from memory side by side.
 *
 * Its operations are exactly rounded, so they have the bits of their scalar definitions. */
#ifndef FR_CPU_LOOPS_CHAIN_H
#define FR_CPU_LOOPS_CHAIN_H

#include <stdbool.h>

#include "cpu/loops/span.h"
#include "frit/dtype.h"

/* What a link does to the running value. Each of those up to FR_LINK_XOR takes a dense operand, and is
 * followed by its form for an operand that is one element for each row. */
typedef enum {
    FR_LINK_LOAD = 0,
    FR_LINK_ADD = 2,
    FR_LINK_SUBTRACT = 4,
    FR_LINK_SUBTRACT_FROM = 6,
    FR_LINK_MULTIPLY = 8,
    FR_LINK_DIVIDE = 10,
    FR_LINK_DIVIDE_INTO = 12,
    FR_LINK_AND = 14,
    FR_LINK_OR = 16,
    FR_LINK_XOR = 18,
    /* By one count for each row. */
    FR_LINK_SHIFT_LEFT = 20,
    FR_LINK_SHIFT_RIGHT,
    FR_LINK_SHIFT_RIGHT_SIGNED,
    /* Loads that convert to float32. */
    FR_LINK_LOAD_INT8,
    FR_LINK_LOAD_UINT8,
    /* Without an operand. */
    FR_LINK_SQUARE,
    FR_LINK_NEGATE,
    FR_LINK_ABS,
    FR_LINK_SQRT,
    /* Into a dense operand. */
    FR_LINK_STORE,
    FR_LINK_STREAM,   /* past the caches where it is aligned; fr_finish_streams must follow */
    FR_LINK_PREFETCH, /* of a dense operand; the running value stays */
    FR_LINK_END,
    FR_LINK_END_REPEATABLE, /* computing an element twice does no harm, so the last strip may overlap */
} fr_link_op;

typedef struct {
    uint8_t op, operand;
} fr_link;

enum { FR_MOST_LINKS = 48 };

/* The loop's `extra` is the list, whose last link is an end. NULL for a dtype that has no such loop. */
typedef fr_loop *fr_find_chain_loop(frit_dtype dtype);
fr_find_chain_loop fr_chain_loop_baseline, fr_chain_loop_avx2, fr_chain_loop_avx512;

#endif
