/* The filter loop, of depthwise convolutions. */

/* Keeps `ways` sums in flight, a constant: the same channels of as many pixels, which share each load of
 * weights, or `across` as many vectors of one pixel. A vector has `count` channels. */
FR_INLINE void FROM(filter_strip)(const fr_filter *filter, int64_t pixel, int64_t channel, int ways,
                                  bool across, int64_t count) {
    const int64_t pitch = across ? LANES * SOURCE_SIZE : filter->input_pitch;
    const int64_t offset = pixel * filter->input_pitch + channel * SOURCE_SIZE;
    VECTOR sums[FILTER_WAYS];
    FR_UNROLL
    for (int i = 0; i < ways; i++) sums[i] = (VECTOR){0};
    for (const fr_tap *tap = filter->taps; tap < filter->taps + filter->tap_count; tap++) {
        FR_UNROLL
        for (int i = 0; i < ways; i++) {
            VECTOR weights =
                FN(read_first)(tap->weights + (channel + (across ? i * LANES : 0)) * SIZE, count);
            sums[i] =
                MULTIPLY_ADD(FROM(read_first)(tap->input + offset + i * pitch, count), weights, sums[i]);
        }
    }
    const int64_t to_pitch = across ? VECTOR_BYTES : filter->to_pitch;
    const bool accumulates = filter->accumulates;
    char *to = filter->to + pixel * filter->to_pitch + channel * SIZE;
    FR_UNROLL
    for (int i = 0; i < ways; i++) FN(put)(to + i * to_pitch, sums[i], count * SIZE, accumulates);
}

FR_INLINE void FROM(filter_pixels)(const fr_filter *filter, int64_t pixel, int pixels) {
    int64_t channel = 0;
    for (; pixels == 1 && channel + FILTER_WAYS * LANES <= filter->channels; channel += FILTER_WAYS * LANES)
        FROM(filter_strip)(filter, pixel, channel, FILTER_WAYS, true, LANES);
    for (; channel + LANES <= filter->channels; channel += LANES)
        FROM(filter_strip)(filter, pixel, channel, pixels, false, LANES);
    int64_t left = filter->channels - channel;
    if (left > 0 && left < LANES) FROM(filter_strip)(filter, pixel, channel, pixels, false, left);
}

static void FROM(filter)(const fr_filter *filter) {
    int64_t pixel = 0;
    for (; pixel + FILTER_WAYS <= filter->pixels; pixel += FILTER_WAYS)
        FROM(filter_pixels)(filter, pixel, FILTER_WAYS);
    for (; pixel < filter->pixels; pixel++) FROM(filter_pixels)(filter, pixel, 1);
}
