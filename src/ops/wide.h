/* Integers that hold every 64-bit one of either sign, and their differences. */
#ifndef FR_OPS_WIDE_H
#define FR_OPS_WIDE_H

#include "ops/ops.h"

__extension__ typedef __int128 fr_wide;

static inline fr_wide fr_wide_of(fr_number n) { return n.kind == FR_NUMBER_UINT ? (fr_wide)n.u : n.i; }

/* For a value between two 64-bit integers of either sign. */
static inline frit_array *fr_weak_integer(frit_scope *s, fr_wide value) {
    return value < 0 ? frit_int(s, (int64_t)value) : frit_uint(s, (uint64_t)value);
}

#endif
