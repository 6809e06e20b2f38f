/* Small sums on sizes and sets of axes. */
#ifndef FR_BASE_ARITHMETIC_H
#define FR_BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

static inline int64_t fr_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t fr_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t fr_magnitude(int64_t a) { return a < 0 ? -a : a; }

/* For a >= 0 and b > 0. */
static inline int64_t fr_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }
static inline int64_t fr_round_up(int64_t a, int64_t b) { return fr_ceil_div(a, b) * b; }
static inline int fr_ceil_log2(int64_t a) { return a <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)a - 1); }

/* A set of axes or dimensions. */
typedef uint32_t fr_mask;

static inline fr_mask fr_bit(int position) { return (fr_mask)1 << position; }
static inline bool fr_has(fr_mask mask, int position) { return mask >> position & 1; }
static inline fr_mask fr_first_bits(int count) { return (fr_mask)(((uint64_t)1 << count) - 1); }
static inline int fr_bit_count(fr_mask mask) { return __builtin_popcount(mask); }

#endif
