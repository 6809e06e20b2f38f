/* The reductions of type FR_T. FR_EXACT says that the order of combining cannot matter, and FR_SUMS that the
 * type has sums and products. `op` is a constant wherever these are inlined. */

#define LANES ((int64_t)(LANE_BYTES / sizeof(FR_TYPE)))

FR_INLINE FR_TYPE FR_FN(combine)(int op, FR_TYPE a, FR_TYPE b) {
    if (op == FR_OP_SUM) return FR_FN(add)(a, b);
    if (op == FR_OP_PROD) return FR_FN(multiply)(a, b);
    return op == FR_OP_MIN || op == FR_OP_ARGMIN ? FR_FN(minimum)(a, b) : FR_FN(maximum)(a, b);
}

FR_INLINE void FR_FN(combine_lanes)(int op, FR_TYPE *into, const FR_TYPE *from, int64_t count) {
    FR_MAP_UNROLL
    for (int64_t j = 0; j < count; j++) into[j] = FR_FN(combine)(op, into[j], from[j]);
}

FR_INLINE void FR_FN(copy_lanes)(FR_TYPE *into, const FR_TYPE *from, int64_t count) {
    FR_MAP_UNROLL
    for (int64_t j = 0; j < count; j++) into[j] = from[j];
}

/* The lanes are the same on every instruction set, so sums have the same bits on all of them. */
FR_INLINE FR_TYPE FR_FN(reduce_run)(int op, const FR_TYPE *x, int64_t n) {
    FR_TYPE total = x[0];
    int64_t i = 1;
    if (FR_EXACT) {
        if (op == FR_OP_MIN || op == FR_OP_MAX) i = 0; /* harmless, and keeps whole vectors */
    } else if (n >= LANES / 4) {
        FR_TYPE quarter[LANES / 4];
        if (n >= LANES) {
            FR_TYPE lanes[LANES];
            FR_FN(copy_lanes)(lanes, x, LANES);
            for (i = LANES; i + LANES <= n; i += LANES) FR_FN(combine_lanes)(op, lanes, x + i, LANES);
            FR_FN(combine_lanes)(op, lanes, lanes + LANES / 2, LANES / 2);
            FR_FN(combine_lanes)(op, lanes, lanes + LANES / 4, LANES / 4);
            FR_FN(copy_lanes)(quarter, lanes, LANES / 4);
        } else {
            FR_FN(copy_lanes)(quarter, x, i = LANES / 4);
        }
        for (; i + LANES / 4 <= n; i += LANES / 4) FR_FN(combine_lanes)(op, quarter, x + i, LANES / 4);
        FR_FN(combine_lanes)(op, quarter, quarter + LANES / 8, LANES / 8);
        FR_FN(combine_lanes)(op, quarter, quarter + LANES / 16, LANES / 16);
        FR_FN(combine_lanes)(op, quarter, quarter + LANES / 32, LANES / 32);
        total = quarter[0];
    }
    for (; i < n; i++) total = FR_FN(combine)(op, total, x[i]);
    return total;
}

/* Long sums go in runs whose totals are added pairwise, by the carries of a binary counter. */
FR_INLINE FR_TYPE FR_FN(reduce_row)(int op, const FR_TYPE *x, int64_t n) {
    if (FR_EXACT || op != FR_OP_SUM) return FR_FN(reduce_run)(op, x, n);
    FR_TYPE totals[64];
    int depth = 0;
    for (int64_t done = 0, runs = 1; done < n; done += SERIAL_TERMS * LANES, runs++) {
        FR_TYPE total = FR_FN(reduce_run)(op, x + done, fr_min(n - done, SERIAL_TERMS * LANES));
        if (done + SERIAL_TERMS * LANES >= n) {
            while (depth) total = FR_FN(combine)(op, totals[--depth], total);
            return total;
        }
        for (int64_t carry = runs; carry % 2 == 0; carry /= 2)
            total = FR_FN(combine)(op, totals[--depth], total);
        totals[depth++] = total;
    }
    return x[0];
}

