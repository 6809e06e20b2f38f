/* Moving lines between arrays and the lanes of vectors. A real line's samples are paired as they lie. */

/* Bins as the passes leave them. Those from `scrambled` on lie in order. */
typedef struct {
    numbers *data;
    const int32_t *places;
    int64_t scrambled;
} spectrum;

FR_INLINE numbers *bin_of(spectrum bins, int64_t k) {
    return bins.data + (k < bins.scrambled ? bins.places[k] : k);
}

#define FIRST_OF_PAIR(i, bit) ((i) & (bit) ? LANES + (i) - (bit) : (i))
#define SECOND_OF_PAIR(i, bit) ((i) & (bit) ? LANES + (i) : (i) + (bit))
#define TRADE(bit)                                                                                           \
    SHUFFLE(*a, *b, FIRST_OF_PAIR, (bit) % LANES), SHUFFLE(*a, *b, SECOND_OF_PAIR, (bit) % LANES)

FR_INLINE void trade_blocks(vector *a, vector *b, int size) {
    numbers pair = size == 1   ? (numbers){TRADE(1)}
                   : size == 2 ? (numbers){TRADE(2)}
                   : size == 4 ? (numbers){TRADE(4)}
                               : (numbers){TRADE(8)};
    *a = pair.re;
    *b = pair.im;
}

FR_INLINE void transpose(vector *square) {
    FR_UNROLL
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        FR_UNROLL
        for (int i = 0; i < LANES; i++)
            if (!(i >> round & 1)) trade_blocks(&square[i], &square[i + (1 << round)], 1 << round);
    }
}

FR_INLINE int64_t item_bytes(const fr_fft_side *side) {
    return side->is_real ? sizeof(real) : sizeof(number);
}
FR_INLINE int64_t reals_in(const fr_fft_side *side) { return side->is_real ? side->items : 2 * side->items; }

/* The distance to a line's i-th real number. */
FR_INLINE int64_t offset_of(const fr_fft_side *side, int64_t i) {
    return side->is_real ? i * side->step : i / 2 * side->step + i % 2 * REAL_BYTES;
}

/* Into the second level of cache. The address may lie past the array. */
FR_INLINE void prefetch(const char *at, int64_t ahead, int64_t bytes) {
    FR_UNROLL
    for (int64_t i = 0; i < bytes; i += FR_CACHE_LINE)
        __builtin_prefetch((const char *)((uintptr_t)at + (uintptr_t)(ahead + i)), 0, 2);
}

FR_INLINE void load_square(vector *to, const fr_fft_side *from, int64_t first, int64_t count, int lines,
                           vector sign) {
    vector square[LANES];
    const char *data = from->data + first * REAL_BYTES;
    FR_UNROLL
    for (int line = 0; line < LANES; line++) {
        if (line < lines) prefetch(data + from->offsets[line], from->ahead, 1);
        square[line] = line < lines ? load(data + from->offsets[line], count) : splat(0);
    }
    transpose(square);
    FR_UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < count) to[first + i] = i % 2 ? square[i] * sign : square[i];
}

FR_INLINE void load_columns(numbers *to, const fr_fft_side *from, int lines, vector sign) {
    const char *row = from->data;
    const int64_t step = from->step, items = from->items, ahead = from->ahead;
    if (from->is_real) {
        for (int64_t i = 0; i < items; i++) {
            prefetch(row + i * step, ahead, sizeof(vector));
            ((vector *)to)[i] = load(row + i * step, lines);
        }
        return;
    }
    for (int64_t i = 0; i < items; i++) {
        prefetch(row + i * step, ahead, sizeof(numbers));
        numbers z = load_numbers(row + i * step, lines);
        to[i] = (numbers){z.re, z.im * sign};
    }
}

