/* The hyperbolic functions and their inverses. */

/* sinh and cosh are finite for a little longer than exp, so they work with a quarter of it. */
FR_INLINE FR_TYPE FR_FN(hyperbolic_argument)(FR_TYPE x) {
    return FR_FN(clamp_above)(FR_ABS(x), FR_PICK(89.5f, 710.6));
}

/* With e = expm1(a), sinh a = (e + e / (e + 1)) / 2, which does not cancel near zero. */
FR_INLINE FR_TYPE FR_FN(sinh)(FR_TYPE x) {
    FR_TYPE quarter = FR_FN(shifted_expm1)(FR_FN(hyperbolic_argument)(x), 2);
    FR_TYPE magnitude = FR_FMA(quarter / (quarter + 0.25f), 0.5f, quarter + quarter);
    return FR_FN(select)(FR_ABS(x) < FR_NEGLIGIBLE, x, FR_FN(flip_sign)(magnitude, x));
}

FR_INLINE FR_TYPE FR_FN(cosh)(FR_TYPE x) {
    FR_TYPE a = FR_FN(hyperbolic_argument)(x), count = FR_FN(exp_count)(a, FR_EXPONENT_BIAS - 2);
    FR_TYPE p = FR_FN(close_exp_near_zero)(FR_FN(exp_rest)(a, count, FR_EXPONENT_BIAS - 2));
    FR_TYPE quarter = p * FR_FN(exp_scale)(count);
    return FR_FMA(quarter, 2, 0.125f / quarter);
}

/* With e = expm1(-2 a), tanh a = -e / (e + 2). */
FR_INLINE FR_TYPE FR_FN(tanh)(FR_TYPE x) {
    FR_TYPE e = FR_FN(expm1_of_negative)(-2 * FR_FN(clamp_above)(FR_ABS(x), 20));
    return FR_FN(copysign)(e / (e + 2), x);
}

/* log1p(near) while a^2 is finite. Far out, both arcsinh a and arccosh a are log(2 (1 + a)). */
FR_INLINE FR_TYPE FR_FN(hyperbola_angle)(FR_TYPE a, FR_TYPE near) {
    int is_far = a > 0x1p60f;
    FR_TYPE angle = FR_FN(scaled_log1p)(FR_FN(select)(is_far, a, near), FR_FN(only_if)(is_far, 1));
    return FR_FN(select)(a < FR_INFINITY, angle, a);
}

FR_INLINE FR_TYPE FR_FN(arcsinh)(FR_TYPE x) {
    FR_TYPE a = FR_ABS(x), near = FR_FMA(a, a / (1 + FR_FN(sqrt)(FR_FMA(a, a, 1))), a);
    return FR_FN(flip_sign)(FR_FN(hyperbola_angle)(a, near), x);
}

FR_INLINE FR_TYPE FR_FN(arccosh)(FR_TYPE x) {
    FR_TYPE t = x - 1, near = t + FR_FN(sqrt)(FR_FMA(t, t, t + t));
    return FR_FN(nan_if)(x < 1, FR_FN(hyperbola_angle)(x, near));
}

/* (1 + a) / (1 - a) = 1 + 2 a + 2 a^2 / (1 - a), where the division rounds only the small term. */
FR_INLINE FR_TYPE FR_FN(arctanh)(FR_TYPE x) {
    FR_TYPE a = FR_ABS(x), magnitude = 0.5f * FR_FN(finite_log1p)(FR_FMA(a + a, a / (1 - a), a + a));
    return FR_FN(flip_sign)(FR_FN(nan_if)(a > 1, FR_FN(select)(a < 1, magnitude, a * FR_INFINITY)), x);
}
