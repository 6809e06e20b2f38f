/* The few steps that compilers do not make from plain C, for the widest vectors of this instruction set. */
#ifndef FR_CPU_LOOPS_VECTOR_H
#define FR_CPU_LOOPS_VECTOR_H

#include "cpu/loops/map.h"

typedef long long any_vector __attribute__((vector_size(FR_MAP_VECTOR_BYTES), aligned(1)));

#ifdef __x86_64__
#include <immintrin.h>

#if defined(__AVX512F__)
#define FR_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
#define FR_INTRINSIC(name) _mm256_##name
#else
#define FR_INTRINSIC(name) _mm_##name
#endif
#define fr_vector_sqrt_f32 FR_INTRINSIC(sqrt_ps)
#define fr_vector_sqrt_f64 FR_INTRINSIC(sqrt_pd)

/* Writes an aligned vector without fetching its line. */
FR_INLINE void stream_vector(void *to, any_vector value) {
    FR_INTRINSIC(stream_ps)(to, (__typeof__(FR_INTRINSIC(setzero_ps)()))value);
}
#else
#include <arm_neon.h>

#define fr_vector_sqrt_f32 vsqrtq_f32
#define fr_vector_sqrt_f64 vsqrtq_f64

FR_INLINE void stream_vector(void *to, any_vector value) { *(any_vector *)to = value; }
#endif

#endif
