/* The loops of binary searches. */
#ifndef FR_CPU_LOOPS_SORT_SEARCH_H
#define FR_CPU_LOOPS_SORT_SEARCH_H

#include "base/pool.h"
#include "cpu/loops/span.h"
#include "frit/dtype.h"

/* Many searches repay a grid of equal cells over the sorted elements. A value's cell says where its search
 * starts, and it goes no further than the fullest cell is long: one step, if the elements are evenly spaced.
 */
typedef struct {
    const void *sorted, *values;
    int64_t *found;
    bool right;
    int64_t window;         /* the elements that a search covers; without a grid, all */
    const uint32_t *starts; /* NULL without a grid */
    double origin, scale, last_cell;
} fr_search;

typedef struct {
    /* Gives a search that has no grid one, in `starts`, unless its finite elements are all the same. */
    void (*lay_grid)(fr_search *search, uint32_t *starts, int64_t cells);
    fr_range_work *find; /* its context is the search */
} fr_search_loops;

/* By dtype: the 32-bit and 64-bit real ones, and complex128. */
typedef fr_search_loops fr_search_loop_table[FRIT_COMPLEX128 + 1];
extern const fr_search_loop_table FR_EVERY_ISA(fr_search_loops);

#endif
