/* Convolution over 1, 2 or 3 spatial axes, with channels last.
 *
 * The input has shape (images, spatial axes..., channels) and the weight (filters, spatial axes..., channels
 * / groups); the result has a channel for each filter. Each group of filters sees one group of the channels.
 * Every list has an entry for each of the `spatial_ndim` axes, or is NULL for strides and dilations of 1 and
 * padding of 0. Dtypes promote, and sums are taken as by frit_matmul. Working memory does not grow with the
 * input. */
#ifndef FRIT_CONVOLUTION_H
#define FRIT_CONVOLUTION_H

#include "frit/common.h"

/* The cross-correlation of neural networks, with the same padding on both sides. */
FRIT_API frit_array *frit_conv(frit_scope *s, frit_array *input, frit_array *weight, int32_t spatial_ndim,
                               const int64_t *stride, const int64_t *padding, const int64_t *dilation,
                               int64_t groups);

/* Each pixel of the input adds a copy of the filters to the result, `stride` from the last. Then `padding` is
 * cut from both sides, less `output_padding` at the far one. */
FRIT_API frit_array *frit_conv_transpose(frit_scope *s, frit_array *input, frit_array *weight,
                                         int32_t spatial_ndim, const int64_t *stride, const int64_t *padding,
                                         const int64_t *dilation, const int64_t *output_padding,
                                         int64_t groups);

/* The pixels of the input are set `input_dilation` apart with zeros between, and then padded; negative
 * padding crops. `flip` reverses the spatial axes of the weight. */
FRIT_API frit_array *frit_conv_general(frit_scope *s, frit_array *input, frit_array *weight,
                                       int32_t spatial_ndim, const int64_t *stride,
                                       const int64_t *padding_before, const int64_t *padding_after,
                                       const int64_t *kernel_dilation, const int64_t *input_dilation,
                                       int64_t groups, bool flip);

typedef int32_t frit_convolve_mode;
enum {
    FRIT_CONVOLVE_FULL = 0,  /* wherever the two overlap */
    FRIT_CONVOLVE_SAME = 1,  /* the middle of that, as long as the longer */
    FRIT_CONVOLVE_VALID = 2, /* wherever the shorter lies within the longer */
};

/* The discrete convolution of two vectors, neither empty. */
FRIT_API frit_array *frit_convolve(frit_scope *s, frit_array *a, frit_array *v, frit_convolve_mode mode);

#endif
