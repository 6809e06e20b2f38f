/* What the CPU's forms of the random routine share; see kernel/random.h. */
#ifndef FR_CPU_RANDOM_DRAW_H
#define FR_CPU_RANDOM_DRAW_H

#include "base/memory.h"
#include "cpu/loops/random.h"
#include "cpu/routines.h"

enum {
    FR_RANDOM_RUN = 256, /* blocks that are encrypted at a time; it divides a page */
    FR_RANDOM_DIGITS = 4,
};

/* The elements that one key gives. */
typedef struct {
    const fr_random_loops *loops;
    fr_word_pair key;
    int64_t length;
} fr_draw;

/* Neighbouring elements of a draw, with as many of their first digits as their form needs at once. */
typedef struct {
    alignas(FR_CACHE_LINE) uint32_t digits[FR_RANDOM_DIGITS][FR_RANDOM_RUN];
    int64_t position, count;
} fr_random_run;

/* Run `index` of the blocks gives these two runs of elements. The second may be empty. */
static inline void fr_generate_runs(const fr_draw *draw, int64_t index, int digits, fr_random_run runs[2]) {
    int64_t blocks = fr_random_blocks(draw->length), start = index * FR_RANDOM_RUN;
    runs[0].position = start;
    runs[0].count = fr_min(FR_RANDOM_RUN, blocks - start);
    runs[1].position = start + blocks;
    runs[1].count = fr_min(runs[0].count, draw->length - runs[1].position);
    for (int digit = 0; digit < digits; digit++)
        draw->loops->blocks(fr_random_stream_key(draw->key, (uint32_t)digit, start), draw->length, start,
                            runs[0].count, runs[0].digits[digit], runs[1].digits[digit]);
}

static inline int64_t fr_run_pairs(int64_t length) {
    return fr_ceil_div(fr_random_blocks(length), FR_RANDOM_RUN);
}

/* integers.c: the digits that settle nearly every integer up to `span`; and floor(U * (span + 1)) for a run
 * that has them, with spans `step` apart. The first takes spans of 32 bits, and the second two digits or
 * four.
 */
int fr_digits_for_span(uint64_t span);
void fr_draw_short_integers(const fr_draw *draw, const fr_random_run *run, int digits, uint32_t span,
                            uint32_t *out);
void fr_draw_long_integers(const fr_draw *draw, const fr_random_run *run, int digits, const uint64_t *spans,
                           int64_t step, uint64_t *out);

/* permutation.c */
frit_status fr_draw_permutation(const fr_routine_call *call, const fr_draw *draw, uint32_t *out);

#endif
