/* Comparison and selection, for every real type. */

FR_INLINE fr_b8 FR_FN(equal)(FR_TYPE a, FR_TYPE b) { return a == b; }
FR_INLINE fr_b8 FR_FN(not_equal)(FR_TYPE a, FR_TYPE b) { return a != b; }
FR_INLINE fr_b8 FR_FN(less)(FR_TYPE a, FR_TYPE b) { return a < b; }
FR_INLINE fr_b8 FR_FN(less_equal)(FR_TYPE a, FR_TYPE b) { return a <= b; }
FR_INLINE FR_TYPE FR_FN(where)(fr_b8 condition, FR_TYPE x, FR_TYPE y) { return condition ? x : y; }
