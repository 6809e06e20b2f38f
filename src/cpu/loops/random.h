/* The loops of the random generator. */
#ifndef FR_CPU_LOOPS_RANDOM_H
#define FR_CPU_LOOPS_RANDOM_H

#include <stdbool.h>

#include "cpu/loops/span.h"
#include "kernel/random.h"

/* Each loop runs on to a multiple of this, and its arrays must have room for that. */
enum { FR_RANDOM_LANES = 16 };

/* From the first two digits of each fraction. float32 reads only `high`. A uniform stays at or below `most`.
 */
typedef void fr_random_float_loop(fr_random_form form, const uint32_t *high, const uint32_t *low, double most,
                                  int64_t count, void *out);

typedef struct {
    /* Both words of each block from `start` on, within a page of a stream of `length` words. */
    void (*blocks)(fr_word_pair key, int64_t length, int64_t start, int64_t count, uint32_t *first,
                   uint32_t *second);

    /* The words at these positions of a stream of at most 2^32. */
    void (*words_at)(fr_word_pair key, int64_t length, const uint32_t *positions, int64_t count,
                     uint32_t *words);

    fr_random_float_loop *float32, *float64;

    /* floor(U * (span + 1)) from one digit, or two unless `low` is NULL. False if further digits could carry
     * into some result. */
    bool (*integers)(const uint32_t *high, const uint32_t *low, uint32_t span, int64_t count, uint32_t *out);
} fr_random_loops;

extern const fr_random_loops FR_EVERY_ISA(fr_random_loops);

#endif
