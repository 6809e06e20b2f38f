/* A convolution is a product of its windows and its weights, one for each group.
 *
 * With input dilation, most taps would meet the zeros between pixels. So the result is parted into phases:
 * pixels at regular intervals that use the same few taps, which make a convolution without input dilation. */
#include <string.h>

#include "cpu/epilogue.h"
#include "cpu/product/depthwise.h"
#include "cpu/product/product.h"
#include "cpu/routines.h"
#include "kernel/convolution.h"

enum { LAST = FR_SPATIAL_AXES - 1 };

typedef struct {
    fr_windows windows;
    char *weights, *result; /* at the first tap, and the first pixel */
} phase;

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b, b = rest;
    }
    return a;
}

static int64_t byte_step(const fr_tensor *t, int axis) { return t->strides[axis] * fr_item_bytes(t->dtype); }

/* `axis` counts among the spatial axes. */
static int64_t phase_period(const fr_routine_call *call, int axis) {
    fr_convolution_axis given = fr_convolution_axis_of(call->params, axis);
    int64_t period = given.input_dilation / common_divisor(given.stride, given.input_dilation);
    return fr_min(period, call->result.shape[1 + axis]);
}

/* Narrows the phase to the pixels from `first` on along one axis. */
static void choose_pixels(const fr_routine_call *call, int axis, int64_t first, phase *p) {
    const fr_tensor *input = &call->inputs[0], *weights = &call->inputs[1], *result = &call->result;
    fr_convolution_axis given = fr_convolution_axis_of(call->params, axis);
    int64_t spacing = given.input_dilation, period = phase_period(call, axis),
            taps = weights->shape[1 + axis];
    int64_t tap_divisor = common_divisor(given.kernel_dilation, spacing),
            tap_period = fr_min(spacing / tap_divisor, taps);
    int64_t start = first * given.stride - given.padding, tap = 0;
    while (tap < tap_period && (start + tap * given.kernel_dilation) % spacing) tap++;
    p->windows.axes[axis + FR_SPATIAL_AXES + 2 - input->ndim] = (fr_window_axis){
        .extent = input->shape[1 + axis],
        .pixels = fr_ceil_div(result->shape[1 + axis] - first, period),
        .taps = tap < tap_period ? fr_ceil_div(taps - tap, tap_period) : 0,
        .origin = (start + tap * given.kernel_dilation) / spacing,
        .stride = given.stride / common_divisor(given.stride, spacing),
        .dilation = given.kernel_dilation / tap_divisor,
        .input_step = byte_step(input, 1 + axis),
        .result_step = period * byte_step(result, 1 + axis),
        .weight_step = tap_period * byte_step(weights, 1 + axis),
    };
    p->weights += tap < tap_period ? tap * byte_step(weights, 1 + axis) : 0;
    p->result += first * byte_step(result, 1 + axis);
}

static phase phase_of(const fr_routine_call *call, int64_t number) {
    const fr_tensor *input = &call->inputs[0], *weights = &call->inputs[1];
    int last = input->ndim - 1;
    phase p = {{.images = input->shape[0],
                .image_step = byte_step(input, 0),
                .result_image_step = byte_step(&call->result, 0),
                .channels = weights->shape[last],
                .channel_step = input->shape[last] > 1 ? byte_step(input, last) : fr_item_bytes(input->dtype),
                .dtype = input->dtype},
               weights->data,
               call->result.data};
    for (int axis = 0; axis < FR_SPATIAL_AXES; axis++)
        p.windows.axes[axis] = (fr_window_axis){1, 1, 1, .stride = 1, .dilation = 1};
    for (int axis = last - 2; axis >= 0; axis--) {
        int64_t period = phase_period(call, axis);
        choose_pixels(call, axis, number % period, &p);
        number /= period;
        p.windows.scatters |= period > 1;
    }
    return p;
}

/* Takes one more axis into a run of `count` elements `step` apart, if it continues that run. */
static bool extend_run(int64_t *count, int64_t *step, int64_t extent, int64_t outer_step) {
    if (*count == 1) *step = outer_step;
    bool continues = extent == 1 || outer_step == *count * *step;
    *count *= extent;
    return continues;
}

