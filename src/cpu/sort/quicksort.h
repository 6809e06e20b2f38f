/* Sorting and selecting among keys, in place. */
#ifndef FR_CPU_SORT_QUICKSORT_H
#define FR_CPU_SORT_QUICKSORT_H

#include "cpu/loops/sort/sort.h"

const fr_sort_loops *fr_sort_loops_for(int64_t key_bytes);

/* Gives positions `first` up to `end` the keys that a sort would, with the lesser ones before them and the
 * greater ones after. The outcome is the same for any number of threads. */
void fr_sort_keys(const fr_sort_loops *loops, char *keys, int64_t count, int64_t first, int64_t end,
                  int threads);

#endif
