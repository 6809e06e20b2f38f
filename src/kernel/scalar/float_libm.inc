/* Transcendentals from the maths library. */

FR_INLINE FR_TYPE FR_FN(exp)(FR_TYPE a) { return FR_NATIVE(exp)(a); }
FR_INLINE FR_TYPE FR_FN(expm1)(FR_TYPE a) { return FR_NATIVE(expm1)(a); }
FR_INLINE FR_TYPE FR_FN(log)(FR_TYPE a) { return FR_NATIVE(log)(a); }
FR_INLINE FR_TYPE FR_FN(log1p)(FR_TYPE a) { return FR_NATIVE(log1p)(a); }
FR_INLINE FR_TYPE FR_FN(log2)(FR_TYPE a) { return FR_NATIVE(log2)(a); }
FR_INLINE FR_TYPE FR_FN(log10)(FR_TYPE a) { return FR_NATIVE(log10)(a); }
FR_INLINE FR_TYPE FR_FN(sin)(FR_TYPE a) { return FR_NATIVE(sin)(a); }
FR_INLINE FR_TYPE FR_FN(cos)(FR_TYPE a) { return FR_NATIVE(cos)(a); }
FR_INLINE FR_TYPE FR_FN(tan)(FR_TYPE a) { return FR_NATIVE(tan)(a); }
FR_INLINE FR_TYPE FR_FN(arcsin)(FR_TYPE a) { return FR_NATIVE(asin)(a); }
FR_INLINE FR_TYPE FR_FN(arccos)(FR_TYPE a) { return FR_NATIVE(acos)(a); }
FR_INLINE FR_TYPE FR_FN(arctan)(FR_TYPE a) { return FR_NATIVE(atan)(a); }
FR_INLINE FR_TYPE FR_FN(sinh)(FR_TYPE a) { return FR_NATIVE(sinh)(a); }
FR_INLINE FR_TYPE FR_FN(cosh)(FR_TYPE a) { return FR_NATIVE(cosh)(a); }
FR_INLINE FR_TYPE FR_FN(tanh)(FR_TYPE a) { return FR_NATIVE(tanh)(a); }
FR_INLINE FR_TYPE FR_FN(arcsinh)(FR_TYPE a) { return FR_NATIVE(asinh)(a); }
FR_INLINE FR_TYPE FR_FN(arccosh)(FR_TYPE a) { return FR_NATIVE(acosh)(a); }
FR_INLINE FR_TYPE FR_FN(arctanh)(FR_TYPE a) { return FR_NATIVE(atanh)(a); }
FR_INLINE FR_TYPE FR_FN(erf)(FR_TYPE a) { return FR_NATIVE(erf)(a); }
FR_INLINE FR_TYPE FR_FN(power)(FR_TYPE a, FR_TYPE b) { return FR_NATIVE(pow)(a, b); }
FR_INLINE FR_TYPE FR_FN(arctan2)(FR_TYPE a, FR_TYPE b) { return FR_NATIVE(atan2)(a, b); }
FR_INLINE FR_TYPE FR_FN(hypot)(FR_TYPE a, FR_TYPE b) { return FR_NATIVE(hypot)(a, b); }
FR_INLINE FR_TYPE FR_FN(sigmoid)(FR_TYPE a) { return 1 / (1 + FR_FN(exp)(-a)); }
FR_INLINE FR_TYPE FR_FN(erfinv)(FR_TYPE a) { return a * FR_NAN; }
FR_INLINE FR_TYPE FR_FN(logaddexp)(FR_TYPE a, FR_TYPE b) {
    return FR_FN(maximum)(a, b) + FR_FN(log1p)(FR_FN(exp)(a == b ? 0 : -FR_ABS(a - b)));
}
