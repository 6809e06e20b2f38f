/* What a plan may depend on: the graph's structure, and classes of extents and strides. Scalar values, slice
 * offsets and the exact length of long axes are left out, so that one plan serves them all. */
#ifndef FR_PLAN_KEY_H
#define FR_PLAN_KEY_H

#include "plan/graph.h"

typedef struct {
    uint64_t hash;
    size_t length;
    uint32_t *words;
} fr_key;

fr_key fr_graph_key(const fr_graph *graph);

enum { FR_SHORT_EXTENT = 32 };

/* All that the key knows of an extent, besides which others it equals. */
static inline double fr_extent_class(int64_t extent) {
    return extent <= FR_SHORT_EXTENT ? (double)extent : (double)((uint64_t)1 << fr_ceil_log2(extent));
}

/* The axis of a ready array whose neighbours lie closest in memory, or -1. */
int fr_fastest_axis(const frit_array *a);

#endif
