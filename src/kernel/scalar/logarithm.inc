/* Logarithms. Each writes x as 2^k (1 + f), with whole k and 1 + f between sqrt(1/2) and sqrt(2). */

/* k in the place of the exponent field, for a positive normal x. */
FR_INLINE FR_WORD FR_FN(log_exponent_bits)(FR_TYPE x) {
    return (FR_BITS(x) - FR_BITS(FR_CONSTANT(0.70710678118654752))) & ~(FR_WORD)0 << FR_FRACTION_WIDTH;
}

/* Few vector units convert 64-bit integers, so float64 reads k from the fraction of a large number. */
FR_INLINE FR_TYPE FR_FN(log_exponent)(FR_TYPE x) {
    FR_WORD bits = FR_FN(log_exponent_bits)(x);
    return FR_PICK((fr_f32)((fr_i32)bits >> 23),
                   FR_FROM_BITS(bits >> 52 ^ FR_BITS(FR_ALL_WHOLE + 2048)) - (FR_ALL_WHOLE + 2048));
}

FR_INLINE FR_TYPE FR_FN(log_fraction)(FR_TYPE x) {
    return FR_FROM_BITS(FR_BITS(x) - FR_FN(log_exponent_bits)(x)) - 1;
}

/* log(1 + f) - f + addend. For float64 a division is cheaper than the dozen terms that it saves. */
FR_INLINE FR_TYPE FR_FN(log_curve)(FR_TYPE f, FR_TYPE addend) {
    if (FR_WIDTH == 32) return FR_FMA(f, f * FR_POLYNOMIAL(log, f), addend);
    FR_TYPE s = f / (2 + f), square = s * s;
    return FR_FMA(s, FR_FMA(square, FR_POLYNOMIAL(log, square), -f), addend);
}

FR_INLINE FR_TYPE FR_FN(log_from_parts)(FR_TYPE k, FR_TYPE f) {
    return FR_FMA(k, FR_LN2, FR_FN(log_curve)(f, f));
}

/* The multiple of f makes up for the rounding of log2(e), and likewise of log10(e) below. */
FR_INLINE FR_TYPE FR_FN(log2_from_parts)(FR_TYPE k, FR_TYPE f) {
    FR_TYPE small_terms = FR_FN(log_curve)(f, f * FR_PICK(1.3349758e-8f, 1.4109201e-17));
    return FR_FMA(f, FR_LOG2_E, small_terms * FR_LOG2_E) + k;
}

/* The large term comes last and is exact, so that powers of ten give whole numbers. */
FR_INLINE FR_TYPE FR_FN(log10_from_parts)(FR_TYPE k, FR_TYPE f) {
    FR_TYPE log10_e = FR_CONSTANT(0.43429448190325183);
    FR_TYPE small_terms = FR_FN(log_curve)(f, f * FR_PICK(-2.3263132e-8f, 2.5289745e-17));
    FR_TYPE rest = FR_FMA(f, log10_e, FR_FMA(small_terms, log10_e, k * FR_FN(log10_of_2_parts)[1]));
    return FR_FMA(k, FR_FN(log10_of_2_parts)[0], rest);
}

/* A subnormal x times 2^width is normal. */
FR_INLINE FR_TYPE FR_FN(normalised)(FR_TYPE x) {
    return x * FR_FN(select)(x < FR_SMALLEST_NORMAL, FR_PICK(0x1p32f, 0x1p64), 1);
}

FR_INLINE FR_TYPE FR_FN(any_log_exponent)(FR_TYPE x) {
    return FR_FN(log_exponent)(FR_FN(normalised)(x)) - FR_FN(only_if)(x < FR_SMALLEST_NORMAL, FR_WIDTH);
}

FR_INLINE FR_TYPE FR_FN(any_log_fraction)(FR_TYPE x) { return FR_FN(log_fraction)(FR_FN(normalised)(x)); }

/* A finite `logarithm`, unless x is zero, negative, infinite or NaN. */
FR_INLINE FR_TYPE FR_FN(log_special_cases)(FR_TYPE x, FR_TYPE logarithm) {
    FR_TYPE special = FR_FN(nan_if)(x < 0, (x - 1) * FR_INFINITY);
    return FR_FN(select)((x > 0) & (x < FR_INFINITY), logarithm, special);
}

/* Adding one to the exponent field wraps infinities and NaN round, so that one comparison finds all that is
 * not positive and normal. */
