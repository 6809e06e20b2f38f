/* erf and its inverse. */

/* erf a = -expm1(log(erfc a)). That logarithm is nearly a parabola, so one polynomial serves until erf is 1.
 */
FR_INLINE FR_TYPE FR_FN(erf)(FR_TYPE x) {
    FR_TYPE a = FR_FN(clamp_above)(FR_ABS(x), FR_PICK(4, 6));
    return FR_FN(copysign)(FR_FN(expm1_of_negative)(FR_FMA(a, FR_POLYNOMIAL(erf, a), -a)), x);
}

FR_INLINE int FR_FN(erfinv_is_hard)(FR_TYPE x) { return !(FR_ABS(x) <= 0.998f); }

FR_INLINE FR_TYPE FR_FN(erfinv_easy)(FR_TYPE x) {
    FR_TYPE a = FR_ABS(x);
    FR_TYPE w = -FR_FN(log_easy)(FR_HAS_FMA ? FR_FMA(-a, a, 1) : FR_FMA(1 - a, a, 1 - a));
    return FR_FN(flip_sign)(FR_FMA(a, FR_POLYNOMIAL(erfinv, w), a), x);
}

/* Newton's method on log(erfc y), from the asymptote of erfc, which is within 1% here. */
FR_OUTLINE FR_TYPE FR_FN(erfinv_tail)(FR_TYPE a) {
    if (!(a < 1)) return a == 1 ? FR_INFINITY : FR_NAN;
    FR_TYPE target = 1 - a, depth = -FR_FN(log_easy)(target);
    FR_TYPE y = FR_FN(sqrt)(depth - 0.5f * FR_FN(log_easy)(FR_PI * depth));
    for (int i = 0; i < FR_PICK(2, 3); i++) {
        FR_TYPE reached = FR_NATIVE(erfc)(y);
        FR_TYPE slope = FR_CONSTANT(1.1283791670955126) * FR_FN(exp_easy)(-y * y) / reached;
        y += FR_FN(log_easy)(reached / target) / slope;
    }
    return y;
}

FR_INLINE FR_TYPE FR_FN(erfinv)(FR_TYPE x) {
    if (FR_FN(erfinv_is_hard)(x)) return FR_FN(flip_sign)(FR_FN(erfinv_tail)(FR_ABS(x)), x);
    return FR_FN(erfinv_easy)(x);
}
