/* Running products of type FR_T along rows, strictly in order. */

static void FR_FN(product)(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    const scan *s = context;
    for (int64_t row = begin; row < end; row++) {
        const FR_TYPE *from = (const FR_TYPE *)s->from + row * s->length;
        FR_TYPE *to = (FR_TYPE *)s->to + row * s->length, product = to[0] = from[0];
        for (int64_t i = 1; i < s->length; i++) to[i] = product = FR_FN(multiply)(product, from[i]);
    }
}

#undef FR_T
