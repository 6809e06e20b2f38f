/* The whole transform of as many lines as a vector has lanes. */

/* Where the first n + 1 vectors of the scratch memory, and any padding of theirs, end. */
FR_INLINE numbers *spare_of(const fr_fft_plan *plan, numbers *x) {
    return x + fr_max(plan->n + 1, plan->passes->length);
}

static void convolve(const fr_fft_plan *plan, numbers *x) {
    const fr_fft_passes *passes = plan->passes;
    const number *chirp = plan->chirp->chirp, *filter = plan->chirp->filter;
    numbers *y = spare_of(plan, x);
    for (int64_t k = 0; k < plan->length; k++) x[k] = multiply(x[k], spread(chirp[k]));
    memset(x + plan->length, 0, (size_t)(passes->length - plan->length) * sizeof *x);
    run_passes(x, passes);
    for (int64_t k = 0; k < passes->length; k++)
        y[k] = conjugate(multiply(x[passes->places[k]], spread(filter[k])));
    run_passes(y, passes);
    for (int64_t k = 0; k < plan->length; k++)
        x[k] = multiply(conjugate(y[passes->places[k]]), spread(chirp[k]));
}

static spectrum transform_complex(const fr_fft_plan *plan, numbers *x) {
    if (plan->chirp) {
        convolve(plan, x);
        return (spectrum){.data = x};
    }
    run_passes(x, plan->passes);
    return (spectrum){x, plan->passes->places, plan->length};
}

static void fold_all(const fr_fft_plan *plan, spectrum bins) {
    const number *folds = plan->folds;
    const int64_t length = plan->length;
    for (int64_t k = 0; k <= length / 2; k++) {
        numbers *low_at = bin_of(bins, k), *high_at = bin_of(bins, length - k), low = *low_at,
                high = *high_at;
        fold(&low, &high, spread(folds[k]));
        *high_at = high;
        *low_at = low;
    }
}

/* Gives a real line's spectrum its negative frequencies, up to `count` bins. */
static void mirror_bins(spectrum bins, int64_t n, int64_t count) {
    for (int64_t k = n / 2 + 1; k < count; k++) *bin_of(bins, k) = conjugate(*bin_of(bins, n - k));
}

static void from_real(const fr_fft_group *group, numbers *x) {
    const fr_fft_plan *plan = group->plan;
    load_lines(x, plan->n, &group->from, group->lines, false);
    for (int64_t i = plan->n - 1; !plan->folds && i >= 0; i--) x[i] = (numbers){((vector *)x)[i], splat(0)};
    spectrum bins = transform_complex(plan, x);
    if (plan->folds) {
        x[plan->length] = x[0];
        fold_all(plan, bins);
    }
    x[0].im = splat(0);
    mirror_bins(bins, plan->n, group->to.items);
    store_lines(&group->to, bins, group->lines, group->signs.scale / (plan->folds ? 2 : 1),
                group->signs.conjugate_to);
}

static void to_real(const fr_fft_group *group, numbers *x) {
    const fr_fft_plan *plan = group->plan;
    load_lines(x, 2 * (plan->n / 2 + 1), &group->from, group->lines, group->signs.conjugate_from);
    x[0].im = splat(0);
    if (plan->folds) {
        x[plan->length].im = splat(0);
        fold_all(plan, (spectrum){.data = x});
        store_lines(&group->to, transform_complex(plan, x), group->lines, group->signs.scale, true);
        return;
    }
    mirror_bins((spectrum){.data = x}, plan->n, plan->n);
    spectrum samples = transform_complex(plan, x);
    numbers *paired = spare_of(plan, x);
    for (int64_t i = 0; i < plan->n; i++) ((vector *)paired)[i] = bin_of(samples, i)->re;
    paired[plan->n / 2].im = splat(0);
    store_lines(&group->to, (spectrum){.data = paired}, group->lines, group->signs.scale, false);
}

static void between_complex(const fr_fft_group *group, numbers *x) {
    const int64_t n = group->plan->n;
    load_lines(x, 2 * n, &group->from, group->lines, group->signs.conjugate_from);
    spectrum bins = transform_complex(group->plan, x);
    const number *coarse = group->coarse;
    const numbers *fine = group->fine;
    for (int64_t k = 1; coarse && k < n; k++) {
        numbers *bin = bin_of(bins, k);
        *bin = multiply(*bin, multiply(fine[k], spread(coarse[k])));
    }
    store_lines(&group->to, bins, group->lines, group->signs.scale, group->signs.conjugate_to);
}

static void transform_group(const fr_fft_group *group, void *scratch) {
    (group->from.is_real ? from_real : group->to.is_real ? to_real : between_complex)(group, scratch);
}
