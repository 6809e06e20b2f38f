/* Combines values of type FR_T with the elements at offsets. */

FR_INLINE void FR_FN(scatter)(const fr_span *span, FR_TYPE combine(FR_TYPE, FR_TYPE)) {
    int64_t n = span->n, target_step = span->step[0], offset_step = span->step[1], value_step = span->step[2];
    bool whole_rows = offset_step == 0 && target_step == sizeof(FR_TYPE) && value_step == sizeof(FR_TYPE);
    for (int64_t r = 0; r < span->rows; r++) {
        char *target = span->data[0] + r * span->pitch[0];
        const char *offsets = span->data[1] + r * span->pitch[1],
                   *values = span->data[2] + r * span->pitch[2];
        if (whole_rows) {
            FR_TYPE *row = (FR_TYPE *)target + *(const int64_t *)offsets;
            FR_MAP_VECTORISE
            for (int64_t i = 0; i < n; i++) row[i] = combine(row[i], ((const FR_TYPE *)values)[i]);
            continue;
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < n; i++) {
            FR_TYPE *old =
                (FR_TYPE *)(target + i * target_step) + *(const int64_t *)(offsets + i * offset_step);
            *old = combine(*old, *(const FR_TYPE *)(values + i * value_step));
        }
    }
}

/* The compiler drops those that no table names. */
FR_OUTLINE void FR_FN(scatter_add)(const fr_span *span) { FR_FN(scatter)(span, FR_FN(add)); }
FR_OUTLINE void FR_FN(scatter_multiply)(const fr_span *span) { FR_FN(scatter)(span, FR_FN(multiply)); }
FR_OUTLINE void FR_FN(scatter_maximum)(const fr_span *span) { FR_FN(scatter)(span, FR_FN(maximum)); }
FR_OUTLINE void FR_FN(scatter_minimum)(const fr_span *span) { FR_FN(scatter)(span, FR_FN(minimum)); }
#ifdef DIVIDES
FR_OUTLINE void FR_FN(scatter_divide)(const fr_span *span) { FR_FN(scatter)(span, FR_FN(divide)); }
#endif

#undef FR_T
