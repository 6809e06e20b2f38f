/* The filter loop, of depthwise convolutions. */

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
