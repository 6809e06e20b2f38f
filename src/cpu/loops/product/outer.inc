/* The outer loop. A strip of rows by a panel of columns stays in registers, and each step along the depth
 * adds the outer product of a column of a and a row of b to it. */

/* `rows` and `vectors` are constants. The last vector has `last_bytes` of columns. */
FR_INLINE void FN(outer_strip)(const fr_block *block, const char *a, const char *b, char *c, int rows,
                               int vectors, int64_t last_bytes) {
    const int64_t a_pitch = block->a_pitch, a_step = block->a_step, b_step = block->b_step;
    const int64_t c_pitch = block->c_pitch;
    VECTOR sums[FR_STRIP_ROWS][PANEL_VECTORS];
    FR_UNROLL
    for (int i = 0; i < rows; i++) {
        FR_UNROLL
        for (int j = 0; j < vectors; j++) {
            sums[i][j] = (VECTOR){0};
            __builtin_prefetch(c + i * c_pitch + (int64_t)j * VECTOR_BYTES, 1);
        }
    }

    int64_t left = block->depth;
    do {
        VECTOR row[PANEL_VECTORS];
        FR_UNROLL
        for (int j = 0; j < vectors; j++) row[j] = FN(load)(b + (int64_t)j * VECTOR_BYTES);
        FR_UNROLL
        for (int i = 0; i < rows; i++) {
            VECTOR factor = *(const ELEMENT *)(a + i * a_pitch) - (VECTOR){0};
            FR_UNROLL
            for (int j = 0; j < vectors; j++) sums[i][j] = MULTIPLY_ADD(factor, row[j], sums[i][j]);
        }
        a += a_step;
        b += b_step;
    } while (--left);

    const bool accumulates = block->accumulates;
    FR_UNROLL
    for (int i = 0; i < rows; i++, c += c_pitch) {
        FR_UNROLL
        for (int j = 0; j < vectors; j++) FN(put)
        (c + (int64_t)j * VECTOR_BYTES, sums[i][j], j < vectors - 1 ? VECTOR_BYTES : last_bytes, accumulates);
    }
}

FR_INLINE void FN(outer_panel)(const fr_block *block, const char *b, char *c, int vectors,
                               int64_t last_bytes) {
    const char *a = block->a;
    for (int64_t left = block->rows, rows; left; left -= rows) {
        /* Two strips of four rows keep more sums in flight than one of six and one of two. */
        if (left >= FR_STRIP_ROWS && left != 8)
            FN(outer_strip)(block, a, b, c, rows = FR_STRIP_ROWS, vectors, last_bytes);
        else if (left >= 4)
            FN(outer_strip)(block, a, b, c, rows = 4, vectors, last_bytes);
        else if (left >= 2)
            FN(outer_strip)(block, a, b, c, rows = 2, vectors, last_bytes);
        else
            FN(outer_strip)(block, a, b, c, rows = 1, vectors, last_bytes);
        a += rows * block->a_pitch;
        c += rows * block->c_pitch;
    }
}

#define PANEL(vectors)                                                                                       \
    FR_OUTLINE void FN(outer_##vectors)(const fr_block *block, const char *b, char *c, int64_t bytes) {      \
        FN(outer_panel)(block, b, c, vectors, bytes - (vectors - 1) * (int64_t)VECTOR_BYTES);                \
    }
PANEL(1)
PANEL(2)
#if PANEL_VECTORS == 4
PANEL(3)
PANEL(4)
#endif
#undef PANEL

static void FN(outer)(const fr_block *block) {
    const char *b = block->b;
    for (int64_t done = 0, bytes = block->columns * SIZE; done < bytes;
         done += PANEL_BYTES, b += block->b_pitch) {
        int64_t width = fr_min(bytes - done, PANEL_BYTES);
        switch ((width - 1) / VECTOR_BYTES) {
#if PANEL_VECTORS == 4
        case 3: FN(outer_4)(block, b, block->c + done, width); break;
        case 2: FN(outer_3)(block, b, block->c + done, width); break;
#endif
        case 1: FN(outer_2)(block, b, block->c + done, width); break;
        default: FN(outer_1)(block, b, block->c + done, width);
        }
    }
}
