/* What the RANDOM_BITS routine computes, on every device. docs/random.md states the same for users.
 *
 * Input 0 holds keys: uint32 of shape (batch..., 2). The result has shape (batch..., draw...), and each key
 * gives one draw, whatever the other keys are. params[0] is the fr_random_form. Input 1, for the forms that
 * have it, has one element or the shape of the result. */
#ifndef FR_KERNEL_RANDOM_H
#define FR_KERNEL_RANDOM_H

#include <stdint.h>

/* Element i of a draw comes from a fraction U, whose digits in base 2^32 are word i of each stream. */
typedef enum {
    FR_RANDOM_WORDS, /* uint32: the first digit */

    /* Real floats. float64 reads two digits, and the others one. */
    FR_RANDOM_UNIFORM,
    FR_RANDOM_NORMAL,
    FR_RANDOM_GUMBEL,
    FR_RANDOM_LAPLACE,

    FR_RANDOM_BERNOULLI,   /* bool: whether a uniform is below input 1, which is float32 or float64 */
    FR_RANDOM_INTEGER,     /* bool or any integer: floor(U * (input 1 + 1)), wrapped; that input is uint64 */
    FR_RANDOM_PERMUTATION, /* uint32: the positions in order of their U; at most 2^32 of them */
} fr_random_form;

/* A key, a counter, or its encryption. */
typedef struct {
    uint32_t first, second;
} fr_word_pair;

#define FR_THREEFRY_STEP static inline __attribute__((always_inline))

FR_THREEFRY_STEP fr_word_pair fr_threefry_round(fr_word_pair x, int turn) {
    uint32_t sum = x.first + x.second;
    return (fr_word_pair){sum, (x.second << turn | x.second >> (32 - turn)) ^ sum};
}

FR_THREEFRY_STEP fr_word_pair fr_threefry_rounds(fr_word_pair x, int odd, uint32_t first, uint32_t second) {
    x = fr_threefry_round(fr_threefry_round(x, odd ? 17 : 13), odd ? 29 : 15);
    x = fr_threefry_round(fr_threefry_round(x, odd ? 16 : 26), odd ? 24 : 6);
    return (fr_word_pair){x.first + first, x.second + second};
}

/* Threefry-2x32 with 20 rounds. */
FR_THREEFRY_STEP fr_word_pair fr_threefry(fr_word_pair key, fr_word_pair counter) {
    uint32_t parity = key.first ^ key.second ^ 0x1bd11bda;
    fr_word_pair x = {counter.first + key.first, counter.second + key.second};
    x = fr_threefry_rounds(x, 0, key.second, parity + 1);
    x = fr_threefry_rounds(x, 1, parity, key.first + 2);
    x = fr_threefry_rounds(x, 0, key.first, key.second + 3);
    x = fr_threefry_rounds(x, 1, key.second, parity + 4);
    return fr_threefry_rounds(x, 0, parity, key.first + 5);
}

/* A stream of `length` words comes from half as many blocks: block i gives words i and i + blocks. */
static inline int64_t fr_random_blocks(int64_t length) { return (length + 1) / 2; }

/* Counters are too short for a long stream, so each page of this many blocks has a key of its own. */
#define FR_RANDOM_PAGE ((int64_t)1 << 31)

static inline fr_word_pair fr_random_counter(int64_t length, int64_t block) {
    int64_t partner = block + fr_random_blocks(length);
    return (fr_word_pair){(uint32_t)(block % FR_RANDOM_PAGE), partner < length ? (uint32_t)partner : 0};
}

/* The first word of a block's counter stays below a page, so these keys are never also drawn as words. */
static inline fr_word_pair fr_random_stream_key(fr_word_pair key, uint32_t digit, int64_t block) {
    if (digit == 0 && block < FR_RANDOM_PAGE) return key;
    return fr_threefry(key, (fr_word_pair){(uint32_t)(FR_RANDOM_PAGE + block / FR_RANDOM_PAGE), digit});
}

static inline uint32_t fr_random_word(fr_word_pair key, int64_t length, uint32_t digit, int64_t position) {
    int64_t blocks = fr_random_blocks(length), block = position < blocks ? position : position - blocks;
    fr_word_pair words =
        fr_threefry(fr_random_stream_key(key, digit, block), fr_random_counter(length, block));
    return position < blocks ? words.first : words.second;
}

#endif
