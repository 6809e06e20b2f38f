/* Conversions to and from float16 and bfloat16. They round to nearest even, and have no branches so that
 * loops over them vectorise. */
#ifndef FR_CORE_HALF_H
#define FR_CORE_HALF_H

#include <stdint.h>
#include <string.h>

static inline uint32_t fr_half_bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float fr_half_float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float fr_f16_to_f32(uint16_t half) {
    int32_t magnitude = half & 0x7fff;
    uint32_t exponent_shift = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
    uint32_t normal = ((uint32_t)magnitude << 13) + (exponent_shift << 23);
    uint32_t subnormal = fr_half_bits_of((float)magnitude * 0x1p-24f);
    return fr_half_float_of((magnitude < 0x400 ? subnormal : normal) | (uint32_t)(half & 0x8000) << 16);
}

static inline uint16_t fr_f32_to_f16(float value) {
    uint32_t bits = fr_half_bits_of(value);
    int32_t magnitude = (int32_t)(bits & 0x7fffffff);
    uint32_t normal = ((uint32_t)magnitude - ((127u - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
    /* Floats from 0.5 to 1 are as far apart as float16 subnormals, so the addition does the rounding. */
    uint32_t subnormal = fr_half_bits_of(fr_half_float_of((uint32_t)magnitude) + 0.5f) - 0x3f000000;
    uint32_t half = magnitude < 0x38800000 ? subnormal : normal;
    half = magnitude >= 0x47800000 ? 0x7c00 : half;
    half |= magnitude > 0x7f800000 ? 0x200 : 0;
    return (uint16_t)(half | (bits >> 16 & 0x8000));
}

static inline float fr_bf16_to_f32(uint16_t half) { return fr_half_float_of((uint32_t)half << 16); }

/* The nearest bfloat16, still as a float. */
static inline float fr_f32_round_to_bf16(float value) {
    uint32_t bits = fr_half_bits_of(value);
    uint32_t rounded = value != value ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
    return fr_half_float_of(rounded & 0xffff0000);
}

static inline uint16_t fr_f32_to_bf16(float value) {
    return (uint16_t)(fr_half_bits_of(fr_f32_round_to_bf16(value)) >> 16);
}

/* Truncates, and sets the last bit if that lost anything. Rounding this to a half type gives the same result
 * as rounding the double would. */
static inline float fr_f64_round_to_odd_f32(double value) {
    float nearest = (float)value;
    uint32_t bits = fr_half_bits_of(nearest);
    /* The scale keeps the error from underflowing wherever the last bit matters. */
    float excess = (float)(((double)nearest - value) * 0x1p100);
    uint32_t inexact = (excess < 0) | (excess > 0);
    uint32_t rounded_away = inexact & ~(fr_half_bits_of(excess) ^ bits) >> 31;
    return fr_half_float_of((bits - rounded_away) | inexact);
}

static inline uint16_t fr_f64_to_f16(double value) { return fr_f32_to_f16(fr_f64_round_to_odd_f32(value)); }
static inline uint16_t fr_f64_to_bf16(double value) { return fr_f32_to_bf16(fr_f64_round_to_odd_f32(value)); }

/* Bits that a double cannot hold become one sticky bit, so these round once too. float16 has no need: it
 * overflows long before. */
static inline uint16_t fr_u64_to_bf16(uint64_t value) {
    uint64_t lost = value >> 53 ? value & 0x7ff : 0;
    return fr_f64_to_bf16((double)((value - lost) | (lost ? 0x800 : 0)));
}

static inline uint16_t fr_i64_to_bf16(int64_t value) {
    return value < 0 ? fr_u64_to_bf16(0 - (uint64_t)value) | 0x8000 : fr_u64_to_bf16((uint64_t)value);
}

#endif
