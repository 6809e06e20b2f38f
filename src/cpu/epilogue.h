/* Runs the kernel that follows a routine on each part of the routine's result, while that is in cache. Every
 * function here also takes a call without an epilogue. */
#ifndef FR_CPU_EPILOGUE_H
#define FR_CPU_EPILOGUE_H

#include "kernel/routine.h"

typedef struct {
    const fr_routine_call *call;
    bool follows_ranges; /* or else it waits for the whole result */
} fr_epilogue;

/* In cheap operations for each element. */
double fr_epilogue_cost(const fr_routine_call *call);

/* The routine will report ranges that start and end at multiples of `granule` elements, or none if that is 0.
 * The kernel may overwrite its other inputs, so the routine must not fail once it has reported a range. */
frit_status fr_open_epilogue(fr_epilogue *epilogue, const fr_routine_call *call, int64_t granule,
                             int threads);

/* Once the whole result is there. */
void fr_close_epilogue(const fr_epilogue *epilogue);

/* The elements that a thread has finished, and the kernel has not seen. Short ranges that adjoin are joined.
 */
typedef struct {
    const fr_epilogue *epilogue;
    int thread;
    int64_t begin, end;
} fr_progress;

void fr_note_rows(fr_progress *progress, const char *first, int64_t rows, int64_t columns, int64_t pitch);
void fr_flush_progress(fr_progress *progress);

/* Dense rows of the result, `pitch` bytes apart, are finished. */
static inline void fr_note_progress(fr_progress *progress, const char *first, int64_t rows, int64_t columns,
                                    int64_t pitch) {
    if (progress->epilogue->follows_ranges) fr_note_rows(progress, first, rows, columns, pitch);
}

#endif
