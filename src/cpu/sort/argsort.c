/* Sorts words that hold a key above its position, which makes the order stable. Where both do not fit, the
 * key's leading bits are sorted first, and then the rest within each run of ties. */
#include "base/pool.h"
#include "cpu/sort/rows.h"

typedef struct {
    const fr_sorting *sorting;
    const char *elements;
    int64_t *words;
    fr_packing packing;
    _Atomic int64_t low, high;
} row;

static void rank(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    row *r = context;
    const fr_sorting *s = r->sorting;
    fr_key_range range =
        s->keys->rank(r->words + begin, r->elements + begin * s->size, end - begin, s->style);
    if (end - begin == s->length) { /* no other thread has a part */
        atomic_store_explicit(&r->low, range.low, memory_order_relaxed);
        atomic_store_explicit(&r->high, range.high, memory_order_relaxed);
    }
    for (int64_t low = r->low; range.low < low && !atomic_compare_exchange_weak(&r->low, &low, range.low);) {
    }
    for (int64_t high = r->high;
         range.high > high && !atomic_compare_exchange_weak(&r->high, &high, range.high);) {
    }
}

static void pack(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    const row *r = context;
    r->sorting->keys->pack(r->words + begin, end - begin, begin, r->packing);
}

static void unpack(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    const row *r = context;
    r->sorting->keys->unpack(r->words + begin, end - begin, r->packing.position_bits);
}

static int bits_to_drop(int key_bits, int position_bits) {
    return (int)fr_max(0, key_bits + position_bits - 64);
}

static void sort_words(const row *r, int64_t *words, int64_t count, int threads) {
    fr_sort_keys(r->sorting->loops, (char *)words, count, 0, count, count > FR_SORT_GRAIN ? threads : 1);
}

/* The sorted words lack the last `unseen` bits of their keys. Each call sees at least five more. */
static void break_ties(const row *r, int64_t *words, int64_t count, int unseen, int threads) {
    const fr_sorting *s = r->sorting;
    int bits = r->packing.position_bits, dropped = bits_to_drop(unseen, bits);
    for (int64_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && words[end] >> bits == words[start] >> bits) end++;
        if (end - start == 1) continue;
        bool in_order = true;
        for (int64_t i = start; i < end; i++) {
            int64_t position = words[i] & (((int64_t)1 << bits) - 1), key;
            s->keys->rank(&key, r->elements + position * s->size, 1, s->style);
            uint64_t rest = ((uint64_t)key - (uint64_t)r->packing.low) & (((uint64_t)1 << unseen) - 1);
            words[i] = fr_packed(rest >> dropped, position, bits);
            in_order &= i == start || words[i - 1] < words[i];
        }
        if (!in_order) sort_words(r, words + start, end - start, threads);
        if (dropped) break_ties(r, words + start, end - start, dropped, threads);
    }
}

/* Moves the words above the pivot to the end, and says how many are not. */
static int64_t split(const row *r, int64_t *words, int64_t count, int64_t pivot) {
    const fr_sort_loops *loops = r->sorting->loops;
    if (count > loops->few) return loops->split((char *)words, count, pivot);
    loops->sort_few((char *)words, count);
    while (count && words[count - 1] > pivot) count--;
    return count;
}

/* Words that tie with the first or last of the sorted ones may belong among them. */
static void break_ties_near_sorted(const row *r, int threads) {
    const fr_sorting *s = r->sorting;
    int64_t positions = ((int64_t)1 << r->packing.position_bits) - 1, *words = r->words;
    int64_t least = words[s->first] & ~positions, most = words[s->end - 1] | positions;
    int64_t first = least == INT64_MIN ? 0 : split(r, words, s->first, least - 1);
    int64_t end = s->end + split(r, words + s->end, s->length - s->end, most);
    sort_words(r, words + first, s->first - first, threads);
    sort_words(r, words + s->end, end - s->end, threads);
    break_ties(r, words + first, end - first, r->packing.dropped, threads);
}

static void argsort(const fr_sorting *s, int64_t first_row, int64_t count, int threads) {
    int position_bits = fr_ceil_log2(s->length);
    for (int64_t at = first_row * s->length; count--; at += s->length) {
        row r = {s, s->elements + at * s->size, (int64_t *)s->result + at, .low = INT64_MAX,
                 .high = INT64_MIN};
        fr_parallel_for(s->length, FR_SORT_GRAIN, threads, rank, &r);
        int key_bits = 64 - __builtin_clzll(((uint64_t)r.high - (uint64_t)r.low) | 1);
        r.packing = (fr_packing){r.low, bits_to_drop(key_bits, position_bits), position_bits};
        fr_parallel_for(s->length, FR_SORT_GRAIN, threads, pack, &r);
        fr_sort_keys(s->loops, (char *)r.words, s->length, s->first, s->end, threads);
        if (r.packing.dropped) break_ties_near_sorted(&r, threads);
        fr_parallel_for(s->length, FR_SORT_GRAIN, threads, unpack, &r);
    }
}

frit_status fr_cpu_argsort(const fr_routine_call *call) {
    fr_sort_rows(call, argsort);
    return FRIT_OK;
}
