/* The loops of sorting. Every dtype is sorted as keys: signed integers of 4 or 8 bytes in the same order. */
#ifndef FR_CPU_LOOPS_SORT_SORT_H
#define FR_CPU_LOOPS_SORT_SORT_H

#include <stdbool.h>

#include "cpu/loops/span.h"

typedef struct {
    int size;    /* of a key */
    int64_t few; /* the most that sort_few takes; the other two need more than this */
    void (*sort_few)(char *keys, int64_t count);
    /* Estimates the key that this fraction of them lie below. */
    int64_t (*sample)(const char *keys, int64_t count, double fraction);
    /* Moves the keys above the pivot to the end, and says how many are not. */
    int64_t (*split)(char *keys, int64_t count, int64_t pivot);
} fr_sort_loops;

typedef struct {
    bool floats;  /* then NaN has the highest keys */
    int64_t flip; /* these bits are inverted first, to order unsigned integers or to descend */
} fr_key_style;

typedef struct {
    int64_t low, high;
} fr_key_range;

/* How a key and its position share 64 bits: the key less `low`, without its last `dropped` bits, stands above
 * `position_bits`. */
typedef struct {
    int64_t low;
    int dropped, position_bits;
} fr_packing;

typedef struct {
    /* Keys from which `decode` restores the elements, in place. True if there is a negative zero, whose key
     * differs from that of zero. */
    bool (*encode)(char *keys, const char *elements, int64_t count, fr_key_style style);
    void (*decode)(char *keys, int64_t count, fr_key_style style);
    /* Keys of 8 bytes that are the same for both zeros, and for every NaN. */
    fr_key_range (*rank)(int64_t *keys, const char *elements, int64_t count, fr_key_style style);
    void (*pack)(int64_t *keys, int64_t count, int64_t first_position, fr_packing packing);
    void (*unpack)(int64_t *keys, int64_t count, int position_bits);
} fr_key_loops;

static inline int64_t fr_packed(uint64_t digits, int64_t position, int position_bits) {
    return (int64_t)((digits << position_bits | (uint64_t)position) ^ (uint64_t)1 << 63);
}

/* For 4 bytes, then for 8. */
extern const fr_sort_loops fr_sort_loops_baseline[2], fr_sort_loops_avx2[2], fr_sort_loops_avx512[2];
extern const fr_key_loops fr_key_loops_baseline[2], fr_key_loops_avx2[2], fr_key_loops_avx512[2];

#endif
