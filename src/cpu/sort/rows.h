/* What sort and argsort share: the rows of a call, and how threads divide them. */
#ifndef FR_CPU_SORT_ROWS_H
#define FR_CPU_SORT_ROWS_H

#include "cpu/routines.h"
#include "cpu/sort/quicksort.h"

enum { FR_SORT_GRAIN = 8192 }; /* elements that a thread takes at a time in a pass over one row */

typedef struct {
    const char *elements;
    char *result;
    int64_t size, length; /* of an element, and of a row */
    int64_t first, end;   /* the positions that must be in order */
    fr_key_style style;
    const fr_key_loops *keys;
    const fr_sort_loops *loops;
} fr_sorting;

typedef void fr_row_sorter(const fr_sorting *sorting, int64_t first_row, int64_t count, int threads);

/* Gives each thread rows of its own or, if there are few, gives all threads to each. */
void fr_sort_rows(const fr_routine_call *call, fr_row_sorter *sort);

#endif
