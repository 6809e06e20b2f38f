/* Fourier transforms, for the operations that are made from them. */
#ifndef FR_OPS_FFT_H
#define FR_OPS_FFT_H

#include "ops/ops.h"

typedef struct {
    const char *name;
    enum { FR_FFT_COMPLEX, FR_FFT_FROM_REAL, FR_FFT_TO_REAL } form;
    bool inverse;
    frit_fft_norm norm;
} fr_fft_kind;

frit_array *fr_fft(frit_scope *s, fr_fft_kind kind, frit_array *a, const int64_t *sizes, int32_t size_count,
                   const int32_t *axes, int32_t axis_count);

#endif
