/* Multiply-adds on the widest vectors, with nothing to wait for. peak.py compiles this for each ELEMENT. */
#include <stdint.h>

#ifndef ELEMENT
#define ELEMENT float
#endif

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, CHAINS = 24 };
#elif defined(__AVX__)
enum { VECTOR_BYTES = 32, CHAINS = 12 };
#elif defined(__aarch64__)
enum { VECTOR_BYTES = 16, CHAINS = 24 };
#else
enum { VECTOR_BYTES = 16, CHAINS = 12 };
#endif

typedef ELEMENT vector __attribute__((vector_size(VECTOR_BYTES)));

/* Gives the number of floating-point operations. */
int64_t multiply_and_add(int64_t turns) {
    volatile ELEMENT unknown = 0.5;
    vector factor = (vector){0} + unknown, term = (vector){0} + unknown, chains[CHAINS];
#pragma GCC unroll 32
    for (int i = 0; i < CHAINS; i++) chains[i] = (vector){0} + unknown;
    for (int64_t turn = 0; turn < turns; turn++) {
#pragma GCC unroll 32
        for (int i = 0; i < CHAINS; i++) chains[i] = chains[i] * factor + term;
    }
    __attribute__((unused)) volatile vector kept;
#pragma GCC unroll 32
    for (int i = 0; i < CHAINS; i++) kept = chains[i];
    return 2 * turns * CHAINS * (int64_t)(VECTOR_BYTES / sizeof(ELEMENT));
}