FR_INLINE int FR_FN(log_is_hard)(FR_TYPE x) {
    return !(FR_FROM_BITS(FR_BITS(x) + FR_BITS(FR_SMALLEST_NORMAL)) >= 2 * FR_SMALLEST_NORMAL);
}

FR_INLINE int FR_FN(log2_is_hard)(FR_TYPE x) { return FR_FN(log_is_hard)(x); }
FR_INLINE int FR_FN(log10_is_hard)(FR_TYPE x) { return FR_FN(log_is_hard)(x); }

FR_INLINE FR_TYPE FR_FN(log_easy)(FR_TYPE x) {
    return FR_FN(log_from_parts)(FR_FN(log_exponent)(x), FR_FN(log_fraction)(x));
}

FR_INLINE FR_TYPE FR_FN(log)(FR_TYPE x) {
    FR_TYPE k = FR_FN(any_log_exponent)(x), f = FR_FN(any_log_fraction)(x);
    return FR_FN(log_special_cases)(x, FR_FN(log_from_parts)(k, f));
}

FR_INLINE FR_TYPE FR_FN(log2_easy)(FR_TYPE x) {
    return FR_FN(log2_from_parts)(FR_FN(log_exponent)(x), FR_FN(log_fraction)(x));
}

FR_INLINE FR_TYPE FR_FN(log2)(FR_TYPE x) {
    FR_TYPE k = FR_FN(any_log_exponent)(x), f = FR_FN(any_log_fraction)(x);
    return FR_FN(log_special_cases)(x, FR_FN(log2_from_parts)(k, f));
}

FR_INLINE FR_TYPE FR_FN(log10_easy)(FR_TYPE x) {
    return FR_FN(log10_from_parts)(FR_FN(log_exponent)(x), FR_FN(log_fraction)(x));
}

FR_INLINE FR_TYPE FR_FN(log10)(FR_TYPE x) {
    FR_TYPE k = FR_FN(any_log_exponent)(x), f = FR_FN(any_log_fraction)(x);
    return FR_FN(log_special_cases)(x, FR_FN(log10_from_parts)(k, f));
}

/* log(2^extra (1 + x)) for finite x > -1. f = x / 2^k + (1 / 2^k - 1) keeps the bits that 1 + x loses. */
FR_INLINE FR_TYPE FR_FN(scaled_log1p)(FR_TYPE x, FR_TYPE extra) {
    FR_WORD exponent = FR_FN(log_exponent_bits)(1 + x);
    FR_TYPE f = FR_FROM_BITS(FR_BITS(x) - exponent) + FR_FMA(FR_FROM_BITS(FR_BITS(4) - exponent), 0.25f, -1);
    return FR_FN(log_from_parts)(FR_FN(log_exponent)(1 + x) + extra, f);
}

/* Adding -0.0 changes nothing, so compilers drop it. */
FR_INLINE FR_TYPE FR_FN(finite_log1p)(FR_TYPE x) { return FR_FN(scaled_log1p)(x, -0.0f); }

FR_INLINE int FR_FN(log1p_is_hard)(FR_TYPE x) { return FR_FN(log_is_hard)(1 + x); }
FR_INLINE FR_TYPE FR_FN(log1p_easy)(FR_TYPE x) { return FR_FN(copysign)(FR_FN(finite_log1p)(x), x); }
FR_INLINE FR_TYPE FR_FN(log1p)(FR_TYPE x) { return FR_FN(log_special_cases)(1 + x, FR_FN(log1p_easy)(x)); }

FR_INLINE FR_TYPE FR_FN(logaddexp)(FR_TYPE a, FR_TYPE b) {
    FR_TYPE high = FR_FN(maximum)(a, b), low = FR_FN(smaller)(a, b);
    FR_TYPE gap = FR_FN(only_if)(a != b, low - high); /* equal infinities have no difference */
    /* exp multiplies the rounding error of a wide gap, which shows if `high` is too small to hide it. */
    FR_TYPE clamped = FR_FN(exp_clamp)(gap), count = FR_FN(exp_count)(clamped, 2 * FR_EXPONENT_BIAS);
    FR_TYPE error = low - gap - high;
    FR_TYPE r =
        FR_FN(exp_rest)(clamped, count, 2 * FR_EXPONENT_BIAS) + FR_FN(only_if)(FR_ABS(error) < 0.25f, error);
    return high + FR_FN(finite_log1p)(FR_FN(scale_past_range)(FR_FN(close_exp_near_zero)(r), count));
}
