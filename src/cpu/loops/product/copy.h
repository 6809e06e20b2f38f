#ifndef FR_CPU_LOOPS_PRODUCT_COPY_H
#define FR_CPU_LOOPS_PRODUCT_COPY_H

#include "cpu/loops/span.h"

/* Copies dense rows of elements of 4 bytes or more, and reads the result's step. For rows of a few vectors it
 * is much quicker than the general copy. */
fr_loop FR_EVERY_ISA(fr_copy_short_rows);

#endif
