#include "cpu/loops/sort/sort.h"

#include <string.h>

#include "cpu/loops/sort/key_vector.h"

enum {
    ROWS = 16, /* vectors in the largest network */
    BATCH = 8, /* vectors that a split reads from one end at a time */
};

FR_INLINE int64_t highest_key(int size) { return size == 4 ? INT32_MAX : INT64_MAX; }

/* A bitonic network counts key i as row i % rows and lane i / rows, so that most of its stages need no
 * shuffle. A stage orders each key with key i ^ `partner`. */
FR_INLINE void stage(key_vector *v, int rows, int partner, int size) {
    if (partner == 0 || partner >= rows * LANES(size)) return;
    int lane_bits = partner / rows, top_bit = lane_bits & ~(lane_bits >> 1);
    FR_UNROLL
    for (int row = 0; row < rows; row++) {
        int other = row ^ partner % rows;
        if (other < row) continue;
        if (!lane_bits) {
            order(&v[row], &v[other], size);
            continue;
        }
        key_vector low = v[row], high = exchange(v[other], lane_bits, size);
        order(&low, &high, size);
        v[row] = choose(low, high, top_bit, size);
        if (other != row) v[other] = exchange(choose(high, low, top_bit, size), lane_bits, size);
    }
}

/* Makes sorted runs of `length` from ones half as long. It is spelt out so that `v` stays in registers. */
FR_INLINE void merge(key_vector *v, int rows, int length, int size) {
    if (length > rows * LANES(size)) return;
    stage(v, rows, length - 1, size);
    stage(v, rows, length / 4, size), stage(v, rows, length / 8, size), stage(v, rows, length / 16, size);
    stage(v, rows, length / 32, size), stage(v, rows, length / 64, size);
    stage(v, rows, length / 128, size), stage(v, rows, length / 256, size);
}

/* Doing this log2(rows) times turns the network's order into that of memory. */
FR_INLINE void riffle(key_vector *v, int rows, int size) {
    key_vector zipped[ROWS];
    FR_UNROLL
    for (int row = 0; row < rows; row++) zipped[row] = zip(v[row / 2], v[(rows + row) / 2], row % 2, size);
    FR_UNROLL
    for (int row = 0; row < rows; row++) v[row] = zipped[row];
}

/* The keys fill more than half of the rows. */
FR_INLINE void sort_rows(char *keys, int64_t count, int rows, int size) {
    key_vector v[ROWS], filler = spread(highest_key(size), size);
    const int64_t lanes = LANES(size);
    FR_UNROLL
    for (int row = 0; row < rows; row++)
        v[row] = row < rows / 2 ? load(keys + row * lanes * size, size)
                                : load_some(keys + row * lanes * size, count - row * lanes, filler, size);
    merge(v, rows, 2, size), merge(v, rows, 4, size), merge(v, rows, 8, size), merge(v, rows, 16, size);
    merge(v, rows, 32, size), merge(v, rows, 64, size), merge(v, rows, 128, size), merge(v, rows, 256, size);
    if (lanes > 1 && rows >= 2) riffle(v, rows, size);
    if (lanes > 1 && rows >= 4) riffle(v, rows, size);
    if (lanes > 1 && rows >= 8) riffle(v, rows, size);
    if (lanes > 1 && rows >= 16) riffle(v, rows, size);
    FR_UNROLL
    for (int row = 0; row < rows; row++)
        if (row < rows / 2)
            store(keys + row * lanes * size, v[row], size);
        else
            store_some(keys + row * lanes * size, count - row * lanes, v[row], size);
}

FR_INLINE void sort_few(char *keys, int64_t count, int size) {
    if (count > 8 * LANES(size))
        sort_rows(keys, count, 16, size);
    else if (count > 4 * LANES(size))
        sort_rows(keys, count, 8, size);
    else if (count > 2 * LANES(size))
        sort_rows(keys, count, 4, size);
    else if (count > LANES(size))
        sort_rows(keys, count, 2, size);
    else
        sort_rows(keys, count, 1, size);
}

