/* The loops that use each element of their large operand only a few times, and so widen it themselves: READ
 * gives a vector from elements of SOURCE_SIZE bytes. Their names end in SOURCE. */

#define FROM(name) FR_PASTE(name, SOURCE)

/* The first `count` elements, then zeros. */
FR_INLINE VECTOR FROM(read_first)(const char *from, int64_t count) {
    if (count >= LANES) return READ(from);
    any_vector first = load_first(from, count * SOURCE_SIZE, SOURCE_SIZE);
    return READ((const char *)&first);
}

FR_INLINE void FROM(dot_step)(VECTOR sums[][DOT_COLUMNS], const fr_block *block, const char *a, const char *b,
                              int rows, int columns, int64_t count) {
    VECTOR right[DOT_COLUMNS];
    FR_UNROLL
    for (int j = 0; j < columns; j++) right[j] = FN(read_first)(b + j * block->b_pitch, count);
    FR_UNROLL
    for (int i = 0; i < rows; i++) {
        VECTOR left = FROM(read_first)(a + i * block->a_pitch, count);
        KEEP_IN_REGISTER(left);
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

static void FROM(dot)(const fr_block *block) {
    int64_t row = 0;
    for (; row + FR_DOT_ROWS <= block->rows; row += FR_DOT_ROWS) FROM(dot_rows)(block, row, FR_DOT_ROWS);
    for (; row < block->rows; row++) FROM(dot_rows)(block, row, 1);
}

/* One vector of channels, `count` of them, for a constant number of pixels that share each load of weights.
 */
FR_INLINE void FROM(filter_strip)(const fr_filter *filter, int64_t pixel, int64_t channel, int pixels,
                                  int64_t count) {
    const int64_t pitch = filter->input_pitch, offset = pixel * pitch + channel * SOURCE_SIZE;
    VECTOR sums[FILTER_PIXELS];
    FR_UNROLL
    for (int i = 0; i < pixels; i++) sums[i] = (VECTOR){0};
    for (const fr_tap *tap = filter->taps; tap < filter->taps + filter->tap_count; tap++) {
        VECTOR weights = FN(read_first)(tap->weights + channel * SIZE, count);
        FR_UNROLL
        for (int i = 0; i < pixels; i++)
            sums[i] =
                MULTIPLY_ADD(FROM(read_first)(tap->input + offset + i * pitch, count), weights, sums[i]);
    }
    const int64_t to_pitch = filter->to_pitch;
    const bool accumulates = filter->accumulates;
    char *to = filter->to + pixel * to_pitch + channel * SIZE;
    FR_UNROLL
    for (int i = 0; i < pixels; i++) FN(put)(to + i * to_pitch, sums[i], count * SIZE, accumulates);
}

FR_INLINE void FROM(filter_pixels)(const fr_filter *filter, int64_t pixel, int pixels) {
    int64_t channel = 0;
    for (; channel + LANES <= filter->channels; channel += LANES)
        FROM(filter_strip)(filter, pixel, channel, pixels, LANES);
    int64_t left = filter->channels - channel;
    if (left > 0 && left < LANES) FROM(filter_strip)(filter, pixel, channel, pixels, left);
}

static void FROM(filter)(const fr_filter *filter) {
    int64_t pixel = 0;
    for (; pixel + FILTER_PIXELS <= filter->pixels; pixel += FILTER_PIXELS)
        FROM(filter_pixels)(filter, pixel, FILTER_PIXELS);
    for (; pixel < filter->pixels; pixel++) FROM(filter_pixels)(filter, pixel, 1);
}

static const fr_product_loops FROM(loops) = {VECTOR_BYTES, PANEL_BYTES, FN(outer), FROM(dot), FROM(filter)};

#undef FROM
#undef SOURCE
#undef SOURCE_SIZE
#undef READ
