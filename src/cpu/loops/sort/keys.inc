/* Between elements and keys of type FR_T. */

#define INFINITE_BITS ((FR_TYPE)(FR_WIDTH == 32 ? 0x7f800000 : 0x7ff0000000000000))

/* These two are their own inverses, but for the sign of NaN. */
FR_INLINE FR_TYPE FR_FN(flip_float)(FR_TYPE bits, FR_TYPE flip) {
    FR_TYPE magnitude = bits & FR_HIGHEST;
    return magnitude > INFINITE_BITS ? magnitude : bits ^ flip;
}

FR_INLINE FR_TYPE FR_FN(mirror_negative)(FR_TYPE bits) { return bits < 0 ? bits ^ FR_HIGHEST : bits; }

static bool FR_FN(encode)(char *to, const char *from, int64_t count, fr_key_style style) {
    FR_TYPE *restrict keys = (FR_TYPE *)to, flip = (FR_TYPE)style.flip, lowest = 0;
    const FR_TYPE *elements = (const FR_TYPE *)from;
    if (!style.floats) {
        for (int64_t i = 0; i < count; i++) keys[i] = elements[i] ^ flip;
        return false;
    }
    for (int64_t i = 0; i < count; i++) {
        keys[i] = FR_FN(mirror_negative)(FR_FN(flip_float)(elements[i], flip));
        lowest = FR_FN(minimum)(lowest, elements[i]);
    }
    return lowest == FR_LOWEST;
}

static void FR_FN(decode)(char *at, int64_t count, fr_key_style style) {
    FR_TYPE *keys = (FR_TYPE *)at, flip = (FR_TYPE)style.flip;
    if (style.floats)
        for (int64_t i = 0; i < count; i++)
            keys[i] = FR_FN(flip_float)(FR_FN(mirror_negative)(keys[i]), flip);
    else if (flip)
        for (int64_t i = 0; i < count; i++) keys[i] ^= flip;
}

FR_INLINE fr_key_range FR_FN(rank_as)(int64_t *restrict keys, const FR_TYPE *elements, int64_t count,
                                      FR_TYPE flip, bool floats) {
    FR_TYPE low = FR_HIGHEST, high = FR_LOWEST;
    for (int64_t i = 0; i < count; i++) {
        FR_TYPE key = elements[i] ^ flip, magnitude = key & FR_HIGHEST;
        if (floats) key = magnitude > INFINITE_BITS ? INFINITE_BITS + 1 : key < 0 ? -magnitude : key;
        keys[i] = key;
        low = FR_FN(minimum)(low, key);
        high = FR_FN(maximum)(high, key);
    }
    return (fr_key_range){low, high};
}

static fr_key_range FR_FN(rank)(int64_t *keys, const char *elements, int64_t count, fr_key_style style) {
    return style.floats ? FR_FN(rank_as)(keys, (const FR_TYPE *)elements, count, (FR_TYPE)style.flip, true)
                        : FR_FN(rank_as)(keys, (const FR_TYPE *)elements, count, (FR_TYPE)style.flip, false);
}

#undef INFINITE_BITS
#undef FR_T
