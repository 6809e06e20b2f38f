/* The steps around the transform of a long line, with vectors along it. */

typedef struct {
    number *to;
    const number *from, *table;
    int64_t length;
    vector sign;
    numbers factors;
} sweeping;

typedef void sweep_step(const sweeping *s, int64_t k, int64_t count);

FR_INLINE numbers take(const sweeping *s, int64_t k, int64_t count) {
    numbers z = load_numbers(s->from + k, count);
    return (numbers){z.re, z.im * s->sign};
}

FR_INLINE void give(const sweeping *s, int64_t k, numbers z, int64_t count) {
    store_numbers(s->to + k, scaled(z, s->factors), count);
}

/* `count` is LANES or 1. */
FR_INLINE numbers backward(numbers z, int64_t count) { return count == 1 ? z : reversed(z); }

FR_INLINE void multiply_step(const sweeping *s, int64_t k, int64_t count) {
    give(s, k, multiply(take(s, k, count), load_numbers(s->table + k, count)), count);
}

FR_INLINE void mirror_step(const sweeping *s, int64_t k, int64_t count) {
    give(s, s->length - k - count, backward(take(s, 1 + k, count), count), count);
}

FR_INLINE void fold_step(const sweeping *s, int64_t k, int64_t count) {
    int64_t far = s->length - k - count;
    numbers low = take(s, 1 + k, count), high = backward(take(s, far, count), count);
    fold(&low, &high, load_numbers(s->table + 1 + k, count));
    give(s, far, backward(high, count), count);
    give(s, 1 + k, low, count);
}

FR_INLINE sweeping run_sweep(const fr_fft_sweep *sweep, int64_t begin, int64_t end, sweep_step *step) {
    const sweeping s = {(number *)sweep->to,
                        (const number *)sweep->from,
                        sweep->table,
                        sweep->length,
                        splat(sweep->signs.conjugate_from ? -1 : 1),
                        factors_of(sweep->signs.scale, sweep->signs.conjugate_to)};
    for (; begin + LANES <= end; begin += LANES) step(&s, begin, LANES);
    for (; begin < end; begin++) step(&s, begin, 1);
    return s;
}

static void multiply_line(const fr_fft_sweep *sweep, int64_t begin, int64_t end) {
    run_sweep(sweep, begin, end, multiply_step);
}

static void mirror_line(const fr_fft_sweep *sweep, int64_t begin, int64_t end) {
    run_sweep(sweep, begin, end, mirror_step);
}

static void line_to_bins(const fr_fft_sweep *sweep, int64_t begin, int64_t end) {
    sweeping s = run_sweep(sweep, begin, end, fold_step);
    if (begin) return;
    number sums = s.from[0];
    give(&s, 0, spread((number){2 * (sums.re + sums.im), 0}), 1);
    give(&s, s.length, spread((number){2 * (sums.re - sums.im), 0}), 1);
}

static void line_from_bins(const fr_fft_sweep *sweep, int64_t begin, int64_t end) {
    sweeping s = run_sweep(sweep, begin, end, fold_step);
    if (begin) return;
    real lowest = s.from[0].re, highest = s.from[s.length].re;
    give(&s, 0, spread((number){lowest + highest, highest - lowest}), 1);
}
