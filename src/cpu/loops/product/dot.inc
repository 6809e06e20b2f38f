/* The dot loop. A few rows of a by a few columns of b each have a vector of sums along the depth. */

FR_INLINE void FROM(dot_step)(VECTOR sums[][DOT_COLUMNS], const fr_block *block, const char *a, const char *b,
                              int rows, int columns, int64_t count) {
    VECTOR right[DOT_COLUMNS];
    FR_UNROLL
    for (int j = 0; j < columns; j++) right[j] = FN(read_first)(b + j * block->b_pitch, count);
    FR_UNROLL
    for (int i = 0; i < rows; i++) {
        VECTOR left = FROM(read_first)(a + i * block->a_pitch, count);
        KEEP_IN_REGISTER(left);
        if (rows > 1) fetch((uintptr_t)a + (uintptr_t)((rows + i) * block->a_pitch), 1); /* the next strip */
        FR_UNROLL
        for (int j = 0; j < columns; j++) sums[i][j] = MULTIPLY_ADD(left, right[j], sums[i][j]);
    }
}

/* `rows` and `columns` are constants. */
FR_INLINE void FROM(dot_strip)(const fr_block *block, const char *a, const char *b, char *c, int rows,
                               int columns) {
    VECTOR sums[FR_DOT_ROWS][DOT_COLUMNS];
    FR_UNROLL
    for (int i = 0; i < rows; i++) {
        FR_UNROLL
        for (int j = 0; j < columns; j++) sums[i][j] = (VECTOR){0};
    }
    int64_t left = block->depth;
    for (; left >= LANES; left -= LANES, a += LANES * SOURCE_SIZE, b += VECTOR_BYTES)
        FROM(dot_step)(sums, block, a, b, rows, columns, LANES);
    if (left) FROM(dot_step)(sums, block, a, b, rows, columns, left);

    const int64_t c_pitch = block->c_pitch;
    const bool accumulates = block->accumulates;
    FR_UNROLL
    for (int i = 0; i < rows; i++) {
        ELEMENT *to = (ELEMENT *)(c + i * c_pitch);
        FR_UNROLL
        for (int j = 0; j < columns; j++) to[j] = ADD(accumulates ? to[j] : 0, FN(add_lanes)(sums[i][j]));
    }
}

/* A few rows of a meet every column while they are in the nearest cache. */
FR_INLINE void FROM(dot_rows)(const fr_block *block, int64_t first, int rows) {
    const char *a = block->a + first * block->a_pitch, *b = block->b;
    char *c = block->c + first * block->c_pitch;
    for (int64_t left = block->columns, columns; left; left -= columns) {
        if (rows > 1 && left >= DOT_COLUMNS && left != DOT_COLUMNS + 1)
            FROM(dot_strip)(block, a, b, c, rows, columns = DOT_COLUMNS);
        else if (left >= 2)
            FROM(dot_strip)(block, a, b, c, rows, columns = 2);
        else
            FROM(dot_strip)(block, a, b, c, rows, columns = 1);
        b += columns * block->b_pitch;
        c += columns * SIZE;
    }
}

static void FROM(dot)(fr_block *block) {
    int64_t row = 0;
    for (; row + FR_DOT_ROWS <= block->rows; row += FR_DOT_ROWS) FROM(dot_rows)(block, row, FR_DOT_ROWS);
    for (; row < block->rows; row++) FROM(dot_rows)(block, row, 1);
}
