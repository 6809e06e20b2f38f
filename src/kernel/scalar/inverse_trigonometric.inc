/* arcsin, arccos, arctan and arctan2. */

/* arcsin(a) up to a = 1/2, and arccos(a) / 2 = arcsin(sqrt((1 - a) / 2)) beyond. The two arguments cross at
 * 1/2, so the smaller is always the right one. */
FR_INLINE FR_TYPE FR_FN(folded_arcsin)(FR_TYPE a) {
    FR_TYPE folded_square = FR_FMA(a, -0.5f, 0.5f);
    FR_TYPE s = FR_FN(smaller)(a, FR_FN(sqrt)(folded_square)), square = FR_FN(smaller)(a * a, folded_square);
    return FR_FMA(s, square * FR_POLYNOMIAL(arcsin, square), s);
}

FR_INLINE FR_TYPE FR_FN(arcsin)(FR_TYPE x) {
    FR_TYPE a = FR_ABS(x), angle = FR_FN(folded_arcsin)(a);
    return FR_FN(flip_sign)(FR_FN(select)(a > 0.5f, FR_FMA(angle, -2, FR_PI / 2), angle), x);
}

FR_INLINE FR_TYPE FR_FN(arccos)(FR_TYPE x) {
    FR_TYPE a = FR_ABS(x), angle = FR_FN(flip_sign)(FR_FN(folded_arcsin)(a), x);
    return FR_FN(select)(a > 0.5f, FR_FMA(angle, 2, FR_FN(only_if)(x < 0, FR_PI)), FR_PI / 2 - angle);
}

/* The angle of a slope t from 0 to 1, or of the slope 1 / t if it is steep. */
FR_INLINE FR_TYPE FR_FN(unfolded_arctan)(FR_TYPE t, int is_steep) {
    FR_TYPE square = t * t, angle = FR_FMA(t, square * FR_POLYNOMIAL(arctan, square), t);
    return FR_ABS(FR_FN(only_if)(is_steep, FR_PI / 2) - angle);
}

FR_INLINE FR_TYPE FR_FN(arctan)(FR_TYPE x) {
    FR_TYPE a = FR_ABS(x);
    return FR_FN(flip_sign)(FR_FN(unfolded_arctan)(FR_FN(smaller)(a, 1 / a), a > 1), x);
}

FR_INLINE FR_TYPE FR_FN(arctan2)(FR_TYPE y, FR_TYPE x) {
    FR_TYPE rise = FR_ABS(y), run = FR_ABS(x);
    /* Taking the other side by its bits brings a NaN on either side to the quotient. */
    FR_TYPE shorter = FR_FN(smaller)(rise, run);
    FR_TYPE quotient = shorter / FR_FROM_BITS(FR_BITS(rise) ^ FR_BITS(run) ^ FR_BITS(shorter));
    /* Equal sides may be both zero or both infinite. */
    FR_TYPE slope = FR_FN(select)(rise == run, FR_FN(only_if)(run != 0, 1), quotient);
    FR_TYPE angle = FR_FN(unfolded_arctan)(slope, rise > run);
    return FR_FN(copysign)(FR_FN(only_if)(FR_FN(copysign)(1, x) < 0, FR_PI) - angle, y);
}
