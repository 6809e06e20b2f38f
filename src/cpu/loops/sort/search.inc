/* Binary searches among elements of type FR_T. FR_PRECEDES is their order, and FR_COORDINATE a double that
 * never falls along it, with NaN last. */

static void FR_FN(lay_grid)(fr_search *s, uint32_t *starts, int64_t cells) {
    const FR_TYPE *table = s->sorted;
    int64_t count = s->window, first = 0, last = count - 1;
    while (first < last && !isfinite(FR_COORDINATE(table[first]))) first++;
    while (first < last && !isfinite(FR_COORDINATE(table[last]))) last--;
    s->origin = FR_COORDINATE(table[first]);
    s->last_cell = (double)(cells - 1);
    s->scale = s->last_cell / (FR_COORDINATE(table[last]) - s->origin);
    if (!(s->scale > 0 && isfinite(s->scale))) return;
    memset(starts, 0, (size_t)cells * sizeof *starts);
    FR_MAP_KEEP_ROLLED
    for (int64_t i = 0; i < count; i++) starts[cell_of(s, FR_COORDINATE(table[i]))]++;
    finish_grid(s, starts, cells);
}

/* The searches advance together, without branches, so that their loads overlap. Only the cells are found in
 * vectors: a vector that is filled one load at a time costs more than it saves. */
FR_INLINE void FR_FN(find_together)(const fr_search *s, const FR_TYPE *restrict values, int64_t count,
                                    int64_t *restrict found, bool right) {
    int32_t cells[TOGETHER];
    for (int64_t i = 0; s->starts && i < count; i++) cells[i] = cell_of(s, FR_COORDINATE(values[i]));
    for (int64_t i = 0; i < count; i++) {
        FR_MAP_KEEP_SCALAR;
        found[i] = s->starts ? s->starts[cells[i]] : 0;
    }
    for (int64_t length = s->window, half; length; length -= half) {
        half = length > 1 ? length / 2 : 1;
        const FR_TYPE *middles = (const FR_TYPE *)s->sorted + half - 1;
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++) {
            FR_MAP_KEEP_SCALAR;
            FR_TYPE element = middles[found[i]];
            found[i] +=
                half & -(int64_t)(right ? !FR_PRECEDES(values[i], element) : FR_PRECEDES(element, values[i]));
        }
    }
}

static void FR_FN(find)(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    const fr_search s = *(const fr_search *)context;
    for (; begin < end; begin += TOGETHER) {
        const FR_TYPE *values = (const FR_TYPE *)s.values + begin;
        int64_t count = fr_min(end - begin, TOGETHER);
        if (s.right)
            FR_FN(find_together)(&s, values, count, s.found + begin, true);
        else
            FR_FN(find_together)(&s, values, count, s.found + begin, false);
    }
}

#undef FR_T
