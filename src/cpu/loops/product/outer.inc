/* The outer loop. A strip of rows by a panel of columns stays in registers, and each step along the depth
 * adds the outer product of a column of a and a row of b to it. `rows` and `vectors` are constants. */

/* Moves `a` and `b` on by `steps`, which is at least 1. */
FR_INLINE void FROM(outer_steps)(VECTOR sums[][PANEL_VECTORS], const fr_block *block, const char **a,
                                 const char **b, int rows, int vectors, int64_t steps) {
    FR_MAP_KEEP_ROLLED
    do {
        VECTOR row[PANEL_VECTORS];
        FR_UNROLL
        for (int j = 0; j < vectors; j++) {
            row[j] = READ(*b + j * LANES * SOURCE_SIZE);
            if (rows > 1) KEEP_IN_REGISTER(row[j]);
        }
        FR_UNROLL
        for (int i = 0; i < rows; i++) {
            VECTOR factor = *(const ELEMENT *)(*a + i * block->a_pitch) - (VECTOR){0};
            FR_UNROLL
            for (int j = 0; j < vectors; j++) sums[i][j] = MULTIPLY_ADD(factor, row[j], sums[i][j]);
        }
        *a += block->a_step;
        *b += block->b_step;
        OPAQUE(*a);
        OPAQUE(*b);
    } while (--steps);
}

/* Takes the first steps of a full strip with fetches spread between them, since a burst of those would stall.
 * A round fetches the strip of c, some of what lies ahead, and some of the next strip of a, which only the
 * first panel can find cold. Gives the steps that are left. */
FR_INLINE int64_t FROM(outer_rounds)(VECTOR sums[][PANEL_VECTORS], fr_block *block, const char **a,
                                     const char **b, uintptr_t c, int vectors) {
    const int64_t round = (int64_t)FR_STRIP_ROWS * STEPS_PER_FETCH;
    const bool first_panel = *b == block->b;
    int64_t left = block->depth;
    for (bool wanted = true; wanted && left >= round;
         left -= round, wanted = first_panel || block->ahead.runs) {
        uintptr_t next = (uintptr_t)*a + (uintptr_t)(FR_STRIP_ROWS * block->a_pitch);
        FR_MAP_KEEP_ROLLED
        for (int64_t i = 0; i < FR_STRIP_ROWS; i++) {
            fetch(c + (uintptr_t)(i * block->c_pitch), (int64_t)vectors * VECTOR_BYTES);
            if (first_panel) fetch(next + (uintptr_t)(i * block->a_pitch), round * SIZE + FR_CACHE_LINE);
            fetch_ahead(&block->ahead);
            FROM(outer_steps)(sums, block, a, b, FR_STRIP_ROWS, vectors, STEPS_PER_FETCH);
        }
    }
    return left;
}

/* The last vector has `last_bytes` of columns. */
FR_INLINE void FROM(outer_strip)(fr_block *block, const char *a, const char *b, char *c, int rows,
                                 int vectors, int64_t last_bytes) {
    VECTOR sums[FR_STRIP_ROWS][PANEL_VECTORS];
    FR_UNROLL
    for (int i = 0; i < rows; i++) {
        FR_UNROLL
        for (int j = 0; j < vectors; j++) sums[i][j] = (VECTOR){0};
    }
    int64_t left = block->depth;
    if (rows == FR_STRIP_ROWS) left = FROM(outer_rounds)(sums, block, &a, &b, (uintptr_t)c, vectors);
    if (left) FROM(outer_steps)(sums, block, &a, &b, rows, vectors, left);

    OPAQUE(c);
    const int64_t c_pitch = block->c_pitch;
    const bool accumulates = block->accumulates;
    FR_UNROLL
    for (int i = 0; i < rows; i++, c += c_pitch) {
        FR_UNROLL
        for (int64_t j = 0; j < vectors; j++) {
            int64_t bytes = j < vectors - 1 ? VECTOR_BYTES : last_bytes;
            FN(put)(c + j * VECTOR_BYTES, sums[i][j], bytes, accumulates);
        }
    }
}

FR_INLINE void FROM(outer_panel)(fr_block *block, const char *b, char *c, int vectors, int64_t bytes) {
    const int64_t last_bytes = bytes - (vectors - 1) * (int64_t)VECTOR_BYTES;
    const int64_t source_size = SOURCE_SIZE;
    const bool widens = source_size < SIZE;
    const char *a = block->a;
    for (int64_t left = block->rows, rows; left; left -= rows) {
        /* Two strips of four keep more sums in flight than six and two. Halves are read for few rows only. */
        if (!widens && left >= FR_STRIP_ROWS && left != 8)
            FROM(outer_strip)(block, a, b, c, rows = FR_STRIP_ROWS, vectors, last_bytes);
        else if (left >= 4)
            FROM(outer_strip)(block, a, b, c, rows = 4, vectors, last_bytes);
        else if (left >= 2)
            FROM(outer_strip)(block, a, b, c, rows = 2, vectors, last_bytes);
        else
            FROM(outer_strip)(block, a, b, c, rows = 1, vectors, last_bytes);
        a += rows * block->a_pitch;
        c += rows * block->c_pitch;
    }
}

#define PANEL(n)                                                                                             \
    FR_OUTLINE void FROM(outer_##n)(fr_block * block, const char *b, char *c, int64_t bytes) {               \
        FROM(outer_panel)(block, b, c, n, bytes);                                                            \
    }
PANEL(1)
PANEL(2)
#if PANEL_VECTORS == 4
PANEL(3)
PANEL(4)
#endif
#undef PANEL

static void FROM(outer)(fr_block *block) {
    const int64_t bytes = block->columns * SIZE;
    for (int64_t panel = 0, done = 0; done < bytes; panel++, done += PANEL_BYTES) {
        const char *b = block->b + panel * block->b_pitch;
        int64_t width = fr_min(bytes - done, PANEL_BYTES);
        switch ((width - 1) / VECTOR_BYTES) {
#if PANEL_VECTORS == 4
        case 3: FROM(outer_4)(block, b, block->c + done, width); break;
        case 2: FROM(outer_3)(block, b, block->c + done, width); break;
#endif
        case 1: FROM(outer_2)(block, b, block->c + done, width); break;
        default: FROM(outer_1)(block, b, block->c + done, width);
        }
    }
}
