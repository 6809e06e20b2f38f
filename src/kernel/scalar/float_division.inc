/* Float division to a whole quotient, and its remainders. They match NumPy and Python bit for bit. */

FR_INLINE FR_TYPE FR_FN(trunc_divide)(FR_TYPE a, FR_TYPE b) { return FR_FN(trunc)(a / b); }

/* The easy case has a quotient that a float holds exactly, and operands clear of overflow. */
FR_INLINE int FR_FN(fmod_is_hard)(FR_TYPE a, FR_TYPE b) {
    return !((FR_ABS(a) < FR_ABS(b) * FR_ALL_WHOLE) & (FR_ABS(a) + FR_ABS(b) < FR_PICK(0x1p126f, 0x1p1022)));
}

FR_INLINE FR_TYPE FR_FN(fmod_easy)(FR_TYPE a, FR_TYPE b) {
    FR_TYPE dividend = FR_ABS(a), divisor = FR_ABS(b);
    FR_TYPE rest = FR_FN(cancelling_fma)(-FR_FN(trunc)(dividend / divisor), divisor, dividend);
    /* The division may have rounded up to the next whole number. */
    return FR_FN(copysign)(rest + FR_FROM_BITS(FR_BITS(divisor) & FR_FN(mask)(rest < 0)), a);
}

FR_INLINE FR_TYPE FR_FN(fmod)(FR_TYPE a, FR_TYPE b) {
    return FR_FN(fmod_is_hard)(a, b) ? FR_NATIVE(fmod)(a, b) : FR_FN(fmod_easy)(a, b);
}

/* All ones if truncation rounded the quotient up, which leaves a rest whose sign is not the divisor's. */
FR_INLINE FR_WORD FR_FN(rounded_up_mask)(FR_TYPE rest, FR_TYPE b) {
    return FR_FN(mask)(FR_FN(flip_sign)(rest, b) < 0);
}

FR_INLINE FR_TYPE FR_FN(remainder_from_fmod)(FR_TYPE rest, FR_TYPE b) {
    return FR_FN(copysign)(rest + FR_FROM_BITS(FR_BITS(b) & FR_FN(rounded_up_mask)(rest, b)), b);
}

FR_INLINE int FR_FN(remainder_is_hard)(FR_TYPE a, FR_TYPE b) { return FR_FN(fmod_is_hard)(a, b); }

FR_INLINE FR_TYPE FR_FN(remainder_easy)(FR_TYPE a, FR_TYPE b) {
    return FR_FN(remainder_from_fmod)(FR_FN(fmod_easy)(a, b), b);
}

FR_INLINE FR_TYPE FR_FN(remainder)(FR_TYPE a, FR_TYPE b) {
    return FR_FN(remainder_from_fmod)(FR_FN(fmod)(a, b), b);
}

FR_INLINE FR_TYPE FR_FN(floor_divide_from_fmod)(FR_TYPE rest, FR_TYPE a, FR_TYPE b) {
    FR_TYPE nearly_whole = (a - rest) / b - FR_FROM_BITS(FR_BITS(1) & FR_FN(rounded_up_mask)(rest, b));
    FR_TYPE below = FR_FN(floor)(nearly_whole);
    FR_TYPE whole = below + FR_FROM_BITS(FR_BITS(1) & FR_FN(mask)(nearly_whole - below > 0.5f));
    return FR_FN(copysign)(whole, FR_FN(flip_sign)(a, b));
}

FR_INLINE int FR_FN(floor_divide_is_hard)(FR_TYPE a, FR_TYPE b) { return FR_FN(fmod_is_hard)(a, b); }

FR_INLINE FR_TYPE FR_FN(floor_divide_easy)(FR_TYPE a, FR_TYPE b) {
    return FR_FN(floor_divide_from_fmod)(FR_FN(fmod_easy)(a, b), a, b);
}

FR_INLINE FR_TYPE FR_FN(floor_divide)(FR_TYPE a, FR_TYPE b) {
    return b == 0 ? a / b : FR_FN(floor_divide_from_fmod)(FR_FN(fmod)(a, b), a, b);
}
