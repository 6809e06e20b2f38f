/* The parameters of FR_OP_CONVOLUTION: one of these for each spatial axis. */
#ifndef FR_KERNEL_CONVOLUTION_H
#define FR_KERNEL_CONVOLUTION_H

#include <stdint.h>
#include <string.h>

/* The padding in front may be negative. That behind follows from the shape of the result. */
typedef struct {
    int64_t stride, padding, kernel_dilation, input_dilation;
} fr_convolution_axis;

enum { FR_CONVOLUTION_AXIS_PARAMS = sizeof(fr_convolution_axis) / sizeof(int64_t) };

static inline fr_convolution_axis fr_convolution_axis_of(const int64_t *params, int64_t axis) {
    fr_convolution_axis given;
    memcpy(&given, params + axis * FR_CONVOLUTION_AXIS_PARAMS, sizeof given);
    return given;
}

#endif