FR_INLINE void FR_FN(reduce_strip)(int op, FR_TYPE *out, const char *x, int64_t pitch, int64_t rows,
                                   int64_t width) {
    FR_TYPE lanes[LANES];
    FR_FN(copy_lanes)(lanes, (const FR_TYPE *)x, width);
    for (int64_t r = 1; r < rows; r++)
        FR_FN(combine_lanes)(op, lanes, (const FR_TYPE *)(x + r * pitch), width);
    FR_FN(copy_lanes)(out, lanes, width);
}

FR_INLINE void FR_FN(reduce_across)(int op, const fr_span *span, fr_loop *self) {
    FR_TYPE *out = (FR_TYPE *)span->data[0];
    const FR_TYPE *x = (const FR_TYPE *)span->data[1];
    int64_t n = span->n, rows = span->rows, pitch = span->pitch[1], j = 0;
    if (!FR_EXACT && op == FR_OP_SUM && rows > SERIAL_TERMS) {
        FR_TYPE later[LANES];
        for (; j < n; j += LANES) {
            fr_span half = {
                {(char *)(out + j), (char *)(x + j)}, fr_min(n - j, LANES), rows / 2, .pitch = span->pitch};
            self(&half);
            half.data[0] = (char *)later;
            half.data[1] += half.rows * pitch;
            half.rows = rows - half.rows;
            self(&half);
            FR_FN(combine_lanes)(op, out + j, later, half.n);
        }
        return;
    }
    for (; j + LANES <= n; j += LANES)
        FR_FN(reduce_strip)(op, out + j, (const char *)(x + j), pitch, rows, LANES);
    for (; j + LANES / 4 <= n; j += LANES / 4)
        FR_FN(reduce_strip)(op, out + j, (const char *)(x + j), pitch, rows, LANES / 4);
    for (; j < n; j++) FR_FN(reduce_strip)(op, out + j, (const char *)(x + j), pitch, rows, 1);
}

/* Whether `x` displaces `best`, which came earlier. The first NaN is never displaced. */
FR_INLINE int FR_FN(beats)(int op, FR_TYPE x, FR_TYPE best) {
    int holds = op == FR_OP_ARGMIN ? FR_FN(less_equal)(best, x) : FR_FN(less_equal)(x, best);
    return (holds ^ 1) & FR_FN(equal)(best, best);
}

/* Finding the extreme and then looking for it takes fewer operations than carrying positions along. */
FR_INLINE int64_t FR_FN(find_in_row)(int op, const FR_TYPE *x, int64_t n) {
    FR_TYPE best = FR_FN(reduce_run)(op == FR_OP_ARGMIN ? FR_OP_MIN : FR_OP_MAX, x, n);
    int64_t i = 0;
    if (FR_FN(not_equal)(best, best)) {
        while (i < n - 1 && FR_FN(equal)(x[i], x[i])) i++;
        return i;
    }
    for (; i + SEARCH_RUN <= n; i += SEARCH_RUN) {
        int32_t found = 0; /* counted from the end, so that the first is the greatest */
        for (int32_t j = 0; j < SEARCH_RUN; j++) {
            int32_t here = (SEARCH_RUN - j) & -(int32_t)FR_FN(equal)(x[i + j], best);
            found = here > found ? here : found;
        }
        if (found) return i + SEARCH_RUN - found;
    }
    while (i < n - 1 && FR_FN(not_equal)(x[i], best)) i++;
    return i;
}

FR_INLINE void FR_FN(find_in_strip)(int op, const fr_span *span, int64_t first, int64_t width) {
    FR_TYPE best[SEARCH_LANES];
    int32_t where[SEARCH_LANES] = {0};
    const char *row = span->data[1] + first * (int64_t)sizeof(FR_TYPE);
    FR_FN(copy_lanes)(best, (const FR_TYPE *)row, width);
    for (int32_t r = 1; r < span->rows; r++) {
        const FR_TYPE *x = (const FR_TYPE *)(row + r * span->pitch[1]);
        FR_MAP_UNROLL
        for (int64_t j = 0; j < width; j++) {
            int better = FR_FN(beats)(op, x[j], best[j]);
            where[j] = better ? r : where[j];
            best[j] = better ? x[j] : best[j];
        }
    }
    int64_t *positions = (int64_t *)span->data[0] + first, base = (int64_t)(uintptr_t)span->data[3];
    for (int64_t j = 0; j < width; j++) positions[j] = base + where[j];
    FR_FN(copy_lanes)((FR_TYPE *)span->data[2] + first, best, width);
}