/* Whether the windows are the input's own pixels, evenly spaced. */
static bool is_plain_matrix(const fr_windows *w, int64_t *pitch) {
    int64_t count = 1;
    for (int a = LAST; a >= 0; a--) {
        const fr_window_axis *axis = &w->axes[a];
        if (axis->taps > 1 || axis->origin || axis->stride > 1 || axis->pixels > axis->extent ||
            !extend_run(&count, pitch, axis->pixels, axis->input_step))
            return false;
    }
    return !w->scatters && extend_run(&count, pitch, w->images, w->image_step);
}

/* Whether the taps and channels of a filter are evenly spaced. */
static bool are_plain_filters(const fr_windows *w, int64_t *step) {
    int64_t count = w->channels;
    for (int a = LAST; a >= 0; a--)
        if (!extend_run(&count, step, w->axes[a].taps, w->axes[a].weight_step)) return false;
    return true;
}

static void gather_filters(const fr_windows *w, fr_matrix to, fr_matrix from, int64_t filters) {
    int64_t tap[FR_SPATIAL_AXES] = {0}, column = 0;
    do {
        fr_matrix at = from;
        at.data += fr_tap_offset(w, tap);
        fr_stage(fr_matrix_at(to, 0, column++ * w->channels), at, filters, w->channels);
    } while (fr_next_tap(w, tap));
}

static frit_status multiply_windows(const fr_routine_call *call, const phase *p, fr_matrix filters,
                                    int64_t groups) {
    const fr_windows *w = &p->windows;
    const fr_tensor *result = &call->result;
    int64_t filter_count = result->shape[result->ndim - 1], columns = filter_count / groups;
    int64_t depth = fr_tap_count(w) * w->channels, step = filters.step;
    fr_buffer *scratch = NULL;
    if (are_plain_filters(w, &step)) {
        filters.step = step;
    } else {
        scratch = fr_routine_scratch(call, filter_count * depth * fr_item_bytes(filters.dtype));
        if (!scratch) return FRIT_ERROR_MEMORY;
        fr_matrix dense = fr_dense_matrix(scratch->data, filters.dtype, depth);
        gather_filters(w, dense, filters, filter_count);
        filters = dense;
    }

    fr_matrix input = {call->inputs[0].data, w->dtype, 0, w->channel_step};
    fr_matrix output = {p->result, result->dtype, w->axes[LAST].result_step, fr_item_bytes(result->dtype)};
    fr_batch_axis group = {groups, w->channels * w->channel_step, columns * filters.pitch,
                           columns * output.step};
    int64_t pixels = w->images * w->axes[0].pixels * w->axes[1].pixels * w->axes[LAST].pixels;
    bool plain = is_plain_matrix(w, &input.pitch);
    frit_status status = fr_multiply(call, &(fr_product){pixels, columns, depth, input, fr_turned(filters),
                                                         output, &group, 1, plain ? NULL : w, NULL});
    if (scratch) fr_buffer_release(scratch);
    return status;
}

/* Whether the taps and then the channels of the filters are evenly spaced, with the filters side by side, and
 * the images are side by side too. That is how the gradient of a convolution's weights comes. */
static bool lies_swapped(const fr_windows *w, fr_matrix filters, int64_t *step) {
    int64_t count = 1, item = fr_item_bytes(w->dtype);
    for (int a = LAST; a >= 0; a--)
        if (!extend_run(&count, step, w->axes[a].taps, w->axes[a].weight_step)) return false;
    return extend_run(&count, step, w->channels, filters.step) &&
           filters.pitch == fr_item_bytes(filters.dtype) && (w->images == 1 || w->image_step == item) &&
           !w->scatters;
}

/* Taps change places with pixels, and channels with images. Then the windows lie along memory, and the
 * product sums over their rows. */