static void sort_few_4(char *keys, int64_t count) { sort_few(keys, count, 4); }
static void sort_few_8(char *keys, int64_t count) { sort_few(keys, count, 8); }

FR_INLINE int64_t sample(const char *keys, int64_t count, double fraction, int size) {
    const int64_t few = ROWS * LANES(size);
    key_vector room[ROWS];
    char *drawn = (char *)room;
    int64_t taken = count > 256 * few ? few : count > 16 * few ? fr_max(few / 8, 8) : fr_max(LANES(size), 4);
    int64_t step = (count / taken - 1) | 1; /* an even one is likelier to match a period of the data */
    for (int64_t i = 0; i < taken; i++) memcpy(drawn + i * size, keys + (i * step + step / 2) * size, size);
    (size == 4 ? sort_few_4 : sort_few_8)(drawn, taken);
    return key_at(drawn + (int64_t)(fraction * (double)(taken - 1)) * size, size);
}

/* Lesser keys are written from `left` up, and greater ones from `right` down. */
typedef struct {
    char *left, *right;
} gap;

/* Both ends get the whole vector, so each needs room for one, or else the gap is just one wide. */
FR_INLINE void deal(gap *g, key_vector v, key_vector pivot, int size) {
    int64_t above;
    v = part(v, pivot, &above, size);
    store(g->left, v, size);
    store(g->right - LANES(size) * size, v, size);
    g->left += (LANES(size) - above) * size;
    g->right -= above * size;
}

/* A batch from each end is set aside. Reading from the end that has less room then keeps enough at both. */
FR_INLINE int64_t split(char *keys, int64_t count, int64_t pivot_key, int size) {
    const int64_t vector = LANES(size) * size, batch = BATCH * vector;
    key_vector pivot = spread(pivot_key, size), held[3 * BATCH];
    gap g = {keys, keys + count * size};
    const char *first = g.left + batch, *end = g.right - batch;
    FR_UNROLL
    for (int i = 0; i < BATCH; i++) {
        held[i] = load(g.left + i * vector, size);
        held[BATCH + i] = load(end + i * vector, size);
    }
    while (end - first >= batch) {
        bool from_left = first - g.left <= g.right - end;
        const char *from = from_left ? first : end - batch;
        first += from_left ? batch : 0;
        end -= from_left ? 0 : batch;
        key_vector v[BATCH];
        FR_UNROLL
        for (int i = 0; i < BATCH; i++) v[i] = load(from + i * vector, size);
        FR_UNROLL
        for (int i = 0; i < BATCH; i++) deal(&g, v[i], pivot, size);
    }
    int held_count = 2 * BATCH;
    for (; end - first >= vector; first += vector) held[held_count++] = load(first, size);
    /* The filler comes last among the lesser keys, where it is written over. */
    int64_t odd = (end - first) / size;
    deal(&g, load_some(first, odd, spread(~highest_key(size), size), size), pivot, size);
    g.left -= vector - odd * size;
    for (int i = 0; i < held_count; i++) deal(&g, held[i], pivot, size);
    return (g.left - keys) / size;
}

static int64_t sample_4(const char *keys, int64_t n, double fraction) { return sample(keys, n, fraction, 4); }
static int64_t sample_8(const char *keys, int64_t n, double fraction) { return sample(keys, n, fraction, 8); }
static int64_t split_4(char *keys, int64_t count, int64_t pivot) { return split(keys, count, pivot, 4); }
static int64_t split_8(char *keys, int64_t count, int64_t pivot) { return split(keys, count, pivot, 8); }

const fr_sort_loops FR_FOR_ISA(fr_sort_loops)[2] = {
    {4, LANES(4) * ROWS, sort_few_4, sample_4, split_4},
    {8, LANES(8) * ROWS, sort_few_8, sample_8, split_8},
};
