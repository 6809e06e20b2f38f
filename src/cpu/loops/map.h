/* Turns a function of one element into a vector loop. Everything here inlines into a loop that passes
 * constants, and the compiler vectorises the result. */
#ifndef FR_CPU_LOOPS_MAP_H
#define FR_CPU_LOOPS_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "cpu/loops/span.h"
#include "kernel/scalar/scalar.h"

#if defined(__AVX512F__)
enum { FR_MAP_VECTOR_BYTES = 64 };
#elif defined(__AVX2__)
enum { FR_MAP_VECTOR_BYTES = 32 };
#else
enum { FR_MAP_VECTOR_BYTES = 16 };
#endif

/* A result may be an input, which rules out `restrict`; these say that iterations are independent instead. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define FR_MAP_VECTORISE _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#define FR_MAP_UNROLL _Pragma("clang loop vectorize(assume_safety) interleave_count(4) unroll(disable)")
#define FR_MAP_INTERLEAVE FR_MAP_UNROLL
#define FR_MAP_HAS_INTERLEAVE_PRAGMA 1
#else
#define FR_MAP_VECTORISE _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#define FR_MAP_UNROLL _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#define FR_MAP_INTERLEAVE FR_MAP_VECTORISE
#define FR_MAP_HAS_INTERLEAVE_PRAGMA 0
#endif
#define FR_MAP_KEEP_ROLLED _Pragma("GCC unroll 1")
#define FR_MAP_KEEP_SCALAR __asm__ volatile("")

/* How the main loop runs. */
typedef enum {
    FR_MAP_SCALAR,      /* for what cannot vectorise */
    FR_MAP_SINGLE,      /* a vector at a time */
    FR_MAP_PAIRS,       /* two at a time, which for complex numbers is a vector of each part */
    FR_MAP_UNROLLED,    /* four vectors in turn, for what does little but load and store */
    FR_MAP_INTERLEAVED, /* four vectors in step, for long chains that would otherwise wait on their latency */
} fr_map_style;

/* GCC has no pragma for interleaving, but it does fill a whole vector of the narrowest type in a loop. So an
 * interleaved loop also stores a count, a quarter as wide as its elements, that nothing reads. */
typedef struct {
    uint8_t narrow;
    uint16_t wide;
} fr_map_count;

FR_INLINE void fr_map_keep_pace(void *counts, int64_t i, fr_map_count *count, int64_t element_size) {
    if (FR_MAP_HAS_INTERLEAVE_PRAGMA) return;
    if (element_size == 4)
        ((uint8_t *)counts)[i] = count->narrow++;
    else
        ((uint16_t *)counts)[i] = count->wide++;
}

#define FR_MAP_PRETEND_TO_READ(array) __asm__ volatile("" : : "m"(array))

/* Computes one element. It ignores the inputs past its arity. */
typedef void fr_map_element(void *result, const void *a, const void *b, const void *c);
#define FR_MAP_UNUSED __attribute__((unused))
#define FR_MAP_OPERANDS void *result, const void *a, FR_MAP_UNUSED const void *b, FR_MAP_UNUSED const void *c

/* The bytes in an element of each operand; 0 for those that are absent. */
typedef struct {
    int64_t result, a, b, c;
} fr_map_sizes;

typedef struct {
    char *result;
    const char *a, *b, *c;
} fr_map_row;

FR_INLINE int64_t fr_map_larger(int64_t a, int64_t b) { return a > b ? a : b; }
FR_INLINE int64_t fr_map_smaller(int64_t a, int64_t b) { return a < b ? a : b; }

FR_INLINE fr_map_row fr_map_first_row(const fr_span *span, fr_map_sizes sizes) {
    return (fr_map_row){span->data[0], span->data[1], span->data[sizes.b ? 2 : 1],
                        span->data[sizes.c ? 3 : 1]};
}

FR_INLINE fr_map_row fr_map_next_row(fr_map_row row, const fr_span *span, fr_map_sizes sizes) {
    return (fr_map_row){row.result + span->pitch[0], row.a + span->pitch[1],
                        row.b + (sizes.b ? span->pitch[2] : 0), row.c + (sizes.c ? span->pitch[3] : 0)};
}

/* The bytes from one element of each operand to the next. */
FR_INLINE fr_map_sizes fr_map_steps(fr_map_sizes sizes, unsigned scalars) {
    return (fr_map_sizes){sizes.result, scalars & 1 ? 0 : sizes.a, scalars & 2 ? 0 : sizes.b,
                          scalars & 4 ? 0 : sizes.c};
}

FR_INLINE fr_map_row fr_map_skip(fr_map_row row, fr_map_sizes steps, int64_t count) {
    return (fr_map_row){row.result + count * steps.result, row.a + count * steps.a, row.b + count * steps.b,
                        row.c + count * steps.c};
}

