/* What sorting, searching and finding distinct elements share. */
#ifndef FR_OPS_ORDER_H
#define FR_OPS_ORDER_H

#include "ops/ops.h"

/* The narrowest dtype that holds these values and that the routines of order take. */
static inline frit_dtype fr_key_dtype(frit_dtype dtype) {
    return dtype < FRIT_INT32 ? FRIT_INT32 : fr_compute_dtype(dtype);
}

/* sort.c: `positions`, or if that is NULL 0, 1, 2, ..., sorted stably along the last axis by what they pick
 * from `keys`. Its steps stay in the scope. */
frit_array *fr_sort_positions(frit_scope *t, const char *name, frit_array *positions, frit_array *keys,
                              bool descending);

#endif
