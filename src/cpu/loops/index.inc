/* Adds values of type FR_T at offsets. */

static void FR_FN(scatter_add)(const fr_span *span) {
    int64_t n = span->n, target_step = span->step[0], offset_step = span->step[1], value_step = span->step[2];
    bool whole_rows = offset_step == 0 && target_step == sizeof(FR_TYPE) && value_step == sizeof(FR_TYPE);
    for (int64_t r = 0; r < span->rows; r++) {
        char *target = span->data[0] + r * span->pitch[0];
        const char *offsets = span->data[1] + r * span->pitch[1],
                   *values = span->data[2] + r * span->pitch[2];
        if (whole_rows) {
            FR_TYPE *row = (FR_TYPE *)target + *(const int64_t *)offsets;
            FR_MAP_VECTORISE
            for (int64_t i = 0; i < n; i++) row[i] = FR_FN(add)(row[i], ((const FR_TYPE *)values)[i]);
            continue;
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < n; i++) {
            FR_TYPE *sum =
                (FR_TYPE *)(target + i * target_step) + *(const int64_t *)(offsets + i * offset_step);
            *sum = FR_FN(add)(*sum, *(const FR_TYPE *)(values + i * value_step));
        }
    }
}

#undef FR_T
