/* The positions of a mask's true elements. Threads count their blocks, and then fill in their parts. */
#include <string.h>

#include "base/pool.h"
#include "cpu/lane_orders.h"
#include "cpu/routines.h"

enum { MOST_BLOCKS = 1024, SHORTEST_BLOCK = 16384 };

typedef struct {
    const uint8_t *mask;
    int64_t *positions;
    int64_t length, block;
    int64_t starts[MOST_BLOCKS + 1]; /* of each block's positions */
} job;

static void count_blocks(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    job *j = context;
    for (int64_t b = begin; b < end; b++) {
        int64_t count = 0, stop = fr_min(j->length, (b + 1) * j->block);
        for (int64_t at = b * j->block; at < stop; at += 240) {
            uint8_t some = 0; /* bytes add a vector at a time */
            for (int64_t i = at; i < fr_min(stop, at + 240); i++) some += j->mask[i] != 0;
            count += some;
        }
        j->starts[b + 1] = count;
    }
}

/* The room bounds every write, whatever outsiders do to a shared mask meanwhile. */
static void fill(const uint8_t *mask, int64_t at, int64_t stop, int64_t *out, const int64_t *room_end) {
    const uint64_t ones = 0x0101010101010101, sevens = 0x7f7f7f7f7f7f7f7f;
    for (; at + 8 <= stop && room_end - out >= 8; at += 8) {
        uint64_t bytes;
        memcpy(&bytes, mask + at, sizeof bytes);
        if (!bytes) continue;
        bytes = (((bytes & sevens) + sevens) | bytes) >> 7 & ones;
        const uint8_t *lanes = fr_lane_orders[~(bytes * 0x0102040810204080) >> 56];
        for (int i = 0; i < 8; i++) out[i] = at + lanes[i];
        out += bytes * ones >> 56;
    }
    for (; at < stop && out < room_end; at++) {
        *out = at;
        out += mask[at] != 0;
    }
    while (out < room_end) *out++ = 0;
}

static void fill_blocks(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    const job *j = context;
    fill(j->mask, begin * j->block, fr_min(j->length, end * j->block), j->positions + j->starts[begin],
         j->positions + j->starts[end]);
}

frit_status fr_cpu_compress(const fr_routine_call *call) {
    job j;
    j.mask = (const uint8_t *)call->inputs[0].data;
    j.positions = (int64_t *)call->result.data;
    j.length = call->inputs[0].size;
    j.block = fr_max(SHORTEST_BLOCK, fr_ceil_div(j.length, MOST_BLOCKS));
    int threads = fr_threads_for((double)j.length + (double)call->result.size);
    int64_t blocks = fr_ceil_div(j.length, j.block);
    j.starts[0] = 0;
    fr_parallel_for(blocks - 1, 4, threads, count_blocks, &j);
    for (int64_t b = 1; b < blocks; b++)
        j.starts[b] = fr_min(j.starts[b - 1] + j.starts[b], call->result.size);
    j.starts[blocks] = call->result.size;
    fr_parallel_for(blocks, 4, threads, fill_blocks, &j);
    return FRIT_OK;
}