FR_INLINE void FR_FN(along)(int op, const fr_span *span) {
    for (int64_t r = 0; r < span->rows; r++) {
        const FR_TYPE *x = (const FR_TYPE *)(span->data[1] + r * span->pitch[1]);
        char *out = span->data[0] + r * span->pitch[0];
        if (fr_is_arg_reduction(op)) {
            int64_t position = FR_FN(find_in_row)(op, x, span->n);
            *(int64_t *)out = (int64_t)(uintptr_t)span->data[3] + position;
            *(FR_TYPE *)(span->data[2] + r * span->pitch[2]) = x[position];
        } else {
            *(FR_TYPE *)out = FR_FN(reduce_row)(op, x, span->n);
        }
    }
}

FR_INLINE void FR_FN(across)(int op, const fr_span *span, fr_loop *self) {
    if (!fr_is_arg_reduction(op)) {
        FR_FN(reduce_across)(op, span, self);
        return;
    }
    int64_t j = 0;
    for (; j + SEARCH_LANES <= span->n; j += SEARCH_LANES) FR_FN(find_in_strip)(op, span, j, SEARCH_LANES);
    for (; j < span->n; j++) FR_FN(find_in_strip)(op, span, j, 1);
}

FR_INLINE void FR_FN(merge)(int op, const fr_span *span) {
    if (!fr_is_arg_reduction(op)) {
        FR_FN(combine_lanes)(op, (FR_TYPE *)span->data[0], (const FR_TYPE *)span->data[1], span->n);
        return;
    }
    int64_t *where = (int64_t *)span->data[0];
    const int64_t *later_where = (const int64_t *)span->data[1];
    FR_TYPE *best = (FR_TYPE *)span->data[2];
    const FR_TYPE *later = (const FR_TYPE *)span->data[3];
    FR_MAP_VECTORISE
    for (int64_t j = 0, n = span->n; j < n; j++) {
        int64_t earlier_position = where[j], later_position = later_where[j];
        int better = FR_FN(beats)(op, later[j], best[j]);
        where[j] = better ? later_position : earlier_position;
        best[j] = better ? later[j] : best[j];
    }
}

#define ALONG(OP)                                                                                            \
    static void FR_FN(along_##OP)(const fr_span *s) { FR_FN(along)(FR_OP_##OP, s); }
#define ACROSS(OP)                                                                                           \
    static void FR_FN(across_##OP)(const fr_span *s) { FR_FN(across)(FR_OP_##OP, s, FR_FN(across_##OP)); }
#define MERGE(OP)                                                                                            \
    static void FR_FN(merge_##OP)(const fr_span *s) { FR_FN(merge)(FR_OP_##OP, s); }
#define DEFINE(OP) ALONG(OP) ACROSS(OP) MERGE(OP)
#define ROW(OP) [FR_OP_##OP - FR_OP_SUM] = {FR_FN(along_##OP), FR_FN(across_##OP), FR_FN(merge_##OP)}

DEFINE(MIN)
DEFINE(MAX)
DEFINE(ARGMIN)
DEFINE(ARGMAX)
#if FR_SUMS
DEFINE(SUM)
DEFINE(PROD)
#endif

static const fr_reduce_loops FR_FN(reductions)[FR_REDUCTION_COUNT] = {
#if FR_SUMS
    ROW(SUM), ROW(PROD),
#endif
    ROW(MIN), ROW(MAX),  ROW(ARGMIN), ROW(ARGMAX),
};

#undef FR_T
