#include "cpu/loops/random.h"

#include "cpu/loops/map.h"

enum { LANES = FR_RANDOM_LANES };

/* Compilers write no code for a remainder when they see that there is none. */
FR_INLINE int32_t in_whole_vectors(int64_t count) { return (int32_t)(count + LANES - 1) & -LANES; }

static void blocks(fr_word_pair key, int64_t length, int64_t start, int64_t count, uint32_t *restrict first,
                   uint32_t *restrict second) {
    fr_word_pair from = fr_random_counter(length, start);
    int32_t paired = (int32_t)fr_map_smaller(length / 2 - start, count);
    for (int32_t i = 0; i < in_whole_vectors(count); i++) {
        fr_word_pair counter = {from.first + (uint32_t)i,
                                (from.second + (uint32_t)i) & -(uint32_t)(i < paired)};
        fr_word_pair words = fr_threefry(key, counter);
        first[i] = words.first;
        second[i] = words.second;
    }
}

static void words_at(fr_word_pair key, int64_t length, const uint32_t *restrict positions, int64_t count,
                     uint32_t *restrict words) {
    uint32_t half = (uint32_t)fr_random_blocks(length), paired = (uint32_t)(length / 2);
    for (int32_t i = 0; i < in_whole_vectors(count); i++) {
        uint32_t is_second = -(uint32_t)(positions[i] >= half), block = positions[i] - (half & is_second);
        fr_word_pair both =
            fr_threefry(key, (fr_word_pair){block, (block + half) & -(uint32_t)(block < paired)});
        words[i] = (both.first & ~is_second) | (both.second & is_second);
    }
}

/* What is left out of the product is below span + 1 units of its low half with one digit, and 2 with two. */
FR_INLINE bool scale_digits(const uint32_t *restrict high, const uint32_t *restrict low, bool two,
                            uint32_t span, int64_t count, uint32_t *restrict out) {
    uint32_t doubtful = 0, last_sure = two ? UINT32_MAX - 1 : ~span;
    for (int32_t i = 0; i < in_whole_vectors(count); i++) {
        uint64_t product = (uint64_t)high[i] * span + high[i];
        if (two) product += ((uint64_t)low[i] * span + low[i]) >> 32;
        out[i] = (uint32_t)(product >> 32);
        doubtful |= (uint32_t)product > last_sure;
    }
    return !doubtful;
}

static bool integers(const uint32_t *high, const uint32_t *low, uint32_t span, int64_t count, uint32_t *out) {
    return low ? scale_digits(high, low, true, span, count, out)
               : scale_digits(high, low, false, span, count, out);
}

#define FR_T f32
#include "cpu/loops/random.inc"
#undef FR_T
#define FR_T f64
#include "cpu/loops/random.inc"
#undef FR_T

const fr_random_loops FR_FOR_ISA(fr_random_loops) = {blocks, words_at, fr_random_floats_f32,
                                                     fr_random_floats_f64, integers};
