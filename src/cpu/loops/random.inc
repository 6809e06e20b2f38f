/* Random floats of the type FR_T. */

#define BELOW_ONE FR_PICK(0x1.fffffep-1f, 0x1.fffffffffffffp-1)

/* The fraction, rounded once, and kept from rounding up to 1. */
FR_INLINE FR_TYPE FR_FN(fraction)(uint32_t high, uint32_t low, FR_TYPE most) {
    FR_TYPE digits = FR_WIDTH == 64 ? (FR_TYPE)high + (FR_TYPE)low * 0x1p-32f : (FR_TYPE)high;
    return FR_FN(clamp_above)(digits * 0x1p-32f, most);
}

/* Strictly between -1 and 1, and never 0. */
FR_INLINE FR_TYPE FR_FN(signed_fraction)(uint32_t high, uint32_t low) {
    return 2 * FR_FN(fraction)(high, low, BELOW_ONE) - BELOW_ONE;
}

/* Normals in the tails are left infinite. */
FR_INLINE FR_TYPE FR_FN(random_float)(fr_random_form form, uint32_t high, uint32_t low, FR_TYPE most) {
    if (form == FR_RANDOM_UNIFORM) return FR_FN(fraction)(high, low, most);
    if (form == FR_RANDOM_GUMBEL) {
        /* The largest values decide a categorical draw. They come from near 1, where U has few floats. */
        uint32_t ones = ~FR_UNKNOWN_ZERO; /* GCC's AVX-512 code for ~ waits for the last iteration */
        FR_TYPE rest = FR_FN(fraction)(high ^ ones, low ^ ones, BELOW_ONE) + FR_PICK(0x1p-33f, 0x1p-65);
        return -FR_FN(log_easy)(-FR_FN(finite_log1p)(-rest));
    }
    FR_TYPE v = FR_FN(signed_fraction)(high, low);
    if (form == FR_RANDOM_LAPLACE) return FR_FN(flip_sign)(FR_FN(finite_log1p)(-FR_ABS(v)), v);
    FR_TYPE normal = FR_CONSTANT(1.4142135623730951) * FR_FN(erfinv_easy)(v);
    return FR_FN(select)(FR_FN(erfinv_is_hard)(v), FR_INFINITY, normal);
}

FR_INLINE void FR_FN(random_run)(fr_random_form form, const uint32_t *restrict high,
                                 const uint32_t *restrict low, FR_TYPE most, int64_t count,
                                 FR_TYPE *restrict out) {
    for (int32_t i = 0; i < in_whole_vectors(count); i++)
        out[i] = FR_FN(random_float)(form, high[i], FR_WIDTH == 64 ? low[i] : 0, most);
}

static void FR_FN(finish_normals)(const uint32_t *high, const uint32_t *low, int64_t count, FR_TYPE *out) {
    for (int64_t start = 0; start < count; start += LANES) {
        FR_WORD unfinished = 0;
        FR_MAP_VECTORISE
        for (int64_t i = 0; i < LANES; i++) unfinished |= FR_FN(mask)(out[start + i] == FR_INFINITY);
        for (int64_t i = start; unfinished && i < fr_map_smaller(start + LANES, count); i++) {
            if (out[i] != FR_INFINITY) continue;
            FR_TYPE v = FR_FN(signed_fraction)(high[i], FR_WIDTH == 64 ? low[i] : 0);
            out[i] = FR_CONSTANT(1.4142135623730951) * FR_FN(erfinv)(v);
        }
    }
}

static void FR_FN(random_floats)(fr_random_form form, const uint32_t *high, const uint32_t *low, double most,
                                 int64_t count, void *out) {
    switch (form) {
    case FR_RANDOM_GUMBEL: FR_FN(random_run)(FR_RANDOM_GUMBEL, high, low, 0, count, out); break;
    case FR_RANDOM_LAPLACE: FR_FN(random_run)(FR_RANDOM_LAPLACE, high, low, 0, count, out); break;
    case FR_RANDOM_NORMAL:
        FR_FN(random_run)(FR_RANDOM_NORMAL, high, low, 0, count, out);
        FR_FN(finish_normals)(high, low, count, out);
        break;
    default: FR_FN(random_run)(FR_RANDOM_UNIFORM, high, low, (FR_TYPE)most, count, out);
    }
}

#undef BELOW_ONE