/* Fills `reals` vectors. */
static void load_lines(numbers *to, int64_t reals, const fr_fft_side *restrict from, int lines,
                       bool conjugates) {
    vector *parts = (vector *)to, sign = splat(conjugates ? -1 : 1);
    int64_t count = reals_in(from), i = 0;
    if (from->adjacent && lines == LANES) {
        load_columns(to, from, LANES, sign);
    } else if (from->adjacent) {
        load_columns(to, from, lines, sign);
    } else if (from->step == item_bytes(from)) {
        for (; lines == LANES && i + LANES <= count; i += LANES)
            load_square(parts, from, i, LANES, LANES, sign);
        for (; i < count; i += LANES) load_square(parts, from, i, fr_min(count - i, LANES), lines, sign);
    } else {
        for (; i < count; i++) {
            const char *data = from->data + offset_of(from, i);
            vector v = {0};
            FR_UNROLL
            for (int line = 0; line < LANES; line++)
                v[line] = *(const real *)(data + from->offsets[line < lines ? line : 0]);
            parts[i] = i % 2 ? v * sign : v;
        }
    }
    if (count < reals) memset(parts + count, 0, (size_t)(reals - count) * sizeof *parts);
}

FR_INLINE vector scaled_part(spectrum from, int64_t i, numbers factors) {
    numbers z = scaled(*bin_of(from, i / 2), factors);
    return i % 2 ? z.im : z.re;
}

/* Streaming part of a cache line at a time measured three times slower than not streaming. */
FR_INLINE void put_vector(const fr_fft_side *to, char *at, vector v, int64_t count) {
    if (sizeof v == FR_CACHE_LINE && __builtin_constant_p(count) && count >= LANES && to->streams) {
        stream_vector(at, (any_vector)v);
        return;
    }
    prefetch(at, to->ahead, 1);
    store(at, v, count);
}

FR_INLINE void store_square(const fr_fft_side *to, spectrum from, int64_t first, int64_t count, int lines,
                            numbers factors) {
    vector square[LANES];
    char *data = to->data + first * REAL_BYTES;
    FR_UNROLL
    for (int i = 0; i < LANES; i += 2) {
        numbers z = scaled(*bin_of(from, first / 2 + (i < count ? i / 2 : 0)), factors);
        square[i] = z.re;
        square[i + 1] = z.im;
    }
    transpose(square);
    FR_UNROLL
    for (int line = 0; line < LANES; line++) {
        if (line >= lines) break;
        put_vector(to, data + to->offsets[line], square[line], count);
    }
}

FR_INLINE void store_columns(const fr_fft_side *to, spectrum from, int64_t lines, numbers factors) {
    for (int64_t i = 0; i < to->items; i++) {
        char *row = to->data + i * to->step;
        if (to->is_real) {
            put_vector(to, row, scaled_part(from, i, factors), lines);
            continue;
        }
        numbers z = scaled(*bin_of(from, i), factors);
        put_vector(to, row, SHUFFLE(z.re, z.im, RIFFLED, 0), 2 * lines);
        put_vector(to, row + sizeof(vector), SHUFFLE(z.re, z.im, RIFFLED, 1), 2 * lines - LANES);
    }
}

static void store_lines(const fr_fft_side *restrict to, spectrum from, int lines, double scale,
                        bool conjugates) {
    numbers factors = factors_of(scale, conjugates);
    int64_t count = reals_in(to), i = 0;
    if (to->adjacent && lines == LANES) {
        store_columns(to, from, LANES, factors);
    } else if (to->adjacent) {
        store_columns(to, from, lines, factors);
    } else if (to->step == item_bytes(to)) {
        for (; lines == LANES && i + LANES <= count; i += LANES)
            store_square(to, from, i, LANES, LANES, factors);
        for (; i < count; i += LANES) store_square(to, from, i, fr_min(count - i, LANES), lines, factors);
    } else {
        for (; i < count; i++) {
            char *data = to->data + offset_of(to, i);
            vector v = scaled_part(from, i, factors);
            for (int line = 0; line < lines; line++) *(real *)(data + to->offsets[line]) = v[line];
        }
    }
}