static frit_status multiply_swapped(const fr_routine_call *call, const fr_windows *w, fr_matrix filters) {
    const fr_tensor *result = &call->result;
    fr_windows swapped = {.images = w->channels,
                          .image_step = w->channel_step,
                          .channels = w->images,
                          .channel_step = fr_item_bytes(w->dtype),
                          .dtype = w->dtype};
    for (int a = 0; a < FR_SPATIAL_AXES; a++) {
        const fr_window_axis *axis = &w->axes[a];
        swapped.axes[a] = (fr_window_axis){axis->extent,
                                           axis->taps,
                                           axis->pixels,
                                           axis->origin,
                                           axis->dilation,
                                           axis->stride,
                                           .input_step = axis->input_step};
    }
    int64_t rows = result->shape[result->ndim - 1], columns = result->size / rows,
            pixels = columns / w->images;
    fr_epilogue epilogue;
    frit_status status = fr_open_epilogue(&epilogue, call, 0, 1);
    if (status != FRIT_OK) return status;
    fr_buffer *scratch = fr_routine_scratch(call, result->size * fr_item_bytes(result->dtype));
    if (!scratch) return FRIT_ERROR_MEMORY;
    fr_routine_call bare = *call;
    bare.epilogue = NULL;
    fr_matrix sums = fr_dense_matrix(scratch->data, result->dtype, columns);
    status = fr_multiply(&bare, &(fr_product){rows,
                                              columns,
                                              w->channels * fr_tap_count(w),
                                              filters,
                                              {call->inputs[0].data, w->dtype, 0, 0},
                                              sums,
                                              &(fr_batch_axis){.extent = 1},
                                              1,
                                              .b_windows = &swapped});
    fr_matrix images = fr_dense_matrix(result->data, result->dtype, pixels * rows);
    for (int64_t pixel = 0; pixel < pixels && status == FRIT_OK; pixel++)
        fr_stage(fr_matrix_at(images, 0, pixel * rows), fr_turned(fr_matrix_at(sums, 0, pixel * w->images)),
                 w->images, rows);
    fr_buffer_release(scratch);
    if (status == FRIT_OK) fr_close_epilogue(&epilogue);
    return status;
}

static frit_status run_phase(const fr_routine_call *call, phase *p) {
    const fr_tensor *weights = &call->inputs[1];
    fr_windows *w = &p->windows;
    int last = weights->ndim - 1;
    int64_t groups = call->inputs[0].shape[last] / w->channels;
    fr_matrix filters = {p->weights, weights->dtype, byte_step(weights, 0), byte_step(weights, last)};
    int64_t step = 0, pixels = w->axes[0].pixels * w->axes[1].pixels * w->axes[LAST].pixels;
    if (groups == 1 && weights->shape[0] > 1 && pixels <= fr_tap_count(w) * w->channels &&
        !fr_is_complex(call->result.dtype) && lies_swapped(w, filters, &step))
        return multiply_swapped(call, w, (fr_matrix){filters.data, filters.dtype, filters.pitch, step});
    bool depthwise = w->channels == 1 && weights->shape[0] == groups && !fr_is_complex(call->result.dtype);
    /* A short line of one channel would leave most lanes idle, while its taps fill them. */
    if (!depthwise || (groups == 1 && w->axes[LAST].pixels < w->axes[LAST].taps / 4 + 4))
        return multiply_windows(call, p, filters, groups);
    w->channels = groups;
    return fr_convolve_depthwise(call, w, fr_turned(filters), p->result);
}

frit_status fr_cpu_convolution(const fr_routine_call *call) {
    int64_t phases = 1;
    for (int axis = 0; axis < call->result.ndim - 2; axis++) phases *= phase_period(call, axis);
    bool gaps = false;
    for (int64_t number = 0; number < phases && !gaps; number++) {
        phase p = phase_of(call, number);
        gaps = !fr_tap_count(&p.windows);
        if (phases == 1 && !gaps) return run_phase(call, &p);
    }

    /* No stretch of the result is whole until the last phase, so the epilogue waits for that. */
    fr_epilogue epilogue;
    frit_status status = fr_open_epilogue(&epilogue, call, 0, 1);
    fr_routine_call bare = *call;
    bare.epilogue = NULL;
    if (gaps) memset(call->result.data, 0, (size_t)(call->result.size * fr_item_bytes(call->result.dtype)));
    for (int64_t number = 0; number < phases && status == FRIT_OK; number++) {
        phase p = phase_of(call, number);
        if (fr_tap_count(&p.windows)) status = run_phase(&bare, &p);
    }
    if (status == FRIT_OK) fr_close_epilogue(&epilogue);
    return status;
}
