/* The passes of a complex transform, in place. A butterfly reads and writes x[0], x[part], x[2 part], ... */

/* The first butterfly of a block has no twiddles. */
FR_INLINE void put(numbers *x, int64_t part, const number *twiddles, int bin, numbers value) {
    x[bin * part] = bin && twiddles ? multiply(value, spread(twiddles[bin - 1])) : value;
}

FR_INLINE void four_bins(numbers a, numbers b, numbers c, numbers d, numbers *bins) {
    numbers even = add(a, c), even_gap = subtract(a, c), odd = add(b, d), odd_gap = subtract(b, d);
    bins[0] = add(even, odd);
    bins[1] = subtract_turned(even_gap, odd_gap);
    bins[2] = subtract(even, odd);
    bins[3] = add_turned(even_gap, odd_gap);
}

FR_INLINE void butterfly_2(numbers *x, int64_t part, const number *twiddles) {
    numbers a = x[0], b = x[part];
    put(x, part, twiddles, 0, add(a, b));
    put(x, part, twiddles, 1, subtract(a, b));
}

FR_INLINE void butterfly_4(numbers *x, int64_t part, const number *twiddles) {
    numbers bins[4];
    four_bins(x[0], x[part], x[2 * part], x[3 * part], bins);
    FR_UNROLL
    for (int bin = 0; bin < 4; bin++) put(x, part, twiddles, bin, bins[bin]);
}

FR_INLINE void butterfly_8(numbers *x, int64_t part, const number *twiddles) {
    numbers even[4], odd[4];
    four_bins(x[0], x[2 * part], x[4 * part], x[6 * part], even);
    four_bins(x[part], x[3 * part], x[5 * part], x[7 * part], odd);
    const real half_root = (real)M_SQRT1_2;
    numbers first = subtract_turned(odd[1], odd[1]), third = add_turned(odd[3], odd[3]);
    put(x, part, twiddles, 0, add(even[0], odd[0]));
    put(x, part, twiddles, 4, subtract(even[0], odd[0]));
    put(x, part, twiddles, 1, scale_add(first, half_root, even[1]));
    put(x, part, twiddles, 5, scale_add(first, -half_root, even[1]));
    put(x, part, twiddles, 2, subtract_turned(even[2], odd[2]));
    put(x, part, twiddles, 6, add_turned(even[2], odd[2]));
    put(x, part, twiddles, 3, scale_add(third, -half_root, even[3]));
    put(x, part, twiddles, 7, scale_add(third, half_root, even[3]));
}

/* Bins k and radix - k share their sums of cosines and of sines. */
FR_INLINE void butterfly_odd(numbers *x, int64_t part, const number *twiddles, const number *roots,
                             int radix) {
    numbers sums[FR_FFT_MAX_RADIX / 2 + 1], gaps[FR_FFT_MAX_RADIX / 2 + 1], first = x[0], total = first;
    int j = 1;
    do {
        sums[j] = add(x[j * part], x[(radix - j) * part]);
        gaps[j] = subtract(x[j * part], x[(radix - j) * part]);
        total = add(total, sums[j]);
    } while (++j <= radix / 2);
    x[0] = total;
#pragma GCC unroll 3
    for (int bin = 1; bin <= radix / 2; bin++) {
        numbers cosines = scale_add(sums[1], roots[bin].re, first);
        numbers sines = {gaps[1].re * roots[bin].im, gaps[1].im * roots[bin].im};
        int power = bin;
        for (j = 2; j <= radix / 2; j++) {
            power += power + bin < radix ? bin : bin - radix;
            cosines = scale_add(sums[j], roots[power].re, cosines);
            sines = scale_add(gaps[j], roots[power].im, sines);
        }
        put(x, part, twiddles, bin, add_turned(cosines, sines));
        put(x, part, twiddles, radix - bin, subtract_turned(cosines, sines));
    }
}

FR_INLINE void butterfly(numbers *x, int64_t part, const number *twiddles, const number *roots, int radix) {
    if (radix % 2)
        butterfly_odd(x, part, twiddles, roots, radix);
    else if (radix == 8)
        butterfly_8(x, part, twiddles);
    else if (radix == 4)
        butterfly_4(x, part, twiddles);
    else
        butterfly_2(x, part, twiddles);
}

FR_INLINE void run_radix(numbers *restrict x, int64_t length, const fr_fft_pass *pass, int radix) {
    const number *restrict roots = pass->roots, *restrict twiddles = pass->twiddles;
    const int64_t part = pass->part;
    if (!twiddles) __builtin_unreachable();
    for (const numbers *end = x + length; x < end; x += radix * part) {
        butterfly(x, part, NULL, roots, radix);
        for (int64_t j = 1; j < part; j++) butterfly(x + j, part, twiddles + j * (radix - 1), roots, radix);
    }
}

static void run_pass(numbers *x, int64_t length, const fr_fft_pass *pass) {
    switch (pass->radix) {
    case 2: run_radix(x, length, pass, 2); break;
    case 3: run_radix(x, length, pass, 3); break;
    case 4: run_radix(x, length, pass, 4); break;
    case 5: run_radix(x, length, pass, 5); break;
    case 7: run_radix(x, length, pass, 7); break;
    case 8: run_radix(x, length, pass, 8); break;
    default: run_radix(x, length, pass, pass->radix | 1);
    }
}

/* Depth first: a block is finished before its neighbour is begun, so each level of cache is used in turn. */
static void run_passes(numbers *x, const fr_fft_passes *all) {
    int wide = 0;
    int64_t leaf = all->length;
    while (leaf * (int64_t)sizeof *x > FR_FFT_L1_BYTES) leaf = all->passes[wide++].part;
    for (int64_t at = 0; at < all->length; at += leaf) {
        for (int i = 0; i < all->count; i++) {
            const fr_fft_pass *pass = &all->passes[i];
            int64_t block = i < wide ? pass->radix * pass->part : leaf;
            if (i >= wide || at % block == 0) run_pass(x + at, block, pass);
        }
    }
}