FR_INLINE void fr_map_at(fr_map_element *element, fr_map_row row, fr_map_sizes steps, int64_t i) {
    element(row.result + i * steps.result, row.a + i * steps.a, row.b + i * steps.b, row.c + i * steps.c);
}

/* A local copy cannot be reached by the loop's stores, so it stays in a register. */
FR_INLINE const char *fr_map_hold(const char *input, int64_t size, bool is_scalar, void *copy) {
    return is_scalar ? memcpy(copy, input, (size_t)size) : input;
}

FR_INLINE void fr_map_singly(fr_map_element *element, fr_map_row row, fr_map_sizes steps, int64_t start,
                             int64_t end) {
    FR_MAP_KEEP_ROLLED
    for (int64_t i = start; i < end; i++) {
        FR_MAP_KEEP_SCALAR;
        fr_map_at(element, row, steps, i);
    }
}

/* As many whole runs as fit; gives where they end. */
FR_INLINE int64_t fr_map_runs(fr_map_element *element, fr_map_row row, fr_map_sizes steps, int64_t start,
                              int64_t end, int64_t length) {
    FR_MAP_KEEP_ROLLED
    for (; start + length <= end; start += length) {
        fr_map_row run = fr_map_skip(row, steps, start);
        FR_MAP_VECTORISE
        for (int64_t i = 0; i < length; i++) fr_map_at(element, run, steps, i);
    }
    return start;
}

/* The length of the runs that finish a row. AVX-512 takes half a vector, to leave fewer single elements. */
FR_INLINE int64_t fr_map_short_run(int64_t narrowest) {
    return (narrowest < 4 ? 16 : fr_map_smaller(FR_MAP_VECTOR_BYTES, 32)) / narrowest;
}

/* Runs of fixed length need no remainder code from the compiler, which keeps loops small and quick to build.
 */
FR_INLINE void fr_map_dense(fr_map_element *element, fr_map_row row, fr_map_sizes steps, int64_t n,
                            fr_map_style style) {
    int64_t input = steps.a ? steps.a : steps.b;
    int64_t narrowest = fr_map_smaller(steps.result, input), widest = fr_map_larger(steps.result, input);
    int64_t vector = FR_MAP_VECTOR_BYTES / narrowest;
    int64_t long_run = fr_map_larger(vector, FR_MAP_VECTOR_BYTES / widest * 4),
            short_run = fr_map_short_run(narrowest);
    int64_t i = 0;
    if (style == FR_MAP_INTERLEAVED) {
        uint16_t counts[FR_MAP_VECTOR_BYTES / 2];
        for (; i + long_run <= n; i += long_run) {
            fr_map_row run = fr_map_skip(row, steps, i);
            fr_map_count count = {0, 0};
            FR_MAP_INTERLEAVE
            for (int64_t j = 0; j < long_run; j++) {
                fr_map_keep_pace(counts, j, &count, widest);
                fr_map_at(element, run, steps, j);
            }
        }
        FR_MAP_PRETEND_TO_READ(counts);
    } else if (style == FR_MAP_UNROLLED) {
        for (; i + long_run <= n; i += long_run) {
            fr_map_row run = fr_map_skip(row, steps, i);
            FR_MAP_UNROLL
            for (int64_t j = 0; j < long_run; j++) fr_map_at(element, run, steps, j);
        }
    } else {
        i = fr_map_runs(element, row, steps, i, n, style == FR_MAP_PAIRS ? 2 * vector : vector);
    }
    if (i == n) return;
    if (style != FR_MAP_PAIRS && (style != FR_MAP_SINGLE || short_run < vector))
        i = fr_map_runs(element, row, steps, i, n, short_run);
    fr_map_singly(element, row, steps, i, n);
}

FR_INLINE void fr_map(const fr_span *span, fr_map_element *element, fr_map_sizes sizes, unsigned scalars,
                      fr_map_style style) {
    fr_map_sizes steps = fr_map_steps(sizes, scalars);
    fr_map_row row = fr_map_first_row(span, sizes);
    for (int64_t n = span->n, rows = span->rows;; row = fr_map_next_row(row, span, sizes)) {
        fr_c128 a, b, c;
        fr_map_row held = {row.result, fr_map_hold(row.a, sizes.a, scalars & 1, &a),
                           fr_map_hold(row.b, sizes.b, scalars & 2, &b),
                           fr_map_hold(row.c, sizes.c, scalars & 4, &c)};
        if (style != FR_MAP_SCALAR)
            fr_map_dense(element, held, steps, n, style);
        else
            fr_map_singly(element, held, steps, 0, n);
        if (--rows == 0) return;
    }
}

#endif
