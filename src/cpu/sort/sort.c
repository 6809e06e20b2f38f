/* Sorts elements as keys, in the result's own memory. */
#include <string.h>

#include "base/pool.h"
#include "cpu/sort/rows.h"

typedef struct {
    const fr_sorting *sorting;
    const char *elements;
    char *keys;
    atomic_bool has_negative_zero;
} pass;

static void encode(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    pass *p = context;
    int64_t offset = begin * p->sorting->size;
    if (p->sorting->keys->encode(p->keys + offset, p->elements + offset, end - begin, p->sorting->style))
        atomic_store_explicit(&p->has_negative_zero, true, memory_order_relaxed);
}

static void decode(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    const pass *p = context;
    p->sorting->keys->decode(p->keys + begin * p->sorting->size, end - begin, p->sorting->style);
}

static inline bool is_zero(const char *element, int64_t size) {
    return size == 4 ? *(const float *)element == 0 : *(const double *)element == 0;
}

/* The two zeros are the only equal elements that can be told apart, so stability is just their order. */
static inline void restore_zeros(char *sorted, const char *elements, int64_t length, int64_t size) {
    const char *end = sorted + length * size;
    while (sorted < end && !is_zero(sorted, size)) sorted += size;
    const char *zeros_end = sorted;
    while (zeros_end < end && is_zero(zeros_end, size)) zeros_end += size;
    for (int64_t i = 0; i < length && sorted < zeros_end; i++, elements += size) {
        memcpy(sorted, elements, (size_t)size);
        sorted += is_zero(elements, size) * size;
    }
}

static void sort(const fr_sorting *s, int64_t first_row, int64_t count, int threads) {
    int64_t pitch = s->length * s->size;
    pass p = {s, s->elements + first_row * pitch, s->result + first_row * pitch, false};
    fr_parallel_for(count * s->length, FR_SORT_GRAIN, threads, encode, &p);
    for (int64_t row = 0; row < count; row++)
        fr_sort_keys(s->loops, p.keys + row * pitch, s->length, s->first, s->end, threads);
    fr_parallel_for(count * s->length, FR_SORT_GRAIN, threads, decode, &p);
    if (!p.has_negative_zero || s->end - s->first < s->length) return;
    for (int64_t row = 0; row < count; row++)
        if (s->size == 4)
            restore_zeros(p.keys + row * pitch, p.elements + row * pitch, s->length, 4);
        else
            restore_zeros(p.keys + row * pitch, p.elements + row * pitch, s->length, 8);
}

frit_status fr_cpu_sort(const fr_routine_call *call) {
    fr_sort_rows(call, sort);
    return FRIT_OK;
}
