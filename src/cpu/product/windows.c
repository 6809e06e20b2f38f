#include "cpu/product/windows.h"

enum {
    LAST = FR_SPATIAL_AXES - 1,
    FEW_CHANNELS = 128, /* it pays to copy neighbouring taps as one run */
};

fr_line fr_find_line(const fr_windows *w, int64_t pixel) {
    fr_line line = {0};
    for (int a = LAST; a >= 0; a--) {
        const fr_window_axis *axis = &w->axes[a];
        int64_t position = pixel % axis->pixels;
        pixel /= axis->pixels;
        line.result_offset += position * axis->result_step;
        if (a == LAST)
            line.first = position, line.pixels = axis->pixels - position;
        else
            line.origins[a] = axis->origin + position * axis->stride;
    }
    line.image_offset = pixel * w->image_step;
    line.result_offset += pixel * w->result_image_step;
    return line;
}

/* How many of `count` positions from `start` on, a stride apart, lie before `bound`. */
static int64_t count_before(const fr_window_axis *axis, int64_t start, int64_t count, int64_t bound) {
    if (start >= bound) return 0;
    return start + (count - 1) * axis->stride < bound ? count : fr_ceil_div(bound - start, axis->stride);
}

fr_range fr_inner_pixels(const fr_window_axis *axis) {
    int64_t begin = count_before(axis, axis->origin, axis->pixels, 0);
    int64_t last_tap = axis->origin + (axis->taps - 1) * axis->dilation;
    return (fr_range){begin, fr_max(begin, count_before(axis, last_tap, axis->pixels, axis->extent))};
}

fr_tap_rows fr_read_tap(const fr_windows *w, char *input, const fr_line *line, int64_t pixels,
                        const int64_t *tap) {
    fr_tap_rows rows = {{0, 0}, {input, w->dtype, 0, w->channel_step}};
    int64_t offset = line->image_offset;
    for (int a = 0; a < LAST; a++) {
        int64_t position = line->origins[a] + tap[a] * w->axes[a].dilation;
        if (position < 0 || position >= w->axes[a].extent) return rows;
        offset += position * w->axes[a].input_step;
    }
    const fr_window_axis *axis = &w->axes[LAST];
    int64_t start = axis->origin + line->first * axis->stride + tap[LAST] * axis->dilation;
    fr_range inside = {count_before(axis, start, pixels, 0), count_before(axis, start, pixels, axis->extent)};
    if (inside.begin == inside.end) return rows;
    rows.inside = inside;
    rows.input.data += offset + (start + inside.begin * axis->stride) * axis->input_step;
    rows.input.pitch = fr_min(axis->stride, axis->extent) * axis->input_step;
    return rows;
}

void fr_stage_tap(fr_matrix to, const fr_tap_rows *tap, int64_t pixels, int64_t first, int64_t columns) {
    fr_range inside = tap->inside;
    if (inside.begin) fr_clear(to, inside.begin, columns);
    if (inside.end > inside.begin)
        fr_stage(fr_matrix_at(to, inside.begin, 0), fr_matrix_at(tap->input, 0, first),
                 inside.end - inside.begin, columns);
    if (inside.end < pixels) fr_clear(fr_matrix_at(to, inside.end, 0), pixels - inside.end, columns);
}

/* With `joins`, the taps along the last axis are all inside the input, and follow one another in memory. */
static void stage_line(fr_matrix to, const fr_windows *w, char *input, const fr_line *line, int64_t pixels,
                       int64_t first, int64_t depth, bool joins) {
    int64_t tap[FR_SPATIAL_AXES], channel = first % w->channels;
    for (int64_t a = LAST, rest = first / w->channels; a >= 0; rest /= w->axes[a--].taps)
        tap[a] = rest % w->axes[a].taps;
    for (int64_t done = 0, run; done < depth; done += run, channel = 0) {
        int64_t taps = joins ? w->axes[LAST].taps - tap[LAST] : 1;
        run = fr_min(taps * w->channels - channel, depth - done);
        fr_tap_rows rows = fr_read_tap(w, input, line, pixels, tap);
        fr_stage_tap(fr_matrix_at(to, 0, done), &rows, pixels, channel, run);
        tap[LAST] += taps - 1;
        fr_next_tap(w, tap);
    }
}

void fr_stage_windows(fr_matrix to, const fr_windows *w, char *input, int64_t row, int64_t rows,
                      int64_t first, int64_t depth) {
    const fr_window_axis *axis = &w->axes[LAST];
    bool can_join = w->channels < FEW_CHANNELS && axis->dilation == 1 &&
                    axis->input_step == w->channels * w->channel_step;
    fr_range inner = can_join ? fr_inner_pixels(axis) : (fr_range){0, 0};
    for (int64_t done = 0, pixels; done < rows; done += pixels) {
        fr_line line = fr_find_line(w, row + done);
        int64_t end = line.first < inner.begin ? inner.begin
                      : line.first < inner.end ? inner.end
                                               : axis->pixels;
        pixels = fr_min(end - line.first, rows - done);
        stage_line(fr_matrix_at(to, done, 0), w, input, &line, pixels, first, depth,
                   line.first >= inner.begin && line.first < inner.end);
    }
}
