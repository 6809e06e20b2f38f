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

typedef float fr_floats __attribute__((vector_size(FR_MAP_VECTOR_BYTES)));

/* A vector's worth of bytes, as floats. */
#if defined(__AVX512F__)
#define FR_WIDEN(sign, from)                                                                                 \
    _mm512_cvtepi32_ps(_mm512_cvtep##sign##8_epi32(_mm_loadu_si128((const __m128i *)from)))
#elif defined(__AVX2__)
#define FR_WIDEN(sign, from)                                                                                 \
    _mm256_cvtepi32_ps(_mm256_cvtep##sign##8_epi32(_mm_loadl_epi64((const __m128i *)from)))
#else
#define FR_WIDEN(sign, from)                                                                                 \
    (fr_floats) { from[0], from[1], from[2], from[3] }
#endif
FR_INLINE fr_floats fr_vector_i8_to_f32(const fr_i8 *from) { return FR_WIDEN(i, from); }
FR_INLINE fr_floats fr_vector_u8_to_f32(const fr_u8 *from) { return FR_WIDEN(u, from); }

#endif
