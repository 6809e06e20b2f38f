/* Powers and hypot. x^y is exp(y log x). The product may reach 745, so the logarithm needs about ten bits
 * more than the type has, and is kept as a sum of two numbers. */

typedef struct {
    FR_TYPE high, low;
} FR_FN(pair);

FR_INLINE FR_TYPE FR_FN(product_error)(FR_TYPE a, FR_TYPE b) { return FR_FN(cancelling_fma)(a, b, -(a * b)); }

/* log(2^k (1 + f)) = k ln 2 + s + s^3 / 12 + s^5 P(s^2), where s = 2 f / (2 + f). */
FR_INLINE FR_FN(pair) FR_FN(long_log)(FR_TYPE k, FR_TYPE f) {
    FR_TYPE half_f = 0.5f * f, inverse = 1 / (1 + half_f), s = f * inverse;
    FR_TYPE s_error = FR_FN(cancelling_fma)(-s, half_f, f - s) * inverse;

    FR_TYPE twelfth = 1 / (FR_TYPE)12, square = s * s, cube = s * square, cubic = cube * twelfth;
    FR_TYPE cube_error = FR_FMA(s, FR_FN(product_error)(s, s), FR_FN(product_error)(s, square));
    FR_TYPE cubic_error = FR_FN(cancelling_fma)(cubic, -12, cube) + cube_error;

    FR_TYPE series = s + cubic, whole = k * FR_FN(ln2_parts)[0], high = whole + series;
    FR_TYPE slope = FR_FMA(square, FR_PICK(0.257f, FR_FMA(square, 0.064, 0.25)), 1);
    FR_TYPE low = FR_FMA(s_error, slope, FR_FMA(cubic_error, twelfth, s - series + cubic));
    low += FR_FMA(k, FR_FN(ln2_parts)[1], whole - high + series);
    FR_FN(pair) logarithm = {high, FR_FMA(cube * square, FR_POLYNOMIAL(power, square), low)};
    return logarithm;
}

FR_INLINE FR_FN(pair) FR_FN(power_exponent)(FR_TYPE k, FR_TYPE f, FR_TYPE y) {
    FR_FN(pair) logarithm = FR_FN(long_log)(k, f);
    FR_FN(pair)
    product = {y * logarithm.high, FR_FMA(y, logarithm.low, FR_FN(product_error)(y, logarithm.high))};
    return product;
}

/* exp(w) / 2^n. The error before the last rounding is under half an ULP, so exact powers come out exact. */
FR_INLINE FR_TYPE FR_FN(power_significand)(FR_FN(pair) w, FR_TYPE n) {
    FR_TYPE r = FR_FMA(n, -FR_FN(ln2_parts)[0], w.high) + FR_FMA(n, -FR_FN(ln2_parts)[1], w.low);
    FR_TYPE linear = 1 + r;
    return linear + FR_FMA(r * r, FR_POLYNOMIAL(expm1, r), 1 - linear + r);
}

/* A hard x makes the exponent NaN, which is hard too. */
FR_INLINE int FR_FN(power_is_hard)(FR_TYPE x, FR_TYPE y) {
    FR_FN(pair) w = FR_FN(power_exponent)(FR_FN(log_exponent)(x), FR_FN(log_fraction)(x), y);
    return FR_FN(exp_is_hard)(FR_FROM_BITS(FR_BITS(w.high + w.low) | FR_FN(mask)(FR_FN(log_is_hard)(x))));
}

FR_INLINE FR_TYPE FR_FN(power_easy)(FR_TYPE x, FR_TYPE y) {
    FR_FN(pair) w = FR_FN(power_exponent)(FR_FN(log_exponent)(x), FR_FN(log_fraction)(x), y);
    FR_TYPE count = FR_FN(exp_count)(w.high + w.low, 0);
    return FR_FN(scale_within_range)(FR_FN(power_significand)(w, count - FR_ROUNDER), count);
}

/* For finite x > 0. Past the bound on y, every x but 1 overflows or underflows. */
FR_INLINE FR_TYPE FR_FN(power_of_positive)(FR_TYPE x, FR_TYPE y) {
    FR_TYPE bounded = FR_FN(clamp)(y, -0x1p70f, 0x1p70f);
    FR_FN(pair) w = FR_FN(power_exponent)(FR_FN(any_log_exponent)(x), FR_FN(any_log_fraction)(x), bounded);
    FR_TYPE clamped = FR_FN(exp_clamp)(w.high + w.low),
            count = FR_FN(exp_count)(clamped, 2 * FR_EXPONENT_BIAS);
    FR_TYPE p = FR_FN(power_significand)(w, count - (FR_ROUNDER + 2 * FR_EXPONENT_BIAS));
    return FR_FN(scale_past_range)(FR_FN(select)(clamped == w.high + w.low, p, 2), count);
}

FR_INLINE FR_TYPE FR_FN(power)(FR_TYPE x, FR_TYPE y) {
    FR_TYPE base = FR_ABS(x), extreme = FR_FN(only_if)((base == 0) == (y < 0), FR_INFINITY);
    FR_TYPE power =
        FR_FN(select)((base > 0) & (base < FR_INFINITY), FR_FN(power_of_positive)(base, y), extreme);
    int is_whole = FR_FN(rint)(y) == y, is_odd = is_whole & (FR_FN(rint)(0.5f * y) != 0.5f * y);
    int is_undefined = (x != x) | (y != y) | ((x < 0) & (base < FR_INFINITY) & !is_whole);
    power = FR_FN(nan_if)(is_undefined, FR_FN(flip_sign)(power, FR_FN(only_if)(is_odd, x)));
    return FR_FN(select)((x == 1) | (y == 0), 1, power);
}

/* Scaling by a power of two near the larger side keeps the squares in range. */
FR_INLINE FR_TYPE FR_FN(hypot)(FR_TYPE a, FR_TYPE b) {
    FR_TYPE run = FR_ABS(a), rise = FR_ABS(b);
    FR_TYPE side = FR_FN(clamp)(FR_FN(larger)(run, rise), FR_SMALLEST_NORMAL, 1 / FR_SMALLEST_NORMAL);
    FR_WORD scale = FR_BITS(side) & FR_BITS(FR_INFINITY);
    FR_TYPE inverse = FR_FROM_BITS(2 * FR_BITS(1) - scale), x = a * inverse, y = b * inverse;
    FR_TYPE length = FR_FN(sqrt)(FR_FMA(x, x, y * y)) * FR_FROM_BITS(scale);
    return FR_FN(select)((run == FR_INFINITY) | (rise == FR_INFINITY), FR_INFINITY, length);
}
