/* The loops of matrix products and convolutions. They work on real numbers, and all distances are in bytes.
 */
#ifndef FR_CPU_LOOPS_PRODUCT_PRODUCT_H
#define FR_CPU_LOOPS_PRODUCT_PRODUCT_H

#include <stdbool.h>

#include "cpu/loops/span.h"
#include "frit/dtype.h"

enum {
    FR_STRIP_ROWS = 6, /* of c, which an outer loop holds in registers */
    FR_DOT_ROWS = 4,   /* likewise for a dot loop */
};

/* Runs of memory that will be wanted next. An outer loop fetches some as it goes, and moves past those. */
typedef struct {
    uintptr_t run;
    int64_t runs, bytes, pitch, done;
} fr_ahead;

/* c = a b, or c += a b. Each sum is finished before it is added to c, whose rows are dense. */
typedef struct {
    const char *a, *b;
    char *c;
    int64_t rows, columns, depth;
    int64_t a_pitch, c_pitch; /* from row to row */
    int64_t a_step, b_step;   /* along the depth; dot loops take both to be dense */
    int64_t b_pitch;          /* from panel to panel for an outer loop, and column to column for a dot loop */
    bool accumulates;
    fr_ahead ahead;
} fr_block;

typedef void fr_block_loop(fr_block *block);

/* For each of `pixels` dense rows of `channels`: to (+)= the sum over the taps of input times weight. */
typedef struct {
    const char *input, *weights;
} fr_tap;

typedef struct {
    char *to;
    const fr_tap *taps;
    int64_t tap_count, pixels, channels;
    int64_t to_pitch, input_pitch;
    bool accumulates;
} fr_filter;

typedef void fr_filter_loop(const fr_filter *filter);

/* One operand of each is in the dtype that was asked for, and the rest in that of the sums. */
typedef struct {
    int64_t vector_bytes, panel_bytes; /* of sums */
    /* That is b. Vectors run along its rows, a panel of columns at a time, and each sum is taken in order. It
     * reads whole vectors, even past the last column. */
    fr_block_loop *outer;
    fr_block_loop *dot;     /* a; vectors run along the depth */
    fr_filter_loop *filter; /* the input; vectors run along the channels */
} fr_product_loops;

/* For bool, integers of 16 bits or more, and real floats. Halves compute in float32. */
typedef const fr_product_loops *fr_find_product_loops(frit_dtype dtype);
fr_find_product_loops FR_EVERY_ISA(fr_float_product_loops), FR_EVERY_ISA(fr_integer_product_loops);

#endif
